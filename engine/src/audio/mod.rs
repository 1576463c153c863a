//! Sound: voices in, stereo samples out.
//!
//! There are two [mixers](mixer), and both are given the same commands. The one in [`Audio`] runs
//! on frame time. It answers the game's questions, so a replay gets the same answers, and it mixes
//! the samples for tests and files. The one in a [`Feed`] runs on a device's clock and thread, so a
//! slow frame does not interrupt what the player hears.

mod control;
mod feed;
mod limiter;
mod mixer;
mod playhead;
mod ramp;
mod resample;
mod sinc;
mod sound;
mod source;
mod spatial;

pub use control::Audio;
#[cfg(feature = "window")]
pub(crate) use feed::Feed;
pub use mixer::Voice;
pub use sound::Sound;
pub(crate) use sound::{Decoder, Recording, Sample, Stream, quantize};
pub use source::AudioSource;
pub(crate) use source::{Progress, valid_pitch, valid_volume};
