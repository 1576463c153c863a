//! The sample game, played through recordings.

use std::fs;

use cubelet::glam::{Vec3, vec3};
use cubelet::{InputEvent, Key, PadAxis, PadButton, SimdLevel};
use cubelet_tests::{Studio, root, stderr, succeed};
use image::RgbImage;
use serde_json::{Value, json};

const CUBES: u64 = 300;

/// How a run ended.
struct Ending {
    said: String,
    stats: Value,
    picture: RgbImage,
    /// Left and right in turn.
    sound: Vec<i16>,
}

impl Ending {
    fn of(recording: &str, flags: &str) -> Self {
        let studio = Studio::default();
        studio.write("run", recording);
        let files =
            "--replay run --headless --stats stats.json --screenshot last.png --audio a.wav";
        let said = succeed(&mut studio.game(&format!("{files} {flags}"))).stdout;
        let (stats, picture) = (studio.json("stats.json"), studio.picture("last.png"));
        let sound = hound::WavReader::open(studio.path("a.wav")).unwrap().into_samples();
        let sound = sound.map(Result::unwrap).collect();
        Self { said: String::from_utf8(said).unwrap(), stats, picture, sound }
    }

    fn vector(&self, name: &str) -> Vec3 {
        Vec3::from_array(serde_json::from_value(self.stats[name].clone()).unwrap())
    }

    fn cubes(&self) -> u64 {
        self.stats["triangles"].as_u64().unwrap() / 12
    }
}

/// Plays a small field. Each beat is some input and the tenths of a second that follow it.
fn play(beats: &[(&[InputEvent], usize)]) -> Ending {
    play_with("", beats)
}

fn play_with(flags: &str, beats: &[(&[InputEvent], usize)]) -> Ending {
    let header = json!({
        "version": 1, "seed": 0, "size": [160, 90], "scene": null,
        "backface_culling": true, "frustum_culling": true, "occlusion_culling": true,
        "flags": {"cubes": CUBES.to_string()},
    });
    let frame = |input: &[InputEvent]| json!({"seconds": 0.1, "size": [160, 90], "input": input});
    let mut recording = format!("{header}\n");
    for &(input, frames) in beats {
        recording += &format!("{}\n", frame(input));
        recording += &format!("{}\n", frame(&[])).repeat(frames - 1);
    }
    Ending::of(&recording, flags)
}

/// Plays from the title. Each word is a key or a button of the pad, with two frames after it.
fn play_menus(words: &str) -> Ending {
    let events = Vec::from_iter(words.split_whitespace().map(|word| match word.split_once('.') {
        Some((_, name)) => button(serde_json::from_value(name.into()).unwrap()),
        None => key(serde_json::from_value(word.into()).unwrap()),
    }));
    let beats = std::iter::once(&[][..]).chain(events.iter().map(|it| &it[..]));
    play_with("--menus true", &Vec::from_iter(beats.map(|input| (input, 2))))
}

fn key(key: Key) -> [InputEvent; 2] {
    [true, false].map(|down| InputEvent::Key(key, down))
}

fn button(button: PadButton) -> [InputEvent; 2] {
    [true, false].map(|down| InputEvent::PadButton(0, button, down))
}

fn play_through() -> String {
    fs::read_to_string(root().join("tests/fixtures/play-through.jsonl")).unwrap()
}

#[test]
fn a_pad_alone_wins_and_ends_on_the_same_picture_on_any_threads_and_simd_level() {
    let won = Ending::of(&play_through(), "--threads 1 --simd baseline");
    assert_eq!(won.said, "Score 1936, with 12 of 12 golden cubes\n");
    for (level, threads) in SimdLevel::available().into_iter().zip([2, 3, 5].into_iter().cycle()) {
        let again = Ending::of(&play_through(), &format!("--threads {threads} --simd {level}"));
        assert_eq!(again.said, won.said);
        assert!(
            again.picture == won.picture && again.sound == won.sound,
            "{threads} threads, {level}"
        );
    }
}

#[test]
fn the_title_waits_and_then_gives_the_same_round() {
    let recording = play_through().replacen(r#""cubes":"#, r#""menus":"true","cubes":"#, 1);
    let (header, frames) = recording.split_once('\n').unwrap();
    let frame = |input: &[InputEvent]| json!({"seconds": 0.25, "size": [1, 1], "input": input});
    let minute = format!("{}\n", frame(&[])).repeat(240);
    let play = frame(&button(PadButton::South));
    let closing = json!({"seconds": 0, "size": [1, 1]});
    let won = Ending::of(&format!("{header}\n{minute}{play}\n{closing}\n{frames}"), "");
    assert_eq!(won.said, "Score 1936, with 12 of 12 golden cubes\n");
}

#[test]
fn the_menus_keep_their_presses_from_the_game_and_resume_restart_and_quit_it() {
    for (words, added) in [
        ("F", 0),
        ("Space", 0),
        ("pad.South pad.South", 1),
        ("Enter Space P X Space Space", 2),
        ("Enter Space P P Space", 2),
        ("Enter Space pad.Start pad.East", 1),
        ("Enter Space Escape ArrowDown Enter", 0),
        ("ArrowUp Enter Home Enter Space", 0),
    ] {
        assert_eq!(play_menus(words).cubes(), CUBES + added, "{words}");
    }
    let quit = play_menus("Enter P End Enter A A A");
    assert_eq!(quit.stats["frame_ms"].as_array().unwrap().len(), 9);
}

#[test]
fn a_control_that_is_rebound_in_the_menu_works_in_the_round() {
    let rebind = format!("End ArrowUp Enter {}Enter J Escape Home Enter", "ArrowDown ".repeat(14));
    assert_eq!(play_menus(&format!("{rebind} J J Space")).cubes(), CUBES + 2);
}

#[test]
fn the_settings_turn_the_music_and_the_effects_off_each_by_itself() {
    let is_heard = |settings: &str, last: &str| {
        let words = format!("ArrowDown Enter {settings} Escape Home Enter Z Z {last}");
        play_menus(&words).sound.iter().rev().take(19_200).any(|&level| level != 0)
    };
    assert!(is_heard("ArrowDown Home", "Z") && is_heard("Home", "F"));
    assert!(!is_heard("Home", "Z") && !is_heard("Home ArrowDown Home", "F"));
}

#[test]
fn only_a_game_that_wants_a_window_notes_that_menus_are_on() {
    let studio = Studio::default();
    for (flags, note) in
        [("", json!("true")), ("--headless", Value::Null), ("--scene scene.json", Value::Null)]
    {
        succeed(&mut studio.game(&format!("{flags} --cubes 0 --frames 1 --size 8x8 --record run")));
        let header: Value = studio.text("run").lines().next().unwrap().parse().unwrap();
        assert_eq!(header["flags"]["menus"], note, "{flags}");
    }
}

#[test]
fn gold_counts_for_nothing_once_time_is_up() {
    let recording = play_through();
    let (header, frames) = recording.split_once('\n').unwrap();
    let wait = "{\"seconds\":0.125,\"size\":[1,1]}\n".repeat(8 * 46);
    assert_eq!(Ending::of(&format!("{header}\n{wait}{frames}"), "").said, "");
}

#[test]
fn cubes_are_added_and_removed_from_the_first_frame() {
    for (add, remove) in
        [(key(Key::Space), key(Key::X)), (button(PadButton::South), button(PadButton::East))]
    {
        assert_eq!(play(&[(&add, 1)]).cubes(), CUBES + 1);
        assert_eq!(play(&[(&add, 1), (&add, 1), (&remove, 1)]).cubes(), CUBES + 1);
        assert_eq!(play(&[(&add, 1), (&remove, 1), (&remove, 1)]).cubes(), CUBES);
    }
}

#[test]
fn a_shot_cube_scores_and_falls_into_eight_fragments_that_fade() {
    let shoot = |wait| play(&[(&key(Key::Space), 1), (&key(Key::F), wait)]);
    assert_eq!(shoot(3).cubes(), CUBES + 8);
    let later = shoot(14);
    assert_eq!((later.cubes(), &*later.said), (CUBES, "Score 5, with 0 of 12 golden cubes\n"));
}

#[test]
fn nothing_moves_in_a_pause() {
    let (pause, forward) =
        (button(PadButton::Start), [InputEvent::PadAxis(0, PadAxis::LeftY, 1.0)]);
    let paused = play(&[(&pause, 1), (&forward, 10)]);
    assert!(paused.picture == play(&[(&pause, 1)]).picture);
    let resumed = play(&[(&pause, 1), (&forward, 10), (&pause, 3)]);
    assert!(resumed.stats["camera_position"][2].as_f64().unwrap() < -1.0);
}

#[test]
fn a_restart_undoes_everything() {
    let [forward, stop] = key(Key::W);
    let (add, shoot, restart) = (key(Key::Space), key(Key::F), key(Key::R));
    let restarted =
        play(&[(&add, 1), (&shoot, 1), (&[forward], 5), (&[stop], 1), (&add, 1), (&restart, 3)]);
    assert_eq!((restarted.cubes(), &*restarted.said), (CUBES, ""));
    assert!(restarted.picture == play(&[(&[], 3)]).picture);
}

#[test]
fn keys_switch_the_view_the_cullings_and_the_statistics() {
    let plain = play(&[(&[], 3)]);
    let view = key(Key::V);
    assert!(play(&[(&view, 3)]).picture != plain.picture);
    assert!(play(&[(&view, 1), (&view, 1), (&view, 1)]).picture == plain.picture);
    assert!(play(&[(&key(Key::Tab), 3)]).picture != plain.picture);
    for (switch, count) in [(Key::Digit2, "frustum_culled"), (Key::Digit3, "occlusion_culled")] {
        let off = play(&[(&key(switch), 3)]);
        assert_eq!(off.stats[count], 0);
        assert!(off.picture == plain.picture);
    }
    let turn = [InputEvent::Key(Key::ArrowRight, true)];
    let frozen = play(&[(&key(Key::Digit4), 1), (&turn, 10)]);
    assert_eq!(frozen.stats["frustum_culled"], plain.stats["frustum_culled"]);
    assert_ne!(play(&[(&turn, 10)]).stats["frustum_culled"], plain.stats["frustum_culled"]);
}

#[test]
fn the_field_has_exactly_the_cubes_asked_for() {
    let studio = Studio::default();
    for (flag, cubes) in [("", 20_000), ("--cubes 0", 0), ("--cubes 5", 5)] {
        succeed(&mut studio.game(&format!("{flag} --headless --frames 0 --size 8x8 --stats s")));
        assert_eq!(studio.json("s")["triangles"], cubes * 12);
    }
    let refused = studio.game("--headless --cubes 4000000000").output().unwrap();
    assert_eq!(refused.status.code(), Some(2));
    assert!(stderr(&refused).contains("from 0 to 16000000"), "{}", stderr(&refused));
}

#[test]
fn a_scene_is_shown_with_nothing_added_or_drawn_over_it() {
    let studio = Studio::default();
    studio.write("empty.json", r##"{"version": 1, "background": "#204060"}"##);
    let flags =
        "--scene empty.json --headless --frames 2 --size 160x90 --stats s --screenshot s.png";
    succeed(&mut studio.game(flags));
    assert_eq!(studio.json("s")["triangles"], 0);
    assert!(studio.picture("s.png").pixels().all(|pixel| pixel.0 == [0x20, 0x40, 0x60]));
}

#[test]
fn a_player_rebinds_the_game_through_a_file() {
    let studio = Studio::default();
    succeed(&mut studio.game("--cubes 0 --save-bindings keys.json"));
    studio.write("keys.json", studio.text("keys.json").replace("\"Space\"", "\"Enter\""));
    let flags = "--cubes 0 --bindings keys.json --headless --frames 0 --size 8x8 --record run";
    succeed(&mut studio.game(flags));
    let header = studio.text("run");
    for (pressed, triangles) in [(Key::Space, 0), (Key::Enter, 12)] {
        let frame = json!({"seconds": 0.1, "size": [8, 8], "input": key(pressed)});
        studio.write("run", format!("{header}{frame}\n"));
        succeed(&mut studio.game("--replay run --headless --stats s"));
        assert_eq!(studio.json("s")["triangles"], triangles);
    }
}

#[test]
fn flying_straight_stays_among_the_cubes_and_the_camera_never_jumps() {
    let full_speed = [Key::W, Key::ShiftLeft].map(|key| InputEvent::Key(key, true));
    let [look_up, level] = key(Key::ArrowUp);
    let flights = [(&level, &full_speed[..]), (&look_up, &full_speed)];
    let rise = [InputEvent::Key(Key::E, true)];
    for (look, push) in flights.into_iter().chain([(&level, &rise[..])]) {
        let after = |tenths| play(&[(&[*look], 8), (&[level], 1), (push, tenths)]);
        for tenths in [4, 100] {
            let [from, to] = [tenths, tenths + 1].map(|it| after(it).vector("camera_position"));
            assert!(from.distance(to) <= 5.61, "{from} to {to}");
            // The cubes lie within 28 of a circle of radius 75.
            let from_hub = to + vec3(75.0, 0.0, 0.0);
            let from_circle = (from_hub.with_y(0.0).length() - 75.0).hypot(to.y);
            assert!(from_circle < 28.0, "{to}");
        }
    }
    let [one, next] = [100, 101].map(|tenths| play(&[(&full_speed, tenths)]));
    assert!(one.vector("camera_position").distance(next.vector("camera_position")) > 5.0);
    assert!(one.vector("camera_forward").angle_between(next.vector("camera_forward")) < 0.15);
}

#[test]
fn an_arrow_points_to_the_nearest_gold_when_that_is_out_of_sight() {
    let gold_pixels_left_and_right = |turn: Key| {
        let header = play_through().lines().next().unwrap().replace("2000", "1");
        let frame = |seconds: f32| json!({"seconds": seconds, "size": [640, 360], "input": [InputEvent::Key(turn, true)]});
        let picture = Ending::of(&format!("{header}\n{}\n", frame(1.0)), "").picture;
        [160..320, 320..480].map(|columns| {
            let points = columns.flat_map(|x| (120..240).map(move |y| (x, y)));
            points.filter(|&point| picture[point].0 == [0xff, 0xc6, 0x29]).count()
        })
    };
    assert!(matches!(gold_pixels_left_and_right(Key::ArrowRight), [(20..), 0]));
    assert!(matches!(gold_pixels_left_and_right(Key::ArrowLeft), [0, (20..)]));
}

#[test]
fn fingers_fly_look_shoot_and_pause() {
    use InputEvent::{Finger, FingerUp};
    let play_upright = |beats: &[&[InputEvent]]| {
        let mut recording = play_through().lines().next().unwrap().to_owned();
        for input in [&[][..]].iter().chain(beats) {
            recording +=
                &format!("\n{}", json!({"seconds": 0.1, "size": [390, 844], "input": input}));
        }
        Ending::of(&recording, "")
    };
    let stick = Finger(1, 90.0, 690.0);
    let both = play_upright(&[&[stick, Finger(2, 200.0, 400.0)], &[Finger(2, 260.0, 400.0)]]);
    assert!(both.vector("camera_position").z < -2.0 && both.vector("camera_forward").x > 0.2);

    let shoot = [Finger(3, 325.0, 778.0), FingerUp(3)];
    assert!(play_upright(&[&key(Key::Space), &shoot]).said.starts_with("Score 5"));
    let look = [Finger(3, 200.0, 400.0), FingerUp(3)];
    assert_eq!(play_upright(&[&key(Key::Space), &look]).said, "");

    let pause = [Finger(4, 45.0, 45.0), FingerUp(4)];
    assert_eq!(play_upright(&[&pause, &[stick], &[]]).vector("camera_position"), Vec3::ZERO);
}

#[test]
fn hints_follow_the_bindings_and_the_device_in_use() {
    let studio = Studio::default();
    let picture = |binding: &str, input: &[InputEvent]| {
        let keys = studio.write("keys", format!(r#"{{"version": 1, "actions": {{{binding}}}}}"#));
        let header = play_through().lines().next().unwrap().replace("2000", "0");
        let frame = json!({"seconds": 0.1, "size": [640, 360], "input": input});
        studio.write("run", format!("{header}\n{frame}\n"));
        succeed(studio.game("--replay run --headless --screenshot s.png --bindings").arg(keys));
        studio.picture("s.png")
    };
    let other_key = r#""restart": ["T", "pad.Select"]"#;
    let on_pad = button(PadButton::Mode);
    assert!(picture("", &[]) != picture(other_key, &[]));
    assert!(picture("", &[]) != picture("", &on_pad));
    assert!(picture("", &on_pad) == picture(other_key, &on_pad));
}

#[test]
fn the_settings_choose_the_cubes_for_the_title_or_for_the_next_round() {
    let fewest = "ArrowDown ArrowDown ArrowDown ArrowDown ArrowRight Escape";
    assert_eq!(play_menus(&format!("ArrowDown Enter {fewest}")).cubes(), 2000);
    let in_a_round = format!("Enter P ArrowDown ArrowDown Enter {fewest} Escape");
    assert_eq!(play_menus(&in_a_round).cubes(), CUBES);
    assert_eq!(play_menus(&format!("{in_a_round} R")).cubes(), 2000);
}

#[cfg(not(windows))]
fn save_preferences(studio: &Studio, edit: impl Fn(String) -> String) -> String {
    let text = edit(fs::read_to_string(root().join("tests/fixtures/preferences-v1.json")).unwrap());
    fs::create_dir_all(studio.preferences_path().parent().unwrap()).unwrap();
    fs::write(studio.preferences_path(), &text).unwrap();
    text
}

/// Windows finds its folder for a player's files without any variable.
#[cfg(not(windows))]
#[test]
fn saved_preferences_count_unless_headless_and_a_recording_keeps_them() {
    let studio = Studio::default();
    let saved = save_preferences(&studio, |text| text);
    let cubes = |flags: &str| {
        succeed(&mut studio.game(&format!("{flags} --size 8x8 --stats s")));
        studio.json("s")["triangles"].as_u64().unwrap() / 12
    };
    assert_eq!(cubes("--frames 1 --headless"), 20_000);
    assert_eq!(cubes("--frames 1 --cubes 7 --fullscreen"), 7);
    assert_eq!(cubes("--frames 1 --menus false --record run"), 40);
    assert_eq!(fs::read_to_string(studio.preferences_path()).unwrap(), saved);

    // The quality may be spelt as the menu shows it.
    save_preferences(&studio, |text| text.replace("fast", "Fast"));
    assert_eq!(cubes("--frames 1"), 40);

    save_preferences(&studio, |text| text.replace("40", "50").replace("\"J\"", "\"K\""));
    let frame = json!({"seconds": 0.1, "size": [8, 8], "input": key(Key::J)});
    studio.write("run", format!("{}{frame}\n", studio.text("run")));
    assert_eq!(cubes("--replay run --headless"), 41);
    assert_eq!(cubes("--replay run"), 41);
}

#[cfg(not(windows))]
#[test]
fn preferences_that_do_not_load_are_named_and_kept() {
    let studio = Studio::default();
    for (good, bad, complaint) in [
        ("\"version\": 1", "\"version\": 2", "version 2; this game reads 1"),
        ("\"J\"", "\"Jay\"", "no control named \"Jay\""),
        ("40", "-40", "line 4"),
    ] {
        let saved = save_preferences(&studio, |text| text.replace(good, bad));
        let said = stderr(&succeed(&mut studio.game("--cubes 1 --frames 1 --size 8x8")));
        assert!(said.contains("preferences.json") && said.contains(complaint), "{said}");
        assert_eq!(fs::read_to_string(studio.preferences_path()).unwrap(), saved);
    }
}
