//! Drags, chords and hints.

use cubelet::prelude::*;
use cubelet_tests::Studio;

const STEP: f32 = 1.0 / 60.0;

/// A game that notes what `read` gives in each frame, and in each fixed step.
fn noting<T: 'static>(read: fn(&Input) -> Option<T>) -> App<[Vec<T>; 2]> {
    let mut app = App::with_state([Vec::new(), Vec::new()]);
    app.resize(1, 1).unwrap();
    app.add_system(Stage::Update, move |ctx| ctx.state[0].extend(read(&ctx.input)));
    app.add_system(Stage::FixedUpdate, move |ctx| ctx.state[1].extend(read(&ctx.input)));
    app
}

#[test]
fn each_drag_ends_once_with_its_own_start_however_slow_the_frames() {
    let button = |down| InputEvent::MouseButton(MouseButton::Left, down);
    let at = |x| InputEvent::Cursor(x, 0.0);
    let events = [
        at(1.0),
        button(true),
        at(2.0),
        at(4.0),
        button(false),
        at(7.0),
        button(true),
        button(false),
        at(9.0),
    ];
    for (in_a_frame, seconds) in [(1, STEP / 3.0), (2, STEP), (9, 4.0 * STEP)] {
        let mut app = noting(|input| input.drag("look_drag"));
        for frame in events.chunks(in_a_frame).chain([&[][..]; 9]) {
            frame.iter().for_each(|&event| app.input.send(event));
            app.step(seconds).unwrap();
        }
        for seen in &app.state {
            let ended = Vec::from_iter(
                seen.iter().filter(|it| it.is_over).map(|it| (it.start.x, it.end.x)),
            );
            assert_eq!(ended, [(1.0, 4.0), (7.0, 7.0)]);
            assert_eq!(seen.iter().map(|drag| drag.delta.x).sum::<f32>(), 3.0);
        }
    }

    let mut app = noting(|input| input.drag(MouseButton::Left));
    [at(1.0), button(true), InputEvent::Focus(false), button(false)]
        .into_iter()
        .for_each(|it| app.input.send(it));
    app.step(STEP).unwrap();
    assert_eq!(app.state, [[]; 2], "losing the focus calls a drag off");
}

fn editor() -> Input {
    let mut input = Input::default();
    input.bind("undo", Key::Z.with(Modifier::Ctrl) | PadButton::West.with(Modifier::LeftBumper));
    input.bind("redo", Key::Z.with(Modifier::Ctrl).with(Modifier::Shift));
    input.bind("zap", Key::Z | PadButton::West);
    input.bind("resize", MouseAxis::Wheel.with(Modifier::Alt));
    input
}

#[test]
fn the_longest_bound_chord_has_the_press_even_if_all_is_let_go_within_a_frame() {
    use Key::*;
    let cases: [(&[Key], &str); 7] = [
        (&[Z], "zap"),
        (&[ShiftLeft, Z], "zap"),
        (&[Z, ControlLeft], "zap"),
        (&[ControlRight, Z], "undo"),
        (&[SuperLeft, Z], "undo"),
        (&[AltLeft, ControlLeft, Z], "undo"),
        (&[ShiftRight, ControlLeft, Z], "redo"),
    ];
    for (keys, action) in cases {
        let mut input = editor();
        let which = |has: &dyn Fn(&str) -> bool| {
            Vec::from_iter(["undo", "redo", "zap"].into_iter().filter(|it| has(it)))
        };
        keys.iter().for_each(|&key| input.press(key));
        assert_eq!(which(&|it| input.held(it)), [action]);
        keys.iter().for_each(|&key| input.release(key));
        assert_eq!(
            [which(&|it| input.pressed(it)), which(&|it| input.released(it))],
            [[action]; 2]
        );
    }

    let mut input = editor();
    input.press(PadButton::LeftBumper.on_pad(1));
    input.tap(PadButton::West.on_pad(0));
    input.tap(PadButton::West.on_pad(1));
    assert!(input.pressed(("zap", 0)) && input.pressed(("undo", 1)) && !input.pressed(("zap", 1)));

    let mut input = editor();
    input.set(MouseAxis::Wheel, 10.0);
    input.set(MouseAxis::Wheel.with(Modifier::Alt), 3.0);
    assert_eq!([input.delta("zoom", 0.0), input.delta("resize", 0.0)], [1.0, 3.0]);
}

#[test]
fn a_hint_follows_the_device_and_the_players_own_bindings() {
    let mut input = editor();
    let hints = |input: &Input| {
        ["undo", "redo", "-move_forward", "lost"].map(|it| input.hint(it).to_string())
    };
    assert_eq!(hints(&input), ["Ctrl+Z", "Ctrl+Shift+Z", "S", "–"]);
    input.set(PadAxis::LeftX, 0.9);
    assert_eq!(hints(&input), ["Left bumper+West", "Ctrl+Shift+Z", "Left stick down", "–"]);

    let studio = Studio::default();
    let text = "{\"version\": 1, // mine\n \"actions\": {\"undo\": [\"alt + Backspace\",],},}";
    let file = studio.write("keys.json", text);
    input.load_bindings(&file).unwrap();
    assert_eq!(hints(&input)[0], "Alt+Backspace");
    // Saving cannot keep the comment, so it keeps the file.
    (0..2).for_each(|_| input.save_bindings(&file).unwrap());
    assert!(studio.text("keys.json").contains("\"Alt+Backspace\""));
    assert_eq!((studio.text("keys.json.bak").as_str(), studio.names().len()), (text, 3));

    studio.write("keys.json", r#"{"version": 1, "actions": {"undo": "Meta+Z"}}"#);
    assert!(
        input.load_bindings(&file).unwrap_err().to_string().contains("no modifier named \"Meta\"")
    );
}
