use cubelet::prelude::*;

use crate::{FRAME, position, small_app};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Tally {
    steps: u32,
    presses_in_steps: u32,
    presses_in_frames: u32,
}

fn counting_app() -> App<Tally> {
    let mut app = small_app(Tally::default());
    app.add_system(Stage::FixedUpdate, |ctx| {
        assert_eq!(ctx.time.delta(), FRAME);
        ctx.state.steps += 1;
        ctx.state.presses_in_steps += u32::from(ctx.input.pressed(Key::Space));
    });
    app.add_system(Stage::Update, |ctx| {
        ctx.state.presses_in_frames += u32::from(ctx.input.pressed(Key::Space));
    });
    app
}

fn tally(steps: u32, presses_in_steps: u32, presses_in_frames: u32) -> Tally {
    Tally { steps, presses_in_steps, presses_in_frames }
}

#[test]
fn a_tap_acts_once_in_a_frame_of_no_steps_and_in_one_of_three() {
    let mut app = counting_app();
    app.input.tap(Key::Space);
    app.step(FRAME / 2.0).unwrap();
    assert_eq!(app.state, tally(0, 0, 1));
    app.step(FRAME / 2.0).unwrap();
    assert_eq!(app.state, tally(1, 1, 1));
    app.input.tap(Key::Space);
    app.step(3.0 * FRAME).unwrap();
    assert_eq!(app.state, tally(4, 2, 2));
}

#[test]
fn an_hour_of_sleep_runs_a_bounded_number_of_steps_and_owes_none() {
    let mut app = counting_app();
    app.step(3600.0).unwrap();
    assert_eq!(app.state.steps, 8);
    app.step(FRAME).unwrap();
    assert_eq!(app.state.steps, 9);
}

#[test]
fn a_pause_stops_steps_and_spin_and_its_presses_do_not_act_later() {
    let mut app = counting_app();
    let top = app.world.spawn((Transform::IDENTITY, Spin::about(Vec3::Y, 1.0)));
    app.time.paused = true;
    app.input.tap(Key::Space);
    app.step(1.0).unwrap();
    assert_eq!(*app.world.get::<&Transform>(top).unwrap(), Transform::IDENTITY);
    assert_eq!((app.time.delta(), app.time.real_delta(), app.time.elapsed()), (0.0, 1.0, 0.0));
    app.time.paused = false;
    app.step(FRAME).unwrap();
    assert_eq!(app.state, tally(1, 0, 1));
}

#[test]
fn slow_motion_runs_fewer_steps_of_the_same_length() {
    let mut app = counting_app();
    app.time.scale = 0.25;
    (0..40).for_each(|_| app.step(FRAME).unwrap());
    assert_eq!((app.state.steps, app.time.delta()), (10, FRAME / 4.0));
}

#[test]
fn a_frame_of_negative_or_endless_length_is_refused() {
    let mut app = counting_app();
    for seconds in [-1.0, f32::NAN, f32::INFINITY] {
        let error = app.step(seconds).unwrap_err().to_string();
        assert_eq!(error, format!("a frame cannot last {seconds} seconds"));
    }
    assert_eq!(app.time.frame(), 0);
}

/// An entity that moves 1 along X in each step of a second. The state is where it was drawn.
fn walker() -> (App<Vec<f32>>, Entity) {
    let mut app = small_app(Vec::new());
    app.time.fixed_step = 1.0;
    let walker = app.world.spawn((Transform::IDENTITY, Smooth::default()));
    app.add_system(Stage::FixedUpdate, move |ctx| {
        ctx.world.get::<&mut Transform>(walker).unwrap().position.x += 1.0;
    });
    app.add_system(Stage::Render, move |ctx| ctx.state.push(position(ctx, walker).x));
    (app, walker)
}

#[test]
fn a_smooth_entity_is_drawn_between_steps_and_keeps_its_true_place() {
    let (mut app, walker) = walker();
    for seconds in [1.0, 0.25, 0.5, 0.5, 2.25] {
        app.step(seconds).unwrap();
        assert_eq!(position(&app, walker).x, app.time.elapsed().floor() as f32);
    }
    assert_eq!(app.state, [0.0, 0.25, 0.75, 1.25, 3.5]);
}

#[test]
fn a_smooth_entity_teleports_without_a_trail() {
    let (mut app, walker) = walker();
    app.step(1.25).unwrap();
    app.world.get::<&mut Transform>(walker).unwrap().position.x = 100.0;
    [0.25, 0.25, 0.5].into_iter().for_each(|seconds| app.step(seconds).unwrap());
    assert_eq!(app.state, [0.25, 100.0, 100.0, 100.25]);
}

#[test]
fn a_smooth_entity_that_also_spins_keeps_both_motions() {
    let (mut app, walker) = walker();
    app.world.insert_one(walker, Spin::about(Vec3::Y, 0.5)).unwrap();
    (0..4).for_each(|_| app.step(0.5).unwrap());
    assert_eq!(app.state, [0.0, 0.0, 0.5, 1.0]);
    assert!((app.world.get::<&Transform>(walker).unwrap().yaw_pitch_roll().0 - 1.0).abs() < 1e-5);
}
