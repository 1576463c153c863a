//! From the bytes of a scene file to its top-level keys.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::environment_keys::{FogKeys, OcclusionKeys, PanoramaKeys, SkyKeys};
use super::list::List;
use super::material_keys::MaterialKeys;
use super::mesh_keys::MeshKeys;
use super::places::Places;
use super::syntax::{NameOr, Named, Object};
use super::values::Json;
use crate::assets::json;
use crate::color::Color;
use crate::error::Result;
use crate::limits;
use crate::scene::{Environment, ToneMapping};
use crate::texture::Panorama;

/// The version that is written, and the newest that is read.
pub(super) const VERSION: u32 = 1;
pub(super) const MAX_ANISOTROPY: u32 = 16;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Document {
    version: Option<Version>,
    background: Option<Json<Color>>,
    sky: Option<Object<SkyKeys>>,
    ambient: Option<Json<Color>>,
    ambient_occlusion: Option<Object<OcclusionKeys>>,
    fog: Option<Object<FogKeys>>,
    samples: Option<Json<u32>>,
    anisotropy: Option<Json<u32>>,
    tone_mapping: Option<Json<ToneMapping>>,
    exposure: Option<Json<f32>>,
    bloom: Option<Json<f32>>,
    panorama: Option<NameOr<PanoramaKeys>>,
    pub meshes: Named<Object<MeshKeys>>,
    pub materials: Named<Object<MaterialKeys>>,
    pub entities: List,
    /// Only saving looks at it.
    #[serde(rename = "checksum")]
    _checksum: Option<String>,
}

/// A version that can be read.
#[derive(Deserialize)]
#[serde(try_from = "Json<u32>")]
struct Version;

impl TryFrom<Json<u32>> for Version {
    type Error = String;

    fn try_from(Json(version): Json<u32>) -> Result<Self, String> {
        match version {
            0 => Err("there is no version 0; the first is 1".to_owned()),
            1..=VERSION => Ok(Self),
            _ => Err(format!("version {version} is newer than this engine, which reads {VERSION}")),
        }
    }
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        check_entity_count(text)?;
        match serde_json::from_str::<Object<Self>>(text) {
            Ok(Object(document)) if document.version.is_some() => Ok(document),
            Ok(_) => Err(format!("not a scene file: it lacks \"version\": {VERSION}").into()),
            Err(error) => Err(json::located(&version_error(text).unwrap_or(error), text)),
        }
    }

    /// `load` reads the panorama that a path names.
    pub fn environment(
        &self,
        places: &Places<'_>,
        load: impl FnOnce(&str) -> Result<Panorama>,
    ) -> Result<Environment> {
        let plain = Environment::default();
        let refuse = |key, rule: &dyn Display| places.key(key)(format!("`{key}` is {rule}").into());
        let panorama = self.panorama.as_ref().map(|NameOr(keys)| {
            let panorama = load(&keys.image).map_err(|error| error.at("panorama"))?;
            Ok(panorama.with_intensity(Json::or(keys.intensity, 1.0)))
        });
        let fog = self.fog.as_ref().map(|Object(fog)| fog.build());
        let occlusion = self.ambient_occlusion.as_ref().map(|Object(keys)| keys.build());
        Ok(Environment {
            ambient_occlusion: occlusion.transpose().map_err(places.key("ambient_occlusion"))?,
            background: Json::or(self.background, plain.background),
            sky: self.sky.as_ref().map(|Object(sky)| sky.build()),
            ambient: Json::or(self.ambient, plain.ambient),
            fog: fog.transpose().map_err(places.key("fog"))?,
            samples: match Json::or(self.samples, plain.samples) {
                samples @ (1 | 4) => samples,
                other => Err(refuse("samples", &format_args!("1 or 4, not {other}")))?,
            },
            anisotropy: match Json::or(self.anisotropy, plain.anisotropy) {
                anisotropy @ 1..=MAX_ANISOTROPY => anisotropy,
                other => Err(refuse(
                    "anisotropy",
                    &format_args!("from 1 to {MAX_ANISOTROPY}, not {other}"),
                ))?,
            },
            tone_mapping: Json::or(self.tone_mapping, plain.tone_mapping),
            exposure: match Json::or(self.exposure, plain.exposure) {
                exposure @ 0.0.. => exposure,
                other => Err(refuse("exposure", &format_args!("0 or more, not {other}")))?,
            },
            bloom: match Json::or(self.bloom, plain.bloom) {
                bloom @ 0.0..=1.0 => bloom,
                other => Err(refuse("bloom", &format_args!("from 0 to 1, not {other}")))?,
            },
            panorama: panorama.transpose().map_err(places.key("panorama"))?,
        })
    }

    /// The paths that it names, as they are written, each once.
    pub fn files(&self) -> BTreeSet<(&str, FileKind)> {
        let mut files = BTreeSet::new();
        files.extend(self.entities.prefabs.names().map(|path| (path, FileKind::Scene)));
        files.extend(self.entities.models.names().map(|path| (path, FileKind::Model)));
        files.extend(self.panorama.iter().map(|NameOr(keys)| (&*keys.image, FileKind::Panorama)));
        for Object(material) in self.materials.0.values() {
            files.extend(material.images().map(|path| (path, FileKind::Texture)));
        }
        for (_, extras) in &self.entities.extras {
            files.extend(extras.sound_file().map(|path| (path, FileKind::Sound)));
            files.extend(extras.texture_file().map(|path| (path, FileKind::Texture)));
        }
        files
    }
}

/// What a scene reads a file as.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FileKind {
    Scene,
    Model,
    Texture,
    Panorama,
    Sound,
}

/// A newer file may have unknown keys ahead of its version, and the version is the true cause.
fn version_error(text: &str) -> Option<serde_json::Error> {
    #[derive(Deserialize)]
    struct Versioned {
        #[serde(rename = "version")]
        _version: Option<Version>,
    }
    serde_json::from_str::<Object<Versioned>>(text).err().filter(serde_json::Error::is_data)
}

/// Refuses too many entities before any takes memory. Few files have enough braces to be suspect.
fn check_entity_count(text: &str) -> Result {
    #[derive(Deserialize)]
    struct Counted {
        entities: Vec<IgnoredAny>,
    }
    if text.bytes().filter(|&byte| byte == b'{').count() as u64 <= limits::ENTITIES {
        return Ok(());
    }
    let counted: Counted =
        serde_json::from_str(text).map_err(|error| json::located(&error, text))?;
    limits::check("entities", counted.entities.len() as u64, limits::ENTITIES)
}
