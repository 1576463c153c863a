//! Panels, which stay up while the game is played; and image buttons, tooltips and skins.

use cubelet::PadButton::{DpadDown, DpadRight, East, Select, South, Start};
use cubelet::prelude::*;

const STEP: f32 = 1.0 / 60.0;

#[derive(Default)]
struct City {
    /// What was pressed, in the panels and in the game.
    log: Vec<&'static str>,
    name: String,
    is_rich: bool,
    is_paused: bool,
    hides_tools: bool,
}

fn city() -> App<City> {
    let icon = Texture::new(1, 1, &[0, 255, 0, 255]).unwrap();
    let mut app = App::with_state(City::default());
    app.input.bind("build", MouseButton::Left | PadButton::South | Key::Enter);
    app.input.bind("cancel", Key::Escape | PadButton::East);
    app.add_system(Stage::Update, move |Context { ui, input, state: city, .. }| {
        city.log.extend(
            ["build", "cancel", "zoom", "move_forward"].into_iter().filter(|&it| input.pressed(it)),
        );
        if !city.hides_tools {
            ui.panel("").anchor(Anchor::Bottom).row_height(60.0);
            ui.row(|ui| {
                city.log.extend(
                    ["Road", "House"].into_iter().filter(|it| ui.image_button(it, &icon, false)),
                )
            });
        }
        ui.panel("Town").offset(vec2(0.0, 100.0));
        city.log.extend(ui.enabled(city.is_rich, |ui| ui.button("Palace")).then_some("Palace"));
        ui.tooltip("It takes a fortune");
        ui.text_field("Name", &mut city.name, 9);
        ui.panel("").anchor(Anchor::TopRight);
        ui.label("Spring");

        city.is_paused |= input.pressed(Start);
        if city.is_paused {
            ui.menu("Paused");
            city.is_paused = !ui.button("Resume");
        }
    });
    app.step(STEP).unwrap();
    app
}

/// What is logged in the next few frames.
fn log(app: &mut App<City>) -> Vec<&'static str> {
    (0..4).for_each(|_| app.step_without_drawing(STEP).unwrap());
    std::mem::take(&mut app.state.log)
}

fn point_at(app: &mut App<City>, label: &str) {
    let point = app.ui.locate(label).unwrap_or(vec2(640.0, 300.0));
    app.input.send(InputEvent::Cursor(point.x, point.y));
}

fn click(app: &mut App<City>, label: &str) {
    point_at(app, label);
    app.input.tap(MouseButton::Left);
}

#[test]
fn a_panel_takes_only_the_clicks_and_the_wheel_that_are_on_it() {
    let app = &mut city();
    click(app, "House");
    app.input.set(MouseAxis::Wheel, 1.0);
    app.input.tap(Key::W);
    assert_eq!(log(app), ["move_forward", "House"]);
    assert!(app.ui.has_cursor() && !app.ui.is_open() && app.hud.cursor().is_none());

    click(app, "Spring");
    click(app, "Road");
    click(app, "the world");
    app.input.set(MouseAxis::Wheel, 1.0);
    assert_eq!(log(app), ["build", "zoom", "Road"]);

    // A drag belongs to where it began.
    app.input.press(MouseButton::Left);
    point_at(app, "Road");
    app.input.release(MouseButton::Left);
    assert_eq!((log(app), app.input.held("build")), (vec!["build"], false));

    app.input.capture_cursor(true);
    click(app, "Road");
    assert_eq!(log(app), ["build"]);
}

#[test]
fn a_pad_or_the_keyboard_enters_one_panel_after_another_and_the_stick_stays_the_games() {
    let pad: [Control; 4] = [Select.into(), DpadRight.into(), South.into(), East.into()];
    let keys = [Key::Tab, Key::ArrowRight, Key::Enter, Key::Escape].map(Control::from);
    for [next, right, press, leave] in [pad, keys] {
        let app = &mut city();
        app.state.is_rich = true;
        [next, right, press, PadAxis::LeftY.into()].into_iter().for_each(|it| app.input.tap(it));
        assert_eq!((log(app), app.ui.focused()), (vec!["move_forward", "House"], Some("House")));
        [next, press, next, press].into_iter().for_each(|it| app.input.tap(it));
        assert_eq!((log(app), app.ui.focused()), (vec!["build", "Palace"], None));
        [next, leave].into_iter().for_each(|it| app.input.tap(it));
        assert_eq!(log(app), [""; 0]);
        app.input.tap(leave);
        assert_eq!(log(app), ["cancel"]);

        // A panel that goes away gives the controls back.
        app.input.tap(next);
        app.state.hides_tools = true;
        log(app);
        app.input.tap(press);
        assert_eq!(log(app), ["build"]);
    }
}

#[test]
fn a_text_field_in_a_panel_has_the_keys_until_a_click_elsewhere() {
    let app = &mut city();
    let type_w = |app: &mut App<City>| {
        app.input.tap(Key::W);
        app.input.type_text("w");
        log(app)
    };
    click(app, "Name");
    log(app);
    assert_eq!(type_w(app), [""; 0]);
    click(app, "the world");
    assert_eq!(log(app), ["build"]);
    assert_eq!((type_w(app), app.state.name.as_str()), (vec!["move_forward"], "w"));
}

#[test]
fn a_menu_silences_the_panels_and_leaves_no_button_stuck_in_them() {
    let app = &mut city();
    app.input.tap(Select);
    app.input.press(South);
    app.input.tap(Start);
    assert_eq!(log(app), ["Road"]);
    app.input.release(South);
    click(app, "House");
    assert_eq!(log(app), [""; 0]);
    app.input.tap(South);
    log(app);
    app.input.tap(South);
    assert_eq!(log(app), ["Road"]);
}

#[test]
fn a_disabled_button_cannot_be_pressed_and_its_tooltip_says_why() {
    let app = &mut city();
    let above = app.ui.locate("Palace").unwrap().as_uvec2() - cubelet::glam::UVec2::Y * 30;
    let row_above = |app: &mut App<City>| {
        app.step(STEP).unwrap();
        Vec::from_iter((0..280).map(|x| app.frame().pixel(x, above.y)))
    };
    let plain = row_above(app);
    click(app, "Palace");
    assert_eq!(log(app), [""; 0]);
    assert_ne!(row_above(app), plain);
    point_at(app, "the world");
    assert_eq!(row_above(app), plain);

    [Select, Select, South, DpadDown].into_iter().for_each(|it| app.input.tap(it));
    assert_eq!((log(app), app.ui.focused()), (vec![], Some("Name")));
}

#[test]
fn image_buttons_are_square_and_skins_replace_the_colours() {
    let app = &mut city();
    let [road, house] = ["Road", "House"].map(|it| app.ui.locate(it).unwrap());
    assert_eq!(house - road, vec2(66.0, 0.0));
    let skin = |rgba: [u8; 4]| Some(Skin::new(&Texture::new(1, 1, &rgba).unwrap(), 0.0));
    app.ui.theme.panel_skin = skin([255, 0, 0, 255]);
    app.ui.theme.widget_skin = skin([0, 0, 255, 255]);
    app.ui.theme.focus_skin = skin([255, 255, 0, 255]);
    point_at(app, "House");
    app.step(STEP).unwrap();
    let points = [road, road - Vec2::X * 28.0, road - Vec2::X * 35.0, house + Vec2::X * 28.0];
    assert_eq!(
        points.map(|at| app.frame().pixel(at.x as u32, at.y as u32)),
        [0xff00, 0xff, 0xff0000, 0xffff00]
    );
}

#[test]
fn a_binding_that_is_a_chord_waits_for_a_chord() {
    let mut app = App::new();
    app.input.bind("undo", Key::Z.with(Modifier::Ctrl));
    app.input.bind("sneak", Key::C);
    app.add_system(Stage::Update, |ctx| {
        _ = ctx.ui.bindings(&mut ctx.input, &[("undo", "Undo"), ("sneak", "Sneak")])
    });
    let alt_u = Key::U.with(Modifier::Alt);
    for control in
        [Key::F1.into(), Key::Enter.into(), alt_u, Key::ArrowDown.into(), Key::Enter.into(), alt_u]
    {
        app.input.tap(control);
        (0..2).for_each(|_| app.step_without_drawing(STEP).unwrap());
    }
    assert_eq!(["undo", "sneak"].map(|it| app.input.hint(it).to_string()), ["Alt+U", "Alt left"]);
}
