//! A duel in the arena example, with its menus, characters, particles and sound, as two hashes.

use cubelet::prelude::*;
use cubelet::{Result, SimdLevel};

use crate::arena::arena;
use crate::pinned_frames::hash;

pub const HASHES: &str = include_str!("../../fixtures/pinned-duel.txt");

/// What the players do, by the number of the frame. Each lasts a twentieth of a second.
const INPUT: [(usize, InputEvent); 9] = [
    (0, InputEvent::PadPlugged(1, true)),
    (1, InputEvent::PadButton(0, PadButton::South, true)),
    (2, InputEvent::PadButton(0, PadButton::South, false)),
    (4, InputEvent::PadAxis(0, PadAxis::LeftY, 1.0)),
    (12, InputEvent::PadAxis(1, PadAxis::RightTrigger, 1.0)),
    (20, InputEvent::PadAxis(0, PadAxis::RightTrigger, 1.0)),
    (30, InputEvent::PadAxis(0, PadAxis::RightX, 0.6)),
    (34, InputEvent::PadButton(0, PadButton::South, true)),
    (40, InputEvent::PadAxis(1, PadAxis::LeftX, -0.7)),
];

/// The lines that [`HASHES`] should have: one for all the frames, and one for all the sound.
pub fn play(threads: usize, simd: SimdLevel) -> Result<[String; 2]> {
    let mut options = Options::default();
    (options.size, options.threads, options.simd) = ((128, 72), Some(threads), simd);
    let (mut app, mut pixels, mut sound) = (arena(options)?, Vec::new(), Vec::new());
    for frame in 0..60 {
        INPUT.iter().filter(|it| it.0 == frame).for_each(|it| app.input.send(it.1));
        app.step(0.05)?;
        pixels.extend(app.frame().pixels());
        sound.extend(app.audio.heard().as_flattened().iter().map(|&level| level as u32));
    }
    assert!(sound.iter().any(|&level| level != 0) && app.state.players[0].health < 3);
    Ok([("pixels", pixels), ("sound", sound)]
        .map(|(name, words)| format!("{:016x} {name}\n", hash(&words))))
}
