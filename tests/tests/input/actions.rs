use cubelet::prelude::*;

use crate::{FRAME, small_app};

/// What frames and fixed steps have each seen.
#[derive(Default)]
struct Seen {
    steps: u32,
    jumps: [u32; 2],
    landings: [u32; 2],
    wheel: [f32; 2],
}

fn counting_app() -> App<Seen> {
    let mut app = small_app(Seen::default());
    app.time.fixed_step = 0.25;
    app.time.scale = 10.0;
    app.input.bind("jump", Key::Space | PadButton::South | PadAxis::RightTrigger);
    app.add_system(Stage::FixedUpdate, |ctx: &mut Context<Seen>| ctx.state.steps += 1);
    for (index, stage) in [Stage::Update, Stage::FixedUpdate].into_iter().enumerate() {
        app.add_system(stage, move |ctx: &mut Context<Seen>| {
            ctx.state.jumps[index] += u32::from(ctx.input.pressed("jump"));
            ctx.state.landings[index] += u32::from(ctx.input.released("jump"));
            ctx.state.wheel[index] += ctx.input.delta(MouseAxis::Wheel, 1.0);
        });
    }
    app
}

#[test]
fn a_tap_acts_once_in_a_frame_of_no_steps_and_in_one_of_three() {
    for control in [Key::Space.into(), PadButton::South.on_pad(1), PadAxis::RightTrigger.into()] {
        for (first_frame, steps) in [(0.001, 0), (0.08, 3)] {
            let mut app = counting_app();
            app.input.tap(control);
            app.input.set(MouseAxis::Wheel, 2.0);
            app.step(first_frame).unwrap();
            assert_eq!(app.state.steps, steps);
            for seconds in [0.001, 0.08, 0.08] {
                app.step(seconds).unwrap();
            }
            assert_eq!((app.state.jumps, app.state.landings), ([1, 1], [1, 1]));
            assert_eq!(app.state.wheel, [2.0, 2.0]);
        }
    }
}

#[test]
fn a_repeating_key_is_pressed_once() {
    let mut app = counting_app();
    for _ in 0..5 {
        app.input.press(Key::Space);
        app.step(0.08).unwrap();
    }
    assert_eq!((app.state.jumps, app.state.landings), ([1, 1], [0, 0]));
}

#[test]
fn a_press_during_a_pause_does_not_act_after_it() {
    let mut app = counting_app();
    app.time.paused = true;
    app.input.tap(Key::Space);
    app.step(0.08).unwrap();
    app.time.paused = false;
    app.step(0.08).unwrap();
    assert_eq!(app.state.jumps, [1, 0]);
}

#[test]
fn an_action_is_released_with_its_last_control() {
    let mut app = counting_app();
    app.input.press(Key::Space);
    app.input.press(PadButton::South);
    app.input.release(Key::Space);
    app.step(0.08).unwrap();
    assert_eq!(app.state.landings, [0, 0]);
    app.input.send(InputEvent::PadPlugged(0, false));
    app.step(0.08).unwrap();
    assert_eq!(app.state.landings, [1, 1]);
}

#[test]
fn a_trigger_that_trembles_half_way_is_pressed_once() {
    let mut app = counting_app();
    for value in [0.3, 0.51, 0.49, 0.52, 0.45, 0.55] {
        app.input.set(PadAxis::RightTrigger, value);
        app.step(0.08).unwrap();
    }
    assert_eq!(app.state.jumps, [1, 1]);
}

#[test]
fn sticks_and_the_wheel_are_buttons_in_each_direction() {
    let mut input = Input::default();
    input.bind("up", PadAxis::LeftY | MouseAxis::Wheel);
    input.bind("down", -PadAxis::LeftY | -MouseAxis::Wheel);
    input.set(PadAxis::LeftY, -0.8);
    assert_eq!((input.pressed("up"), input.pressed("down")), (false, true));
    input.set(MouseAxis::Wheel, 1.0);
    assert_eq!((input.pressed("up"), input.held("up")), (true, false));
}

#[test]
fn a_released_stick_eases_to_exactly_zero() {
    let mut input = Input::default();
    input.set(PadAxis::LeftX, 0.03);
    let readings = Vec::from_iter((0..=250).rev().map(|step| {
        input.set(PadAxis::LeftY, step as f32 * 0.004);
        input.stick("move_right", "move_forward")
    }));
    assert!(readings[0].y > 0.999);
    assert!(readings.is_sorted_by(|before, after| before.y >= after.y));
    assert_eq!(readings[220..], [Vec2::ZERO; 31]);
}

#[test]
fn a_pad_unplugged_while_held_reads_neutral_also_when_it_is_back() {
    let mut input = Input::default();
    input.press(PadAxis::LeftY);
    input.press(PadButton::South);
    assert_eq!((input.axis("move_forward"), input.held(PadButton::South)), (1.0, true));
    for plugged in [false, true] {
        input.send(InputEvent::PadPlugged(0, plugged));
        assert_eq!((input.axis("move_forward"), input.held(PadButton::South)), (0.0, false));
        assert!(!input.held("move_forward"));
        assert_eq!(input.pads().count(), usize::from(plugged));
    }
}

#[test]
fn two_players_have_a_pad_each() {
    let mut input = Input::default();
    for pad in [0, 1] {
        input.bind(format!("jump {pad}"), PadButton::South.on_pad(pad));
        input.bind(format!("steer {pad}"), PadAxis::LeftX.on_pad(pad));
    }
    input.press(PadButton::South.on_pad(1));
    input.set(PadAxis::LeftX.on_pad(0), -1.0);
    assert_eq!((input.pressed("jump 0"), input.pressed("jump 1")), (false, true));
    assert_eq!((input.axis("steer 0"), input.axis("steer 1")), (-1.0, 0.0));
    input.send(InputEvent::PadPlugged(0, false));
    assert!(input.held("jump 1") && input.held(PadButton::South));
    assert_eq!(Vec::from_iter(input.pads()), [1]);
}

#[test]
fn controls_together_push_no_harder_than_one() {
    let mut input = Input::default();
    input.press(Key::W);
    input.press(PadAxis::LeftY);
    input.press(Key::D);
    assert_eq!(input.axis("move_forward"), 1.0);
    assert!((input.stick("move_right", "move_forward").length() - 1.0).abs() < 1e-6);
    input.press(Key::A);
    assert_eq!(input.axis("move_right"), 0.0);
}

#[test]
fn a_rumble_is_asked_for_in_one_frame_only() {
    let mut app = small_app(());
    let shake = Rumble::new(0.5, 0.2).on_pad(1);
    app.add_system(Stage::Update, move |ctx: &mut Context| {
        if ctx.input.pressed(Key::Space) {
            ctx.input.rumble(shake);
        }
    });
    app.input.press(Key::Space);
    app.step(FRAME).unwrap();
    assert_eq!(app.input.rumbles(), [shake]);
    app.step(FRAME).unwrap();
    assert_eq!(app.input.rumbles(), []);
}
