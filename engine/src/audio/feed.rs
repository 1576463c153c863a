//! The device's side of the game's sound.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::mixer::{Command, Mixer, Voice};
use super::sound::Sample;

/// Seconds of frames after which a device that has taken no commands counts as stalled.
const LONGEST_WAIT: f32 = 0.25;

/// What the device has yet to be told.
#[derive(Default)]
struct Queue {
    /// Takes the place of the device's mixer, before the commands are applied.
    fresh_start: Option<Mixer>,
    commands: Vec<(Voice, Command)>,
    waited: f32,
}

/// The game's end of the way to a [`Feed`]. It does nothing while there is none.
#[derive(Default)]
pub(super) struct Sender {
    queue: Weak<Mutex<Queue>>,
    this_frame: Vec<(Voice, Command)>,
}

impl Sender {
    pub fn is_connected(&self) -> bool {
        self.queue.strong_count() > 0
    }

    pub fn push(&mut self, voice: Voice, command: &Command) {
        if self.is_connected() {
            self.this_frame.push((voice, command.clone()));
        }
    }

    /// Hands a frame's commands over together, so that sounds which start together stay in step.
    ///
    /// A stalled device would later play at once all that had piled up. So it is left the game's
    /// `own` mixer instead, to carry on from.
    pub fn flush(&mut self, own: &Mixer, seconds: f32) {
        let Some(queue) = self.queue.upgrade() else { return };
        let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
        queue.commands.append(&mut self.this_frame);
        if queue.waited > LONGEST_WAIT {
            queue.commands.clear();
            queue.fresh_start = Some(own.clone());
        }
        queue.waited += seconds;
    }
}

/// Gives a device its samples, on whichever thread and at whatever rate it asks for them.
#[cfg_attr(not(feature = "window"), allow(dead_code, reason = "only a window has a device"))]
pub(crate) struct Feed {
    queue: Arc<Mutex<Queue>>,
    mixer: Mixer,
    samples_mixed: u64,
}

#[cfg_attr(not(feature = "window"), allow(dead_code, reason = "only a window has a device"))]
impl Feed {
    /// A feed that carries on from where `mixer` is.
    pub(super) fn connect(mixer: &Mixer) -> (Sender, Self) {
        let queue = Arc::default();
        let sender = Sender { queue: Arc::downgrade(&queue), this_frame: Vec::new() };
        (sender, Self { queue, mixer: mixer.clone(), samples_mixed: 0 })
    }

    /// Whether there is any voice to play.
    pub fn has_voices(&mut self) -> bool {
        self.receive();
        self.mixer.has_voices()
    }

    /// Fills `out` with the next samples, of which there are `rate` a second.
    pub fn mix(&mut self, out: &mut [Sample], rate: u32) {
        self.receive();
        self.mixer.mix(out, rate);
        self.samples_mixed += out.len() as u64;
    }

    /// How many samples devices have asked for.
    #[cfg(not(target_family = "wasm"))]
    pub fn samples_mixed(&self) -> u64 {
        self.samples_mixed
    }

    /// Lets the time of `count` samples pass unheard.
    pub fn skip(&mut self, count: u64, rate: u32) {
        self.receive();
        self.mixer.skip(count, rate);
    }

    /// A device cannot wait, so commands that the game is just now adding to are left for next time.
    fn receive(&mut self) {
        if let Ok(mut queue) = self.queue.try_lock() {
            if let Some(mixer) = queue.fresh_start.take() {
                self.mixer = mixer;
            }
            queue.waited = 0.0;
            queue.commands.drain(..).for_each(|(voice, command)| self.mixer.apply(voice, command));
        }
    }
}
