//! The real game in a real window, on X11 and on Wayland.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::{Command, Stdio};

use cubelet::glam::Vec3;
use cubelet_tests::{Running, Studio, Xvfb, stderr, succeed, wait_for};
use image::{Rgb, RgbImage};
use serde_json::Value;

const FILES: &str = "--record run --screenshot last.png --stats stats.json";
const VIEW: &str = "--scene scene.json --size 320x200";

/// The game's window on an X server of its own, with the keyboard.
struct Desk {
    game: Running,
    server: Xvfb,
    studio: Studio,
    window: String,
}

impl Desk {
    fn open(flags: &str) -> Self {
        Self::open_with(flags, [])
    }

    fn open_with<const N: usize>(flags: &str, variables: [(&str, &str); N]) -> Self {
        Self::open_with_just(&format!("{flags} {FILES}"), variables)
    }

    /// The flags must record to `run`.
    fn open_with_just<const N: usize>(flags: &str, variables: [(&str, &str); N]) -> Self {
        let server = Xvfb::start();
        let studio = Studio::default();
        let mut game = studio.game(flags);
        game.env("DISPLAY", server.display()).envs(variables);
        let game = Running::start(game.stderr(File::create(studio.path("stderr")).unwrap()));
        studio.wait_for_frames("run", 2);
        let mut desk = Self { game, server, studio, window: String::new() };
        desk.window = desk.xdotool("search --sync --onlyvisible --name Cubelet");
        desk.xdotool("mousemove 100 100 windowfocus --sync WINDOW");
        desk.wait_for_input(r#"{"focus":true}"#);
        desk
    }

    fn tool(&self, program: &str, words: &str) -> Vec<u8> {
        let words = words.replace("WINDOW", &self.window);
        // xdotool's `--sync` would wait for ever.
        let mut tool = Command::new("timeout");
        tool.args(["120", program]).args(words.split(' '));
        succeed(tool.env("DISPLAY", self.server.display())).stdout
    }

    fn xdotool(&self, words: &str) -> String {
        String::from_utf8(self.tool("xdotool", words)).unwrap().trim().to_owned()
    }

    /// Waits until the game has run a few frames after this event, and returns its frame count.
    fn wait_for_input(&self, event: &str) -> usize {
        wait_for(event, || self.studio.text("run").contains(event).then_some(()));
        self.studio.wait_for_frames("run", 3)
    }

    /// What the X server holds of the window. An XWD file has a header of big-endian words, a
    /// colour table, and here 4 bytes a pixel.
    fn pixels(&self) -> RgbImage {
        let dump = self.tool("xwd", "-silent -id WINDOW");
        let word = |index: usize| u32::from_be_bytes(dump[index * 4..][..4].try_into().unwrap());
        let (start, stride) = (word(0) + word(19) * 12, word(12));
        RgbImage::from_fn(word(4), word(5), |x, y| {
            let pixel = &dump[(start + y * stride + x * 4) as usize..];
            Rgb([pixel[2], pixel[1], pixel[0]])
        })
    }

    fn wait_for_pixels(&self, expected: &RgbImage) {
        wait_for("the window's picture", || (self.pixels() == *expected).then_some(()));
    }

    fn start_window_manager(&self) -> Running {
        let mut manager = Command::new("openbox");
        manager.env("DISPLAY", self.server.display()).env("HOME", self.studio.path(""));
        let manager = Running::start(manager.stdout(Stdio::null()).stderr(Stdio::null()));
        let is_managed = || self.tool("xprop", "-id WINDOW _NET_FRAME_EXTENTS").contains(&b'=');
        wait_for("the window manager", || is_managed().then_some(()));
        manager
    }

    /// Ends the game with Ctrl-C, and returns its statistics.
    fn stop(&mut self) -> Value {
        self.game.signal("INT");
        assert!(self.game.wait().success(), "{}", self.studio.text("stderr"));
        self.studio.json("stats.json")
    }
}

/// The picture and the statistics of a headless run.
fn headless(studio: &Studio, flags: &str) -> (RgbImage, Value) {
    succeed(&mut studio.game(&format!("{flags} --headless --screenshot h.png --stats h.json")));
    (studio.picture("h.png"), studio.json("h.json"))
}

fn still(studio: &Studio, width: u32, height: u32) -> RgbImage {
    headless(studio, &format!("--scene scene.json --frames 0 --size {width}x{height}")).0
}

fn vector(value: &Value) -> Vec3 {
    Vec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

#[test]
#[ignore = "needs Xvfb, xdotool and xwd"]
fn the_windows_pixels_follow_every_size_and_survive_hiding() {
    let mut desk = Desk::open(VIEW);
    desk.wait_for_pixels(&still(&desk.studio, 320, 200));
    for width in (1..40).map(|step| step * 37 % 500 + 1) {
        desk.xdotool(&format!("windowsize WINDOW {width} {}", 501 - width));
    }
    for (width, height) in [(1, 1), (661, 348), (800, 1), (1921, 1081), (200, 100)] {
        desk.xdotool(&format!("windowsize WINDOW {width} {height}"));
        desk.wait_for_pixels(&still(&desk.studio, width, height));
    }
    desk.xdotool("windowunmap --sync WINDOW sleep 0.2 windowmap --sync WINDOW");
    desk.wait_for_pixels(&still(&desk.studio, 200, 100));
    desk.stop();
    assert!(desk.studio.picture("last.png") == still(&desk.studio, 200, 100));
}

#[test]
#[ignore = "needs Xvfb, xdotool and xwd"]
fn a_scale_factor_leaves_the_frame_in_real_pixels() {
    let desk = Desk::open_with(VIEW, [("WINIT_X11_SCALE_FACTOR", "1.5")]);
    desk.wait_for_pixels(&still(&desk.studio, 320, 200));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_recording_keeps_the_inspectors_edits_and_neither_its_input_nor_its_pauses() {
    let mut desk = Desk::open("--scene scene.json --size 960x540 --inspect");
    // A pause, a click on the cube in the middle, a drag of its X handle, and a flight.
    desk.xdotool("key p mousemove 470 280 click 1 sleep 0.5 mousemove 550 270 mousedown 1");
    desk.xdotool("sleep 0.5 mousemove 400 270 sleep 0.5 mouseup 1 key w sleep 0.5");
    let paused = desk.studio.text("run");
    desk.xdotool("sleep 0.2");
    assert_eq!(desk.studio.text("run"), paused);
    desk.xdotool("key F12");
    desk.wait_for_input(r#""path":["position"]"#);
    desk.stop();
    assert!(!desk.studio.text("run").contains(r#"["W",true]"#));
    let last = desk.studio.picture("last.png");
    assert!(last == headless(&desk.studio, "--replay run").0);
    assert!(last != still(&desk.studio, 960, 540));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_fly_the_mouse_looks_and_a_replay_gives_the_same_picture() {
    let mut desk = Desk::open(VIEW);
    desk.xdotool("keydown s");
    desk.wait_for_input(r#"["S",true]"#);
    desk.xdotool("keyup s");
    desk.wait_for_input(r#"["S",false]"#);
    desk.xdotool("mousemove_relative 60 0 key space windowsize WINDOW 300 220");
    desk.wait_for_input("[300,220]");
    assert!(desk.xdotool("getwindowname WINDOW").contains(" ms"));
    let stats = desk.stop();
    let (position, forward) = (vector(&stats["camera_position"]), vector(&stats["camera_forward"]));
    assert!(position.z > 6.0 && position.with_z(0.0) == Vec3::ZERO, "{position}");
    assert!(forward.x > 0.05 && forward.z < -0.9, "{forward}");
    assert_eq!(stats["entities"], 6);

    let live = desk.studio.picture("last.png");
    assert!(live == headless(&desk.studio, "--replay run --threads 3 --simd baseline").0);
    let mut replay = desk.studio.game("--replay run --screenshot windowed.png");
    succeed(replay.env("DISPLAY", desk.server.display()));
    assert!(live == desk.studio.picture("windowed.png"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and setxkbmap"]
fn text_follows_the_keyboards_layout_and_keys_do_not() {
    let desk = Desk::open(VIEW);
    // The first key makes the server switch to xdotool's keyboard, whose layout is then set.
    desk.xdotool("key Shift_L");
    desk.tool("setxkbmap", "de");
    // By their codes, the keys that are Y, `;`, `=`, E, right Alt with Q, and F9 on a US keyboard.
    desk.xdotool("key 29 47 21 26 108+24 75");
    desk.wait_for_input(r#"["F9",false]"#);
    let recording = desk.studio.text("run");
    let typed = recording.split(r#"{"text":""#).skip(1).filter_map(|rest| rest.chars().next());
    assert_eq!(String::from_iter(typed), "zöé@");
    assert!(recording.contains(r#"["Y",true]"#));
}

#[test]
#[ignore = "needs Xvfb, xdotool, xprop and openbox"]
fn the_settings_switch_fullscreen_by_mouse_and_keys_and_a_replay_gives_the_same_picture() {
    let mut desk = Desk::open("--cubes 20 --size 640x504");
    let _manager = desk.start_window_manager();
    desk.xdotool("windowactivate --sync WINDOW mousemove --window WINDOW 466 275 click 1");
    desk.xdotool("key Up Up Up Return");
    desk.wait_for_input("[2048,1200]");
    assert_eq!(cubelet_tests::read_json(desk.studio.preferences_path())["fullscreen"], true);
    desk.xdotool("key Return");
    let is_back = || desk.studio.text("run").lines().last().unwrap().contains("[640,504]");
    wait_for("the old size", || is_back().then_some(()));
    desk.stop();
    assert!(desk.studio.picture("last.png") == headless(&desk.studio, "--replay run").0);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn losing_the_focus_stops_movement_and_frees_the_cursor() {
    let mut desk = Desk::open(VIEW);
    let cursor_escapes = |desk: &Desk| {
        desk.xdotool("mousemove 900 100");
        desk.xdotool("getmouselocation").starts_with("x:900 ")
    };
    assert!(!cursor_escapes(&desk));
    desk.xdotool("keydown s");
    desk.wait_for_input(r#"["S",true]"#);
    let root = desk.xdotool("search --maxdepth 0 --name .*");
    desk.xdotool(&format!("windowfocus {root}"));
    let frames = desk.wait_for_input(r#"{"focus":false}"#);
    assert!(cursor_escapes(&desk));
    desk.studio.wait_for_frames("run", 5);
    let at_end = desk.stop();
    let (_, at_loss) = headless(&desk.studio, &format!("--replay run --frames {frames}"));
    assert!(vector(&at_loss["camera_position"]).z > 6.0);
    for key in ["camera_position", "camera_forward"] {
        assert_eq!(at_end[key], at_loss[key]);
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_window_is_paced_and_sleeps_between_frames() {
    let desk = Desk::open("--scene scene.json --size 16x16 --threads 1");
    // The first field is the time spent running, in nanoseconds.
    let busy_seconds = || {
        let times = fs::read_to_string(format!("/proc/{}/schedstat", desk.game.id())).unwrap();
        times.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
    };
    let (busy_before, first) = (busy_seconds(), desk.studio.wait_for_frames("run", 1));
    let last = desk.studio.wait_for_frames("run", 60);
    let busy = busy_seconds() - busy_before;
    let recording = desk.studio.text("run");
    let lengths = recording.lines().take(last + 1).skip(first + 1);
    let seconds = |line| serde_json::from_str::<Value>(line).unwrap()["seconds"].as_f64().unwrap();
    let passed: f64 = lengths.map(seconds).sum();
    // A loaded machine only makes both of these hold by more.
    assert!((last - first) as f64 / passed < 65.0, "{} frames in {passed} s", last - first);
    assert!(busy < passed / 2.0, "busy for {busy} s of {passed}");
}

#[test]
#[ignore = "needs Xvfb, xdotool, xprop, xwd and openbox"]
fn a_minimized_game_waits_and_its_still_picture_comes_back() {
    let desk = Desk::open(VIEW);
    let _manager = desk.start_window_manager();
    desk.xdotool("windowminimize --sync WINDOW");
    let frames = || desk.studio.text("run").lines().count();
    wait_for("the frames to stop", || {
        let before = frames();
        std::thread::sleep(std::time::Duration::from_secs(1));
        (frames() == before).then_some(())
    });
    desk.xdotool("windowactivate --sync WINDOW");
    desk.studio.wait_for_frames("run", 3);
    desk.wait_for_pixels(&still(&desk.studio, 320, 200));
}

/// No machine draws so many cubes sixty times a second on one thread.
#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_slow_window_lowers_its_scale_unless_it_is_told_not_to_and_a_replay_follows() {
    const SLOW: &str = "--cubes 300000 --size 640x360 --threads 1 --record run --stats stats.json";
    let mut desk = Desk::open_with_just(SLOW, []);
    desk.wait_for_input("automatic_scale");
    desk.stop();
    let recording = desk.studio.text("run");
    let lines = Vec::from_iter(recording.lines());
    let scaled = lines.iter().position(|line| line.contains("automatic_scale")).unwrap();
    desk.studio.write("scaled", lines[..=scaled].join("\n"));
    desk.studio.write("plain", lines[..=scaled].join("\n").replace("0.85", "1.0"));
    let [scaled, plain] =
        ["scaled", "plain"].map(|name| headless(&desk.studio, &format!("--replay {name}")).0);
    assert!(scaled != plain);

    for flag in ["--target-rate 0", "--render-scale 0.9", "--screenshot last.png"] {
        let desk = Desk::open_with_just(&format!("{SLOW} {flag}"), []);
        desk.studio.wait_for_frames("run", 22);
        assert!(!desk.studio.text("run").contains("automatic_scale"), "{flag}");
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn closing_the_window_still_writes_the_files() {
    let mut desk = Desk::open(&format!("{VIEW} --save-scene saved.json"));
    desk.xdotool("windowclose WINDOW");
    assert!(desk.game.wait().success(), "{}", desk.studio.text("stderr"));
    assert!(desk.studio.picture("last.png") == still(&desk.studio, 320, 200));
    assert_eq!(desk.studio.json("stats.json")["entities"], 5);
    assert_eq!(desk.studio.json("saved.json")["version"], 1);
}

#[test]
#[ignore = "needs Xvfb, xdotool and xkill"]
fn losing_the_x_server_or_the_connection_to_it_still_writes_the_files() {
    for by_xkill in [false, true] {
        let mut desk = Desk::open(&format!("{VIEW} --save-scene saved.json"));
        if by_xkill {
            desk.tool("xkill", "-id WINDOW");
        } else {
            desk.server.stop();
        }
        let (status, said) = (desk.game.wait().code(), desk.studio.text("stderr"));
        assert!(status == Some(1) && said.contains("the display was lost"), "{status:?}: {said}");
        assert!(desk.studio.picture("last.png") == still(&desk.studio, 320, 200));
        assert_eq!(desk.studio.json("stats.json")["entities"], 5);
        assert_eq!(desk.studio.json("saved.json")["version"], 1);
    }
}

/// It takes the way that Cmd-Q takes on macOS: winit ends its loop, and the game has not asked.
#[test]
#[ignore = "needs Xvfb"]
fn losing_the_x_server_still_makes_the_last_calls() {
    let (mut server, studio) = (Xvfb::start(), Studio::default());
    let mut game = studio.test_game(&format!("{VIEW} --last-calls --record run"));
    let mut game = Running::start(game.env("DISPLAY", server.display()).stderr(Stdio::null()));
    studio.wait_for_frames("run", 2);
    server.stop();
    assert_eq!(game.wait().code(), Some(1));
    assert!(studio.json("left.json") == 1 && studio.json("ended.json") == 1);
}

/// Three runs in one process, each of which would say so if it had to run headless.
fn assert_runs_again(studio: &Studio, display: [(&str, &std::ffi::OsStr); 2]) {
    let output = succeed(studio.test_game(&format!("{VIEW} --frames 5 --twice")).envs(display));
    assert_eq!(
        (stderr(&output).as_str(), &output.stdout[..]),
        ("", &b"10 frames, 5 entities\n"[..])
    );
}

#[test]
#[ignore = "needs Xvfb"]
fn every_run_gets_an_x11_window_though_a_wayland_compositor_has_gone() {
    let (server, studio) = (Xvfb::start(), Studio::default());
    drop(std::os::unix::net::UnixListener::bind(studio.path("stale")).unwrap());
    for socket in ["stale", "missing"].map(|name| studio.path(name)) {
        let display =
            [("DISPLAY", server.display().as_ref()), ("WAYLAND_DISPLAY", socket.as_ref())];
        assert_runs_again(&studio, display);
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and xwd"]
fn edits_show_in_the_window_and_a_broken_one_keeps_the_last_good_scene() {
    let mut desk = Desk::open(VIEW);
    let banner_shows = |desk: &Desk| desk.pixels()[(1, 198)] == Rgb([0xa0, 0x18, 0x18]);
    desk.studio.write("scene.json", Studio::SCENE.replace("tint", "tnit"));
    wait_for("the error", || banner_shows(&desk).then_some(()));
    assert!(desk.studio.text("stderr").contains("tnit"));

    desk.studio.write("scene.json", Studio::SCENE.replace(r##""#204060""##, "[1, 1, 0]"));
    let mended = still(&desk.studio, 320, 200);
    desk.wait_for_pixels(&mended);

    desk.studio.write("scene.json", "{");
    wait_for("the error", || banner_shows(&desk).then_some(()));
    desk.stop();
    assert!(desk.studio.picture("last.png") == mended);
}

#[test]
#[ignore = "needs Xvfb"]
fn a_missing_library_is_one_line_that_names_its_package() {
    let server = Xvfb::start();
    for (library, package, variable) in [
        ("libxkbcommon-x11.so", "libxkbcommon-x11-0", "DISPLAY"),
        ("libxkbcommon.so", "libxkbcommon0", "DISPLAY"),
        ("libXcursor.so", "libxcursor1", "DISPLAY"),
        ("libXi.so", "libxi6", "DISPLAY"),
        ("libX11-xcb.so", "libx11-xcb1", "DISPLAY"),
        ("libwayland-client.so", "libwayland-client0", "WAYLAND_DISPLAY"),
    ] {
        // An empty file that is found first makes a library fail to load.
        let studio = Studio::default();
        for version in ["", ".0", ".1", ".6"] {
            studio.write(&format!("{library}{version}"), "");
        }
        let _socket = std::os::unix::net::UnixListener::bind(studio.path("wayland")).unwrap();
        let mut game = studio.game(&format!("{VIEW} --frames 1"));
        game.env("LD_LIBRARY_PATH", studio.path(""));
        match variable {
            "DISPLAY" => game.env(variable, server.display()),
            _ => game.env(variable, studio.path("wayland")),
        };
        let said = stderr(&succeed(&mut game));
        assert!(said.lines().count() == 1 && said.contains(package), "{library}: {said}");
    }
}

/// Starts weston with these flags, and the game on it.
fn on_weston(studio: &Studio, weston: &mut Command, flags: &str) -> [Running; 2] {
    let mut game = studio.game(&format!("{VIEW} {FILES}"));
    for command in [&mut *weston, &mut game] {
        command.env("XDG_RUNTIME_DIR", studio.path("")).env("WAYLAND_DISPLAY", "wayland");
    }
    weston.args(["--use-pixman", "--socket=wayland", "--no-config", "--idle-time=0"]);
    let weston =
        Running::start(weston.args(flags.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()));
    wait_for("weston", || studio.path("wayland").exists().then_some(()));
    [Running::start(&mut game), weston]
}

/// The kiosk shell gives a window its whole screen, here of 330x210 times `scale`.
fn kiosk(scale: u32) -> String {
    format!("--shell=kiosk-shell.so --width=330 --height=210 --scale={scale}")
}

/// The desktop shell leaves the title bar to the game, and crashes when that is drawn again.
#[test]
#[ignore = "needs weston and Xvfb"]
fn westons_desktop_shell_survives_and_gives_the_size_in_real_pixels() {
    let server = Xvfb::start();
    for (backend, scale) in [("headless", 1), ("headless", 2), ("x11", 1), ("x11", 2)] {
        let (studio, mut weston) = (Studio::default(), Command::new("weston"));
        let flags =
            format!("--backend={backend}-backend.so --width=640 --height=480 --scale={scale}");
        let [mut game, _weston] =
            on_weston(&studio, weston.env("DISPLAY", server.display()), &flags);
        wait_for("frames", || {
            assert!(!studio.path("stats.json").exists(), "the game lost {flags}");
            (studio.text("run").lines().count() > 90).then_some(())
        });
        game.signal("INT");
        assert!(game.wait().success(), "{flags}");
        assert!(studio.picture("last.png") == still(&studio, 320, 200), "{flags}");
        let socket = studio.path("wayland");
        assert_runs_again(
            &studio,
            [("DISPLAY", "".as_ref()), ("WAYLAND_DISPLAY", socket.as_ref())],
        );
    }
}

#[test]
#[ignore = "needs weston"]
fn losing_the_wayland_compositor_still_writes_the_files() {
    let (studio, mut weston) = (Studio::default(), Command::new("weston"));
    let [mut game, weston] = on_weston(&studio, &mut weston, "--backend=headless-backend.so");
    studio.wait_for_frames("run", 5);
    drop(weston);
    assert_eq!(game.wait().code(), Some(1));
    assert!(studio.picture("last.png") == still(&studio, 320, 200));
    assert_eq!(studio.json("stats.json")["entities"], 5);
}

#[test]
#[ignore = "needs weston"]
fn on_headless_wayland_the_frame_has_the_screens_real_pixels() {
    for scale in [1, 2] {
        let (studio, mut weston) = (Studio::default(), Command::new("weston"));
        let [mut game, _weston] =
            on_weston(&studio, weston.arg("--backend=headless-backend.so"), &kiosk(scale));
        let size = format!("[{},{}]", 330 * scale, 210 * scale);
        wait_for("the screen's size", || studio.text("run").contains(&size).then_some(()));
        game.signal("INT");
        assert!(game.wait().success());
        assert!(studio.picture("last.png") == still(&studio, 330 * scale, 210 * scale));
    }
}

/// weston's own screenshots show the game as black, so X11 is asked instead.
#[test]
#[ignore = "needs weston, Xvfb, xdotool and xwd"]
fn wayland_shows_the_frame_at_each_scale() {
    for scale in [1, 2] {
        let (server, studio, mut weston) =
            (Xvfb::start(), Studio::default(), Command::new("weston"));
        weston.arg("--backend=x11-backend.so").env("DISPLAY", server.display());
        let [game, _weston] = on_weston(&studio, &mut weston, &kiosk(scale));
        let mut desk = Desk { game, server, studio, window: String::new() };
        desk.window = desk.xdotool("search --sync --onlyvisible --class Weston");
        desk.xdotool("mousemove 1000 700");
        desk.wait_for_pixels(&still(&desk.studio, 330 * scale, 210 * scale));
    }
}
