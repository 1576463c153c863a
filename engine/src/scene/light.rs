//! Lights.

use glam::Vec3;

use crate::color::Color;

/// Parallel light from far away. The entity's [`Transform`](crate::Transform) turns it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// The way the light travels, in the entity's own frame. The default is -Z.
    pub direction: Vec3,
    /// The default is white.
    pub color: Color,
    /// Multiplies the colour. The default is 1.
    pub intensity: f32,
    /// Whether it casts shadows. Only the sun with the lowest entity id among those that ask does.
    pub shadows: bool,
}

impl Sun {
    /// White light that travels along `direction`.
    pub fn shining(direction: Vec3) -> Self {
        Self { direction, color: Color::WHITE, intensity: 1.0, shadows: false }
    }

    /// Sets the colour and the intensity.
    #[must_use]
    pub fn with_light(self, color: Color, intensity: f32) -> Self {
        Self { color, intensity, ..self }
    }

    /// Turns shadows on or off.
    #[must_use]
    pub fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }
}

impl Default for Sun {
    fn default() -> Self {
        Self::shining(Vec3::NEG_Z)
    }
}

/// Light from the entity's position. At distance `d` it is `clamp(1 - (d / range)⁴, 0, 1) / d²` strong.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointLight {
    /// The default is white.
    pub color: Color,
    /// Multiplies the colour. The default is 1.
    pub intensity: f32,
    /// Where the light ends, in world units. The default is 20; a shorter range costs less.
    pub range: f32,
}

impl PointLight {
    /// A light of this colour, intensity and range.
    pub fn new(color: Color, intensity: f32, range: f32) -> Self {
        Self { color, intensity, range }
    }
}

impl Default for PointLight {
    fn default() -> Self {
        Self::new(Color::WHITE, 1.0, 20.0)
    }
}
