//! Which kind of device the player is using.

use super::devices::Device;
use super::event::InputEvent;
use super::state::{AXIS_PRESS, Input};

impl Input {
    /// The kind of device that was pressed last. It is the keyboard at first, and when a pad in use is
    /// unplugged.
    pub fn device(&self) -> Device {
        self.device
    }

    pub(super) fn note_device(&mut self, event: InputEvent) {
        self.device = match event {
            InputEvent::Key(_, true) | InputEvent::MouseButton(_, true) => Device::Keyboard,
            InputEvent::PadButton(_, _, true) => Device::Pad,
            InputEvent::PadAxis(_, _, value) if value.abs() >= AXIS_PRESS => Device::Pad,
            InputEvent::PadPlugged(_, false) if self.device == Device::Pad => Device::Keyboard,
            InputEvent::Finger(..) => Device::Touchscreen,
            _ => self.device,
        };
    }
}
