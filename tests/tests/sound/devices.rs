//! The game in a window, playing through a PulseAudio server and an ALSA device of the test's own.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::{Command, Stdio};

use cubelet_tests::{Running, Studio, Xvfb, stderr, succeed, wait_for};

use crate::scenes::studio;
use crate::*;

const TONE: &str = r#""sound": {"file": "tone.wav", "looping": true}"#;

/// Keeps a program away from the machine's own sound: the studio holds its server and its devices.
fn confine<'a>(command: &'a mut Command, studio: &Studio) -> &'a mut Command {
    command
        .current_dir(studio.path(""))
        .envs(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, studio.path(""))))
        .env("PULSE_SERVER", format!("unix:{}", studio.path("socket").display()))
        .env("ALSA_CONFIG_PATH", studio.path("alsa.conf"))
        .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
        .env("LC_ALL", "C")
}

fn start_game(studio: &Studio, screen: &Xvfb) -> Running {
    let mut game = studio.game("--scene scene.json --size 64x48 --record run");
    confine(&mut game, studio).env("DISPLAY", screen.display());
    let game = Running::start(game.stderr(File::create(studio.path("stderr")).unwrap()));
    studio.wait_for_frames("run", 2);
    game
}

/// Ends the game with Ctrl-C, and returns the lines that it printed about sound.
fn stop_game(studio: &Studio, mut game: Running) -> Vec<String> {
    game.signal("INT");
    assert!(game.wait().success(), "{}", studio.text("stderr"));
    let printed = studio.text("stderr");
    printed.lines().filter(|line| !line.contains("gamepad")).map(str::to_owned).collect()
}

/// A server with one output, and a program that writes what that plays to `played.raw`.
fn start_pulseaudio(studio: &Studio) -> [Running; 2] {
    let _ = fs::remove_file(studio.path("socket"));
    let socket = format!(
        "module-native-protocol-unix auth-anonymous=1 socket={}",
        studio.path("socket").display()
    );
    let mut server = Command::new("pulseaudio");
    server.args([
        "-n",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        "--realtime=no",
        "--high-priority=no",
    ]);
    server.args(["-L", "module-null-sink rate=48000 format=s16le", "-L", &socket]);
    let server = Running::start(confine(&mut server, studio).stderr(Stdio::null()));
    wait_for("PulseAudio", || studio.path("socket").exists().then_some(()));
    let mut recorder = Command::new("parec");
    recorder.args(["--device=null.monitor", "--rate=48000", "--format=s16le", "--latency-msec=20"]);
    let played = File::create(studio.path("played.raw")).unwrap();
    [server, Running::start(confine(&mut recorder, studio).stdout(played).stderr(Stdio::null()))]
}

fn played(studio: &Studio) -> Vec<Sample> {
    let bytes = fs::read(studio.path("played.raw")).unwrap_or_default();
    let levels = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes));
    levels.as_chunks().0.to_vec()
}

/// Waits until the device has played another half second of the tone without one wrong sample.
fn wait_for_tone(studio: &Studio) {
    let (old, tone) =
        (played(studio).len(), play_through(&Sound::decode(&tone_file(500.0)).unwrap()));
    wait_for("an unbroken tone", || {
        played(studio)[old..]
            .windows(24_000)
            .any(|it| it[1] == tone[1] && it == &tone[..24_000])
            .then_some(())
    });
}

#[test]
#[ignore = "needs Xvfb and PulseAudio"]
fn pulseaudio_plays_with_under_60_ms_of_latency_and_goes_on_while_a_frame_hangs() {
    let (studio, screen) = (studio(TONE), Xvfb::start());
    let _server = start_pulseaudio(&studio);
    let game = start_game(&studio, &screen);
    wait_for_tone(&studio);

    let report = succeed(confine(Command::new("pactl").args(["list", "sink-inputs"]), &studio));
    let report = String::from_utf8_lossy(&report.stdout);
    let latencies =
        report.lines().filter_map(|line| line.split_once("Latency: ")?.1.strip_suffix(" usec"));
    let latencies = Vec::from_iter(latencies.map(|it| it.parse::<u32>().unwrap()));
    assert!(latencies.len() == 2 && latencies.iter().sum::<u32>() < 60_000, "{report}");

    // No frame can be shown while the X server is stopped.
    screen.signal("STOP");
    let outcome = std::panic::catch_unwind(|| {
        wait_for_tone(&studio);
        let frames = studio.text("run");
        wait_for_tone(&studio);
        assert!(studio.text("run") == frames, "the game was to hang");
    });
    screen.signal("CONT");
    outcome.unwrap();
    assert_eq!(stop_game(&studio, game), [""; 0]);
}

#[test]
#[ignore = "needs Xvfb and PulseAudio"]
fn the_game_outlives_its_device_and_plays_again_when_one_comes() {
    let (studio, screen) = (studio(TONE), Xvfb::start());
    let server = start_pulseaudio(&studio);
    let game = start_game(&studio, &screen);
    wait_for_tone(&studio);
    drop(server);
    wait_for("a warning", || studio.text("stderr").contains("without sound").then_some(()));
    studio.wait_for_frames("run", 10);
    let _server = start_pulseaudio(&studio);
    wait_for_tone(&studio);
    assert_eq!(stop_game(&studio, game).len(), 1);
}

#[test]
#[ignore = "needs Xvfb and PulseAudio"]
fn what_ends_while_the_output_is_suspended_is_not_played_afterwards() {
    let (studio, screen) = (studio(TONE), Xvfb::start());
    studio.write("bang.wav", wav(spec(1, 16), [HALF / 2; 4800]));
    let _server = start_pulseaudio(&studio);
    let game = start_game(&studio, &screen);
    wait_for_tone(&studio);
    let suspend = |state| {
        succeed(confine(Command::new("pactl").args(["suspend-sink", "null", state]), &studio))
    };
    suspend("1");
    let bang = r#"[{"sound": {"file": "bang.wav"}}, "#;
    let scene = studio.text("scene.json").replacen('[', bang, 1);
    studio.write("scene.json", scene);
    std::thread::sleep(std::time::Duration::from_secs(2));
    suspend("0");
    wait_for_tone(&studio);
    assert!(played(&studio).iter().all(|sample| sample[0] <= HALF));
    assert_eq!(stop_game(&studio, game), [""; 0]);
}

#[test]
#[ignore = "needs Xvfb and libasound"]
fn without_a_server_alsa_plays_in_real_time() {
    let (studio, screen) = (studio(TONE), Xvfb::start());
    studio.write(
        "alsa.conf",
        r#"pcm.default { type file file "played.raw" slave.pcm { type null } }"#,
    );
    let start = std::time::Instant::now();
    let game = start_game(&studio, &screen);
    wait_for_tone(&studio);
    assert_eq!(stop_game(&studio, game), [""; 0]);
    assert!(
        (played(&studio).len() as f32) < (start.elapsed().as_secs_f32() * 1.02 + 0.2) * 48_000.0
    );
}

#[test]
#[ignore = "needs Xvfb"]
fn with_no_device_a_game_says_so_in_one_line_if_it_has_sound_and_mixes_as_it_would_headless() {
    let screen = Xvfb::start();
    for (keys, mute, warnings) in [(TONE, None, 1), (TONE, Some("--mute"), 0), ("", None, 0)] {
        let studio = studio(keys);
        let mut game = studio
            .game("--scene scene.json --frames 20 --size 64x48 --record run --audio live.wav");
        game.args(mute);
        let printed =
            stderr(&succeed(confine(&mut game, &studio).env("DISPLAY", screen.display())));
        let lines = Vec::from_iter(printed.lines().filter(|line| !line.contains("gamepad")));
        assert!(
            lines.len() == warnings && lines.iter().all(|it| it.contains("without sound")),
            "{printed}"
        );

        succeed(
            &mut studio.game("--scene scene.json --headless --replay run --audio replayed.wav"),
        );
        let [live, replayed] =
            ["live.wav", "replayed.wav"].map(|it| fs::read(studio.path(it)).unwrap());
        assert!(live.len() > 44 && live == replayed);
    }
}
