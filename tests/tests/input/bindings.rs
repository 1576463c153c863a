use std::fs;

use cubelet::prelude::*;
use cubelet_tests::rounds;

const FIXTURE: &str = include_str!("../../fixtures/bindings-v1.json");
const ODD_NAME: &str = "점프 \"two\"";

fn game() -> Input {
    let mut input = Input::default();
    for action in ["jump", "steer", ODD_NAME] {
        input.bind(action, Key::Space);
    }
    input
}

fn bindings(input: &Input) -> Vec<(String, Controls)> {
    input.bindings().map(|(action, binding)| (action.into(), binding.clone())).collect()
}

/// The game with this file loaded, or the message without the file's name.
fn load(text: impl AsRef<[u8]>) -> Result<Input, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("조작.JSON");
    fs::write(&path, text).unwrap();
    let mut input = game();
    let Err(error) = input.load_bindings(&path) else { return Ok(input) };
    assert_eq!(bindings(&input), bindings(&game()), "a refused file changed something");
    Err(error.to_string().strip_prefix(&format!("{}: ", path.display())).unwrap().into())
}

#[test]
fn a_version_1_file_rebinds_what_it_names_and_nothing_else() {
    let mut expected = game();
    expected.bind("jump", Key::J | MouseButton::Right | PadButton::North.on_pad(1));
    expected.bind("steer", Key::L | -Key::H | (PadAxis::RightX * 0.5) | (MouseAxis::X * -0.01));
    expected.bind("zoom", Controls::default());
    expected.bind(ODD_NAME, Key::Enter);
    assert_eq!(bindings(&load(FIXTURE).unwrap()), bindings(&expected));
}

#[test]
fn a_reset_brings_back_what_the_game_bound() {
    let mut input = load(FIXTURE).unwrap();
    assert_ne!(bindings(&input), bindings(&game()));
    input.reset_bindings();
    assert_eq!(bindings(&input), bindings(&game()));
}

#[test]
fn saved_bindings_load_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bindings.json");
    let mut input = load(FIXTURE).unwrap();
    input.save_bindings(&path).unwrap();
    let saved = fs::read(&path).unwrap();
    assert_eq!(bindings(&load(&saved).unwrap()), bindings(&input));

    input.bind("jump", Key::J * f32::NAN);
    assert!(input.save_bindings(&path).is_err());
    assert_eq!(fs::read(&path).unwrap(), saved);
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    for text in [
        format!("\u{feff}{FIXTURE}"),
        FIXTURE.replace('\n', "\r\n"),
        FIXTURE.replace("  ", "\t"),
        FIXTURE.replace('\n', ""),
        FIXTURE.replace("\"version\": 1", "\"version\": 1.0"),
        FIXTURE.replace("\"version\": 1,", "").replace("  }\n", "  }, \"version\": 1"),
        FIXTURE.replace("pad.RightX * 0.5", " PAD.rightx*.5 ").replace("-H", "- h"),
        FIXTURE.replace("-mouse.X * 0.01", "mouse.X * -1e-2"),
        FIXTURE.replace('점', "\\uc810"),
    ] {
        assert_eq!(bindings(&load(&text).unwrap()), bindings(&load(FIXTURE).unwrap()), "{text}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, message) in [
        ("\"J\"", "\"Spcae\"", "line 4: no control named \"Spcae\""),
        ("pad1.", "pad256.", "line 4: no control named \"pad256.North\""),
        ("\"J\"", "7", "line 4: expected a control in quotes, such as \"Space\""),
        ("0.5", "0,5", "line 5: \"pad.RightX * 0,5\" needs a number after its *"),
        ("0.5", "inf", "line 5: \"pad.RightX * inf\" needs a number after its *"),
        ("zoom", "jump", "line 6: \"jump\" is given twice"),
        ("actions", "action", "line 3: unknown key \"action\"; expected \"actions\""),
        (": 1,", ": 2, \"chords\": {},", "line 2: version 2; this game reads 1"),
        (": 1,", ": \"one\",", "line 2: expected a version number"),
        ("\"version\": 1,", "", "no \"version\"; a bindings file has version 1"),
        ("\"Enter\"", "\"Enter\" 7", "line 7, column 27: expected `,` or `}`, found \"7\""),
        (FIXTURE, "# mine", "line 1, column 1: expected value, found \"# mine\""),
        (FIXTURE, "[]", "line 1: expected an object in { }"),
    ] {
        assert_eq!(load(FIXTURE.replace(right, wrong)).unwrap_err(), message);
    }
    assert_eq!(load(b"\xff\xfe{\0}\0").unwrap_err(), "the text is UTF-16; save it as UTF-8");
}

#[test]
fn too_large_a_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for length in [2 << 20, cubelet::limits::FILE_BYTES + 1] {
        file.as_file().set_len(length).unwrap();
        let error = game().load_bindings(file.path()).unwrap_err().to_string();
        let cause = format!("{length} bytes in a bindings file; the limit is 1048576");
        assert!(error.ends_with(&cause), "{error}");
    }
}

#[test]
fn a_mutated_file_loads_or_gets_one_line() {
    let mut random = fastrand::Rng::with_seed(5);
    let pieces = ["\"", "[", "]", "{", "}", ",", ":", "-", "*", ".", "\\", "\n", "1e99", "null"];
    for _ in 0..rounds(500) {
        let mut bytes = FIXTURE.as_bytes().to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            let end = bytes.len().min(at + random.usize(..6));
            let new = match random.u8(..3) {
                0 => vec![random.u8(..)],
                1 => random.choice(pieces).unwrap().into(),
                _ => Vec::new(),
            };
            bytes.splice(at..end, new);
        }
        match load(&bytes) {
            Ok(mut input) => {
                input.press(PadAxis::RightX);
                assert!(input.axis("steer").is_finite());
            }
            Err(line) => assert!(line.contains("line ") || line.contains("version"), "{line}"),
        }
    }
}

#[test]
fn a_cursor_that_is_taken_back_pauses_whatever_the_player_has_bound() {
    let mut input = game();
    input.bind("menu", Key::Escape);
    input.bind("pause", Key::P);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("keys.json");
    input.save_bindings(&path).unwrap();
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("Escape", "Space")).unwrap();
    input.load_bindings(&path).unwrap();
    input.tap(Key::Escape);
    assert!(!input.pressed("menu") && !input.pressed("pause"));
    input.send(InputEvent::CursorFreed);
    assert!(input.pressed("menu") && input.pressed("pause") && !input.pressed("jump"));
}
