//! The fingerprints of what an instance is drawn with.
//!
//! Each struct is taken apart in full, so a new field does not compile until it has been answered for.

use super::instances::Instance;
use super::overrides::{Fade, Overrides};
use super::uniforms::BoundShader;
use crate::material::{AlphaMode, MaterialData, TextureMap};
use crate::stamp::Fingerprint;

/// All that decides where an alpha test leaves holes, but for the colour and its map.
pub fn add_cutout(print: &mut Fingerprint, material: &MaterialData) {
    let MaterialData { alpha_mode, filter, wrap, uv_scale, uv_offset, .. } = *material;
    let cutoff = if let AlphaMode::Mask(cutoff) = alpha_mode { cutoff } else { 0.0 };
    print.add((std::mem::discriminant(&alpha_mode), filter as u8, wrap.map(|wrap| wrap as u8)));
    print.floats(&[cutoff, uv_scale.x, uv_scale.y, uv_offset.x, uv_offset.y]);
}

/// An instance's material and all that it inherits, less the values in its shader.
pub fn add_material(print: &mut Fingerprint, instance: Instance<'_>) {
    let material = instance.material();
    let MaterialData {
        color,
        ref maps,
        unlit,
        double_sided,
        emissive,
        specular,
        shininess,
        physically_based,
        metallic,
        roughness,
        normal_scale,
        occlusion_strength,
        fog,
        transmission,
        ref surface_shader,
        discards,
        // `add_cutout` has these.
        alpha_mode: _,
        filter: _,
        wrap: _,
        uv_scale: _,
        uv_offset: _,
        // What it does shows in the mesh.
        vertex_shader: _,
    } = *material;
    add_cutout(print, material);
    maps.iter().for_each(|map| add_map(print, map.as_ref()));
    print.add((unlit, double_sided, physically_based, fog, discards, surface_shader.is_some()));
    print.floats(&color.to_array()).floats(&emissive.to_array());
    print.floats(&[specular, shininess, metallic, roughness]);
    print.floats(&[normal_scale, occlusion_strength, transmission]);
    print.add((instance.casts_shadows(), instance.receives_shadows()));

    let Some(overrides) = instance.overrides() else { return };
    let Overrides {
        tint,
        flash,
        fade,
        // An instance that these hide has no fingerprint.
        is_hidden: _,
        layers: _,
        // `add_shader` has these.
        parameters: _,
        // These have been asked of the instance.
        material: _,
        casts_shadows: _,
        receives_shadows: _,
    } = *overrides;
    print.floats(&tint.to_array()).floats(&flash.to_array());
    if let Some(Fade { opacity, tree, position }) = fade {
        print.add(tree).floats(&position.extend(opacity).to_array());
    }
}

/// A shader, its textures and the values of its parameters. The time counts only if it `reads_time`.
pub fn add_shader(print: &mut Fingerprint, shader: &BoundShader<'_>, reads_time: bool) {
    let BoundShader { data, parameters, globals } = *shader;
    print.add(data.stamp);
    data.textures.iter().for_each(|bound| add_map(print, Some(&bound.map)));
    for slot in 0..data.values.len() {
        print.add(data.parameter(slot, parameters).to_bits());
    }
    if reads_time {
        print.add(globals.time.to_bits());
    }
}

pub fn add_map(print: &mut Fingerprint, map: Option<&TextureMap>) {
    print.add(map.is_some());
    if let Some(TextureMap { texture, uv_set, transform, filter, wrap }) = map {
        print.add((texture.current().stamp, uv_set));
        print.add((filter.map(|it| it as u8), wrap.map(|both| both.map(|it| it as u8))));
        print.floats(&transform.to_cols_array());
    }
}
