//! Controls of any device under one type, and how they are written in code and in files.

use std::fmt::{self, Display};
use std::ops::{BitOr, Mul, Neg};
use std::str::FromStr;

use super::chord::{Modifier, Modifiers};
use super::devices::{Key, MouseAxis, MouseButton, PadAxis, PadButton, Source};
use crate::error::{Error, Result};

/// A key, button or axis, with the weight that it has in an action.
///
/// `-Key::A` pulls an axis the other way, `MouseAxis::X * 0.002` scales one,
/// `PadButton::South.on_pad(1)` listens to one pad and not to all, and `Key::Z.with(Modifier::Ctrl)` is a
/// chord. As text, which is how a bindings file holds them, these are `-A`, `mouse.X * 0.002`,
/// `pad1.South` and `Ctrl+Z`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Control {
    pub(crate) source: Source,
    /// `None` is every pad.
    pub(super) pad: Option<u8>,
    pub(crate) scale: f32,
    pub(crate) modifiers: Modifiers,
}

/// The controls of one action, joined by `|`: `Key::D | -Key::A | PadAxis::LeftX`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls(pub(super) Vec<Control>);

impl Controls {
    /// The controls, in the order they were given.
    pub fn as_slice(&self) -> &[Control] {
        &self.0
    }
}

impl<C: Into<Control>> From<C> for Controls {
    fn from(control: C) -> Self {
        Self(vec![control.into()])
    }
}

impl FromIterator<Control> for Controls {
    fn from_iter<I: IntoIterator<Item = Control>>(controls: I) -> Self {
        Self(Vec::from_iter(controls))
    }
}

impl<C: Into<Control>> BitOr<C> for Controls {
    type Output = Self;

    fn bitor(mut self, control: C) -> Self {
        self.0.push(control.into());
        self
    }
}

macro_rules! sources {
    ($($kind:ident),*) => {$(
        impl From<$kind> for Control {
            fn from(source: $kind) -> Self {
                Self { source: Source::$kind(source), pad: None, scale: 1.0, modifiers: Modifiers::default() }
            }
        }
    )*};
}

macro_rules! operators {
    ($($kind:ident),*) => {$(
        impl $kind {
            /// This control as a chord, which counts only if the modifier was down when it was pressed.
            #[must_use]
            pub fn with(self, modifier: Modifier) -> Control {
                let control = Control::from(self);
                Control { modifiers: control.modifiers.with(modifier), ..control }
            }
        }

        impl Mul<f32> for $kind {
            type Output = Control;

            fn mul(self, scale: f32) -> Control {
                let control = Control::from(self);
                Control { scale: control.scale * scale, ..control }
            }
        }

        impl Neg for $kind {
            type Output = Control;

            fn neg(self) -> Control {
                self * -1.0
            }
        }

        impl<C: Into<Control>> BitOr<C> for $kind {
            type Output = Controls;

            fn bitor(self, control: C) -> Controls {
                Controls::from(self) | control
            }
        }
    )*};
}

sources!(Key, MouseButton, MouseAxis, PadButton, PadAxis);
operators!(Key, MouseButton, MouseAxis, PadButton, PadAxis, Control);

impl Control {
    /// The same control, as no chord.
    pub(crate) fn alone(self) -> Self {
        Self { modifiers: Modifiers::default(), ..self }
    }
}

impl PadButton {
    /// This button of one pad alone. Pads are numbered from 0.
    pub fn on_pad(self, pad: u8) -> Control {
        Control { pad: Some(pad), ..self.into() }
    }
}

impl PadAxis {
    /// This axis of one pad alone. Pads are numbered from 0.
    pub fn on_pad(self, pad: u8) -> Control {
        Control { pad: Some(pad), ..self.into() }
    }
}

impl Display for Control {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.scale < 0.0 {
            out.write_str("-")?;
        }
        write!(out, "{}", self.modifiers)?;
        match (self.source, self.pad) {
            (Source::Key(_), _) => {}
            (Source::MouseButton(_) | Source::MouseAxis(_), _) => out.write_str("mouse.")?,
            (_, None) => out.write_str("pad.")?,
            (_, Some(pad)) => write!(out, "pad{pad}.")?,
        }
        out.write_str(self.source.name())?;
        if self.scale.abs() != 1.0 {
            write!(out, " * {}", self.scale.abs())?;
        }
        Ok(())
    }
}

impl FromStr for Control {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, scale) = text.split_once('*').unwrap_or((text, "1"));
        let scale = scale.trim().parse().ok().filter(|scale: &f32| scale.is_finite());
        let scale = scale.ok_or_else(|| format!("{text:?} needs a number after its *"))?;
        let (name, sign) = name.trim().strip_prefix('-').map_or((name, 1.0), |name| (name, -1.0));
        let mut names = name.rsplit('+').map(str::trim);
        let name = names.next().unwrap_or_default();
        let mut control = Self::named(name).ok_or_else(|| format!("no control named {name:?}"))?;
        for name in names {
            let unknown = || format!("no modifier named {name:?}, such as Ctrl or LeftBumper");
            control = control.with(Modifier::named(name).ok_or_else(unknown)?);
        }
        Ok(control * sign * scale)
    }
}

impl Control {
    fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        match name.split_once('.') {
            None => Key::named(&name).map(Self::from),
            Some(("mouse", name)) => {
                MouseButton::named(name).map(Self::from).or(MouseAxis::named(name).map(Self::from))
            }
            Some((device, name)) => {
                let pad = match device.strip_prefix("pad")? {
                    "" => None,
                    number => Some(number.parse().ok()?),
                };
                let button = PadButton::named(name).map(Self::from);
                Some(Self { pad, ..button.or(PadAxis::named(name).map(Self::from))? })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_read_back_from_their_text() {
        for (control, text) in [
            (Key::Space.into(), "Space"),
            (-Key::Minus, "-Minus"),
            (MouseButton::Left.into(), "mouse.Left"),
            (MouseAxis::Y * -0.0025, "-mouse.Y * 0.0025"),
            (PadButton::South.on_pad(1), "pad1.South"),
            (Key::Z.with(Modifier::Shift).with(Modifier::Ctrl), "Ctrl+Shift+Z"),
            (-MouseAxis::Wheel.with(Modifier::Alt), "-Alt+mouse.Wheel"),
            (PadButton::West.with(Modifier::LeftBumper), "LeftBumper+pad.West"),
            (-PadAxis::LeftTrigger, "-pad.LeftTrigger"),
        ] {
            assert_eq!(control.to_string(), text);
            assert_eq!(text.parse(), Ok(control));
            assert_eq!(format!(" {} ", text.to_uppercase()).parse(), Ok(control));
        }
    }
}
