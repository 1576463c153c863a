//! `sound` in scene files, and `--audio`.

use cubelet::{AudioSource, Sound};
use cubelet_tests::{Studio, stderr, succeed};

use crate::*;

/// A studio whose scene has a camera at the origin, and an entity with these keys.
pub fn studio(keys: &str) -> Studio {
    let studio = Studio::default();
    studio.write("tone.wav", tone_file(500.0));
    let scene = format!(r#"{{"version": 1, "entities": [{{"camera": {{}}}}, {{{keys}}}]}}"#);
    studio.write("scene.json", scene);
    studio
}

/// Reads a file of `--audio` with another library than the one that wrote it.
fn read_wav(studio: &Studio, name: &str) -> Vec<Sample> {
    let reader = hound::WavReader::open(studio.path(name)).unwrap();
    assert_eq!(reader.spec(), spec(2, 16));
    Vec::from_iter(reader.into_samples().map(Result::unwrap)).as_chunks().0.to_vec()
}

#[test]
fn the_audio_flag_writes_a_scenes_sound_and_a_replay_writes_the_same() {
    let studio = studio(
        r#""position": [2, 0, 0], "sound": {"file": "tone.wav", "volume": 2, "looping": true, "spatial": true}"#,
    );
    let flags = "--headless --size 8x8 --scene scene.json";
    succeed(&mut studio.game(&format!("{flags} --frames 90 --record run --audio first.wav")));
    let heard = read_wav(&studio, "first.wav");
    assert_eq!(heard.len(), 72_000);
    assert!(distance_from_sine(&heard, 1, 500.0) < 1e-4 && heard.iter().all(|it| it[0] == 0));

    succeed(&mut studio.game(&format!("{flags} --replay run --threads 1 --audio again.wav")));
    assert!(read_wav(&studio, "again.wav") == heard);
    succeed(&mut studio.game(&format!("{flags} --frames 0 --audio again.wav")));
    assert!(read_wav(&studio, "again.wav").is_empty());
}

#[test]
fn the_audio_flag_refuses_a_file_that_it_cannot_or_must_not_write() {
    let studio = studio(r#""sound": {"file": "tone.wav"}"#);
    for (file, cause) in
        [("no/folder.wav", "no/folder.wav: "), ("scene.json", "name the same file")]
    {
        let flags = format!("--headless --frames 1 --scene scene.json --audio {file}");
        let run = studio.game(&flags).output().unwrap();
        assert!(run.status.code() == Some(1) && stderr(&run).contains(cause), "{}", stderr(&run));
    }
}

#[test]
fn a_bad_sound_in_a_scene_is_named() {
    let cases = [
        (r#"{"file": "scene.json"}"#, "scene.json: not a WAV, Ogg Vorbis, MP3, FLAC or AIFF file"),
        (r#"{"file": "gone.ogg"}"#, "entity 1: "),
        (r#"{"volume": 1}"#, "missing key `file`"),
        (r#"{"file": "tone.wav", "loop": true}"#, "unknown key `loop`"),
        (
            r#"{"file": "tone.wav", "volume": -1}"#,
            "entity 1: sound: `volume` must be from 0 to 100",
        ),
        (r#"{"file": "tone.wav", "pitch": 0}"#, "entity 1: sound: `pitch` must be from 1/16 to 16"),
    ];
    for (keys, cause) in cases {
        let studio = studio(&format!(r#""sound": {keys}"#));
        let error = app().load_scene(studio.path("scene.json")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_saved_scene_sounds_the_same() {
    let (studio, mut app) = (studio(""), app());
    let from_file = AudioSource::new(&Sound::load(studio.path("tone.wav")).unwrap());
    let from_file =
        from_file.with_volume(0.7).with_pitch(1.1).with_fade_in(0.05).with_spatial(true);
    let made = Sound::from_samples(8000, sine(300.0, 8000).take(99)).unwrap();
    app.world.spawn((Transform::at(1.0, 2.0, 3.0), from_file.with_range(2.0, 6.0)));
    app.world.spawn((AudioSource::new(&made).with_looping(true).with_group("music"),));
    app.save_scene(studio.path("saved.json")).unwrap();
    assert_eq!(studio.json("saved.json")["entities"][0]["sound"]["file"], "tone.wav");

    let mut loaded = crate::app();
    loaded.load_scene(studio.path("saved.json")).unwrap();
    let [first, second] = [app, loaded].map(|mut app| {
        app.audio.set_group_volume("music", 0.5);
        listen(&mut app, 10)
    });
    assert!(first == second && largest_jump(&first) > 0);
}
