//! Playing through WASAPI on Windows and Core Audio on macOS, which cpal calls back from.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use crate::audio::Feed;
use crate::error::{Error, Result};

const BETWEEN_CHECKS: Duration = Duration::from_millis(20);

/// Plays until `closing` is set or the device fails. It keeps the device's own rate and buffer,
/// which both systems make about 10 ms long.
pub(super) fn play(feed: &Arc<Mutex<Feed>>, closing: &AtomicBool) -> Result {
    let device = cpal::default_host().default_output_device().ok_or("there is no sound device")?;
    let config = device.default_output_config().map_err(Error::new)?.config();
    let (rate, channels) = (config.sample_rate, usize::from(config.channels));

    let (feed, mut samples) = (feed.clone(), Vec::new());
    let fill = move |out: &mut [f32], _: &_| {
        samples.resize(out.len() / channels, [0; 2]);
        feed.lock().unwrap_or_else(PoisonError::into_inner).mix(&mut samples, rate);
        out.fill(0.0);
        for (out, sample) in out.chunks_exact_mut(channels).zip(&samples) {
            // A mono device gets the mean of both sides, and surround speakers stay silent.
            for (side, &level) in sample.iter().enumerate() {
                out[side % channels] +=
                    f32::from(level) / if channels == 1 { 65536.0 } else { 32768.0 };
            }
        }
    };
    let (failures, failure) = mpsc::channel();
    let report = move |error: cpal::Error| match error.kind() {
        // The stream goes on after these.
        ErrorKind::DeviceChanged | ErrorKind::Xrun | ErrorKind::RealtimeDenied => {}
        _ => drop(failures.send(Error::new(error))),
    };
    let stream = device.build_output_stream(config, fill, report, None).map_err(Error::new)?;
    stream.play().map_err(Error::new)?;
    while !closing.load(Relaxed) {
        failure.recv_timeout(BETWEEN_CHECKS).map_or(Ok(()), Err)?;
    }
    Ok(())
}
