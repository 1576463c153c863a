//! The keys and buttons that are held while another is pressed, as in Ctrl-Z.

use std::fmt::{self, Display};

use super::devices::{Key, PadAxis, PadButton, Source};

/// What is held down to make a chord of a control: `Key::Z.with(Modifier::Ctrl)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Modifier {
    /// Either Control key, or Command.
    Ctrl,
    /// Either Shift key.
    Shift,
    /// The left Alt key. The right one types characters on many keyboards.
    Alt,
    /// That button of the same pad.
    LeftBumper,
    /// That button of the same pad.
    RightBumper,
    /// That trigger of the same pad.
    LeftTrigger,
    /// That trigger of the same pad.
    RightTrigger,
}

/// Each modifier, with its name in files and its name for players.
const MODIFIERS: [(Modifier, &str, &str); 7] = [
    (Modifier::Ctrl, "Ctrl", "Ctrl"),
    (Modifier::Shift, "Shift", "Shift"),
    (Modifier::Alt, "Alt", "Alt"),
    (Modifier::LeftBumper, "LeftBumper", "Left bumper"),
    (Modifier::RightBumper, "RightBumper", "Right bumper"),
    (Modifier::LeftTrigger, "LeftTrigger", "Left trigger"),
    (Modifier::RightTrigger, "RightTrigger", "Right trigger"),
];

impl Modifier {
    /// The modifier that a key or a button is, if any.
    pub(crate) fn of(source: Source) -> Option<Self> {
        use Key::*;
        Some(match source {
            Source::Key(ControlLeft | ControlRight | SuperLeft | SuperRight) => Self::Ctrl,
            Source::Key(ShiftLeft | ShiftRight) => Self::Shift,
            Source::Key(AltLeft) => Self::Alt,
            Source::PadButton(PadButton::LeftBumper) => Self::LeftBumper,
            Source::PadButton(PadButton::RightBumper) => Self::RightBumper,
            Source::PadAxis(PadAxis::LeftTrigger) => Self::LeftTrigger,
            Source::PadAxis(PadAxis::RightTrigger) => Self::RightTrigger,
            _ => return None,
        })
    }

    /// A key or a button that is this modifier.
    pub(super) fn source(self) -> Source {
        match self {
            Self::Ctrl => Source::Key(Key::ControlLeft),
            Self::Shift => Source::Key(Key::ShiftLeft),
            Self::Alt => Source::Key(Key::AltLeft),
            Self::LeftBumper => Source::PadButton(PadButton::LeftBumper),
            Self::RightBumper => Source::PadButton(PadButton::RightBumper),
            Self::LeftTrigger => Source::PadAxis(PadAxis::LeftTrigger),
            Self::RightTrigger => Source::PadAxis(PadAxis::RightTrigger),
        }
    }

    /// The one with this name, in any case.
    pub(super) fn named(name: &str) -> Option<Self> {
        let found = MODIFIERS.into_iter().find(|(_, own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(modifier, ..)| modifier)
    }
}

/// A set of modifiers. It is displayed as the start of a chord, `Ctrl+Shift+`: as a file has it, or with
/// `{:#}` in a player's words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Modifiers(u8);

impl Modifiers {
    pub fn with(self, modifier: Modifier) -> Self {
        Self(self.0 | 1 << modifier as u8)
    }

    pub fn includes(self, others: Self) -> bool {
        self.0 & others.0 == others.0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn iter(self) -> impl Iterator<Item = Modifier> {
        let all = MODIFIERS.into_iter().map(|(modifier, ..)| modifier);
        all.filter(move |&modifier| self.with(modifier) == self)
    }
}

impl Display for Modifiers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|modifier| {
            let (_, in_files, for_players) = MODIFIERS[modifier as usize];
            write!(out, "{}+", if out.alternate() { for_players } else { in_files })
        })
    }
}

/// The modifiers that go with one press.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Chord {
    /// All that were down.
    pub held: Modifiers,
    /// Those of the longest chord that an action has for this press.
    pub bound: Modifiers,
}

impl Chord {
    /// Whether the press counts for a control with these modifiers. It does not if a longer chord has it.
    pub fn suits(self, modifiers: Modifiers) -> bool {
        self.held.includes(modifiers) && modifiers.includes(self.bound)
    }
}
