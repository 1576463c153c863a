//! Shaking pads.

/// A shake of a pad's two motors, for [`Input::rumble`](crate::Input::rumble).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rumble {
    /// The heavy, slow motor, from 0 to 1.
    pub strong: f32,
    /// The light, fast motor, from 0 to 1.
    pub weak: f32,
    /// How long it lasts.
    pub seconds: f32,
    /// The pad that shakes. `None` is every pad.
    pub pad: Option<u8>,
}

impl Rumble {
    /// Both motors of every pad, at a `strength` from 0 to 1.
    pub fn new(strength: f32, seconds: f32) -> Self {
        Self { strong: strength, weak: strength, seconds, pad: None }
    }

    /// Shakes one pad alone. Pads are numbered from 0.
    #[must_use]
    pub fn on_pad(self, pad: u8) -> Self {
        Self { pad: Some(pad), ..self }
    }
}
