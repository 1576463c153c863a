//! Lending the devices to a menu. While it has them, the game's controls are at rest, and the menu
//! follows the events with an [`Input`] of its own.

use super::chord::Modifiers;
use super::control::Control;
use super::event::InputEvent;
use super::state::{Input, Touch};

impl Input {
    /// Releases every control and holds later events back. Returns the controls as they were.
    pub(crate) fn divert(&mut self) -> Self {
        let mut devices = Self::default();
        (devices.held, devices.pads) = (self.held.clone(), self.pads.clone());
        devices.cursor = self.cursor;
        while let Some(touch) = self.held.first() {
            self.release_all(touch.switch.pad);
        }
        self.claim.interrupt();
        self.pads.values_mut().for_each(|axes| axes.fill(0.0));
        self.diverted = Some(Vec::new());
        devices
    }

    /// Hands over the events that were held back, in exchange for an empty list.
    pub(crate) fn swap_diverted(&mut self, with: &mut Vec<InputEvent>) {
        self.diverted.iter_mut().for_each(|events| std::mem::swap(events, with));
    }

    /// Takes the devices back. What is down on them is held, though it was never pressed, except
    /// for the button that the menu has `spent`.
    pub(crate) fn resume(&mut self, devices: Self, spent: Option<Control>) {
        (self.held, self.pads) = (devices.held, devices.pads);
        self.held.retain(|&touch| !spent.is_some_and(|spent| spent.is_among(&[touch])));
        for event in self.diverted.take().unwrap_or_default() {
            self.apply(event);
        }
    }

    /// What was pressed since the last frame, as controls with a scale of 1 or -1 and no modifiers.
    pub(crate) fn presses(&self) -> impl Iterator<Item = Control> {
        let presses = self.changes().pressed.iter().map(|Touch { switch, .. }| {
            let scale = if switch.negative { -1.0 } else { 1.0 };
            Control {
                source: switch.source,
                pad: switch.pad,
                scale,
                modifiers: Modifiers::default(),
            }
        });
        presses.filter(|press| !press.source.is_motion())
    }

    /// One of the [`Input::presses`], as a chord with all the modifiers that are down.
    pub(crate) fn as_chord(&self, press: Control) -> Control {
        Control { modifiers: self.chord(press.source, press.pad).held, ..press }
    }
}
