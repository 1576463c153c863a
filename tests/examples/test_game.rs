//! A game for tests that need a process of their own. Its flags make it do what the sample never does.

use cubelet::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

fn main() -> Result {
    let options = Options::from_args_with([
        Flag::switch("twice", "Run again, and then run a second app"),
        Flag::switch("typo", "Read actions that were never bound"),
        Flag::switch("shaders", "Have what a scene file cannot hold"),
        Flag::switch("excess", "Have more of everything than the limits allow"),
        Flag::switch("mistakes", "Have components that do nothing where they are"),
        Flag::switch("stall", "Never finish saving the scene"),
        Flag::switch("last-calls", "Count the last calls in left.json and ended.json"),
        Flag::value::<u64>("fail-at", "FRAME", "Return an error from a system"),
        Flag::value::<u64>("panic-at", "FRAME", "Panic in a system"),
    ])?;
    let is_on = |name| options.flag(name) == Ok(Some(true));
    let (fail_at, panic_at) = (options.flag("fail-at")?, options.flag("panic-at")?);
    let mut app = App::with_options((), options.clone())?;
    app.add_system(Stage::Update, move |ctx| -> Result {
        let frame = Some(ctx.time.frame());
        assert!(frame != panic_at, "asked to panic");
        if frame == fail_at { Err("asked to fail".into()) } else { Ok(()) }
    });
    if is_on("typo") {
        app.input.bind("jump", Key::Space);
        app.add_system(Stage::Update, |ctx| {
            assert!(
                !ctx.input.held("jump") && !ctx.input.held("jmup") && !ctx.input.pressed("jmup")
            );
            assert_eq!(ctx.input.stick("move_right", "move_froward"), Vec2::ZERO);
        });
    }
    if is_on("shaders") {
        let material = Material::default().with_shader(Shader::surface(|s| s.alpha = s.time)?);
        app.world.spawn((Transform::IDENTITY, Mesh::cube(), material));
        app.world.spawn((Transform::IDENTITY, Camera::default(), RenderTarget::new(4, 4)?));
    }
    if is_on("excess") {
        exceed_limits(&mut app)?;
    }
    if is_on("mistakes") {
        make_mistakes(&mut app.world)?;
    }
    if is_on("stall") {
        app.register_component::<Stall>("stall")?;
        app.world.spawn((Stall,));
    }
    if is_on("last-calls") {
        let mut calls = 0;
        app.on_leave(move |_| {
            calls += 1;
            cubelet::save_json("left.json", &calls)
        });
        return app.launch_then(|_| cubelet::save_json("ended.json", &1));
    }
    app.run()?;
    if is_on("twice") {
        app.run()?;
        App::with_options((), options)?.run()?;
        println!("{} frames, {} entities", app.time.frame(), app.world.len());
    }
    Ok(())
}

/// Makes each one twice.
fn make_mistakes(world: &mut World) -> Result {
    let model = Model::load("a.obj")?;
    for _ in 0..2 {
        world.spawn((Mesh::cube(),));
        world.spawn((PointLight::default(),));
        world.spawn((Transform::IDENTITY, model.clone()));
        let tinted = world.spawn((Transform::IDENTITY, Tint(Color::BLACK)));
        model.spawn(world, tinted)?;
        let gone = world.spawn((Transform::IDENTITY,));
        model.spawn(world, gone)?;
        world.despawn(gone)?;
    }
    Ok(())
}

fn exceed_limits(app: &mut App) -> Result {
    let hum = Sound::from_samples(8000, [0.001; 8000])?;
    app.world.spawn((Transform::at(0.0, 0.0, 5.0), Camera::default()));
    app.world.spawn((Transform::IDENTITY, Billboard::new(1.0, 1.0).with_sheet(300, 1)));
    app.world
        .spawn((Transform::at(0.0, 0.0, 50.0), Emitter::burst(1_000_001).with_sizes([0.1; 9])));
    for index in 0..1100 {
        let entity = app.world.spawn((Transform::IDENTITY, Collider::sphere(0.5).sensor()));
        match index {
            0..2 => app.world.insert_one(entity, Sun::default().with_shadows(true))?,
            2..35 => app.world.insert_one(entity, PointLight::default().with_shadows(true))?,
            35..100 => {
                app.world.insert(entity, (Camera::default(), Viewport::new(0.0, 0.0, 0.0, 0.0)))?
            }
            100..357 => app.world.insert_one(entity, AudioSource::new(&hum))?,
            _ => {}
        }
    }
    app.add_system(Stage::Update, |ctx| _ = ctx.hud.text(Vec2::ZERO, ".").size(2000.0));
    Ok(())
}

#[derive(Deserialize)]
struct Stall;

impl Serialize for Stall {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        eprintln!("stalling");
        loop {
            std::thread::park();
        }
    }
}
