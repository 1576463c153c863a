//! What devices report.

use serde::{Deserialize, Serialize};

use super::devices::{Key, MouseButton, PadAxis, PadButton};

/// One report from a device. Windows, pads, replays and tests all feed
/// [`Input::send`](crate::Input::send) with these, and recordings store them.
///
/// Pads are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum InputEvent {
    /// A key went down (`true`) or up.
    Key(Key, bool),
    /// A mouse button went down (`true`) or up.
    MouseButton(MouseButton, bool),
    /// The mouse moved this far right and down, wherever the cursor is.
    Motion(f32, f32),
    /// The cursor is now this many pixels from the left and the top of the frame.
    Cursor(f32, f32),
    /// The cursor left the window.
    CursorLeft,
    /// The player took the captured cursor back from a browser, which keeps the key for that to itself.
    /// It counts as a tap of Escape, and presses the action `"pause"` and any that the game has bound
    /// to Escape, whatever the player has bound them to since.
    CursorFreed,
    /// The wheel turned this many notches away from the player.
    Wheel(f32),
    /// The window gained (`true`) or lost the keyboard. Losing it releases keys and mouse buttons.
    Focus(bool),
    /// This pad was plugged in (`true`) or unplugged. Either way its controls are at rest.
    PadPlugged(u8, bool),
    /// A button of this pad went down (`true`) or up.
    PadButton(u8, PadButton, bool),
    /// An axis of this pad now stands here, before any dead zone.
    PadAxis(u8, PadAxis, f32),
    /// This character was typed, in the keyboard's own layout. It repeats while its key is held.
    Text(char),
    /// The finger with this number came down or moved, and is this many pixels from the left and the top of
    /// the frame. Where one stands in for the mouse, the game gets the mouse's events in place of these.
    Finger(u64, f32, f32),
    /// That finger came up.
    FingerUp(u64),
}

impl InputEvent {
    /// Whether the game is told of it even while a menu is open.
    pub(super) fn is_for_everyone(self) -> bool {
        matches!(self, Self::Cursor(..) | Self::CursorLeft | Self::Focus(_) | Self::PadPlugged(..))
    }

    pub(crate) fn is_finite(self) -> bool {
        match self {
            Self::Motion(x, y) | Self::Cursor(x, y) | Self::Finger(_, x, y) => {
                x.is_finite() && y.is_finite()
            }
            Self::Wheel(value) | Self::PadAxis(_, _, value) => value.is_finite(),
            _ => true,
        }
    }
}
