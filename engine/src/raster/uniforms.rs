//! The frame uniforms: what colours a frame besides its instances. Colours are linear light.

use glam::{Vec2, Vec3};

use super::particles::ParticleRun;
use crate::shader::{ShaderData, ShaderParameters};
use crate::texture::Panorama;

/// What a frame shows.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum DrawMode {
    #[default]
    Shaded,
    Wireframe,
    Depth,
}

/// Parallel light.
#[derive(Clone, Copy)]
pub struct DirectionalLight {
    /// The unit vector towards where it comes from.
    pub toward: Vec3,
    pub color: Vec3,
    pub casts_shadows: bool,
}

/// A point light or a spot light.
#[derive(Clone, Copy)]
pub struct Lamp {
    pub position: Vec3,
    pub color: Vec3,
    pub range: f32,
    pub cone: Option<Cone>,
    pub casts_shadows: bool,
}

/// A spot light is as strong as `clamp(cos * scale + offset, 0, 1)²`, at an angle from its axis.
#[derive(Clone, Copy)]
pub struct Cone {
    pub axis: Vec3,
    pub scale: f32,
    pub offset: f32,
}

impl Cone {
    /// The cosine of the angle past which there is no light.
    #[inline(always)]
    pub fn outer_cosine(&self) -> f32 {
        -self.offset / self.scale
    }
}

/// The colours straight up, on the level and straight down.
#[derive(Clone, Copy)]
pub struct SkyColors {
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub ground: Vec3,
}

impl SkyColors {
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            zenith: self.zenith * factor,
            horizon: self.horizon * factor,
            ground: self.ground * factor,
        }
    }
}

/// Linear fog, between two view depths.
#[derive(Clone, Copy)]
pub struct FogUniforms {
    pub color: Vec3,
    pub start: f32,
    pub end: f32,
}

/// Ambient occlusion. Both numbers are above 0.
#[derive(Clone, Copy)]
pub struct OcclusionUniforms {
    pub radius: f32,
    pub strength: f32,
}

/// What is seen where no surface is.
#[derive(Clone, Copy)]
pub enum Background<'a> {
    Color(Vec3),
    Sky {
        colors: SkyColors,
        /// How strongly it lights surfaces.
        lighting: f32,
    },
    Panorama(&'a Panorama),
}

/// What becomes of light that is too bright for a screen.
#[derive(Clone, Copy, PartialEq)]
pub enum ToneCurve {
    Clip,
    Neutral,
    Agx,
}

/// How light becomes the colours of a screen.
#[derive(Clone, Copy, PartialEq)]
pub struct ToneUniforms {
    /// From 0 to [`ToneUniforms::MOST_LIGHT`].
    pub exposure: f32,
    pub curve: ToneCurve,
    pub bloom: f32,
}

impl ToneUniforms {
    /// Light is shown as it is, up to 1.
    pub const PLAIN: Self = Self { exposure: 1.0, curve: ToneCurve::Clip, bloom: 0.0 };

    /// Far more than any screen shows, and little enough that sums of it stay finite.
    pub const MOST_LIGHT: f32 = 1e9;

    /// The most light that a sample can hold. With no tone mapping, each layer is cut off as on a screen.
    #[inline(always)]
    pub fn headroom(&self) -> f32 {
        if *self == Self::PLAIN { 1.0 } else { Self::MOST_LIGHT }
    }
}

/// What every user's shader can read.
#[derive(Clone, Copy, Default)]
pub struct ShaderGlobals {
    pub time: f32,
    /// The camera's picture, in pixels. A shadow map has none.
    pub screen_size: Vec2,
}

/// Lights are summed in the order of their lists.
#[derive(Clone, Copy)]
pub struct FrameUniforms<'a> {
    pub mode: DrawMode,
    pub background: Background<'a>,
    pub ambient: Vec3,
    pub ambient_occlusion: Option<OcclusionUniforms>,
    pub suns: &'a [DirectionalLight],
    pub lamps: &'a [Lamp],
    pub particles: &'a [ParticleRun<'a>],
    pub fog: Option<FogUniforms>,
    /// The most probes that anisotropic filtering takes; at least 1.
    pub anisotropy: u32,
    pub tone: ToneUniforms,
}

/// A shader, with the values of its uniforms.
#[derive(Clone, Copy)]
pub struct BoundShader<'a> {
    pub data: &'a ShaderData,
    pub parameters: Option<&'a ShaderParameters>,
    pub globals: ShaderGlobals,
}
