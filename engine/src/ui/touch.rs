//! Sticks and buttons on the screen, for players who have only their fingers.

use std::borrow::Cow;

use glam::{Vec2, vec2};

use super::state::Ui;
use super::theme::Theme;
use crate::color::Color;
use crate::input::touch::{ShownControl, TouchActions};
use crate::input::{Device, Input};
use crate::overlay::{Anchor, Hud, fitting_scale};

/// Between a control in a corner and the edges of the frame.
const MARGIN: f32 = 36.0;
const STICK_RADIUS: f32 = 90.0;
const BUTTON_RADIUS: f32 = 56.0;
/// The radius of a stick's knob, in radii of the stick.
const KNOB: f32 = 0.42;

/// The place and the size of a [stick](Ui::touch_stick) or a [button](Ui::touch_button) on the screen.
/// They are in the units of [`Hud::scale_to_fit`].
#[derive(Clone, Debug)]
pub struct TouchControl {
    actions: TouchActions,
    label: Cow<'static, str>,
    anchor: Anchor,
    offset: Vec2,
    radius: f32,
}

impl TouchControl {
    /// Puts it in a corner or at a side of the frame, a little way from the edge.
    pub fn anchor(&mut self, anchor: Anchor) -> &mut Self {
        self.anchor = anchor;
        self
    }

    /// Moves it right and down from there.
    pub fn offset(&mut self, offset: Vec2) -> &mut Self {
        self.offset = offset;
        self
    }

    /// The default is 90 for a stick, and 56 for a button.
    pub fn radius(&mut self, radius: f32) -> &mut Self {
        self.radius = radius;
        self
    }

    fn placed(self, frame: Vec2, scale: f32) -> ShownControl {
        let inset = (MARGIN + self.radius) * scale;
        let center = inset + (frame - 2.0 * inset) * self.anchor.fraction() + self.offset * scale;
        ShownControl {
            actions: self.actions,
            label: self.label,
            center,
            radius: self.radius * scale,
        }
    }
}

impl Ui {
    /// Puts a stick on the screen for this frame, by default at the bottom left. A finger on it pushes two
    /// actions, as [`Input::axis`] and [`Input::stick`] read them.
    ///
    /// On-screen controls show while the player's [device](Input::device) is the touchscreen and no menu is
    /// open. A finger that comes down beside them looks around, and clicks nothing but panels.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// fn touch_controls(ctx: &mut Context) {
    ///     ctx.ui.touch_stick("move_right", "move_forward");
    ///     ctx.ui.touch_button("boost", "Run");
    /// }
    /// ```
    pub fn touch_stick(&mut self, right: &'static str, up: &'static str) -> &mut TouchControl {
        let stick = self.add_touch_control(TouchActions::Stick { right, up }, "Stick".into());
        stick.anchor(Anchor::BottomLeft).radius(STICK_RADIUS)
    }

    /// Like [`Ui::touch_stick`], for a button that holds an action down. By default it is at the bottom right.
    pub fn touch_button(
        &mut self,
        action: &'static str,
        label: impl Into<Cow<'static, str>>,
    ) -> &mut TouchControl {
        self.add_touch_control(TouchActions::Button(action), label.into())
    }

    fn add_touch_control(
        &mut self,
        actions: TouchActions,
        label: Cow<'static, str>,
    ) -> &mut TouchControl {
        let index = self.touch_controls.len();
        self.touch_controls.push(TouchControl {
            actions,
            label,
            anchor: Anchor::BottomRight,
            offset: Vec2::ZERO,
            radius: BUTTON_RADIUS,
        });
        &mut self.touch_controls[index]
    }

    /// Tells the input where this frame's controls are, and paints them onto the HUD.
    pub(crate) fn show_touch_controls(&mut self, input: &mut Input, hud: &mut Hud, frame: Vec2) {
        let scale = fitting_scale(frame);
        if self.is_menu_begun() {
            self.touch_controls.clear();
        }
        let screen = &mut input.touchscreen;
        screen.scale = scale;
        screen.controls.clear();
        screen.controls.extend(self.touch_controls.drain(..).map(|it| it.placed(frame, scale)));
        if input.device() == Device::Touchscreen {
            hud.unscaled(|hud| {
                for control in &input.touchscreen.controls {
                    paint(control, input.touchscreen.push_on(control), &self.theme, scale, hud);
                }
            });
        }
    }
}

/// `push` is where a finger holds the control.
fn paint(control: &ShownControl, push: Option<Vec2>, theme: &Theme, scale: f32, hud: &mut Hud) {
    let ShownControl { center, radius, .. } = *control;
    let ink: Color = if push.is_some() { theme.accent } else { theme.text };
    hud.circle(center, radius, theme.panel.with_alpha(0.7))
        .outline(2.0 * scale, ink.with_alpha(0.6));
    match control.actions {
        TouchActions::Stick { .. } => {
            let travel = push.unwrap_or_default() * vec2(1.0, -1.0) * radius * (1.0 - KNOB);
            hud.circle(center + travel, radius * KNOB, ink.with_alpha(0.6));
        }
        TouchActions::Button(_) => {
            let label = hud.text(center, &control.label);
            label.size((theme.text_size * scale).round()).color(ink).pivot(Anchor::Center);
        }
    }
}
