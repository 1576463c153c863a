//! A hash of all that decides the depths which an instance leaves in a shadow map.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use glam::Affine3;

use crate::material::{AlphaMode, MapKind, MaterialData, TextureMap};
use crate::raster::instances::Instance;
use crate::raster::pass::Pass;
use crate::shader::graph::Varying;

#[inline(always)]
pub fn hash_caster(instance: Instance<'_>, world: &Affine3, camera: &Pass<'_>) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    let material = instance.material();
    hash_floats(&world.to_cols_array(), &mut hasher);
    (instance.mesh().stamp, material.double_sided).hash(&mut hasher);
    if !material.is_opaque() {
        hasher.write_u64(hash_holes(instance, camera));
    }
    hasher.finish()
}

/// A hash of all that an alpha test or a shader may read.
fn hash_holes(instance: Instance<'_>, camera: &Pass<'_>) -> u64 {
    let material = instance.material();
    let MaterialData {
        color,
        maps,
        filter,
        wrap,
        alpha_mode,
        emissive,
        metallic,
        roughness,
        normal_scale,
        occlusion_strength,
        uv_scale,
        uv_offset,
        // These are in the hash already, or go by way of the mesh or of the coverage shader.
        double_sided: _,
        vertex_shader: _,
        surface_shader: _,
        discards: _,
        // These act only on the light.
        unlit: _,
        specular: _,
        shininess: _,
        physically_based: _,
        fog: _,
        transmission: _,
    } = material;
    let hasher = &mut FixedState::default().build_hasher();
    let cutoff = if let AlphaMode::Mask(cutoff) = alpha_mode { *cutoff } else { f32::NAN };
    let alpha = color.a * instance.tint().a;
    hash_floats(&[cutoff, alpha, uv_scale.x, uv_scale.y, uv_offset.x, uv_offset.y], hasher);
    (*filter as u8, wrap.map(|wrap| wrap as u8)).hash(hasher);
    let Some(shader) = material.coverage_shader().map(|shader| shader.data()) else {
        hash_map(maps[MapKind::Color as usize].as_ref(), hasher);
        return hasher.finish();
    };

    maps.iter().for_each(|map| hash_map(map.as_ref(), hasher));
    hash_floats(
        [*color, instance.tint(), *emissive].map(|it| it.to_array()).as_flattened(),
        hasher,
    );
    hash_floats(&[*metallic, *roughness, *normal_scale, *occlusion_strength], hasher);
    shader.stamp.hash(hasher);
    shader.textures.iter().for_each(|bound| hash_map(Some(&bound.map), hasher));
    let parameters = instance.overrides().and_then(|it| it.parameters.as_ref());
    (0..shader.values.len())
        .for_each(|slot| hash_floats(&[shader.parameter(slot, parameters)], hasher));
    if shader.coverage.reads_time {
        hash_floats(&[camera.globals.time], hasher);
    }
    if shader.coverage.uses.has(Varying::Depth) {
        hash_floats(&camera.camera.position.to_array(), hasher);
        hash_floats(&camera.camera.rotation.row(2).to_array(), hasher);
    }
    hasher.finish()
}

fn hash_map(map: Option<&TextureMap>, hasher: &mut impl Hasher) {
    map.is_some().hash(hasher);
    if let Some(TextureMap { texture, uv_set, transform, filter, wrap }) = map {
        (texture.current().stamp, uv_set).hash(hasher);
        (filter.map(|it| it as u8), wrap.map(|both| both.map(|it| it as u8))).hash(hasher);
        hash_floats(&transform.to_cols_array(), hasher);
    }
}

#[inline(always)]
fn hash_floats(numbers: &[f32], hasher: &mut impl Hasher) {
    hasher.write(bytemuck::cast_slice(numbers));
}
