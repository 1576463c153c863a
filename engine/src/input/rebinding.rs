//! A player's changes to the bindings, and controls as a player knows them.

use std::borrow::Cow;
use std::fmt::{self, Display, Write};

use super::control::{Control, Controls};
use super::devices::Device;
use super::devices::{MouseAxis, PadAxis, Source};
use super::state::Input;

impl Input {
    /// Undoes what a bindings file and [`Ui::bindings`](crate::Ui::bindings) changed, so that each
    /// action has the controls that [`Input::bind`] gave it.
    pub fn reset_bindings(&mut self) {
        self.actions.append(&mut self.defaults);
    }

    /// What the player presses for an action, in a player's words, such as `Space`, `Ctrl+Z` or
    /// `Left stick up`. It is the first such control on the kind of device that was pressed last, or else
    /// on the other, and on a touchscreen the label of its on-screen control. A `-` before the name asks for the other direction of an axis.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let mut input = Input::default();
    /// input.bind("open", Key::E | PadButton::West);
    /// assert_eq!(format!("{} opens", input.hint("open")), "E opens");
    /// input.tap(PadButton::South);
    /// assert_eq!(input.hint("open").to_string(), "West");
    /// ```
    #[track_caller]
    pub fn hint(&self, action: &str) -> impl Display + use<> {
        let (action, direction) = match action.strip_prefix('-') {
            Some(name) if self.binding(action).is_none() => (name, -1.0),
            _ => (action, 1.0),
        };
        if self.binding(action).is_none() {
            self.warn_of_unbound(action);
        }
        if let Some(label) = self.touchscreen.label(action)
            && self.device == Device::Touchscreen
        {
            return Hint::Label(label);
        }
        let first = |is_pad, direction| Slot { action, direction, is_pad }.presses(self).next();
        // An action that is only ever pressed may have a control with a minus sign, such as the wheel's.
        let on = |is_pad| {
            first(is_pad, Some(direction)).or(first(is_pad, None).filter(|_| direction > 0.0))
        };
        let is_pad = self.device == Device::Pad;
        on(is_pad).or(on(!is_pad)).map_or(Hint::Label("–".into()), Hint::Press)
    }

    /// Gives an action the controls that a player has chosen, as a bindings file does.
    /// [`Input::reset_bindings`] undoes it. An action that the game has not bound is skipped.
    pub fn rebind(&mut self, action: &str, controls: Controls) {
        if let Some(binding) = self.actions.get_mut(action) {
            let before = std::mem::replace(binding, controls);
            self.defaults.entry(action.to_owned()).or_insert(before);
        }
    }
}

/// The part of an action's binding that a player changes at once: one direction, on one device.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub action: &'a str,
    /// 1 or -1 for an action that is read as an axis, and `None` for a button.
    pub direction: Option<f32>,
    /// The pad's controls, or else those of the keyboard and the mouse.
    pub is_pad: bool,
}

impl Slot<'_> {
    /// What a player can press to work this slot.
    pub fn presses(self, input: &Input) -> impl Iterator<Item = Press> {
        controls(input.binding(self.action)).filter_map(move |control| self.press_for(control))
    }

    /// Whether the game has bound a chord here. The player is then asked for one too.
    pub fn takes_chords(self, input: &Input) -> bool {
        let mut original = controls(input.defaults.get(self.action).or(input.binding(self.action)));
        original.any(|control| control.modifiers.count() > 0 && self.press_for(control).is_some())
    }

    /// Replaces the slot's controls with what the player has pressed, or with nothing.
    pub fn fill(self, input: &mut Input, pressed: Option<Control>) {
        let now = input.binding(self.action);
        let original = || controls(input.defaults.get(self.action).or(now));
        let new = pressed.map(|Control { source, scale, modifiers, .. }| {
            // An action of one player's stays with that player's pad, and keeps its strength.
            let pad = original().find_map(|old| old.pad).filter(|_| self.is_pad);
            let replaced = original().find(|&old| {
                self.press_for(old).is_some() && is_wheel(old.source) == is_wheel(source)
            });
            let strength = replaced.map_or(1.0, |old| old.scale.abs());
            Control {
                source,
                pad,
                scale: scale * self.direction.unwrap_or(1.0) * strength,
                modifiers,
            }
        });
        let kept = controls(now).filter(|&control| self.press_for(control).is_none());
        input.rebind(self.action, kept.chain(new).collect());
    }

    /// How `control` is pressed to work this slot, unless it has no part in it. A stick or the wheel
    /// serves both directions of an action.
    fn press_for(self, control: Control) -> Option<Press> {
        let sign = control.scale.signum() * self.direction.unwrap_or(1.0);
        let scale = match control.source {
            source if source.is_pad() != self.is_pad || source.is_motion() => return None,
            Source::PadAxis(axis) if axis.partner().is_some() => sign,
            source if is_wheel(source) => sign,
            _ if sign < 0.0 && self.direction.is_some() => return None,
            _ => 1.0,
        };
        Some(Press(Control { scale, ..control }))
    }
}

fn controls(binding: Option<&Controls>) -> impl Iterator<Item = Control> {
    binding.into_iter().flat_map(Controls::as_slice).copied()
}

fn is_wheel(source: Source) -> bool {
    source == Source::MouseAxis(MouseAxis::Wheel)
}

/// A button, or one direction of an axis. It is displayed in a player's words: `Left stick up`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Press(Control);

impl Press {
    /// Whether one movement of a finger can be both.
    pub fn overlaps(self, Self(other): Self) -> bool {
        let Control { source, pad, scale, modifiers } = self.0;
        (source, scale, modifiers) == (other.source, other.scale, other.modifiers)
            && pad.zip(other.pad).is_none_or(|(own, other)| own == other)
    }
}

/// A press, an on-screen control, or a dash for an action that has no control.
enum Hint {
    Press(Press),
    Label(Cow<'static, str>),
}

impl Display for Hint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Press(press) => press.fmt(out),
            Self::Label(label) => out.write_str(label),
        }
    }
}

impl Display for Press {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let way = |positive, negative| if self.0.scale < 0.0 { negative } else { positive };
        let (across, along) = (way("right", "left"), way("up", "down"));
        let (device, name) = match (self.0.source, self.0.source.name()) {
            (Source::PadAxis(PadAxis::LeftX), _) => ("Left stick ", across),
            (Source::PadAxis(PadAxis::LeftY), _) => ("Left stick ", along),
            (Source::PadAxis(PadAxis::RightX), _) => ("Right stick ", across),
            (Source::PadAxis(PadAxis::RightY), _) => ("Right stick ", along),
            (Source::MouseAxis(_), _) => ("Wheel ", along),
            (Source::MouseButton(_), name) => ("Mouse ", name),
            (_, name) => match name.strip_prefix("Dpad") {
                Some(name) => ("D-pad ", name),
                None => ("", name.trim_start_matches("Digit")),
            },
        };
        write!(out, "{:#}{device}", self.0.modifiers)?;
        // `ShiftLeft` becomes `Shift left`.
        for (index, letter) in name.char_indices() {
            if index > 0 && letter.is_ascii_uppercase() {
                out.write_char(' ')?;
            }
            let is_first = index == 0 && device.is_empty();
            out.write_char(if is_first { letter } else { letter.to_ascii_lowercase() })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presses_are_named_in_a_players_words() {
        for (control, words) in [
            ("W", "W"),
            ("Digit7", "7"),
            ("F11", "F11"),
            ("ShiftLeft", "Shift left"),
            ("mouse.Left", "Mouse left"),
            ("-mouse.Wheel", "Wheel down"),
            ("pad.DpadUp", "D-pad up"),
            ("pad1.LeftTrigger", "Left trigger"),
            ("shift+ctrl+Z", "Ctrl+Shift+Z"),
            ("LeftBumper+pad.West", "Left bumper+West"),
            ("-pad.RightX", "Right stick left"),
        ] {
            assert_eq!(Press(control.parse().unwrap()).to_string(), words);
        }
    }
}
