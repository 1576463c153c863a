//! What was asked for is written, however a run ends.

use cubelet::prelude::*;
use cubelet_tests::{Studio, Trace, stderr};

const VIEW: &str = "--scene scene.json --headless --size 64x48";
const FILES: &str = "--screenshot last.png --stats stats.json --save-scene saved.json";

#[track_caller]
fn assert_all_written(studio: &Studio) {
    assert_eq!(studio.picture("last.png")[(0, 0)].0, [0x20, 0x40, 0x60]);
    assert_eq!(studio.json("stats.json")["entities"], 5);
    assert_eq!(studio.json("saved.json")["entities"].as_array().unwrap().len(), 5);
}

#[test]
fn an_error_or_a_panic_in_a_system_still_writes_the_files() {
    for (flag, status, cause) in [("fail", 1, "asked to fail"), ("panic", 101, "asked to panic")] {
        let studio = Studio::default();
        let output = studio
            .test_game(&format!("{VIEW} {FILES} --trace trace --{flag}-at 3"))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert!(stderr(&output).contains(cause), "{}", stderr(&output));
        assert_all_written(&studio);
        assert_eq!(Trace::read(&studio.path("trace")).unwrap().frames.len(), 3, "the last one too");
    }
}

#[test]
fn the_last_calls_come_once_unless_the_game_has_failed() {
    for (flag, calls) in [("--frames", true), ("--fail-at", false), ("--panic-at", false)] {
        let studio = Studio::default();
        studio.test_game(&format!("{VIEW} --last-calls {flag} 3")).output().unwrap();
        for file in ["left.json", "ended.json"] {
            assert_eq!(cubelet::load_json(studio.path(file)).ok(), calls.then_some(1), "{flag}");
        }
    }
}

#[test]
fn a_last_call_that_fails_does_not_stop_the_next() {
    let mut options = Options::default();
    (options.headless, options.frames, options.size) = (true, Some(1), (8, 8));
    let mut app = App::with_options(0, options).unwrap();
    app.on_leave(|_| Err("the disk is full".into())).on_leave(|ctx| {
        ctx.state += 1;
        Ok(())
    });
    assert_eq!(app.run(), Err("the disk is full".into()));
    assert_eq!(app.state, 1);
}

/// A limit on the size of a file stands in for a full disk. Only the recording grows past it.
#[cfg(unix)]
#[test]
fn a_recording_that_runs_out_of_room_still_writes_the_other_files() {
    let studio = Studio::default();
    let mut shell = std::process::Command::new("sh");
    shell
        .arg("-c")
        .arg(format!(r#"trap "" XFSZ; ulimit -f 32; exec "$0" {VIEW} {FILES} --record run"#));
    let output =
        shell.arg(cubelet_tests::game_binary()).current_dir(studio.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).contains("run: File too large"), "{}", stderr(&output));
    assert_all_written(&studio);
}

#[test]
fn each_file_is_attempted_and_each_failure_is_named() {
    let studio = Studio::default();
    let folder = studio.path("gone");
    std::fs::create_dir(&folder).unwrap();
    let mut options = Options::default();
    (options.headless, options.frames, options.size) = (true, Some(1), (8, 8));
    options.save_scene = Some(folder.join("saved.json"));
    options.screenshot = Some(folder.join("last.png"));
    options.stats = Some(studio.path("stats.json"));
    let mut app = App::with_options((), options).unwrap();
    app.add_system(Stage::Update, move |_| std::fs::remove_dir(&folder).unwrap());
    let error = app.run().unwrap_err().to_string();
    assert!(error.contains("saved.json: ") && error.contains("last.png: "), "{error}");
    assert_eq!(studio.json("stats.json")["size"], serde_json::json!([8, 8]));
}

#[cfg(unix)]
#[test]
fn a_second_ctrl_c_leaves_the_old_file_and_no_temporary_one() {
    use cubelet_tests::{Running, wait_for};

    let studio = Studio::default();
    studio.write("saved.json", "old");
    let mut game =
        studio.test_game(&format!("{VIEW} --stall --record run --save-scene saved.json"));
    let mut game = Running::start(game.stderr(std::fs::File::create(studio.path("said")).unwrap()));
    studio.wait_for_frames("run", 1);
    game.signal("INT");
    wait_for("the save", || studio.text("said").contains("stalling").then_some(()));
    assert_eq!(studio.names().len(), 5, "one file is temporary");
    // A signal that follows the first within a second is taken for the same one.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    game.signal("INT");
    assert_eq!(game.wait().code(), Some(130));
    assert_eq!(studio.names(), ["run", "said", "saved.json", "scene.json"]);
    assert_eq!(studio.text("saved.json"), "old");
}

#[test]
fn a_game_that_quit_can_run_again() {
    let mut options = Options::default();
    (options.headless, options.size) = (true, (8, 8));
    let mut app = App::with_options((), options).unwrap();
    app.add_system(Stage::Update, |ctx| {
        if ctx.time.frame() % 4 == 0 {
            ctx.quit();
        }
    });
    for frames in [4, 8] {
        app.run().unwrap();
        assert!(app.is_quitting());
        assert_eq!(app.time.frame(), frames);
    }
}
