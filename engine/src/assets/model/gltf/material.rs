//! glTF materials, as the engine's.

use std::collections::HashMap;

use glam::{Affine2, Vec2};
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::{self, Index, material};

use super::accessor::Buffers;
use super::document::{Resource, cached, item, known};
use crate::assets::model::sources::Sources;
use crate::color::Color;
use crate::error::{Error, Result};
use crate::material::{AlphaMode, Material};
use crate::texture::{Filter, Texture, Wrap};

/// A material, and what it asks of the meshes that wear it.
#[derive(Clone, Default)]
pub(super) struct Look {
    pub material: Material,
    pub uv_set: u32,
    /// Applied to the UVs once, at loading.
    pub uv_transform: Affine2,
}

/// The materials and images that have been read so far.
#[derive(Default)]
pub(super) struct Materials {
    looks: HashMap<usize, Look>,
    /// `None` for one that could not be read.
    images: HashMap<usize, Option<Texture>>,
}

impl Materials {
    pub fn get(
        &mut self,
        buffers: &Buffers<'_>,
        index: Index<json::Material>,
        sources: &mut Sources,
    ) -> Result<Look> {
        let json = item(&buffers.document.materials, index, "material")?;
        let look = cached(&mut self.looks, index.value(), || {
            let mut look = Look { material: untextured(json, sources)?, ..Look::default() };
            let base = json.pbr_metallic_roughness.base_color_texture.as_ref();
            if let Some(info) = base.or(glowing_picture(json)) {
                add_texture(&mut look, info, buffers, &mut self.images, sources)?;
            }
            Ok(look)
        });
        look.map_err(|error| error.at(format_args!("material {index}")))
    }
}

/// The emissive texture of a material that is otherwise black, which is an unlit one by another
/// name. Blender writes an emission shader so.
fn glowing_picture(json: &json::Material) -> Option<&Info> {
    let pbr = &json.pbr_metallic_roughness;
    let is_black = pbr.base_color_texture.is_none() && pbr.base_color_factor.0[..3] == [0.0; 3];
    json.emissive_texture.as_ref().filter(|_| is_black)
}

fn untextured(json: &json::Material, sources: &mut Sources) -> Result<Material> {
    let pbr = &json.pbr_metallic_roughness;
    let left_out = [
        (json.normal_texture.is_some(), "normal"),
        (json.occlusion_texture.is_some(), "occlusion"),
        (json.emissive_texture.is_some() && glowing_picture(json).is_none(), "emissive"),
        (pbr.metallic_roughness_texture.is_some(), "metallic-roughness"),
    ];
    for (_, kind) in left_out.iter().filter(|(is_there, _)| *is_there) {
        sources.warn(format_args!("{kind} textures are left out"));
    }

    let [r, g, b, a] = pbr.base_color_factor.0;
    let alpha_mode = match known(json.alpha_mode, "alphaMode")? {
        material::AlphaMode::Opaque => AlphaMode::Opaque,
        material::AlphaMode::Mask => AlphaMode::Mask(json.alpha_cutoff.unwrap_or_default().0),
        material::AlphaMode::Blend => AlphaMode::Blend,
    };
    let mut material = Material::new(Color::rgba(r, g, b, a))
        .with_alpha_mode(alpha_mode)
        .with_double_sided(json.double_sided);
    let extensions = json.extensions.as_ref();
    if extensions.is_some_and(|extensions| extensions.unlit.is_some()) {
        return Ok(material.with_unlit(true));
    }
    let strength = extensions.and_then(|extensions| extensions.emissive_strength.as_ref());
    let [r, g, b] = json.emissive_factor.0;
    let glow = Color::rgba(r, g, b, a) * strength.map_or(1.0, |it| it.emissive_strength.0);
    if glowing_picture(json).is_some() {
        return Ok(material.with_color(glow).with_unlit(true));
    }
    // A factor that is meant for a texture would, without it, apply to the whole surface.
    if json.emissive_texture.is_none() {
        material = material.with_emissive(glow.with_alpha(1.0));
    }
    if pbr.metallic_roughness_texture.is_none() {
        material = with_highlight(material, pbr.metallic_factor.0, pbr.roughness_factor.0);
    }
    Ok(material)
}

/// The Blinn-Phong highlight of about the same size and brightness. A very rough surface gets none.
fn with_highlight(material: Material, metallic: f32, roughness: f32) -> Material {
    let slope = (roughness * roughness).clamp(0.06, 1.0);
    let shininess = 2.0 / (slope * slope) - 2.0;
    if shininess < 4.0 {
        return material;
    }
    let reflectance = 0.04 + 0.2 * metallic.clamp(0.0, 1.0);
    material.with_specular((reflectance * (shininess + 2.0) / 8.0).min(1.0), shininess)
}

fn add_texture(
    look: &mut Look,
    info: &Info,
    buffers: &Buffers<'_>,
    images: &mut HashMap<usize, Option<Texture>>,
    sources: &mut Sources,
) -> Result<()> {
    let document = buffers.document;
    let json = item(&document.textures, info.index, "texture")?;
    let Some(image) = document.images.get(json.source.value()) else {
        sources.warn(format_args!("texture {} has no image", info.index));
        return Ok(());
    };
    let texture = images.entry(json.source.value()).or_insert_with(|| {
        let texture = read_image(image, buffers, sources);
        texture.map_err(|error| sources.warn(error.at(format_args!("image {}", json.source)))).ok()
    });
    let Some(texture) = texture.clone() else { return Ok(()) };

    let mut material = look.material.clone().with_texture(texture);
    if let Some(sampler) = json.sampler {
        let sampler = item(&document.samplers, sampler, "sampler")?;
        let wrap = |mode| -> Result<Wrap> {
            Ok(match known(mode, "wrapping mode")? {
                WrappingMode::ClampToEdge => Wrap::Clamp,
                WrappingMode::MirroredRepeat => Wrap::Mirror,
                WrappingMode::Repeat => Wrap::Repeat,
            })
        };
        material = material.with_wrap(wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?);
        let filter = sampler.mag_filter.map(|filter| known(filter, "magFilter")).transpose()?;
        if filter == Some(MagFilter::Nearest) {
            material = material.with_filter(Filter::Nearest);
        }
    }
    (look.material, look.uv_set) = (material, info.tex_coord);
    if let Some(transform) = info.extensions.as_ref().and_then(|it| it.texture_transform.as_ref()) {
        let (scale, offset) = (Vec2::from(transform.scale.0), Vec2::from(transform.offset.0));
        // The angle is counter-clockwise in a picture, whose V axis points down.
        let angle = -transform.rotation.0;
        look.uv_transform = Affine2::from_scale_angle_translation(scale, angle, offset);
        look.uv_set = transform.tex_coord.unwrap_or(info.tex_coord);
    }
    Ok(())
}

fn read_image(
    image: &json::Image,
    buffers: &Buffers<'_>,
    sources: &mut Sources,
) -> Result<Texture> {
    match (&image.uri, image.buffer_view) {
        (_, Some(view)) => sources.new_texture(|| Texture::decode(buffers.view(view)?)),
        (Some(uri), None) => match Resource::at(uri, sources)? {
            Resource::Embedded(bytes) => sources.new_texture(|| Texture::decode(&bytes)),
            Resource::File(path) => sources.texture(&path),
        },
        (None, None) => Err(Error::new("it has no URI and no buffer view")),
    }
}
