//! A material of a scene file, key by key, for both loading and saving.

use glam::{Affine2, Vec2};
use serde::{Deserialize, Serialize, Serializer};

use super::syntax::NameOr;
use super::values::{AlphaKind, Json};
use crate::color::Color;
use crate::error::Result;
use crate::material::{AlphaMode, MapKind, MaterialData, TextureMap};
use crate::texture::{Filter, Texture, Wrap};

const DEFAULT_CUTOFF: f32 = 0.5;

/// A key that is an `Option` is written only where it differs from its default.
#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct MaterialKeys {
    pub color: Json<Color>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "write_map")]
    texture: Option<NameOr<MapKeys>>,
    filter: Json<Filter>,
    wrap: WrapKey,
    unlit: bool,
    double_sided: bool,
    alpha_mode: Json<AlphaKind>,
    alpha_cutoff: Json<f32>,
    pub emissive: Json<Color>,
    specular: Json<f32>,
    shininess: Json<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metallic: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    roughness: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "write_map")]
    metallic_roughness_texture: Option<NameOr<MapKeys>>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "write_map")]
    normal_texture: Option<NameOr<MapKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    normal_scale: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "write_map")]
    occlusion_texture: Option<NameOr<MapKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    occlusion_strength: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "write_map")]
    emissive_texture: Option<NameOr<MapKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uv_scale: Option<Json<Vec2>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uv_offset: Option<Json<Vec2>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transmission: Option<Json<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fog: Option<bool>,
}

impl MaterialKeys {
    /// `path_of` gives the path under which the scene names a texture.
    pub fn of(
        material: &MaterialData,
        mut path_of: impl FnMut(&Texture) -> Result<String>,
    ) -> Result<Self> {
        let mut map = |kind| {
            let keys = |map: &TextureMap| Ok(NameOr(MapKeys::of(map, path_of(&map.texture)?)));
            material.map(kind).map(keys).transpose() as Result<_>
        };
        let (alpha_mode, alpha_cutoff) = match material.alpha_mode {
            AlphaMode::Opaque => (AlphaKind::Opaque, DEFAULT_CUTOFF),
            AlphaMode::Mask(cutoff) => (AlphaKind::Mask, cutoff),
            AlphaMode::Blend => (AlphaKind::Blend, DEFAULT_CUTOFF),
            AlphaMode::Add => (AlphaKind::Add, DEFAULT_CUTOFF),
        };
        let plain = MaterialData::PLAIN;
        Ok(Self {
            color: Json(material.color),
            texture: map(MapKind::Color)?,
            filter: Json(material.filter),
            wrap: WrapKey::of(material.wrap),
            unlit: material.unlit,
            double_sided: material.double_sided,
            alpha_mode: Json(alpha_mode),
            alpha_cutoff: Json(alpha_cutoff),
            emissive: Json(material.emissive),
            specular: Json(material.specular),
            shininess: Json(material.shininess),
            metallic: material.physically_based.then_some(Json(material.metallic)),
            roughness: material.physically_based.then_some(Json(material.roughness)),
            metallic_roughness_texture: map(MapKind::MetallicRoughness)?,
            normal_texture: map(MapKind::Normal)?,
            normal_scale: Json::unless(material.normal_scale, plain.normal_scale),
            occlusion_texture: map(MapKind::Occlusion)?,
            occlusion_strength: Json::unless(material.occlusion_strength, plain.occlusion_strength),
            emissive_texture: map(MapKind::Emissive)?,
            uv_scale: Json::unless(material.uv_scale, plain.uv_scale),
            uv_offset: Json::unless(material.uv_offset, plain.uv_offset),
            transmission: Json::unless(material.transmission, plain.transmission),
            fog: (!material.fog).then_some(false),
        })
    }

    /// The paths of its maps.
    pub fn images(&self) -> impl Iterator<Item = &str> {
        MapKind::ALL.into_iter().filter_map(|kind| self.map(kind)).map(|map| map.image.as_str())
    }

    fn map(&self, kind: MapKind) -> Option<&MapKeys> {
        let key = match kind {
            MapKind::Color => &self.texture,
            MapKind::MetallicRoughness => &self.metallic_roughness_texture,
            MapKind::Normal => &self.normal_texture,
            MapKind::Occlusion => &self.occlusion_texture,
            MapKind::Emissive => &self.emissive_texture,
        };
        key.as_ref().map(|NameOr(map)| map)
    }

    /// `load` reads the texture that a path names.
    pub fn build(self, mut load: impl FnMut(&str) -> Result<Texture>) -> Result<MaterialData> {
        let plain = MaterialData::PLAIN;
        let mut maps = plain.maps.clone();
        for kind in MapKind::ALL {
            if let Some(keys) = self.map(kind) {
                maps[kind as usize] = Some(keys.build(load(&keys.image)?)?);
            }
        }
        Ok(MaterialData {
            color: self.color.0,
            maps,
            filter: self.filter.0,
            wrap: self.wrap.build(),
            unlit: self.unlit,
            double_sided: self.double_sided,
            alpha_mode: match self.alpha_mode.0 {
                AlphaKind::Opaque => AlphaMode::Opaque,
                AlphaKind::Mask => AlphaMode::Mask(self.alpha_cutoff.0),
                AlphaKind::Blend => AlphaMode::Blend,
                AlphaKind::Add => AlphaMode::Add,
            },
            emissive: self.emissive.0,
            specular: self.specular.0,
            shininess: self.shininess.0,
            physically_based: self.metallic.is_some() || self.roughness.is_some(),
            metallic: Json::or(self.metallic, plain.metallic),
            roughness: Json::or(self.roughness, plain.roughness),
            normal_scale: Json::or(self.normal_scale, plain.normal_scale),
            occlusion_strength: Json::or(self.occlusion_strength, plain.occlusion_strength),
            uv_scale: Json::or(self.uv_scale, plain.uv_scale),
            uv_offset: Json::or(self.uv_offset, plain.uv_offset),
            fog: self.fog.unwrap_or(plain.fog),
            transmission: Json::or(self.transmission, plain.transmission),
            ..plain
        })
    }
}

impl Default for MaterialKeys {
    fn default() -> Self {
        Self::of(&MaterialData::PLAIN, |_| Ok(String::new())).expect("it has no texture to save")
    }
}

/// A texture and how it is laid on a mesh. Its path alone stands for one with every default.
#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct MapKeys {
    image: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    uv_set: Option<Json<u32>>,
    /// Where the u axis, the v axis and the origin go.
    #[serde(skip_serializing_if = "Option::is_none")]
    transform: Option<[Json<Vec2>; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    filter: Option<Json<Filter>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrap: Option<WrapKey>,
}

impl MapKeys {
    fn of(map: &TextureMap, image: String) -> Self {
        let columns = map.transform.to_cols_array_2d().map(|column| Json(column.into()));
        Self {
            image,
            uv_set: Json::unless(map.uv_set.min(1), 0),
            transform: (map.transform != Affine2::IDENTITY).then_some(columns),
            filter: map.filter.map(Json),
            wrap: map.wrap.map(WrapKey::of),
        }
    }

    fn build(&self, texture: Texture) -> Result<TextureMap> {
        let from_columns = |[u, v, origin]: [Json<Vec2>; 3]| Affine2::from_cols(u.0, v.0, origin.0);
        Ok(TextureMap {
            texture,
            uv_set: match Json::or(self.uv_set, 0) {
                set @ (0 | 1) => set,
                other => return Err(format!("`uv_set` is 0 or 1, not {other}").into()),
            },
            transform: self.transform.map_or(Affine2::IDENTITY, from_columns),
            filter: self.filter.map(|Json(filter)| filter),
            wrap: self.wrap.map(WrapKey::build),
        })
    }
}

impl From<&str> for MapKeys {
    fn from(image: &str) -> Self {
        Self { image: image.to_owned(), ..Self::default() }
    }
}

fn write_map<S: Serializer>(map: &Option<NameOr<MapKeys>>, out: S) -> Result<S::Ok, S::Error> {
    match map {
        Some(NameOr(MapKeys {
            image,
            uv_set: None,
            transform: None,
            filter: None,
            wrap: None,
        })) => image.serialize(out),
        other => other.serialize(out),
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(untagged, expecting = r#"expected "repeat", "clamp" or "mirror", or a pair of them"#)]
enum WrapKey {
    Both(Json<Wrap>),
    Each([Json<Wrap>; 2]),
}

impl WrapKey {
    fn of(wrap: [Wrap; 2]) -> Self {
        if wrap[0] == wrap[1] { Self::Both(Json(wrap[0])) } else { Self::Each(wrap.map(Json)) }
    }

    fn build(self) -> [Wrap; 2] {
        match self {
            Self::Both(Json(wrap)) => [wrap; 2],
            Self::Each(pair) => pair.map(|Json(wrap)| wrap),
        }
    }
}
