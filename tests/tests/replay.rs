//! Recording a run, and playing it back.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use cubelet::prelude::*;
use cubelet::{Result, SimdLevel};
use cubelet_tests::{Studio, root, rounds, succeed};

fn fixture() -> PathBuf {
    root().join("tests/fixtures/recording-v1.replay")
}

/// A game whose state is every frame's length, size and input.
type Witness = App<Vec<(f32, (u32, u32), Vec<InputEvent>)>>;

fn witness(options: Options) -> Result<Witness> {
    let mut app: Witness = App::with_options(Vec::new(), options)?;
    app.add_system(Stage::Update, |ctx| {
        ctx.state.push((ctx.time.real_delta(), ctx.size(), ctx.input.events().to_vec()));
    });
    Ok(app)
}

fn replayed(path: &Path) -> Result<Witness> {
    let mut app = witness(Options::replaying(path)?)?;
    app.run()?;
    Ok(app)
}

#[test]
fn version_1_gives_its_options_and_every_kind_of_event() {
    use InputEvent as Event;
    let app = replayed(&fixture()).unwrap();
    let options = app.options();
    assert_eq!((options.seed, options.flag("cubes")), (u64::MAX, Ok(Some(300))));
    assert!(options.settings.backface_culling && !options.settings.occlusion_culling);
    let desk = vec![
        Event::Focus(true),
        Event::Key(Key::W, true),
        Event::MouseButton(MouseButton::Left, true),
        Event::Motion(30.0, -2.5),
        Event::Cursor(10.0, 20.0),
        Event::CursorLeft,
        Event::Wheel(-1.0),
    ];
    let pad = vec![
        Event::PadPlugged(1, true),
        Event::PadButton(1, PadButton::South, true),
        Event::PadAxis(1, PadAxis::RightX, 0.75),
    ];
    let frames = [(1.0 / 60.0, (96, 64), desk), (0.25, (96, 64), pad), (0.1, (131, 77), vec![])];
    assert_eq!(app.state, frames);
    assert_eq!((app.frame().width(), app.frame().height()), (131, 77));
}

#[test]
fn recording_a_replay_writes_version_1_again() {
    let studio = Studio::default();
    let mut options = Options::replaying(fixture()).unwrap();
    options.record = Some(studio.path("again"));
    witness(options).unwrap().run().unwrap();
    assert_eq!(studio.text("again"), std::fs::read_to_string(fixture()).unwrap());
}

#[test]
fn the_game_replays_to_the_same_bits_on_every_thread_count_and_simd_level() {
    let studio = Studio::default();
    let replay = |flags: &str| {
        let mut game = studio.game(&format!("--headless --screenshot s.png {flags}"));
        succeed(game.arg("--replay").arg(fixture()));
        studio.picture("s.png")
    };
    let picture = replay("");
    assert!(picture.pixels().any(|pixel| *pixel != picture[(0, 0)]));
    assert!(picture != replay("--frames 2"));
    assert!(picture == replay("--cubes 7 --seed 7 --size 7x7 --frames 99"));
    for level in SimdLevel::available() {
        for threads in [1, 2, 5] {
            assert!(picture == replay(&format!("--simd {level} --threads {threads}")));
        }
    }
}

#[test]
fn a_recording_keeps_the_scene_and_the_games_flags() {
    let studio = Studio::default();
    for flags in ["--scene scene.json --frames 0", "--cubes 90 --seed 4 --frames 9"] {
        succeed(
            &mut studio
                .game(&format!("{flags} --headless --size 80x50 --record r --screenshot live.png")),
        );
        succeed(&mut studio.game("--headless --replay r --screenshot replayed.png"));
        assert!(studio.picture("live.png") == studio.picture("replayed.png"));
    }
}

#[test]
fn a_crash_keeps_the_frame_that_crashed() {
    let studio = Studio::default();
    let mut options = Options::default();
    (options.headless, options.size, options.record) = (true, (8, 8), Some(studio.path("r")));
    let mut app = witness(options).unwrap();
    app.add_system(Stage::Update, |ctx| assert!(ctx.time.frame() < 7, "the bug"));
    // What is on disk is read while the run still holds its file, as after a kill.
    let (from, to) = (studio.path("r"), studio.path("left"));
    app.add_system(Stage::Input, move |_| std::fs::copy(&from, &to).map(drop).map_err(Into::into));
    assert!(catch_unwind(AssertUnwindSafe(|| app.run())).is_err());
    assert_eq!(app.state.len(), 7);
    assert_eq!(replayed(&studio.path("left")).unwrap().state, app.state);
}

#[test]
fn a_recording_cut_anywhere_plays_its_whole_frames() {
    let (studio, text) = (Studio::default(), std::fs::read_to_string(fixture()).unwrap());
    let whole = replayed(&fixture()).unwrap().state.clone();
    let line_ends = Vec::from_iter(text.match_indices('\n').map(|(end, _)| end));
    for cut in line_ends[1]..=text.len() {
        let frames = line_ends.iter().filter(|&&end| end <= cut).count() - 1;
        assert_eq!(replayed(&studio.write("r", &text[..cut])).unwrap().state, whole[..frames]);
    }
}

#[test]
fn a_recording_that_an_editor_saved_plays_the_same() {
    let text = std::fs::read_to_string(fixture()).unwrap().replace('\n', "\r\n\r\n");
    let studio = Studio::default();
    let edited = replayed(&studio.write("기록.REPLAY", format!("\u{feff}{text}"))).unwrap();
    assert_eq!(edited.state, replayed(&fixture()).unwrap().state);
}

#[test]
fn a_bad_recording_is_refused_by_line_and_cause() {
    let (studio, text) = (Studio::default(), std::fs::read_to_string(fixture()).unwrap());
    for (good, bad, complaint) in [
        (&*text, "", "r: not a recording: the file is empty"),
        (r#""version":1"#, r#""version":2,"new":0"#, "r: line 1: version 2; this engine reads 1"),
        (r#""seed""#, r#""sead""#, "r: line 1: unknown field `sead`"),
        (r#""W""#, r#""Ww""#, "r: line 2: unknown variant `Ww`"),
        ("0.25", "-0.25", "r: line 3: a frame cannot last -0.25 seconds"),
        ("0.25", "1e300", "r: line 3: number out of range"),
        ("[131,77]", "[131,0]", "r: line 4: a frame cannot be 131x0"),
        ("[131,77]", "[99999,99999]", "r: line 4: 99999 pixels along a frame; the limit is 16384"),
        ("77]}\n", "77],}", "r: line 4: trailing comma at column"),
    ] {
        let error = Options::replaying(studio.write("r", text.replace(good, bad))).unwrap_err();
        assert!(error.to_string().contains(complaint), "{error}");
    }
}

#[test]
fn mutated_recordings_play_or_are_refused_in_one_line() {
    let (studio, original) = (Studio::default(), std::fs::read(fixture()).unwrap());
    let pieces = ["-", "0", "9", "e30", "1e-45", "null", "[", "}", "\"", "\n", "\0", "é", ""];
    let (mut played, mut refused) = (0, 0);
    for seed in 0..rounds(400) {
        let (mut dice, mut bytes) = (fastrand::Rng::with_seed(seed as u64), original.clone());
        for _ in 0..dice.usize(1..3) {
            let start = dice.usize(..bytes.len());
            let end = bytes.len().min(start + dice.usize(..3));
            bytes.splice(start..end, dice.choice(pieces).unwrap().bytes());
        }
        let play = || {
            let mut app = witness(Options::replaying(studio.write("r", &bytes))?)?;
            app.world.spawn((
                Transform::at(0.0, 0.0, 3.0),
                Camera::default(),
                FlyControl::default(),
            ));
            app.world.spawn((Transform::IDENTITY, Mesh::cube(), Spin(Vec3::ONE)));
            app.run()
        };
        match play() {
            Ok(()) => played += 1,
            Err(error) => {
                assert!(error.to_string().contains("r: line "), "seed {seed}: {error}");
                refused += 1;
            }
        }
    }
    assert!(played > 0 && refused > 0);
}
