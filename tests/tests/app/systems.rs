use cubelet::Result;
use cubelet::prelude::*;

use crate::{FRAME, position, small_app};

const STAGES: [Stage; 5] =
    [Stage::Input, Stage::FixedUpdate, Stage::Update, Stage::TransformUpdate, Stage::Render];

#[test]
fn systems_run_by_stage_and_then_in_the_order_added() {
    let mut app = small_app(Vec::new());
    for turn in 0..2 {
        for stage in STAGES.into_iter().rev() {
            app.add_system(stage, move |ctx| ctx.state.push((stage, turn)));
        }
    }
    app.step(FRAME).unwrap();
    assert_eq!(app.state, STAGES.map(|stage| [(stage, 0), (stage, 1)]).as_flattened());
}

#[test]
fn spin_is_added_between_update_and_transform_update() {
    let mut app = small_app(Vec::new());
    let top = app.world.spawn((Transform::IDENTITY, Spin::about(Vec3::Y, 1.0)));
    for stage in [Stage::Update, Stage::TransformUpdate] {
        app.add_system(stage, move |ctx| {
            let yaw = ctx.world.get::<&Transform>(top)?.yaw_pitch_roll().0;
            ctx.state.push((yaw * 100.0).round());
            Ok(())
        });
    }
    app.step(0.25).unwrap();
    assert_eq!(app.state, [0.0, 25.0]);
}

#[test]
fn a_child_spawned_in_any_stage_shows_in_the_same_frame() {
    for stage in STAGES {
        let mut app = small_app(());
        app.environment.ambient = Color::WHITE;
        let eye = app.world.spawn((Transform::at(50.0, 0.0, 0.0), Camera::default()));
        app.add_system(stage, move |ctx| {
            ctx.commands.spawn((Transform::at(0.0, 0.0, -3.0), Mesh::cube(), Parent(eye)));
        });
        app.step(FRAME).unwrap();
        assert_eq!((app.frame().pixel(16, 12), app.counts().drawn), (0xffffff, 1), "{stage:?}");
    }
}

#[test]
fn commands_given_while_iterating_are_done_before_the_next_system() {
    struct Bomb;
    let mut app = small_app(0);
    for _ in 0..3 {
        let bomb = app.world.spawn((Transform::IDENTITY, Bomb));
        let fuse = app.world.spawn((Transform::IDENTITY, Parent(bomb)));
        app.world.spawn((Transform::IDENTITY, Parent(fuse)));
    }
    app.add_system(Stage::Update, |ctx| {
        for (bomb, _) in ctx.world.query_mut::<(Entity, &Bomb)>() {
            ctx.commands.despawn_tree(bomb);
            ctx.commands.spawn((Name("smoke".into()),));
        }
    });
    app.add_system(Stage::Update, |ctx| ctx.state = ctx.world.len());
    app.step(FRAME).unwrap();
    assert_eq!((app.state, app.world.query_mut::<&Name>().into_iter().count()), (3, 3));
}

#[test]
fn world_transform_follows_parents_without_waiting_for_a_frame() {
    let mut app = small_app(());
    let parent = app.world.spawn((Transform::at(1.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)),));
    let child = app.world.spawn((Transform::at(0.0, 3.0, 0.0), Parent(parent)));
    assert_eq!(app.world_transform(child).unwrap().translation, vec3(1.0, 6.0, 0.0));
    app.despawn_tree(parent);
    assert_eq!((app.world_transform(child), app.world.len()), (None, 0));
}

#[test]
fn a_parallel_query_visits_every_match_once() {
    let mut app = small_app(());
    let entities = Vec::from_iter((0..10_000).map(|i| app.world.spawn((Transform::IDENTITY, i))));
    app.par_for_each::<(&mut Transform, &i32)>(|(place, &i)| place.position.x += i as f32);
    assert!((0..).zip(entities).all(|(i, entity)| position(&app, entity).x == i as f32));
}

#[test]
fn an_error_names_its_system_and_ends_the_frame_but_not_the_app() {
    fn stumble(ctx: &mut Context<u32>) -> Result {
        ctx.hud.rect(Vec2::ZERO, vec2(9.0, 9.0), Color::WHITE.with_alpha(0.5));
        if ctx.input.pressed(Key::X) { Err("tripped".into()) } else { Ok(()) }
    }
    let mut app = small_app(0);
    app.add_system(Stage::Update, stumble).add_system(Stage::Update, |ctx| ctx.state += 1);
    app.step(FRAME).unwrap();
    let healthy = app.frame().clone();
    app.input.tap(Key::X);
    assert!(app.step(FRAME).unwrap_err().to_string().ends_with("::stumble: tripped"));
    app.step(FRAME).unwrap();
    assert_eq!((app.state, app.frame()), (2, &healthy));
}

#[test]
fn quitting_ends_a_run_after_that_frame() {
    let mut options = Options::default();
    (options.headless, options.size) = (true, (8, 8));
    let mut app = App::with_options((), options).unwrap();
    app.add_system(Stage::Input, |ctx| {
        if ctx.time.frame() == 30 {
            ctx.environment.background = Color::WHITE;
            ctx.quit();
        }
    });
    app.run().unwrap();
    assert_eq!((app.time.frame(), app.frame().pixel(0, 0)), (30, 0xffffff));
    assert!((app.time.elapsed() - 0.5).abs() < 1e-6);
}

#[test]
fn the_picture_follows_each_size_and_an_empty_one_is_refused() {
    let mut app = small_app(());
    app.environment.background = Color::hex(0x204060);
    let mut size = app.size();
    for (width, height) in [(1, 1), (661, 348), (0, 0), (800, 0), (1921, 1081), (16_385, 1)] {
        let is_valid = width * height > 0 && width <= 16_384;
        assert_eq!(app.resize(width, height).is_ok(), is_valid);
        size = if is_valid { (width, height) } else { size };
        app.step(FRAME).unwrap();
        assert_eq!((app.frame().width(), app.frame().height()), size);
        assert!(app.frame().pixels().iter().all(|&pixel| pixel == 0x204060));
    }
}

#[test]
fn overlays_last_one_frame() {
    let overlays: [fn(&mut Context); 3] = [
        |ctx| _ = ctx.hud.rect(Vec2::ZERO, vec2(9.0, 9.0), Color::WHITE),
        |ctx| ctx.gizmos.line(vec3(-1.0, 0.0, -2.0), vec3(1.0, 0.0, -2.0), Color::WHITE),
        |ctx| ctx.show_statistics = true,
    ];
    let mut app = small_app(());
    app.world.spawn((Transform::IDENTITY, Camera::default()));
    let is_blank = |app: &App| app.frame().pixels().iter().all(|&pixel| pixel == 0);
    for overlay in overlays {
        overlay(&mut app);
        app.step(FRAME).unwrap();
        assert!(!is_blank(&app));
        app.show_statistics = false;
        app.step(FRAME).unwrap();
        assert!(is_blank(&app));
    }
}

#[test]
fn commands_that_are_cleared_with_the_world_spare_the_entities_that_follow() {
    let mut app = small_app(());
    let old = [(); 2].map(|()| app.world.spawn(()));
    app.commands.despawn(old[0]);
    app.commands.despawn_tree(old[1]);
    app.world.clear();
    app.commands.clear();
    assert_eq!([(); 2].map(|()| app.world.spawn(())), old);
    app.step(FRAME).unwrap();
    assert_eq!(app.world.len(), 2);
}

#[test]
fn a_system_passes_on_the_standard_librarys_errors() {
    fn parse(text: &[u8]) -> Result<u8> {
        let text = std::str::from_utf8(text)?;
        text.parse::<f32>()?;
        Ok(u8::try_from(text.parse::<i32>()?)?)
    }
    assert_eq!(parse(b"7"), Ok(7));
    for (text, cause) in [
        (&b"\xff"[..], "invalid utf-8"),
        (b"x", "invalid float"),
        (b"0.5", "invalid digit"),
        (b"300", "out of range"),
    ] {
        assert!(parse(text).unwrap_err().to_string().starts_with(cause), "{cause}");
    }
}
