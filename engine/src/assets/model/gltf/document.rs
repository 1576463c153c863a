//! The JSON of a glTF file, and what its URIs point to.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::assets::file::without_bom;
use crate::assets::model::sources::{Sources, locate};
use crate::error::{Error, Result};

const EXTENSIONS: [&str; 4] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// What decides whether the rest can be read at all.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF object")]
struct Header {
    asset: json::Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
    #[serde(default)]
    extensions_used: Vec<String>,
}

/// Stands in for `json::Root`, which refuses a scene with no nodes and a channel with no node.
/// The specification allows both.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub accessors: Vec<json::Accessor>,
    pub animations: Vec<Animation>,
    pub buffers: Vec<json::Buffer>,
    pub buffer_views: Vec<json::buffer::View>,
    cameras: Vec<IgnoredAny>,
    pub images: Vec<json::Image>,
    pub materials: Vec<json::Material>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<json::Node>,
    pub samplers: Vec<json::texture::Sampler>,
    pub scene: Option<Index<Scene>>,
    pub scenes: Vec<Scene>,
    pub skins: Vec<json::Skin>,
    pub textures: Vec<json::Texture>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

#[derive(Deserialize)]
pub(super) struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<json::animation::Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub sampler: Index<json::animation::Sampler>,
    pub target: Target,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub node: Option<Index<json::Node>>,
    pub path: String,
}

impl Document {
    /// The document, and a binary file's chunk of data.
    pub fn parse<'a>(bytes: &'a [u8], sources: &mut Sources) -> Result<(Self, Option<&'a [u8]>)> {
        let (text, chunk) = if bytes.starts_with(b"glTF") { split(bytes)? } else { (bytes, None) };
        let text = without_bom(text);
        let header: Header = serde_json::from_slice(text).map_err(Error::new)?;
        let version = &header.asset.version;
        let needed = header.asset.min_version.as_ref().filter(|needed| *needed != "2.0");
        if needed.is_some() || version.split('.').next() != Some("2") {
            return Err(format!("glTF {}; only 2.0 is read", needed.unwrap_or(version)).into());
        }
        let is_lacking = |name: &&String| !EXTENSIONS.contains(&name.as_str());
        if let Some(name) = header.extensions_required.iter().find(is_lacking) {
            return Err(format!("needs the extension {name}, which is not supported").into());
        }
        for name in header.extensions_used.iter().filter(is_lacking) {
            sources.warn(format_args!("the extension {name} is left out"));
        }

        let document: Self = serde_json::from_slice(text).map_err(Error::new)?;
        if !document.cameras.is_empty() {
            sources.warn("cameras are left out");
        }
        Ok((document, chunk))
    }
}

/// The JSON and the data of a binary file. `gltf::Glb` overflows on a short length in the header,
/// and refuses the chunks of extensions, which readers must skip.
fn split(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || Error::new(format_args!("the file is cut short at {} bytes", bytes.len()));
    let word = |at: usize| -> Result<usize> {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize, kind: &[u8]| -> Result<Option<&[u8]>> {
        let length = word(at)?;
        let data = bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)?;
        Ok(bytes[at + 4..].starts_with(kind).then_some(data))
    };
    if word(4)? != 2 {
        return Err(format!("glTF {}; only 2.0 is read", word(4)?).into());
    }
    let text = chunk(12, b"JSON")?.ok_or("the first chunk is not JSON")?;
    let after = 20 + text.len();
    let data = if after < word(8)? { chunk(after, b"BIN\0")? } else { None };
    // Some exporters pad the text with zeros, not spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok((&text[..end], data))
}

/// What a URI stands for.
pub(super) enum Resource {
    Embedded(Vec<u8>),
    File(PathBuf),
}

impl Resource {
    pub fn at(uri: &str, sources: &Sources) -> Result<Self> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (kind, data) = data.split_once(',').ok_or("a data URI with no comma")?;
            let data = Vec::from_iter(percent_decode_str(data));
            if !kind.ends_with(";base64") {
                return Ok(Self::Embedded(data));
            }
            let decoded = STANDARD_PAD_INDIFFERENT.decode(data);
            return decoded.map(Self::Embedded).map_err(|error| Error::new(error).at("data URI"));
        }
        let name = percent_decode_str(uri).decode_utf8_lossy();
        Ok(Self::File(locate(sources.model(), &name)))
    }
}

/// The entry of `list` that `index` points to.
pub(super) fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T> {
    list.get(index.value()).ok_or_else(|| format!("there is no {kind} {index}").into())
}

/// A value from one of the specification's lists.
pub(super) fn known<T: Copy>(value: Checked<T>, key: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(format!("unknown {key}").into()),
    }
}

/// Makes what many entries point to only once.
pub(super) fn cached<K: Eq + Hash, V: Clone>(
    cache: &mut HashMap<K, V>,
    key: K,
    make: impl FnOnce() -> Result<V>,
) -> Result<V> {
    if let Some(value) = cache.get(&key) {
        return Ok(value.clone());
    }
    let value = make()?;
    Ok(cache.entry(key).or_insert(value).clone())
}
