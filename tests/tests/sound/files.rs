//! Sound files, whole and broken.
//!
//! The fixtures were made with sox, oggenc, lame, flac and ffmpeg, at half of full scale. Each `chord` is a
//! quarter of a second, with 440 Hz on the left and 660 Hz on the right. Each `long` is 12 seconds of
//! 250 Hz, mono.

use cubelet::{AudioSource, Sound, limits};
use cubelet_tests::{Dice, Studio, root, seeds, stderr, succeed};

use crate::*;

const CHORD: &[u8] = include_bytes!("../../fixtures/sounds/chord.ogg");
const LONG: &[u8] = include_bytes!("../../fixtures/sounds/long.ogg");

const CHORDS: [&str; 7] = [
    "chord.ogg",
    "chord.mp3",
    "chord.flac",
    "chord.aiff",
    "chord-ima.wav",
    "chord-ms.wav",
    "chord-ulaw.wav",
];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(root().join("tests/fixtures/sounds").join(name)).unwrap()
}

fn heard(file: &[u8]) -> Vec<Sample> {
    play_through(&Sound::decode(file).unwrap())
}

/// 16-bit stereo with a header of 44 bytes.
fn plain_wav() -> Vec<u8> {
    wav(spec(2, 16), [HALF, -HALF / 2].repeat(100))
}

fn patched(file: &[u8], at: usize, bytes: &[u8]) -> Vec<u8> {
    [&file[..at], bytes, &file[at + bytes.len()..]].concat()
}

#[test]
fn every_way_to_save_a_wav_file_gives_the_same_sound() {
    let plain = plain_wav();
    let float = hound::WavSpec { sample_format: hound::SampleFormat::Float, ..spec(2, 32) };
    let doubles = [0.5f64, -0.25].repeat(100).into_iter().flat_map(f64::to_le_bytes);
    let double_header = patched(&patched(&plain[..40], 20, &[3]), 32, &[16, 0, 64]);
    let files = [
        ("8 bits", wav(spec(2, 8), [64i8, -32].repeat(100))),
        ("24 bits", wav(spec(2, 24), [1 << 22, -1 << 21].repeat(100))),
        ("32 bits", wav(spec(2, 32), [1 << 30, -1 << 29].repeat(100))),
        ("floats", wav(float, [0.5f32, -0.25].repeat(100))),
        ("doubles", [double_header, 1600u32.to_le_bytes().into(), doubles.collect()].concat()),
        ("a chunk of odd length", [&plain[..36], b"bext\x03\0\0\0abc\0", &plain[36..]].concat()),
        ("tags at the end", [&plain[..], b"LIST\x04\0\0\0INFO"].concat()),
        ("written to a pipe", patched(&patched(&plain, 4, &[0xff; 4]), 40, &[0xff; 4])),
        ("an odd chunk with no padding", [&plain[..36], b"bext\x01\0\0\0a", &plain[36..]].concat()),
        ("a byte too long", patched(&plain, 40, &401u32.to_le_bytes())),
        ("the header counted as data", patched(&plain, 40, &444u32.to_le_bytes())),
        ("no length for the whole", patched(&plain, 4, &[0; 4])),
        ("the size of one side as the block's", patched(&plain, 32, &[2])),
        ("a long format", [&patched(&plain, 16, &[20])[..36], &[0; 4], &plain[36..]].concat()),
        ("16 bits", plain),
    ];
    for (name, file) in files {
        let heard = play_through(&Sound::decode(&file).expect(name));
        assert_eq!(heard[..101], [&[[HALF, -HALF / 2]; 100][..], &[[0; 2]]].concat(), "{name}");
    }
}

#[test]
fn each_format_has_its_length_and_each_sides_tone() {
    for name in CHORDS {
        let chord = Sound::load(root().join("tests/fixtures/sounds").join(name)).unwrap();
        assert_eq!(chord.duration(), 0.25, "{name}");
        // ADPCM takes a moment to find its step.
        let heard = &play_through(&chord)[2400..11_800];
        let distances = [distance_from_sine(heard, 0, 440.0), distance_from_sine(heard, 1, 660.0)];
        assert!(distances.iter().all(|&it| it < 0.05), "{name}: {distances:?}");
    }
}

#[test]
fn a_tag_in_front_of_any_format_is_passed_over() {
    let mp3 = fixture("chord.mp3");
    // It holds 1024 bytes that look like sound.
    let tag = [b"ID3\x03\0\0\0\0\x08\0", &mp3[..1024]].concat();
    for name in CHORDS {
        let file = fixture(name);
        assert!(heard(&[&tag[..], &tag, &file].concat()) == heard(&file), "{name}");
    }
    assert!(heard(&[&tag[..], &[0; 99], CHORD].concat()) == heard(CHORD));
    assert!(heard(&[&mp3[..], b"TAG", &[b' '; 125]].concat()) == heard(&mp3));
}

#[test]
fn an_ogg_file_may_end_on_an_empty_page_or_have_its_start_trimmed() {
    let starts = page_starts(LONG);
    let last = starts[starts.len() - 1];
    let mut empty_end = [LONG, &LONG[last..last + 26], &[0]].concat();
    empty_end[last + 5] &= !4;
    empty_end[LONG.len() + 5] = 4;
    empty_end[LONG.len() + 18] += 1;
    mend_checksums(&mut empty_end);
    assert!(heard(&empty_end) == heard(LONG));

    // Ten waves are trimmed, and that is said by the positions of all pages.
    let mut trimmed = LONG.to_vec();
    for start in starts {
        let position = u64::from_le_bytes(*trimmed[start + 6..].first_chunk().unwrap());
        trimmed[start + 6..][..8].copy_from_slice(&position.saturating_sub(882).to_le_bytes());
    }
    mend_checksums(&mut trimmed);
    assert_eq!(Sound::decode(&trimmed).unwrap().duration(), 11.96);
    assert!(distance_from_sine(&heard(&trimmed)[..500_000], 0, 250.0) < 0.1);
}

#[test]
fn files_that_are_joined_play_one_after_the_other() {
    let twice = Sound::decode(&[LONG, LONG].concat()).unwrap();
    assert_eq!(twice.duration(), 24.0);
    assert!(distance_from_sine(&play_through(&twice)[..1_150_000], 0, 250.0) < 0.1);
    let mp3 = fixture("long.mp3");
    assert!(Sound::decode(&[&mp3[..], &mp3].concat()).unwrap().duration() >= 24.0);
}

#[test]
fn long_music_loops_and_can_be_joined_anywhere() {
    let levels = sine(250.0, 8000).take(96_000).map(|level| (level * 32768.0) as i16);
    let plain = wav(hound::WavSpec { sample_rate: 8000, ..spec(1, 16) }, levels);
    for file in [LONG.to_vec(), fixture("long.mp3"), plain] {
        let music = AudioSource::new(&Sound::decode(&file).unwrap()).with_looping(true);
        assert_eq!(music.sound.duration(), 12.0);
        let (mut throughout, mut now_and_then) = (app(), app());
        throughout.audio.play(music.clone());
        let whole = listen(&mut throughout, 750);
        assert!(distance_from_sine(&whole, 1, 250.0) < 0.1);

        // While it is silent nothing is decoded, so it has to find its place again.
        let voice = now_and_then.audio.play(music);
        for expected in whole.chunks(800 * 50) {
            now_and_then.audio.set_volume(voice, 0.0);
            listen(&mut now_and_then, 45);
            now_and_then.audio.set_volume(voice, 1.0);
            assert!(listen(&mut now_and_then, 5)[800..] == expected[800 * 46..]);
        }
    }
}

#[test]
fn a_broken_file_is_refused_with_its_name_and_the_cause() {
    let (studio, plain) = (Studio::default(), plain_wav());
    let mut opus = patched(CHORD, 28, b"OpusHead");
    let first_codebook = CHORD.windows(3).position(|it| it == b"BCV").unwrap();
    let mut greedy = patched(CHORD, first_codebook + 3, &[0xff; 5]);
    mend_checksums(&mut opus);
    mend_checksums(&mut greedy);
    let cases = [
        (Vec::new(), "not a WAV, Ogg Vorbis, MP3, FLAC or AIFF file"),
        (b"ID3\x04\0\0 only a tag".to_vec(), "not a WAV, Ogg"),
        (patched(&plain, 8, b"WEBP"), "not a WAV, Ogg"),
        (plain[..36].to_vec(), "it has no \"data\" chunk"),
        (patched(&plain, 20, &[49]), "WAV of format 49 is not supported; convert it to Ogg Vorbis"),
        (wav(spec(6, 16), [0i16; 6]), "6 channels; save it as mono or stereo"),
        (patched(&plain, 24, &[0; 4]), "no sound: 100 samples at 0 a second"),
        (patched(&plain, 24, &[0, 0, 0, 1]), "16777216 samples a second; the limit is 768000"),
        (patched(&plain, 40, &[0; 4]), "no sound: 0 samples at 48000 a second"),
        (LONG[..100].to_vec(), "cut short"),
        ([CHORD, LONG].concat(), "sounds of different rates are chained in it; save them as one"),
        (greedy, "damaged sound data"),
        (opus, "Opus is not supported; convert it to Ogg Vorbis"),
    ];
    for (file, cause) in cases {
        let path = studio.write("boom.snd", file);
        let error = Sound::load(&path).expect_err(cause).to_string();
        assert!(error.starts_with(&format!("{}: {cause}", path.display())), "{error}");
    }
    assert!(Sound::load(studio.path("gone.wav")).unwrap_err().to_string().contains("gone.wav: "));
    let endless = Sound::from_samples(8000, std::iter::repeat(0.0)).unwrap_err();
    assert!(endless.to_string().ends_with(&format!("the limit is {}", limits::SOUND_SAMPLES)));
}

#[test]
fn a_file_that_is_cut_anywhere_plays_its_start_or_is_refused() {
    for file in CHORDS.map(fixture) {
        for length in (0..file.len()).step_by(97) {
            assert!(Sound::decode(&file[..length]).ok().is_none_or(|it| it.duration() <= 0.26));
        }
    }
    assert_eq!(heard(&plain_wav()[..100])[13..15], [[HALF, -HALF / 2], [0; 2]]);
    let start = Sound::decode(&LONG[..LONG.len() - 1]).unwrap();
    assert!(start.duration() < 12.0 && play_through(&start)[..9000] == heard(LONG)[..9000]);
}

#[test]
fn a_file_that_lacks_its_end_is_warned_of_and_one_with_a_careless_header_is_not() {
    let studio = crate::scenes::studio(r#""sound": {"file": "tone.wav"}"#);
    let printed = |file: &[u8]| {
        studio.write("tone.wav", file);
        stderr(&succeed(&mut studio.game("--scene scene.json --headless --frames 1 --size 8x8")))
    };
    assert!(printed(&plain_wav()[..100]).contains("tone.wav: the file is cut short"));
    assert!(!printed(&patched(&plain_wav(), 40, &402u32.to_le_bytes())).contains("warning"));
}

fn page_starts(file: &[u8]) -> Vec<usize> {
    (0..file.len()).filter(|&at| file[at..].starts_with(b"OggS")).collect()
}

/// Gives each Ogg page the checksum of what it now holds, so that damage gets as far as the decoder.
fn mend_checksums(file: &mut [u8]) {
    let starts = page_starts(file);
    for (index, &start) in starts.iter().enumerate() {
        let end = starts.get(index + 1).copied().unwrap_or(file.len());
        let page = &mut file[start..end];
        page[22..26].fill(0);
        let checksum = page.iter().fold(0u32, |sum, &byte| {
            (0..8).fold(sum ^ u32::from(byte) << 24, |sum, _| {
                (sum << 1) ^ ((sum >> 31) * 0x04c1_1db7)
            })
        });
        page[22..26].copy_from_slice(&checksum.to_le_bytes());
    }
}

#[test]
fn a_file_with_random_damage_plays_or_is_refused() {
    let (mut app, mut played) = (app(), 0);
    for seed in seeds(1000) {
        let mut dice = Dice::new(seed);
        let name = dice.pick(&CHORDS);
        let mut file = if seed % 4 == 0 { plain_wav() } else { fixture(name) };
        let reach = if file.starts_with(b"OggS") || seed % 4 == 1 { file.len() } else { 90 };
        for _ in 0..2 {
            file[dice.within(0.0..reach as f32) as usize % reach] = dice.within(0.0..256.0) as u8;
        }
        mend_checksums(&mut file);
        if let Ok(sound) = Sound::decode(&file) {
            let voice = app.audio.play(&sound);
            listen(&mut app, 1);
            app.audio.stop(voice);
            played += 1;
        }
    }
    assert!(played > 0);
}
