//! The fingerprints of what all of a view's tiles, or some of them, are drawn from besides the instances.
//!
//! Each struct is taken apart in full, so a new field does not compile until it has been answered for.

use glam::UVec2;

use crate::raster::output::target::Planes;
use crate::raster::particles::{ParticleGroup, ParticleLook, ParticleRun, SpriteSheet};
use crate::raster::pass::Culling;
use crate::raster::pipeline::inputs::ViewInputs;
use crate::raster::uniforms::{
    Background, Cone, DirectionalLight, FogUniforms, FrameUniforms, Lamp, OcclusionUniforms,
    SkyColors, ToneUniforms,
};
use crate::raster::view::ViewProjection;
use crate::stamp::Fingerprint;

pub fn hash_projection(projection: &ViewProjection) -> u64 {
    let ViewProjection { rotation, position, perspective, focal, near, far } = *projection;
    let print = &mut Fingerprint::new();
    print.floats(&rotation.to_cols_array()).floats(&position.to_array());
    print.floats(&[focal, near, far]).add(perspective).finish()
}

/// All that changes every tile if it changes any.
pub fn hash_view(inputs: &ViewInputs<'_>, size: UVec2, planes: Planes) -> u64 {
    let ViewInputs {
        layers,
        uniforms,
        projection,
        culling: Culling { backface, frustum, occlusion },
        multisampled,
        jittered,
        // These reach the tiles by way of the instances.
        instances: _,
        has_fades: _,
        time: _,
        // A view with one keeps no tiles.
        culling_projection: _,
    } = *inputs;
    let FrameUniforms {
        mode,
        background,
        ambient,
        ambient_occlusion,
        suns,
        fog,
        anisotropy,
        tone,
        lamps: _,
        particles: _,
    } = uniforms;
    let ToneUniforms { exposure, curve, bloom } = tone;
    let print = &mut Fingerprint::new();
    print.add((hash_projection(&projection), size, planes, layers, multisampled));
    print.add((backface, frustum, occlusion, mode as u8, anisotropy, curve as u8));
    print.add(jittered.map(|it| (it.offset, it.footprint.to_bits())));
    print.floats(&ambient.to_array()).floats(&[exposure, bloom]).add((suns.len(), fog.is_some()));
    print.add(
        ambient_occlusion
            .map(|OcclusionUniforms { radius, strength }| [radius, strength].map(f32::to_bits)),
    );
    for &DirectionalLight { toward, color, casts_shadows } in suns {
        print.floats(&toward.to_array()).floats(&color.to_array()).add(casts_shadows);
    }
    if let Some(FogUniforms { color, start, end }) = fog {
        print.floats(&color.to_array()).floats(&[start, end]);
    }
    print.add(std::mem::discriminant(&background));
    match background {
        Background::Color(color) => print.floats(&color.to_array()),
        Background::Sky { colors: SkyColors { zenith, horizon, ground }, lighting } => print
            .floats([zenith, horizon, ground].map(|it| it.to_array()).as_flattened())
            .floats(&[lighting]),
        Background::Panorama(panorama) => {
            print.add(panorama.identity()).floats(&[panorama.intensity()])
        }
    };
    print.finish()
}

pub fn add_lamp(print: &mut Fingerprint, lamp: &Lamp) {
    let Lamp { position, color, range, cone, casts_shadows } = *lamp;
    print.floats(&position.extend(range).to_array()).floats(&color.to_array());
    print.add((casts_shadows, cone.is_some()));
    if let Some(Cone { axis, scale, offset }) = cone {
        print.floats(&axis.to_array()).floats(&[scale, offset]);
    }
}

pub fn hash_particles(ParticleRun { groups, look }: &ParticleRun<'_>) -> u64 {
    let ParticleLook { now, gravity, drag, size, color, tint, is_additive, softness, sheet } =
        *look;
    let print = &mut Fingerprint::new();
    print.add((now.to_bits(), is_additive)).floats(&[drag, softness]);
    print.floats(&gravity.to_array()).floats(&tint.to_array());
    for keys in color.iter().chain([&size]) {
        print.add(keys.values().len()).floats(keys.values());
    }
    print.add(sheet.map(|SpriteSheet { texture, size }| (texture.current().stamp, size)));
    for ParticleGroup { position, velocity, birth, aging, spent, start } in *groups {
        print.floats(position.as_flattened()).floats(velocity.as_flattened());
        print.floats(birth).floats(aging).floats(spent).add(start.to_bits());
    }
    print.finish()
}
