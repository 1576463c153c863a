//! glTF materials, as the engine's.

mod glass;
mod schema;
mod specular_glossiness;
mod textures;
mod uv_layout;

use std::collections::{BTreeSet, HashMap};

use gltf_json::{self as json, material};

pub(super) use schema::{MaterialJson, TexCoords};
pub(super) use uv_layout::UvLayout;

use self::glass::Cutoff;
use self::schema::{TextureInfo, Transmission};
use self::textures::Textures;
use super::accessor::Buffers;
use super::document::{Document, known};
use crate::assets::model::sources::Sources;
use crate::color::Color;
use crate::error::Result;
use crate::material::{AlphaMode, MapKind, Material, MaterialData, TextureMap};
use crate::texture::Texture;

/// The materials of some primitives, by index. `None` stands for glTF's default material.
pub(super) struct Materials(HashMap<Option<usize>, Material>);

impl Materials {
    /// Reads the materials that these primitives wear, with all their images at once.
    pub fn read<'a>(
        buffers: &Buffers<'_>,
        primitives: impl Iterator<Item = &'a json::mesh::Primitive>,
        sources: &mut Sources,
    ) -> Result<Self> {
        let worn = BTreeSet::from_iter(primitives.filter_map(|it| Some(it.material?.value())));
        let worn = worn.iter().filter_map(|&at| Some((at, buffers.document.materials.get(at)?)));
        let infos = worn.clone().flat_map(|(_, json)| {
            json.textures()
                .chain(json.transmission().and_then(|it| it.transmission_texture.as_ref()))
        });
        let textures = Textures::load(buffers, infos.map(|info| info.index), sources);

        let default = MaterialJson::default();
        let all = worn.map(|(index, json)| (Some(index), json)).chain([(None, &default)]);
        let materials = all.map(|(index, json)| {
            let name = format!("material {}", index.unwrap_or_default());
            let reader = Reader { json, name: &name, textures: &textures, sources };
            Ok((index, reader.read().map_err(|error| error.at(&name))?))
        });
        materials.collect::<Result<_>>().map(Self)
    }

    /// The material of one of the primitives that these were read for.
    pub fn of(&self, primitive: &json::mesh::Primitive) -> Result<Material> {
        let index = primitive.material.map(|index| index.value());
        let missing = || format!("there is no material {}", index.unwrap_or_default()).into();
        self.0.get(&index).cloned().ok_or_else(missing)
    }
}

/// What a primitive's material asks of its vertices.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct VertexNeeds {
    pub uvs: UvLayout,
    pub tangents: bool,
    pub glass: Option<Cutoff>,
}

impl VertexNeeds {
    pub fn of(document: &Document, primitive: &json::mesh::Primitive) -> Self {
        let json = primitive.material.and_then(|index| document.materials.get(index.value()));
        json.map_or_else(Self::default, |json| Self {
            uvs: UvLayout::of(json),
            tangents: json.texture(MapKind::Normal).is_some(),
            glass: Cutoff::of(json),
        })
    }
}

struct Reader<'a> {
    json: &'a MaterialJson,
    name: &'a str,
    textures: &'a Textures<'a>,
    sources: &'a mut Sources,
}

impl Reader<'_> {
    fn read(mut self) -> Result<Material> {
        let json = self.json;
        let [r, g, b, a] = json.pbr_metallic_roughness.base_color_factor;
        let mut material = MaterialData {
            color: Color::rgba(r, g, b, a),
            maps: MapKind::ALL.map(|kind| self.map(json.texture(kind)?)),
            unlit: json.is_unlit(),
            double_sided: json.double_sided,
            alpha_mode: match known(json.alpha_mode, "alphaMode")? {
                material::AlphaMode::Opaque => AlphaMode::Opaque,
                material::AlphaMode::Mask => AlphaMode::Mask(json.alpha_cutoff.unwrap_or(0.5)),
                material::AlphaMode::Blend => AlphaMode::Blend,
            },
            ..MaterialData::PLAIN
        };
        if !material.unlit {
            self.add_lighting(&mut material);
        }
        share_sampler(&mut material);
        Ok(Material::from_data(material))
    }

    fn add_lighting(&mut self, material: &mut MaterialData) {
        let (json, pbr) = (self.json, &self.json.pbr_metallic_roughness);
        material.physically_based = true;
        (material.metallic, material.roughness) = (pbr.metallic_factor, pbr.roughness_factor);
        if let Some(other) = json.specular_glossiness()
            && let Err(error) = specular_glossiness::convert(other, material, self.sources)
        {
            self.sources.warn(error.at(self.name));
        }
        material.metallic = material.metallic.clamp(0.0, 1.0);
        material.roughness = material.roughness.clamp(0.0, 1.0);
        material.normal_scale = json.normal_texture.as_ref().and_then(|it| it.scale).unwrap_or(1.0);
        let strength = json.occlusion_texture.as_ref().and_then(|it| it.strength);
        material.occlusion_strength = strength.unwrap_or(1.0).clamp(0.0, 1.0);

        // A factor that is meant for a texture would, without it, light up the whole surface.
        if json.emissive_texture.is_some() == material.map(MapKind::Emissive).is_some() {
            let [r, g, b] = json.emissive_factor;
            material.emissive = Color::rgb(r, g, b) * json.emissive_strength();
        }
        material.transmission = json.transmission().map_or(0.0, |it| self.transmission(it));
        if let Some(cutoff) = Cutoff::of(json).filter(|_| material.transmission > 0.0)
            && let Err(error) = cutoff.apply(material, self.sources)
        {
            self.sources.warn(error.at(self.name));
        }
    }

    /// The engine has no map for transmission, so a texture counts by its mean.
    fn transmission(&mut self, json: &Transmission) -> f32 {
        let map = json.transmission_texture.as_ref().and_then(|info| self.texture(info));
        if map.is_some() {
            self.sources.warn("transmission textures are replaced by their means");
        }
        let factor = json.transmission_factor.clamp(0.0, 1.0);
        map.map_or(factor, |map| factor * mean_red(&map.texture))
    }

    /// A texture with its place on the mesh. One that cannot be used is a warning.
    fn map(&mut self, info: &TextureInfo) -> Option<TextureMap> {
        let map = self.texture(info)?;
        let Some((uv_set, transform)) = UvLayout::of(self.json).place(info.tex_coords()) else {
            self.sources
                .warn(format_args!("{}: maps on a third set of UVs are left out", self.name));
            return None;
        };
        Some(map.with_uv_set(uv_set).with_transform(transform))
    }

    fn texture(&mut self, info: &TextureInfo) -> Option<TextureMap> {
        self.textures
            .get(info.index)
            .map_err(|error| self.sources.warn(error.at(self.name)))
            .ok()?
    }
}

/// Makes the first map's sampler the material's own, so that [`Material::with_filter`] and
/// [`Material::with_wrap`] reach every map that shares it.
fn share_sampler(material: &mut MaterialData) {
    if let Some(first) = material.maps.iter().flatten().next() {
        (material.filter, material.wrap) =
            (first.filter.unwrap_or_default(), first.wrap.unwrap_or_default());
    }
    for map in material.maps.iter_mut().flatten() {
        map.filter.take_if(|filter| *filter == material.filter);
        map.wrap.take_if(|wrap| *wrap == material.wrap);
    }
}

/// From 0 to 1, judged by an even grid of texels.
fn mean_red(texture: &Texture) -> f32 {
    const GRID: u32 = 64;
    let along = |step: u32, side: u32| (2 * step + 1) * side / (2 * GRID);
    let red = |at| {
        texture.texel(along(at % GRID, texture.width()), along(at / GRID, texture.height()))[0]
    };
    (0..GRID * GRID).map(|at| u32::from(red(at))).sum::<u32>() as f32 / (255 * GRID * GRID) as f32
}
