//! The thread that keeps a device playing, apart from the game's frames.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

#[cfg(any(windows, target_os = "macos"))]
use super::cpal::play;
#[cfg(target_os = "linux")]
use super::linux::play;
use crate::audio::{Audio, Feed};
use crate::error::{Error, Result, warn};

/// How long a thread sleeps that is only waiting, and the samples that pass meanwhile.
const NAP: Duration = Duration::from_millis(10);
const SAMPLES_IN_NAP: u64 = Audio::SAMPLE_RATE as u64 / 100;
/// The wait between attempts to open a device doubles from the first of these to the second.
const FEWEST_NAPS: u32 = 5;
const MOST_NAPS: u32 = 200;
/// A device that asked for more samples than this has played, and has not just filled its buffer.
const PROOF_OF_PLAYING: u64 = Audio::SAMPLE_RATE as u64 / 10;
/// A device that hangs must not keep the game from ending.
const MOST_NAPS_TO_CLOSE: u32 = 50;

/// Plays a game's sound until it is dropped. A game that plays nothing never opens a device.
pub(in crate::platform) struct Speakers {
    /// Until the thread takes it.
    feed: Option<Feed>,
    thread: Option<JoinHandle<()>>,
    closing: Arc<AtomicBool>,
}

impl Speakers {
    pub fn connect(audio: &mut Audio) -> Self {
        Self { feed: Some(audio.connect()), thread: None, closing: Arc::default() }
    }

    /// Opens the device after the first frame that has a sound.
    pub fn open_if_needed(&mut self) {
        if let Some(feed) = self.feed.take_if(Feed::has_voices) {
            let closing = self.closing.clone();
            let thread = thread::Builder::new().name("cubelet sound".into());
            let thread = thread.spawn(move || keep_playing(feed, &closing, play));
            self.thread = thread.map_err(|cause| warn_of_silence(cause.into())).ok();
        }
    }
}

impl Drop for Speakers {
    fn drop(&mut self) {
        self.closing.store(true, Relaxed);
        for _ in 0..MOST_NAPS_TO_CLOSE {
            if self.thread.as_ref().is_none_or(JoinHandle::is_finished) {
                return;
            }
            thread::sleep(NAP);
        }
    }
}

/// A device that was playing is opened again at once: Windows ends a stream whenever the output
/// changes. While there is none, the voices keep time.
fn keep_playing(
    feed: Feed,
    closing: &AtomicBool,
    mut play: impl FnMut(&Arc<Mutex<Feed>>, &AtomicBool) -> Result,
) {
    let feed = Arc::new(Mutex::new(feed));
    let lock = || feed.lock().unwrap_or_else(PoisonError::into_inner);
    let mut has_warned = false;
    let mut naps = FEWEST_NAPS;
    loop {
        let mixed_before = lock().samples_mixed();
        let Err(cause) = play(&feed, closing) else { return };
        if lock().samples_mixed() - mixed_before > PROOF_OF_PLAYING {
            naps = FEWEST_NAPS;
            continue;
        }
        if !std::mem::replace(&mut has_warned, true) {
            warn_of_silence(cause);
        }
        for _ in 0..naps {
            if closing.load(Relaxed) {
                return;
            }
            thread::sleep(NAP);
            lock().skip(SAMPLES_IN_NAP, Audio::SAMPLE_RATE);
        }
        naps = (2 * naps).min(MOST_NAPS);
    }
}

fn warn_of_silence(cause: Error) {
    warn(cause.at("playing without sound"));
}

#[cfg(not(any(target_os = "linux", windows, target_os = "macos")))]
fn play(_: &Arc<Mutex<Feed>>, _: &AtomicBool) -> Result {
    Err("this system's sound devices are not supported".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::Sound;

    /// Counts the samples of a sound that are lost when a stream ends and the next `failures`
    /// attempts to open one fail.
    fn samples_lost(failures: usize) -> usize {
        let mut audio = Audio::new(false);
        let feed = audio.connect();
        audio.play(&Sound::from_samples(48_000, vec![0.5; 96_000]).unwrap());
        audio.update(&Default::default(), &Default::default(), 0.0);
        let mut attempts = 0;
        let mut heard = 0;
        keep_playing(feed, &AtomicBool::new(false), |feed, _| {
            attempts += 1;
            let is_last = attempts == 2 + failures;
            if attempts == 1 || is_last {
                let mut samples = vec![[0; 2]; if is_last { 96_000 } else { 9600 }];
                feed.lock().unwrap().mix(&mut samples, 48_000);
                heard += samples.iter().filter(|sample| sample[0] != 0).count();
            }
            if is_last { Ok(()) } else { Err("the stream has ended".into()) }
        });
        96_000 - heard
    }

    #[test]
    fn a_change_of_output_loses_no_sound_and_a_slow_one_little() {
        assert_eq!(samples_lost(0), 0);
        assert_eq!(samples_lost(2), 7200);
    }
}
