//! Named actions, and reading them and single controls alike.

use std::panic::Location;
use std::slice;
use std::sync::PoisonError;

use glam::Vec2;

use super::control::{Control, Controls};
use super::devices::{Key, Source};
use super::drag::Drag;
use super::state::Input;
use crate::error::warn;

/// What [`Input`] can be asked about: an action's name, or a key, button, axis or [`Control`].
///
/// A name with a number, as in `input.held(("fire", 1))`, asks about one player: the one who has the pad
/// of that number. Player 0 has the keyboard and the mouse too.
#[derive(Clone, Copy, Debug)]
pub struct Signal<'a>(Subject<'a>, Option<u8>);

#[derive(Clone, Copy, Debug)]
enum Subject<'a> {
    Action(&'a str),
    Control(Control),
}

impl<'a> From<&'a str> for Signal<'a> {
    fn from(action: &'a str) -> Self {
        Self(Subject::Action(action), None)
    }
}

impl<'a> From<&'a String> for Signal<'a> {
    fn from(action: &'a String) -> Self {
        action.as_str().into()
    }
}

impl<'a> From<(&'a str, u8)> for Signal<'a> {
    fn from((action, player): (&'a str, u8)) -> Self {
        Self::of_player(action, Some(player))
    }
}

impl<'a> Signal<'a> {
    /// An action of one player, or of anyone.
    pub(super) fn of_player(action: &'a str, player: Option<u8>) -> Self {
        Self(Subject::Action(action), player)
    }

    /// Its action, unless it asks about a player who does not have the screen and the keyboard.
    fn local_action(self) -> Option<&'a str> {
        match self {
            Self(Subject::Action(action), None | Some(0)) => Some(action),
            _ => None,
        }
    }
}

impl<C: Into<Control>> From<C> for Signal<'_> {
    fn from(control: C) -> Self {
        Self(Subject::Control(control.into()), None)
    }
}

impl Control {
    /// The control on this player's own device, if the player has one that it hears.
    fn of_player(self, player: u8) -> Option<Self> {
        match self.source {
            Source::PadButton(_) | Source::PadAxis(_) => {
                self.hears(Some(player)).then_some(Self { pad: Some(player), ..self })
            }
            _ => (player == 0).then_some(self),
        }
    }
}

impl Input {
    /// Names an action and gives it its controls, in place of any it had. Any action can be read
    /// both as a button and as an axis; one that was never bound is at rest, and reading it gives
    /// one warning.
    pub fn bind(&mut self, action: impl Into<String>, controls: impl Into<Controls>) {
        let action = action.into();
        self.defaults.remove(&action);
        self.actions.insert(action, controls.into());
    }

    /// The controls of an action, if it was ever bound.
    pub fn binding(&self, action: &str) -> Option<&Controls> {
        self.actions.get(action)
    }

    /// Every action and its controls, in order of name.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, &Controls)> {
        self.actions.iter().map(|(action, binding)| (action.as_str(), binding))
    }

    /// Whether it is down now.
    #[track_caller]
    pub fn held<'a>(&self, signal: impl Into<Signal<'a>>) -> bool {
        let signal = signal.into();
        self.controls(&signal).any(|control| control.is_among(&self.held))
            || self.is_held_by_finger(signal)
    }

    fn is_held_by_finger(&self, signal: Signal<'_>) -> bool {
        signal.local_action().is_some_and(|action| self.touchscreen.holds(action))
    }

    fn was_flipped_by_finger(&self, signal: Signal<'_>, down: bool) -> bool {
        let is_it = |&(action, way)| Some(action) == signal.local_action() && way == down;
        self.changes().by_fingers.iter().any(is_it)
    }

    /// Whether it went down since the last frame, or in a fixed step since the last step. Each
    /// press is seen by exactly one frame and one step, however short it was.
    #[track_caller]
    pub fn pressed<'a>(&self, signal: impl Into<Signal<'a>>) -> bool {
        let signal = signal.into();
        self.controls(&signal).any(|control| control.is_among(&self.changes().pressed))
            || self.was_flipped_by_finger(signal, true)
            || (self.changes().cursor_freed && self.is_for_pausing(signal))
    }

    fn is_for_pausing(&self, signal: Signal<'_>) -> bool {
        let Some(action) = signal.local_action() else { return false };
        let original = self.defaults.get(action).map_or(&[][..], Controls::as_slice);
        action == "pause" || original.iter().any(|it| it.source == Source::Key(Key::Escape))
    }

    /// Whether it came up since the last frame, or in a fixed step since the last step. An action
    /// is released when the last of its controls is.
    #[track_caller]
    pub fn released<'a>(&self, signal: impl Into<Signal<'a>>) -> bool {
        let signal = signal.into();
        let came_up = |control: Control| control.is_among(&self.changes().released);
        let is_lifted = self.was_flipped_by_finger(signal, false);
        let is_let_go = self.controls(&signal).any(came_up) && !self.is_held_by_finger(signal);
        (is_lifted || is_let_go)
            && self.controls(&signal).all(|it| came_up(it) || !it.is_among(&self.held))
    }

    /// How far it is pushed: from -1 to 1, unless a control is scaled past that. The mouse's
    /// movement has no part in this; see [`Input::delta`].
    #[track_caller]
    pub fn axis<'a>(&self, signal: impl Into<Signal<'a>>) -> f32 {
        let signal = signal.into();
        let mut sum = signal.local_action().map_or(0.0, |action| self.touchscreen.axis(action));
        let mut reach = 1f32;
        for control in self.controls(&signal) {
            let push = self.push(&control);
            if push != 0.0 {
                sum += push * control.scale;
                reach = reach.max(control.scale.abs());
            }
        }
        sum.clamp(-reach, reach)
    }

    /// Two axes as one vector, which is no longer than 1 on a diagonal either.
    #[track_caller]
    pub fn stick<'a>(&self, x: impl Into<Signal<'a>>, y: impl Into<Signal<'a>>) -> Vec2 {
        Vec2::new(self.axis(x), self.axis(y)).clamp_length_max(1.0)
    }

    /// How far it moved something in a frame or fixed step of `seconds`: [`Input::axis`] times
    /// `seconds`, plus what the mouse or its wheel travelled. Sticks and mice then feel the same at
    /// every frame rate.
    #[track_caller]
    pub fn delta<'a>(&self, signal: impl Into<Signal<'a>>, seconds: f32) -> f32 {
        let signal = signal.into();
        let travel = self.controls(&signal).flat_map(|control| {
            let own = self.changes().travel.iter().filter(move |(axis, chord, _)| {
                control.source == Source::MouseAxis(*axis) && chord.suits(control.modifiers)
            });
            own.map(move |(.., by)| by * control.scale)
        });
        self.axis(signal) * seconds + travel.sum::<f32>()
    }

    /// The way that the cursor has gone since a mouse button went down. A drag is seen in each frame and
    /// fixed step while it lasts, and once more when it [is over](Drag::is_over), however short it was.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let mut input = Input::default();
    /// input.send(InputEvent::Cursor(10.0, 10.0));
    /// input.press(MouseButton::Left);
    /// input.send(InputEvent::Cursor(50.0, 30.0));
    /// input.release(MouseButton::Left);
    /// let drag = input.drag(MouseButton::Left).unwrap();
    /// assert_eq!((drag.start, drag.end, drag.is_over), (vec2(10.0, 10.0), vec2(50.0, 30.0), true));
    /// ```
    #[track_caller]
    pub fn drag<'a>(&self, signal: impl Into<Signal<'a>>) -> Option<Drag> {
        self.controls(&signal.into()).find_map(|control| match control.source {
            Source::MouseButton(button) => self.changes().drags.of(button, control.modifiers),
            _ => None,
        })
    }

    #[track_caller]
    fn controls<'a>(&'a self, signal: &'a Signal<'_>) -> impl Iterator<Item = Control> {
        let controls = match &signal.0 {
            Subject::Action(name) => match self.binding(name) {
                Some(controls) => controls.as_slice().iter(),
                None => {
                    self.warn_of_unbound(name);
                    [].iter()
                }
            },
            Subject::Control(control) => slice::from_ref(control).iter(),
        };
        controls.filter_map(|&control| signal.1.map_or(Some(control), |it| control.of_player(it)))
    }

    /// Names the line of the game that asked, once for each action.
    #[cold]
    #[track_caller]
    pub(super) fn warn_of_unbound(&self, action: &str) {
        let mut reported = self.reported_unbound.lock().unwrap_or_else(PoisonError::into_inner);
        if !reported.contains(action) {
            reported.insert(action.to_owned());
            warn(format_args!("{}: the action {action:?} was never bound", Location::caller()));
        }
    }

    /// Where a control stands, before its scale.
    fn push(&self, control: &Control) -> f32 {
        let Source::PadAxis(axis) = control.source else {
            return f32::from(control.is_among(&self.held));
        };
        let pads = self.pads().filter(|&pad| control.hears(Some(pad)));
        let pads =
            pads.filter(|&pad| self.chord(control.source, Some(pad)).suits(control.modifiers));
        pads.map(|pad| self.pad_axis(pad, axis)).sum::<f32>().clamp(-1.0, 1.0)
    }
}
