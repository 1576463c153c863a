//! Lights.

use std::f32::consts::FRAC_PI_4;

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
    /// Whether it casts shadows. The default is false.
    pub shadows: bool,
}

impl PointLight {
    /// A light of this colour, intensity and range.
    pub fn new(color: Color, intensity: f32, range: f32) -> Self {
        Self { color, intensity, range, shadows: false }
    }

    /// Turns shadows on or off.
    #[must_use]
    pub fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }
}

impl Default for PointLight {
    fn default() -> Self {
        Self::new(Color::WHITE, 1.0, 20.0)
    }
}

/// A [`PointLight`] that shines only within a cone. The entity's [`Transform`](crate::Transform)
/// turns it.
///
/// At an angle `a` from its direction it is
/// `clamp((cos a - cos outer) / (cos inner - cos outer), 0, 1)²` as strong as a point light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpotLight {
    /// The default is white.
    pub color: Color,
    /// Multiplies the colour. The default is 1.
    pub intensity: f32,
    /// Where the light ends, in world units. The default is 20; a shorter range costs less.
    pub range: f32,
    /// Whether it casts shadows. The default is false.
    pub shadows: bool,
    /// The axis of the cone, in the entity's own frame. The default is -Z.
    pub direction: Vec3,
    /// The angle from the axis where the light starts to fade, in radians. The default is 0.
    pub inner: f32,
    /// The angle from the axis where the light ends, in radians. The default is 45 degrees.
    pub outer: f32,
}

impl SpotLight {
    /// A light of this colour, intensity and range, which shines along -Z.
    pub fn new(color: Color, intensity: f32, range: f32) -> Self {
        let (direction, inner, outer) = (Vec3::NEG_Z, 0.0, FRAC_PI_4);
        Self { color, intensity, range, shadows: false, direction, inner, outer }
    }

    /// Sets the axis of the cone.
    #[must_use]
    pub fn with_direction(self, direction: Vec3) -> Self {
        Self { direction, ..self }
    }

    /// Sets the angles from the axis where the light starts to fade and where it ends, in radians.
    #[must_use]
    pub fn with_cone(self, inner: f32, outer: f32) -> Self {
        Self { inner, outer, ..self }
    }

    /// Turns shadows on or off.
    #[must_use]
    pub fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }
}

impl Default for SpotLight {
    fn default() -> Self {
        Self::new(Color::WHITE, 1.0, 20.0)
    }
}

/// Marks an entity whose mesh casts no shadow, such as the glass around a lamp. On the root of a model it
/// holds for all the parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoShadowCasting;

/// Marks an entity whose mesh is lit as if nothing cast a shadow on it. On the root of a model it holds for all
/// the parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoShadowReceiving;
