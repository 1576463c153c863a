//! Where the cursor was when a mouse button went down, and where it has gone since.

use glam::Vec2;

use super::chord::{Chord, Modifiers};
use super::devices::MouseButton;

/// The drags that wait for a reader. More would have to begin and end within one frame.
const MOST_DRAGS: usize = 16;

/// The way of the cursor while a mouse button is down, in the frame's pixels. See
/// [`Input::drag`](crate::Input::drag).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drag {
    /// Where the button went down.
    pub start: Vec2,
    /// Where the cursor is now, or where the button came up.
    pub end: Vec2,
    /// How far `end` has moved since the last frame, or in a fixed step since the last step.
    pub delta: Vec2,
    /// Whether the button has come up. This is the last time that the drag is seen.
    pub is_over: bool,
}

/// The drags that one reader has not seen the end of, oldest first.
#[derive(Debug, Default)]
pub(super) struct Drags(Vec<Entry>);

#[derive(Debug)]
struct Entry {
    button: MouseButton,
    chord: Chord,
    drag: Drag,
}

impl Drags {
    pub fn of(&self, button: MouseButton, modifiers: Modifiers) -> Option<Drag> {
        let first = self.0.iter().find(|entry| entry.button == button)?;
        first.chord.suits(modifiers).then_some(first.drag)
    }

    pub fn begin(&mut self, button: MouseButton, chord: Chord, start: Vec2) {
        if self.0.len() == MOST_DRAGS {
            self.0.remove(0);
        }
        let drag = Drag { start, end: start, delta: Vec2::ZERO, is_over: false };
        self.0.push(Entry { button, chord, drag });
    }

    pub fn move_to(&mut self, cursor: Vec2) {
        for Entry { drag, .. } in self.0.iter_mut().filter(|entry| !entry.drag.is_over) {
            drag.delta += cursor - drag.end;
            drag.end = cursor;
        }
    }

    pub fn end(&mut self, button: MouseButton) {
        for entry in self.0.iter_mut().filter(|entry| entry.button == button) {
            entry.drag.is_over = true;
        }
    }

    /// Forgets those that are under way, as if they had never begun.
    pub fn cancel(&mut self) {
        self.0.retain(|entry| entry.drag.is_over);
    }

    /// The reader has seen the first drag of each button.
    pub fn mark_seen(&mut self) {
        let mut seen_buttons = 0u8;
        self.0.retain_mut(|Entry { button, drag, .. }| {
            let bit = 1 << *button as u8;
            let was_seen = seen_buttons & bit == 0;
            seen_buttons |= bit;
            if was_seen {
                drag.delta = Vec2::ZERO;
            }
            !(was_seen && drag.is_over)
        });
    }
}
