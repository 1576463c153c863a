//! Where a stick or a button is on the screen.

use std::borrow::Cow;

use glam::Vec2;

use crate::input::touch::{ShownControl, TouchActions};
use crate::overlay::Anchor;

/// Between a control in a corner and the edges of the frame.
const MARGIN: f32 = 36.0;
const BUTTON_RADIUS: f32 = 56.0;

/// The place and the size of a [stick](crate::Ui::touch_stick) or a [button](crate::Ui::touch_button) on the screen.
/// They are in the units of [`Hud::scale_to_fit`](crate::Hud::scale_to_fit).
#[derive(Clone, Debug)]
pub struct TouchControl {
    actions: TouchActions,
    label: Cow<'static, str>,
    anchor: Anchor,
    offset: Vec2,
    radius: f32,
}

impl TouchControl {
    /// One of a button's size, at the bottom right.
    pub(super) fn new(actions: TouchActions, label: Cow<'static, str>) -> Self {
        Self {
            actions,
            label,
            anchor: Anchor::BottomRight,
            offset: Vec2::ZERO,
            radius: BUTTON_RADIUS,
        }
    }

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

    pub(super) fn placed(self, frame: Vec2, scale: f32) -> ShownControl {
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
