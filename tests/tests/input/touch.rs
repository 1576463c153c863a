//! Fingers, the controls on the screen, and the scale that those share with the HUD and menus.

use cubelet::Device;
use cubelet::InputEvent::{Finger, FingerUp};
use cubelet::prelude::*;

use super::FRAME;

/// At a scale of 1, the stick's centre is at (126, 594) and the button's at (452, 628).
fn game() -> App<bool> {
    let mut app = App::with_state(false);
    app.resize(544, 720).unwrap();
    app.input.bind("jump", Key::Space);
    app.add_system(Stage::Update, |ctx| {
        ctx.ui.touch_stick("move_right", "move_forward");
        ctx.ui.touch_button("jump", "Jump");
        if ctx.state {
            ctx.ui.menu("Paused");
            ctx.state = !ctx.ui.button("Resume");
        }
    });
    app.step(FRAME).unwrap();
    app
}

#[test]
fn three_fingers_push_the_stick_hold_a_button_and_look_at_once() -> Result {
    let mut app = game();
    let eye = app.world.spawn((Transform::IDENTITY, Camera::default(), FlyControl::new(60.0)));
    for event in [Finger(7, 126.0, 594.0), Finger(8, 452.0, 628.0), Finger(9, 300.0, 100.0)] {
        app.input.send(event);
    }
    assert_eq!(app.input.stick("move_right", "move_forward"), Vec2::ZERO);
    assert!(app.input.pressed("jump") && app.input.held(("jump", 0)));
    assert!(!app.input.held(("jump", 1)) && !app.input.held(MouseButton::Left));

    // The stick keeps its finger, wherever that goes.
    app.input.send(Finger(7, 126.0, 100.0));
    app.input.send(Finger(9, 400.0, 100.0));
    assert_eq!(app.input.stick("move_right", "move_forward"), Vec2::Y);
    app.step(FRAME)?;
    let place = *app.world.get::<&Transform>(eye)?;
    assert!(place.forward().x > 0.3 && place.position.abs_diff_eq(place.forward(), 1e-5));
    assert!(app.input.held("jump") && !app.input.pressed("jump"));

    app.input.send(FingerUp(7));
    app.input.send(FingerUp(8));
    assert!(app.input.released("jump") && !app.input.held("jump"));
    assert_eq!(app.input.axis("move_forward"), 0.0);
    Ok(())
}

#[test]
fn controls_show_and_give_hints_only_while_the_screen_is_in_use() -> Result {
    let mut app = game();
    for (event, device, hint) in [
        (Finger(0, 300.0, 100.0), Device::Touchscreen, "Jump"),
        (InputEvent::Key(Key::Z, true), Device::Keyboard, "Space"),
        (InputEvent::PadButton(0, PadButton::Mode, true), Device::Pad, "Space"),
    ] {
        app.input.send(event);
        app.step(FRAME)?;
        assert_eq!((app.input.device(), &*app.input.hint("jump").to_string()), (device, hint));
        assert_eq!(app.frame().pixel(126, 594) != 0, device == Device::Touchscreen);
    }
    Ok(())
}

#[test]
fn a_menu_lets_go_of_the_controls_and_takes_a_tap() -> Result {
    let mut app = game();
    app.input.send(Finger(0, 452.0, 628.0));
    app.input.send(Finger(1, 200.0, 594.0));
    app.state = true;
    app.step(FRAME)?;
    assert!(app.input.released("jump") && app.input.axis("move_right") == 0.0);
    let resume = app.ui.locate("Resume").unwrap();
    app.input.send(Finger(2, resume.x, resume.y));
    app.input.send(FingerUp(2));
    (0..3).try_for_each(|_| app.step(FRAME))?;
    assert!(!app.state && !app.input.held("jump"));
    assert_eq!(app.input.device(), Device::Touchscreen);
    Ok(())
}

#[test]
fn without_controls_the_first_finger_is_the_mouse() {
    let mut input = Input::default();
    let events = [Finger(0, 1.0, 2.0), Finger(1, 9.0, 9.0), Finger(0, 4.0, 6.0), FingerUp(0)];
    events.into_iter().for_each(|event| input.send(event));
    input.send(Finger(0, f32::NAN, 0.0));
    let drag = input.drag(MouseButton::Left).unwrap();
    assert_eq!((drag.start, drag.end, drag.is_over), (vec2(1.0, 2.0), vec2(4.0, 6.0), true));
    assert_eq!(input.delta(MouseAxis::Y, FRAME), 4.0);
}

#[test]
fn a_control_can_be_moved_and_resized() -> Result {
    let mut app = App::new();
    app.add_system(Stage::Update, |ctx| {
        let button = ctx.ui.touch_button("boost", "Run");
        button.anchor(Anchor::TopLeft).offset(vec2(100.0, 0.0)).radius(10.0);
    });
    app.step_without_drawing(FRAME)?;
    app.input.send(Finger(0, 166.0, 46.0));
    assert!(!app.input.held("boost"));
    app.input.send(Finger(1, 150.0, 46.0));
    assert!(app.input.held("boost"));
    Ok(())
}

#[test]
fn the_hud_and_menus_of_any_width_share_one_scale() -> Result {
    for (size, scale) in
        [((1280, 720), 1.0), ((1088, 2400), 2.0), ((408, 900), 0.75), ((844, 390), 0.7)]
    {
        let mut app = App::with_state(0.0);
        app.resize(size.0, size.1)?;
        app.add_system(Stage::Update, |ctx| {
            ctx.hud.scale_to_fit();
            ctx.state = ctx.size().0 as f32 / ctx.hud.size().x;
            ctx.ui.menu("").width(920.0);
            _ = ["A", "B"].map(|label| ctx.ui.button(label));
        });
        app.step_without_drawing(FRAME)?;
        let pitch = app.ui.locate("B").unwrap().y - app.ui.locate("A").unwrap().y;
        assert!(
            (app.state - scale).abs() < 1e-5 && (pitch - 48.0 * scale).abs() <= 1.0,
            "{size:?}"
        );
    }
    Ok(())
}

#[test]
fn a_players_own_binding_is_undone_by_a_reset() {
    let mut input = Input::default();
    input.rebind("boost", Key::B.into());
    assert_eq!(input.hint("boost").to_string(), "B");
    input.reset_bindings();
    assert_eq!(input.hint("boost").to_string(), "Shift left");
}
