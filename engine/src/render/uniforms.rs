//! A camera and the environment, as the pipeline takes them.

use glam::{Mat3, Vec3};

use super::lights::Lights;
use super::settings::ViewMode;
use crate::raster::{
    Background, DrawMode, FogUniforms, FrameUniforms, OcclusionUniforms, ParticleRun, SkyColors,
    ToneCurve, ToneUniforms, ViewProjection,
};
use crate::scene::{AmbientOcclusion, Environment, Eye, ToneMapping};

/// `None` for a camera that nothing can be seen through.
pub(super) fn projection_of(eye: &Eye, height: u32) -> Option<ViewProjection> {
    let projection = ViewProjection {
        rotation: Mat3::from_diagonal(Vec3::new(1.0, -1.0, 1.0)) * eye.pose.matrix3.inverse(),
        position: eye.position(),
        perspective: eye.camera.is_perspective(),
        focal: eye.camera.zoom() * height as f32 / 2.0,
        near: eye.camera.near,
        far: eye.camera.far,
    };
    projection.is_valid().then_some(projection)
}

pub(super) fn uniforms<'a>(
    environment: &'a Environment,
    view: ViewMode,
    lights: &'a Lights,
    particles: &'a [ParticleRun<'a>],
) -> FrameUniforms<'a> {
    FrameUniforms {
        mode: match view {
            ViewMode::Shaded => DrawMode::Shaded,
            ViewMode::Wireframe => DrawMode::Wireframe,
            ViewMode::Depth => DrawMode::Depth,
        },
        background: match (&environment.panorama, environment.sky) {
            (Some(panorama), _) => Background::Panorama(panorama),
            (None, Some(sky)) => Background::Sky {
                colors: SkyColors {
                    zenith: sky.zenith.to_vec3(),
                    horizon: sky.horizon.to_vec3(),
                    ground: sky.ground.to_vec3(),
                },
                lighting: sky.lighting,
            },
            (None, None) => Background::Color(environment.background.to_vec3()),
        },
        anisotropy: environment.anisotropy.clamp(1, 16),
        tone: ToneUniforms {
            exposure: if environment.exposure > 0.0 {
                environment.exposure.min(ToneUniforms::MOST_LIGHT)
            } else {
                0.0
            },
            curve: match environment.tone_mapping {
                ToneMapping::None => ToneCurve::Clip,
                ToneMapping::Neutral => ToneCurve::Neutral,
                ToneMapping::Agx => ToneCurve::Agx,
            },
            bloom: if environment.bloom > 0.0 { environment.bloom.min(1.0) } else { 0.0 },
        },
        ambient: environment.ambient.to_vec3(),
        ambient_occlusion: environment.ambient_occlusion.and_then(
            |AmbientOcclusion { radius, strength }| {
                (radius > 0.0 && strength > 0.0).then(|| OcclusionUniforms {
                    radius: radius.min(1e9),
                    strength: strength.min(1e9),
                })
            },
        ),
        suns: &lights.suns,
        lamps: &lights.lamps,
        particles,
        fog: environment.fog.map(|fog| FogUniforms {
            color: fog.color.to_vec3(),
            start: fog.start,
            end: fog.end,
        }),
    }
}
