//! Playing on Linux. The system's libraries are loaded only when they are needed, so that a game
//! builds and starts without them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::alsa::Alsa;
use super::pulse::Pulse;
use crate::audio::{Audio, Feed, Sample};
use crate::clock::Instant;
use crate::error::Result;

/// How much sound the system is asked to hold. It is the latency, and also how late this thread
/// may wake without a gap being heard.
const BUFFER: Duration = Duration::from_millis(40);
/// How much is mixed at a time.
const PERIOD: Duration = Duration::from_millis(5);
const SAMPLES_IN_PERIOD: usize = Audio::SAMPLE_RATE as usize * PERIOD.as_millis() as usize / 1000;

/// Plays until `closing` is set or the device fails. PipeWire answers as PulseAudio.
pub(super) fn play(feed: &Arc<Mutex<Feed>>, closing: &AtomicBool) -> Result {
    match Pulse::open(BUFFER) {
        Ok(mut pulse) => pump(feed, closing, |samples| pulse.write(samples)),
        Err(first) => {
            let mut alsa = Alsa::open(BUFFER).map_err(|second| format!("{first}; {second}"))?;
            pump(feed, closing, |samples| alsa.write(samples))
        }
    }
}

/// `write` waits while the device's buffer is full, and that sets the pace.
fn pump(
    feed: &Mutex<Feed>,
    closing: &AtomicBool,
    mut write: impl FnMut(&[Sample]) -> Result,
) -> Result {
    let mut feed = feed.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut samples, mut mixed_until) = ([[0; 2]; SAMPLES_IN_PERIOD], Instant::now());
    while !closing.load(Relaxed) {
        feed.mix(&mut samples, Audio::SAMPLE_RATE);
        write(&samples)?;
        // ALSA's null and file devices never wait. They are held to a pace that is 1% faster than
        // real time, which no real device's clock reaches.
        mixed_until = mixed_until.max(Instant::now()) + PERIOD * 99 / 100;
        std::thread::sleep(mixed_until.saturating_duration_since(Instant::now() + 4 * BUFFER));
    }
    Ok(())
}
