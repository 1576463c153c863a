//! Voices: volume, pitch, loops, fades and groups.

use cubelet::prelude::*;
use cubelet::{Audio, AudioSource, Sound, limits};
use cubelet_tests::{Dice, seeds};

use crate::*;

#[test]
fn a_sound_at_the_mixers_rate_is_heard_sample_for_sample_and_then_ends() {
    let levels = Vec::from_iter((0..1000).map(|index| (index * 7919 % 65_536 - 32_768) as i16));
    let sound = Sound::from_samples(48_000, levels.iter().map(|&it| f32::from(it) / 32768.0));
    let mut app = app();
    let voice = app.audio.play(&sound.unwrap());
    let mut heard = listen(&mut app, 1);
    assert!(app.audio.is_playing(voice));
    heard.extend(listen(&mut app, 1));
    assert!(!app.audio.is_playing(voice));
    assert_eq!(heard[..1000], Vec::from_iter(levels.iter().map(|&level| [level; 2])));
    assert_eq!(heard[1000..], [[0; 2]; 600]);
}

#[test]
fn any_rate_and_pitch_give_a_clean_tone_that_loops_without_a_gap() {
    for (rate, pitch) in [(8000, 1.0), (44_100, 1.0), (96_000, 1.0), (44_100, 1.5), (22_050, 0.25)]
    {
        let period = Sound::from_samples(rate, sine(250.0, rate).take(rate as usize / 50)).unwrap();
        let mut app = app();
        app.audio.play(AudioSource::new(&period).with_looping(true).with_pitch(pitch));
        let distance = distance_from_sine(&listen(&mut app, 30), 0, 250.0 * f64::from(pitch));
        assert!(distance < 2e-4, "{distance} at {rate} Hz and pitch {pitch}");
    }
}

/// In decibels against half of full scale: all that is heard besides a tone of `hertz`, which makes
/// whole waves in the time.
fn false_tones(heard: &[Sample], hertz: f64) -> f64 {
    let levels = heard.iter().map(|sample| f64::from(sample[0]) / f64::from(HALF));
    let count = heard.len() as f64;
    let part = |wave: fn(f64) -> f64| {
        let products = levels
            .clone()
            .zip(0..)
            .map(|(level, index)| level * wave(TAU * hertz * f64::from(index) / 48_000.0));
        2.0 * products.sum::<f64>() / count
    };
    let tone = part(f64::sin).powi(2) + part(f64::cos).powi(2);
    let whole = 2.0 * levels.clone().map(|level| level * level).sum::<f64>() / count;
    10.0 * (whole - tone).max(1e-12).log10()
}

#[test]
fn resampling_adds_no_tone_above_minus_40_decibels() {
    for rate in [8000, 11_025, 22_050, 44_100, 48_000, 96_000] {
        for pitch in [0.25, 1.0, 1.125, 2.0, 3.0, 16.0] {
            for share in [0.02, 0.1, 0.27, 0.4, 0.47] {
                let hertz = (f64::from(rate) * share / 80.0).round() * 80.0;
                let tone = Sound::from_samples(rate, sine(hertz, rate).take(rate as usize / 5));
                let mut app = app();
                app.audio
                    .play(AudioSource::new(&tone.unwrap()).with_looping(true).with_pitch(pitch));
                // A tone that is too high for the output must vanish.
                let raised = hertz * f64::from(pitch);
                let wanted = if raised < 24_000.0 { raised } else { 10.0 };
                let level = false_tones(&listen(&mut app, 6), wanted);
                assert!(level < -40.0, "{level} dB from {hertz} Hz at {rate} Hz and pitch {pitch}");
            }
        }
    }
}

#[test]
fn music_loops_from_a_given_time_without_a_click() {
    // The intro is silent, and the loop is five waves.
    for rate in [48_000, 22_050] {
        let intro = std::iter::repeat_n(0.0, rate as usize / 10);
        let music =
            Sound::from_samples(rate, intro.chain(sine(250.0, rate).take(rate as usize / 50)));
        let mut app = app();
        app.audio.play(AudioSource::new(&music.unwrap()).with_loop_start(0.1));
        let heard = listen(&mut app, 30);
        assert_eq!(heard[..4700], [[0; 2]; 4700]);
        assert!(distance_from_sine(&heard[4800 + 192..], 0, 250.0) < 2e-4);
    }
}

#[test]
fn a_higher_pitch_ends_sooner() {
    let mut app = app();
    let voice = app.audio.play(&Sound::from_samples(48_000, [0.5; 4000]).unwrap());
    listen(&mut app, 1);
    app.audio.set_pitch(voice, 2.0);
    assert_eq!(listen(&mut app, 3).iter().position(|&sample| sample == [0; 2]), Some(1600));
}

#[test]
fn voices_add_up_times_their_own_their_groups_and_the_master_volume() {
    let mut app = app();
    app.audio.set_group_volume("music", 0.0);
    app.audio.play(steady().with_group("music"));
    assert_eq!(listen(&mut app, 1), [[0; 2]; 800]);

    let effect = app.audio.play(steady().with_volume(0.5));
    app.audio.set_group_volume("music", 0.25);
    assert_eq!(settled(&mut app), [HALF / 2 + HALF / 4; 2]);
    app.audio.set_volume(effect, 1.0);
    app.audio.set_group_volume("effects", 0.125);
    app.audio.set_master_volume(0.5);
    assert_eq!(settled(&mut app), [HALF / 16 + HALF / 8; 2]);
    let audio = &app.audio;
    assert_eq!(
        [audio.group_volume("music"), audio.group_volume("?"), audio.master_volume()],
        [0.25, 1.0, 0.5]
    );
}

#[test]
fn fades_are_linear_and_a_fade_out_ends_its_voice() {
    let mut app = app();
    let voice = app.audio.play(steady().with_fade_in(0.5));
    let mut heard = listen(&mut app, 30);
    app.audio.fade(voice, 0.5, 0.5);
    heard.extend(listen(&mut app, 30));
    app.audio.fade_out(voice, 0.5);
    app.audio.set_volume(voice, 1.0);
    app.audio.fade_out(voice, 9.0);
    heard.extend(listen(&mut app, 29));
    assert!(app.audio.is_playing(voice));
    heard.extend(listen(&mut app, 1));
    assert!(!app.audio.is_playing(voice));
    for (index, [level, _]) in heard.into_iter().enumerate() {
        let seconds = index as f32 / 48_000.0;
        let expected = (2.0 * seconds).min(1.5 - seconds) * f32::from(HALF);
        assert!((f32::from(level) - expected).abs() < 1.0, "{level} at {seconds} s");
    }
}

#[test]
fn no_change_of_level_clicks() {
    let mut app = app();
    let voice = app.audio.play(steady());
    let mut heard = listen(&mut app, 1);
    let changes: [&dyn Fn(&mut Audio); 5] = [
        &|audio| audio.set_volume(voice, 0.0),
        &|audio| audio.set_volume(voice, 1.0),
        &|audio| audio.set_group_volume("effects", 0.5),
        &|audio| audio.set_master_volume(2.0),
        &|audio| audio.stop(voice),
    ];
    for change in changes {
        change(&mut app.audio);
        heard.extend(listen(&mut app, 1));
    }
    assert!(largest_jump(&heard) <= HALF as u16 / 480 + 1);
    assert!(!app.audio.is_playing(voice));
}

#[test]
fn a_sum_that_is_too_loud_is_turned_down_and_not_clipped() {
    let mut app = app();
    let tone = Sound::decode(&tone_file(500.0)).unwrap();
    let loud = app.audio.play(AudioSource::new(&tone).with_volume(4.0));
    let heard = listen(&mut app, 10);
    let halved = Vec::from_iter(heard[96..].iter().map(|sample| sample.map(|level| level / 2)));
    assert!(distance_from_sine(&halved, 0, 500.0) < 0.005);

    app.audio.stop(loud);
    app.audio.play(steady());
    assert_eq!(listen(&mut app, 30).last(), Some(&[HALF; 2]));
}

#[test]
fn bass_that_is_turned_down_keeps_its_shape() {
    for hertz in [20.0, 60.0, 110.0] {
        let mut app = app();
        let rumble = Sound::from_samples(48_000, sine(hertz, 48_000).take(48_000)).unwrap();
        app.audio.play(AudioSource::new(&rumble).with_volume(20.0));
        let level = false_tones(&listen(&mut app, 30)[4800..], hertz);
        assert!(level < -40.0, "{level} dB at {hertz} Hz");
    }
}

#[test]
fn only_the_loudest_voices_are_mixed_and_the_rest_keep_time() {
    let mut app = app();
    let blip = Sound::from_samples(48_000, [-0.5; 900]).unwrap();
    let quiet = app.audio.play(AudioSource::new(&blip).with_volume(1.0 / 512.0));
    for _ in 0..limits::VOICES {
        app.audio.play(steady().with_volume(1.0 / limits::VOICES as f32));
    }
    assert_eq!(listen(&mut app, 2), [[HALF; 2]; 1600]);
    assert!(!app.audio.is_playing(quiet));
}

#[test]
fn frames_mix_48_000_samples_a_second_whatever_their_lengths_and_the_games_time() {
    let tone = Sound::from_samples(44_100, sine(440.0, 44_100).take(44_100)).unwrap();
    let whole = play_through(&tone);
    for seed in seeds(5) {
        let (mut app, mut dice) = (app(), Dice::new(seed));
        (app.time.paused, app.time.scale) = (seed % 2 == 0, 3.0);
        app.audio.play(&tone);
        let (mut heard, mut seconds) = (Vec::<Sample>::new(), 0.0);
        while seconds < 0.9 {
            let length = dice.pick(&[0.0, 1e-5, 0.03]) * dice.within(0.0..1.0);
            app.step(length).unwrap();
            heard.extend(app.audio.heard());
            seconds += f64::from(length);
            assert_eq!(heard.len() as f64, (seconds * f64::from(Audio::SAMPLE_RATE)).round());
        }
        assert!(heard == whole[..heard.len()]);
    }
}

#[test]
fn odd_numbers_neither_panic_nor_spoil_later_sound() {
    const ODD: [f32; 9] = [f32::NAN, f32::INFINITY, f32::MIN, 1e30, 1e-42, 0.0, -1.0, 1.0, 0.5];
    for seed in seeds(100) {
        let (mut app, mut dice) = (app(), Dice::new(seed));
        let rate = dice.pick(&[1, 8000, limits::SAMPLE_RATE as u32]);
        let mut odd = || dice.pick(&ODD);
        let sound = Sound::from_samples(rate, [odd(), odd()]).unwrap();
        let source = AudioSource::new(&sound).with_volume(odd()).with_pitch(odd());
        let source = source.with_looping(true).with_fade_in(odd()).with_range(odd(), odd());
        let voice = app.audio.play_at(source, vec3(odd(), odd(), odd()));
        app.audio.set_master_volume(odd());
        listen(&mut app, 1);
        app.audio.fade(voice, odd(), odd());
        app.audio.fade_out(voice, odd());
        listen(&mut app, 1);
        app.audio.stop(voice);
        app.audio.set_master_volume(1.0);
        app.audio.play(steady());
        assert_eq!(listen(&mut app, 32).last(), Some(&[HALF; 2]), "seed {seed}");
    }
}

#[test]
fn of_an_endless_frame_the_last_minute_is_heard() {
    let mut app = app();
    let endless = app.audio.play(steady().with_volume(0.0));
    app.step(f32::MAX).unwrap();
    assert_eq!(app.audio.heard().len(), 60 * 48_000);
    assert!(app.audio.is_playing(endless));
}

/// The hash stands for every machine: it changes only with a correction of the mixer.
#[test]
fn a_busy_mix_has_its_pinned_hash() {
    let (mut app, mut dice, mut hash) = (app(), Dice::new(1), 0xcbf2_9ce4_8422_2325_u64);
    let noise = Sound::from_samples(22_050, (0..5000).map(|_| dice.within(-1.0..1.0))).unwrap();
    app.world.spawn((dice.pose(1.0), Camera::default(), Spin::about(Vec3::Y, 3.0)));
    for _ in 0..40 {
        let source = AudioSource::new(&noise).with_pitch(dice.within(0.3..3.0));
        let source = source.with_looping(dice.chance(0.3)).with_fade_in(dice.within(0.0..0.05));
        let voice = app.audio.play_at(source, dice.vector(-3.0..3.0));
        app.audio.fade_out(voice, dice.within(0.1..1.0));
        app.audio.play(&noise);
        for &level in listen(&mut app, 1).as_flattened() {
            hash = (hash ^ u64::from(level as u16)).wrapping_mul(0x100_0000_01b3);
        }
    }
    assert_eq!(hash, 0xc14b_0797_9585_32a9, "{hash:#x}");
}
