//! Sticks and buttons on the screen, for players who have only their fingers.

use std::borrow::Cow;

use glam::{Vec2, vec2};

use super::state::Ui;
use super::theme::Theme;
use super::touch_control::TouchControl;
use crate::color::Color;
use crate::input::touch::{ShownControl, TouchActions};
use crate::input::{Device, Input};
use crate::overlay::{Anchor, Hud, fitting_scale};

const STICK_RADIUS: f32 = 90.0;
/// The radius of a stick's knob, in radii of the stick.
const KNOB: f32 = 0.42;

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
        self.touch_controls.push(TouchControl::new(actions, label));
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
