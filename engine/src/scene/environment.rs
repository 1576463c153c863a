//! The parts of a scene that belong to no entity.

use crate::color::Color;
use crate::texture::Panorama;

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
    /// Darkens the light from all sides in corners and under things.
    pub ambient_occlusion: Option<AmbientOcclusion>,
    /// Fades far surfaces.
    pub fog: Option<Fog>,
    /// Samples a pixel: 1, the default, or 4 to smooth edges. More than 1 counts as 4.
    pub samples: u32,
    /// How many times longer than wide a pixel's footprint in a texture may be before it blurs:
    /// from 1, the default, to 16.
    pub anisotropy: u32,
    /// How light past 1 is brought into the range of a screen.
    pub tone_mapping: ToneMapping,
    /// Multiplies all light, before tone mapping. The default is 1.
    pub exposure: f32,
    /// The share of all light that is spread widely over the picture: from 0, the default, to 1.
    pub bloom: f32,
    /// Replaces the background and the sky, and lights surfaces from all sides.
    pub panorama: Option<Panorama>,
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            background: Color::BLACK,
            sky: None,
            ambient: Color::rgb(0.2, 0.2, 0.2),
            ambient_occlusion: None,
            fog: None,
            samples: 1,
            anisotropy: 1,
            tone_mapping: ToneMapping::None,
            exposure: 1.0,
            bloom: 0.0,
            panorama: None,
        }
    }
}

/// How light past 1 is brought into the range of a screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Each channel is cut off at 1.
    #[default]
    None,
    /// Khronos PBR Neutral: colours stay true, and bright ones roll off towards white.
    Neutral,
    /// Sobotka's AgX, which is like film: dark colours stay apart, and bright ones fade to white over many stops.
    Agx,
}

/// Darkens the light of the ambient colour, the sky and the panorama where other surfaces are near. Suns and
/// lamps are left alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AmbientOcclusion {
    /// How near, in world units. The default is 0.5.
    pub radius: f32,
    /// At 1, the default, the inside edge of a box loses up to about half of that light.
    pub strength: f32,
}

impl AmbientOcclusion {
    /// With this radius and this strength.
    pub fn new(radius: f32, strength: f32) -> Self {
        Self { radius, strength }
    }
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self::new(0.5, 1.0)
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
    /// How strongly the sky lights surfaces, as a panorama of its colours would. The default of 0
    /// lights nothing.
    pub lighting: f32,
}

impl Sky {
    /// A sky of these colours, from the top down.
    pub fn new(zenith: Color, horizon: Color, ground: Color) -> Self {
        Self { zenith, horizon, ground, lighting: 0.0 }
    }

    /// Makes the sky light surfaces, with its colours times `lighting`.
    #[must_use]
    pub fn with_lighting(self, lighting: f32) -> Self {
        Self { lighting, ..self }
    }
}
