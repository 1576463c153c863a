//! The buttons and axes of keyboards, mice and pads. Files know them by these names.

use serde::{Deserialize, Serialize};

macro_rules! controls {
    ($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $variant:ident)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", stringify!($variant), "`.")] $(#[$note])* $variant,)*
        }

        impl $name {
            pub(super) fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)*
                }
            }

            /// The one with this name, in any case.
            pub(super) fn named(name: &str) -> Option<Self> {
                let all = [$((stringify!($variant), Self::$variant)),*];
                all.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, it)| it)
            }
        }
    };
}

controls! {
    /// A key, named after what a US keyboard has in its place, so that W, A, S and D lie together
    /// in every layout.
    Key {
        A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
        Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
        F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
        ArrowUp ArrowDown ArrowLeft ArrowRight
        Space Enter Escape Tab Backspace Insert Delete Home End PageUp PageDown
        ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight SuperLeft SuperRight
        CapsLock NumLock ScrollLock PrintScreen Pause ContextMenu
        Backquote Minus Equal BracketLeft BracketRight Backslash IntlBackslash
        Semicolon Quote Comma Period Slash
        Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
        NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter
    }
}

controls! {
    /// A button of the mouse.
    MouseButton { Left Right Middle Back Forward }
}

controls! {
    /// A way the mouse moves. It has no position to hold, so [`Input::delta`](crate::Input::delta)
    /// reads it.
    MouseAxis {
        /// Pixels to the right.
        X
        /// Pixels down.
        Y
        /// Notches away from the player.
        Wheel
    }
}

controls! {
    /// A button of a gamepad. The face buttons are named by their place.
    PadButton {
        /// A on an Xbox pad, the cross on a PlayStation one.
        South
        East West North LeftBumper RightBumper Select Start Mode
        /// The left stick, pushed in.
        LeftThumb
        /// The right stick, pushed in.
        RightThumb
        DpadUp DpadDown DpadLeft DpadRight
    }
}

controls! {
    /// A stick or trigger of a gamepad. Sticks run from -1 to 1, with right and up positive, and
    /// triggers from 0 to 1. Pushed half way, each also acts as a button.
    PadAxis { LeftX LeftY RightX RightY LeftTrigger RightTrigger }
}

impl PadAxis {
    /// The other axis of the same stick.
    pub(super) fn partner(self) -> Option<Self> {
        match self {
            Self::LeftX => Some(Self::LeftY),
            Self::LeftY => Some(Self::LeftX),
            Self::RightX => Some(Self::RightY),
            Self::RightY => Some(Self::RightX),
            Self::LeftTrigger | Self::RightTrigger => None,
        }
    }
}

/// Any key, button or axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Key(Key),
    MouseButton(MouseButton),
    MouseAxis(MouseAxis),
    PadButton(PadButton),
    PadAxis(PadAxis),
}

impl Source {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Key(key) => key.name(),
            Self::MouseButton(button) => button.name(),
            Self::MouseAxis(axis) => axis.name(),
            Self::PadButton(button) => button.name(),
            Self::PadAxis(axis) => axis.name(),
        }
    }

    /// Whether it is the mouse's movement, which no menu takes for a press.
    pub(super) fn is_motion(self) -> bool {
        matches!(self, Self::MouseAxis(MouseAxis::X | MouseAxis::Y))
    }

    pub fn is_pad(self) -> bool {
        matches!(self, Self::PadButton(_) | Self::PadAxis(_))
    }
}

/// A kind of device that a player can play with. See [`Input::device`](crate::Input::device).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The keyboard and the mouse.
    #[default]
    Keyboard,
    /// Any gamepad.
    Pad,
    /// Fingers on the screen.
    Touchscreen,
}
