//! The game's sounds, which `assets/make/sounds.py` writes. They are part of the program, so that it
//! runs from any folder.

use std::sync::LazyLock;

use cubelet::prelude::*;

macro_rules! sounds {
    ($($name:ident $file:literal),*) => {$(
        pub static $name: LazyLock<Sound> = LazyLock::new(|| {
            Sound::decode(include_bytes!(concat!("../sounds/", $file))).expect("the file is whole")
        });
    )*};
}

sounds!(
    MUSIC "music.ogg", SHOT "shot.wav", SHATTER "shatter.wav", GOLD "gold.wav", WON "won.wav",
    LOST "lost.wav", TICK "tick.wav", PRESS "press.wav"
);

/// A sound at a slightly different pitch each time, so that a burst of them does not drone.
pub fn varied(sound: &Sound, random: &mut Random) -> AudioSource {
    AudioSource::new(sound).with_pitch(random.range(0.9..1.1))
}
