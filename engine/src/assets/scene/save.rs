//! Writing a world as a scene file, with one mesh, material or entity on each line.

use std::collections::{BTreeSet, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use hecs::{Entity, World};
use serde::Serialize;

use super::components::Components;
use super::definitions::Definitions;
use super::document::{MAX_ANISOTROPY, VERSION};
use super::entity_writer::EntityWriter;
use super::environment_keys::{FogKeys, OcclusionKeys, PanoramaKeys, SkyKeys};
use super::material_keys::MaterialKeys;
use super::media_files::{self, MediaFiles};
use super::mesh_keys::MeshKeys;
use super::name_table::Table;
use super::save_set::{self, Instances, References};
use super::values::{Json, JsonValue};
use crate::assets::{Model, backup, file, json};
use crate::audio::Audio;
use crate::error::{Error, Result, warn};
use crate::limits;
use crate::material::Material;
use crate::scene::{Environment, Name, PostEffects, RenderTarget};

/// What goes into a scene file.
pub(super) struct Subject<'a> {
    pub world: &'a World,
    pub environment: &'a Environment,
    pub audio: &'a Audio,
    pub components: &'a Components,
    /// What the files of the scenes in the world define. Where names clash, the first keeps its own.
    pub loaded: &'a [&'a Definitions],
}

/// What a scene file holds after a save.
pub(super) struct Saved {
    pub entities: Vec<Entity>,
    pub definitions: Definitions,
}

/// The real path of every file that is written or removed goes into `touched`, also if saving fails.
pub(super) fn save(
    path: &Path,
    subject: &Subject<'_>,
    touched: &mut HashSet<PathBuf>,
) -> Result<Saved> {
    check_scene_name(path)?;
    let &Subject { world, audio, components, loaded, .. } = subject;
    let instances = Instances::find(world, path).map_err(|error| error.at(path.display()))?;
    let mut writer = EntityWriter::new(components, audio, instances, MediaFiles::new(path), loaded);
    let mut entities = Vec::new();
    let mut old_files = BTreeSet::new();
    let outcome = file::replace(path, |out| {
        entities = write(out, subject, &mut writer)?;
        if let Some(old) = backup::at_risk(path)? {
            old_files = media_files::generated_names(&old);
            if !is_as_saved(&old) {
                backup::keep(
                    path,
                    &old,
                    "the engine did not write the file that is being replaced",
                )?;
            }
        }
        Ok(())
    });
    match outcome {
        Ok(()) => {
            writer.files.remove_unused(old_files);
            touched.insert(file::real_path(path));
            warn_of_omissions(path, world);
        }
        Err(_) => writer.files.discard(),
    }
    touched.extend(writer.files.touched);
    let meshes = writer.meshes.entries.into_iter().collect();
    let materials = writer.materials.entries.into_iter().collect();
    outcome.map(|()| Saved { entities, definitions: Definitions { meshes, materials } })
}

/// Returns the entities that were listed.
fn write(
    out: &mut dyn Write,
    subject: &Subject<'_>,
    writer: &mut EntityWriter<'_>,
) -> Result<Vec<Entity>> {
    let world = subject.world;
    let mut listed = save_set::rooted(world)?;
    limits::check("entities", listed.len() as u64, limits::ENTITIES)?;
    listed.retain(|&entity| world.entity(entity).is_ok_and(|it| writer.must_list(it)));

    let mut out = Lines::new(out);
    out.text(&format!("{{\n  \"version\": {VERSION}"))?;
    write_environment(&mut out, subject.environment, &mut writer.files)?;
    write_entities(&mut out, world, &listed, writer)?;
    out.table("materials", &writer.materials, |material| {
        MaterialKeys::of(material.data(), |texture| writer.files.texture(texture))
    })?;
    out.table("meshes", &writer.meshes, |mesh| Ok(MeshKeys::of(mesh)))?;
    out.text(&ending(out.checksum.clone().finalize()))?;
    Ok(listed)
}

/// The last key of a saved file has the checksum of all the text before it.
fn ending(checksum: u32) -> String {
    format!(",\n  \"checksum\": \"{checksum:08x}\"\n}}\n")
}

/// Whether the engine has written this text, and nobody has changed it since.
fn is_as_saved(text: &[u8]) -> bool {
    let (body, rest) = text.split_at(text.len().saturating_sub(ending(0).len()));
    rest == ending(crc32fast::hash(body)).as_bytes()
}

/// Shaders are code, and a camera's texture has no file.
fn warn_of_omissions(path: &Path, world: &World) {
    let is_shaded =
        |it: &Material| it.data().surface_shader.is_some() || it.data().vertex_shader.is_some();
    if world.query::<&Material>().iter().any(is_shaded)
        || world.query::<&PostEffects>().iter().len() > 0
    {
        warn(format_args!(
            "{}: shaders and post effects are left out of a saved scene",
            path.display()
        ));
    }
    if world.query::<&RenderTarget>().iter().len() > 0 {
        let cause =
            "a camera that draws a texture is saved as inactive, and the texture as it is now";
        warn(format_args!("{}: {cause}", path.display()));
    }
}

/// Refuses a name under which a saved scene would be taken for a model.
pub(crate) fn check_scene_name(path: &Path) -> Result {
    if Model::is_model_file(path) {
        let cause = "a scene is saved as JSON, and this is a model's extension";
        return Err(Error::new(cause).at(path.display()));
    }
    Ok(())
}

/// The top level of a file that has every setting of the environment but its panorama.
#[cfg(feature = "inspector")]
pub(super) fn environment_keys(
    environment: &Environment,
) -> Result<serde_json::Map<String, serde_json::Value>> {
    let mut text = format!("{{\"version\": {VERSION}").into_bytes();
    let mut out = Lines { writes_defaults: true, ..Lines::new(&mut text) };
    let environment = Environment { panorama: None, ..environment.clone() };
    write_environment(&mut out, &environment, &mut MediaFiles::new(Path::new("")))?;
    out.text("}")?;
    serde_json::from_slice(&text).map_err(Error::new)
}

fn write_environment(
    out: &mut Lines<'_>,
    environment: &Environment,
    images: &mut MediaFiles<'_>,
) -> Result {
    let Environment {
        background,
        sky,
        ambient,
        ambient_occlusion,
        fog,
        samples,
        anisotropy,
        tone_mapping,
        exposure,
        bloom,
        panorama,
    } = environment;
    out.key("background", &Json(*background))?;
    if let Some(sky) = sky {
        out.key("sky", &SkyKeys::of(sky))?;
    }
    out.key("ambient", &Json(*ambient))?;
    if let Some(occlusion) = ambient_occlusion {
        out.key("ambient_occlusion", &OcclusionKeys::of(occlusion))?;
    }
    if let Some(fog) = fog.as_ref().map(FogKeys::of) {
        fog.build()?;
        out.key("fog", &fog)?;
    }
    out.key("samples", &if *samples > 1 { 4 } else { 1 })?;
    let plain = Environment::default();
    out.key_unless("anisotropy", *anisotropy.clamp(&1, &MAX_ANISOTROPY), plain.anisotropy)?;
    out.key_unless("tone_mapping", *tone_mapping, plain.tone_mapping)?;
    out.key_unless("exposure", exposure.clamp(0.0, f32::INFINITY), plain.exposure)?;
    out.key_unless("bloom", bloom.clamp(0.0, 1.0), plain.bloom)?;
    if let Some(panorama) = panorama {
        let (image, intensity) = (images.panorama(panorama)?, Some(Json(panorama.intensity())));
        out.key("panorama", &PanoramaKeys { image, intensity })?;
    }
    Ok(())
}

fn write_entities(
    out: &mut Lines<'_>,
    world: &World,
    listed: &[Entity],
    writer: &mut EntityWriter<'_>,
) -> Result {
    let has_name =
        |&entity: &Entity| world.entity(entity).is_ok_and(|it| writer.name(it).is_some());
    let references = References::new(world, listed, listed.iter().copied().filter(has_name));
    out.text(",\n  \"entities\": [")?;
    for (index, &entity) in listed.iter().enumerate() {
        out.item(index)?;
        let entity = world.entity(entity)?;
        let written = writer.keys(entity, &references).and_then(|keys| out.value(&keys));
        written.map_err(|error| match entity.get::<&Name>() {
            Some(name) => error.at(format_args!("entity {:?}", name.0)),
            None => error.at(format_args!("entity {:?}", entity.entity())),
        })?;
    }
    out.text("\n  ]")
}

/// The file's text. It stops at the size past which the file could not be loaded again.
struct Lines<'a> {
    out: &'a mut dyn Write,
    written: u64,
    checksum: crc32fast::Hasher,
    writes_defaults: bool,
}

impl<'a> Lines<'a> {
    fn new(out: &'a mut dyn Write) -> Self {
        Self { out, written: 0, checksum: crc32fast::Hasher::new(), writes_defaults: false }
    }

    fn text(&mut self, text: &str) -> Result {
        self.written += text.len() as u64;
        limits::check("bytes in a file", self.written, limits::FILE_BYTES)?;
        self.checksum.update(text.as_bytes());
        Ok(self.out.write_all(text.as_bytes())?)
    }

    fn value(&mut self, value: &impl Serialize) -> Result {
        self.text(&serde_json::to_string(value).map_err(|error| json::cause(&error))?)
    }

    fn key(&mut self, key: &str, value: &impl Serialize) -> Result {
        self.text(&format!(",\n  \"{key}\": "))?;
        self.value(value).map_err(|error| error.at(key))
    }

    fn key_unless<T: JsonValue + PartialEq>(&mut self, key: &str, value: T, default: T) -> Result {
        if value != default || self.writes_defaults { self.key(key, &Json(value)) } else { Ok(()) }
    }

    fn item(&mut self, index: usize) -> Result {
        self.text(if index == 0 { "\n    " } else { ",\n    " })
    }

    fn table<T, K: Serialize>(
        &mut self,
        key: &str,
        table: &Table<T>,
        mut keys: impl FnMut(&T) -> Result<K>,
    ) -> Result {
        if table.entries.is_empty() {
            return Ok(());
        }
        self.text(&format!(",\n  \"{key}\": {{"))?;
        for (index, (name, entry)) in table.entries.iter().enumerate() {
            self.item(index)?;
            self.value(name)?;
            self.text(": ")?;
            self.value(&keys(&entry.value)?).map_err(|error: Error| error.at(name))?;
        }
        self.text("\n  }")
    }
}
