//! The real game in a window, played with a scripted pad that the real gilrs reads.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::process::Command;

use cubelet::glam::Vec3;
use cubelet_tests::{NO_SOUND_DEVICE, Running, Studio, Xvfb, game_binary, root, succeed, wait_for};
use serde_json::Value;

const GAME: &str = "--cubes 100 --size 96x54 --record run --stats stats.json";
/// What the recording holds once a script's last line, `mode 1`, has arrived.
const END: &str = r#""Mode",true"#;

struct Session {
    game: Running,
    server: Xvfb,
    studio: Studio,
}

impl Session {
    /// Plays a script whose steps are separated by commas, and returns after its last.
    fn play(script: &str) -> Self {
        Self::play_with("--menus=false", script)
    }

    fn play_with(flag: &str, script: &str) -> Self {
        let session = Self::start(flag, script);
        session.wait_for_end();
        session
    }

    fn start(flag: &str, script: &str) -> Self {
        let (server, studio) = (Xvfb::start(), Studio::default());
        let mut pad = Command::new(root().join("tests/virtual-pad/virtual-pad"));
        pad.arg(studio.write("script", script.replace(", ", "\n"))).arg("--");
        pad.arg(game_binary()).args(GAME.split(' ')).arg(flag).current_dir(studio.path(""));
        pad.env("DISPLAY", server.display()).env_remove("WAYLAND_DISPLAY").envs(NO_SOUND_DEVICE);
        pad.envs(studio.player_variables());
        let game = Running::start(pad.stderr(File::create(studio.path("stderr")).unwrap()));
        Self { game, server, studio }
    }

    fn wait_for_end(&self) {
        wait_for("the script's end", || self.studio.text("run").contains(END).then_some(()));
        self.studio.wait_for_frames("run", 10);
    }

    /// Ends the game with Ctrl-C, and returns its statistics.
    fn stop(&mut self) -> Value {
        self.game.signal("INT");
        assert!(self.game.wait().success(), "{}", self.studio.text("stderr"));
        self.studio.json("stats.json")
    }
}

fn vector(value: &Value) -> Vec3 {
    Vec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

#[test]
#[ignore = "needs Xvfb, umockdev and Python"]
fn a_pad_that_is_there_from_the_start_flies_the_camera_and_adds_a_cube() {
    // It stops short of the field's edge, where the view would be turned.
    let script = "0 plug, 1 south 1, 1.1 south 0, 1.2 left_y 1, 1.2 right_trigger 1, \
        1.5 right_trigger 0, 1.5 left_y 0, 1.5 mode 1";
    let stats = Session::play(script).stop();
    let position = vector(&stats["camera_position"]);
    assert!(position.x.abs() < 0.01 && position.y > 1.0 && position.z < -1.0, "{position}");
    assert_eq!(vector(&stats["camera_forward"]), Vec3::NEG_Z);
    assert_eq!(stats["triangles"], 101 * 12);
}

#[test]
#[ignore = "needs Xvfb, umockdev and Python"]
fn a_pad_alone_rebinds_a_control_from_the_title_and_plays_with_it() {
    let (up, down) = (["left_y 1", "left_y 0"], ["dpad_y -1", "dpad_y 0"]);
    let [right, south] = [["dpad_x 1", "dpad_x 0"], ["south 1", "south 0"]];
    let [east, bumper] = [["east 1", "east 0"], ["left_bumper 1", "left_bumper 0"]];
    let steps =
        [&[down, down, south, right][..], &[down; 14], &[south, bumper, east, up, up, south]];
    // All at one time, so that no press lasts long enough to repeat.
    let steps = Vec::from_iter(steps.concat().concat().iter().map(|step| format!("1 {step}")));
    let script = format!("0 plug, {}, 5 left_bumper 1, 5 mode 1", steps.join(", "));
    let mut session = Session::play_with("--menus=true", &script);
    assert_eq!(session.stop()["triangles"], 101 * 12);
    let saved = cubelet_tests::read_json(session.studio.preferences_path());
    assert_eq!(saved["bindings"], serde_json::json!({"add_cube": ["Space", "pad.LeftBumper"]}));
}

#[test]
#[ignore = "needs Xvfb, umockdev and Python"]
fn every_control_arrives_under_its_own_name() {
    // A stick has an even number of steps, so one of its ends is a step short of 1.
    let controls = [
        ("left_x 1", r#""LeftX",1.0"#),
        ("left_y -1", r#""LeftY",-1.0"#),
        ("right_x -1", r#""RightX",-0.9999"#),
        ("right_y 1", r#""RightY",0.9999"#),
        ("left_trigger 1", r#""LeftTrigger",1.0"#),
        ("right_trigger 1", r#""RightTrigger",1.0"#),
        ("left_bumper 1", r#""LeftBumper",true"#),
        ("right_bumper 1", r#""RightBumper",true"#),
        ("south 1", r#""South",true"#),
        ("east 1", r#""East",true"#),
        ("west 1", r#""West",true"#),
        ("north 1", r#""North",true"#),
        ("select 1", r#""Select",true"#),
        ("start 1", r#""Start",true"#),
        ("left_thumb 1", r#""LeftThumb",true"#),
        ("right_thumb 1", r#""RightThumb",true"#),
        ("dpad_x 1", r#""DpadRight",true"#),
        ("dpad_x 0", r#""DpadRight",false"#),
        ("dpad_x -1", r#""DpadLeft",true"#),
        ("dpad_y 1", r#""DpadUp",true"#),
        ("dpad_y -1", r#""DpadDown",true"#),
        ("mode 1", END),
    ];
    let steps = controls.map(|(step, _)| format!("1 {step}")).join(", ");
    let session = Session::play(&format!("0 plug, {steps}"));
    let recording = session.studio.text("run");
    let mut rest = recording.as_str();
    for (step, event) in controls {
        rest = rest.split_once(event).unwrap_or_else(|| panic!("{step}: {recording}")).1;
    }
}

#[test]
#[ignore = "needs Xvfb, umockdev and Python"]
fn a_pad_plugged_in_later_flies_until_it_is_unplugged_and_comes_back_at_rest() {
    let mut session = Session::play("1 plug, 3 left_trigger 1, 5 unplug, 7 plug, 9 mode 1");
    let position = vector(&session.stop()["camera_position"]);
    assert!(position.y < -1.0, "{position}");

    let studio = &session.studio;
    let recording = studio.text("run");
    assert_eq!(recording.matches(r#"{"pad_plugged":[0,true]}"#).count(), 2);
    let unplugged = recording.lines().position(|line| line.contains(r#"plugged":[0,false]"#));
    let flags =
        format!("--replay run --headless --frames {} --stats then.json", unplugged.unwrap());
    succeed(&mut studio.game(&flags));
    assert_eq!(vector(&studio.json("then.json")["camera_position"]), position);
}

#[test]
#[ignore = "needs Xvfb, xlogo, umockdev and Python"]
fn a_pad_that_is_plugged_in_again_while_the_window_is_covered_works() {
    let session = Session::start("--menus=false", "0 plug, 4 unplug, 5 plug, 6 mode 1");
    session.studio.wait_for_frames("run", 2);
    let mut cover = Command::new("xlogo");
    cover.args(["-geometry", "2048x1200+0+0", "-bw", "0"]).env("DISPLAY", session.server.display());
    let cover = Running::start(&mut cover);
    // The script reports nothing of its progress, so this waits past its end.
    std::thread::sleep(std::time::Duration::from_secs(7));
    assert!(!session.studio.text("run").contains(END), "the covered game did not wait");
    drop(cover);
    session.wait_for_end();
}

#[test]
#[ignore = "needs Xvfb, umockdev and Python"]
fn a_hit_rumbles_the_pad_for_a_moment() {
    let session = Session::play("0 plug, 1 south 1, 2 west 1, 2.1 west 0, 2.2 mode 1");
    wait_for("a rumble and its end", || {
        let log = session.studio.text("stderr");
        let (_, later) = log.split_once("rumble strong=0.35 weak=0.35")?;
        later.contains("rumble strong=0.00 weak=0.00").then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb"]
fn the_game_runs_where_pads_are_looked_for_without_udev() {
    let (server, studio) = (Xvfb::start(), Studio::default());
    let mut game = studio.game(&format!("{GAME} --frames 3"));
    succeed(game.env("DISPLAY", server.display()).env("GILRS_DISABLE_UDEV", "1"));
    assert_eq!(studio.json("stats.json")["frame_ms"].as_array().unwrap().len(), 3);
}
