//! The parts of a scene that belong to no entity.

use crate::color::Color;

/// What surrounds the entities. It is saved and loaded with a scene.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Environment {
    /// The colour where nothing is drawn and there is no sky. The default is black.
    pub background: Color,
    /// A gradient that replaces the background.
    pub sky: Option<Sky>,
    /// Light that reaches every surface. The default is a grey of 0.2.
    pub ambient: Color,
    /// Fades far surfaces.
    pub fog: Option<Fog>,
    /// Samples a pixel: 1, the default, or 4 to smooth edges. More than 1 counts as 4.
    pub samples: u32,
}

impl Default for Environment {
    fn default() -> Self {
        let ambient = Color::rgb(0.2, 0.2, 0.2);
        Self { background: Color::BLACK, sky: None, ambient, fog: None, samples: 1 }
    }
}

/// Surfaces fade linearly to a colour between two view depths.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// What far surfaces fade to.
    pub color: Color,
    /// The view depth where fading starts.
    pub start: f32,
    /// The view depth where only the fog is left.
    pub end: f32,
}

impl Fog {
    /// Fog of this colour, between these view depths.
    pub fn new(color: Color, start: f32, end: f32) -> Self {
        Self { color, start, end }
    }
}

/// A background that changes with how far up or down a pixel looks.
///
/// With `y` the height of the unit vector along a pixel's ray, the pixel is `1 - (1 - |y|)²` of
/// the way from the horizon's colour to the zenith's or the ground's, in linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// The colour straight up.
    pub zenith: Color,
    /// The colour on the level.
    pub horizon: Color,
    /// The colour straight down.
    pub ground: Color,
}

impl Sky {
    /// A sky of these colours, from the top down.
    pub fn new(zenith: Color, horizon: Color, ground: Color) -> Self {
        Self { zenith, horizon, ground }
    }
}
