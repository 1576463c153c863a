//! Knocks down a tower of 1,000 cubes. Run it with `--features rigid-bodies`.

use std::f32::consts::TAU;

use cubelet::prelude::*;

const RINGS: u16 = 20;
const CUBES_IN_A_RING: u16 = 50;
const RADIUS: f32 = 9.0;

fn main() -> Result {
    tower(Options::from_args()?)?.launch()
}

/// The game, with a wrecking ball already on its way.
pub fn tower(options: Options) -> Result<App> {
    let mut app = App::with_options((), options)?;
    app.window.title = "Tower".into();
    app.input.bind("throw", Key::Space | PadButton::South);
    app.input.bind("rebuild", Key::R | PadButton::Start);

    let haze = Color::hex(0xcfe6f5);
    app.environment.sky = Some(Sky::new(Color::hex(0x3f86d6), haze, haze));
    app.environment.ambient = Color::rgb(0.25, 0.3, 0.4);
    let sun = Sun::shining(vec3(2.0, -3.0, -1.5)).with_light(Color::hex(0xfff0d8), 0.9);
    app.world.spawn((Transform::IDENTITY, sun.with_shadows(true)));
    let ground = Transform::at(0.0, -1.0, 0.0).with_scale(vec3(400.0, 2.0, 400.0));
    app.world.spawn((ground, Mesh::cube(), Tint(Color::hex(0x8fae6b)), Collider::cube()));
    let (eye, middle) = (Transform::at(0.0, 18.0, 38.0), Vec3::Y * 7.0);
    app.world.spawn((eye.looking_at(middle), Camera::default(), OrbitControl::around(middle)));

    build(&mut app.world);
    throw(&mut app.world, vec3(-45.0, 9.0, 7.0), vec3(30.0, 3.0, 0.0));
    app.add_system(Stage::Update, play).add_system(Stage::Update, show_help);
    Ok(app)
}

fn build(world: &mut World) {
    for ring in 0..RINGS {
        let share = f32::from(ring) / f32::from(RINGS);
        let tint = Tint(Color::rgb(0.8, 0.15 + 0.55 * share, 0.08 + 0.1 * share));
        for cube in 0..CUBES_IN_A_RING {
            // Each ring is laid over the gaps in the one below.
            let step = f32::from(cube) + f32::from(ring % 2) / 2.0;
            let turn = Quat::from_rotation_y(step * TAU / f32::from(CUBES_IN_A_RING));
            let place = Transform::from_position(turn * vec3(RADIUS, f32::from(ring) + 0.5, 0.0));
            let body = (Collider::cube(), RigidBody::new(10.0), Smooth::default());
            let cube = world.spawn((place.with_rotation(turn), Mesh::cube(), tint));
            world.insert(cube, body).expect("it was just spawned");
        }
    }
}

fn throw(world: &mut World, from: Vec3, velocity: Vec3) {
    let place = Transform::from_position(from).with_scale(Vec3::splat(5.0));
    let (steel, body) =
        (Tint(Color::hex(0x505868)), RigidBody::new(3000.0).with_velocity(velocity));
    world.spawn((place, Mesh::sphere(), steel, Collider::sphere(0.5), body, Smooth::default()));
}

fn play(ctx: &mut Context) -> Result {
    let eye = *ctx.world.get::<&Transform>(ctx.camera().ok_or("there is no camera")?)?;
    if ctx.input.pressed("throw") {
        throw(&mut ctx.world, eye.position + eye.forward() * 6.0, eye.forward() * 40.0);
    }
    let rebuild = ctx.input.pressed("rebuild");
    for (entity, place, _) in ctx.world.query_mut::<(Entity, &Transform, &RigidBody)>() {
        if rebuild || place.position.y < -50.0 {
            ctx.commands.despawn(entity);
        }
    }
    if rebuild {
        build(&mut ctx.world);
    }
    Ok(())
}

fn show_help(ctx: &mut Context) {
    let awake =
        ctx.world.query_mut::<&RigidBody>().into_iter().filter(|it| !it.is_sleeping()).count();
    let help = format_args!("Space or South throws · R or Start rebuilds · {awake} awake");
    ctx.hud
        .text(vec2(0.0, -16.0), help)
        .anchor(Anchor::Bottom)
        .background(Color::BLACK.with_alpha(0.8));
}
