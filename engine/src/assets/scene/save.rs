//! Writing a world as a scene file, with one mesh, material or entity on each line.

use std::io::Write;
use std::path::Path;

use glam::{Quat, Vec3};
use hecs::{Entity, EntityRef, World};
use serde::Serialize;

use super::components::Components;
use super::keys::{
    CameraKeys, EntityKeys, FogKeys, MeshKeys, ParentKey, PointLightKeys, SkyKeys, SunKeys, VERSION,
};
use super::parents;
use super::shared::{Table, TextureFiles};
use super::syntax::{self, Object, Text};
use super::values::Json;
use super::watch::Watch;
use crate::assets::file;
use crate::error::{Error, Result};
use crate::limits;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::{Camera, Environment, Name, Parent, PointLight, Spin, Sun, Tint, Transform};

/// Returns the entities that were listed. The files that the scene names go into `watch`.
pub(super) fn save(
    path: &Path,
    world: &World,
    environment: &Environment,
    components: &Components,
    watch: &mut Watch,
) -> Result<Vec<Entity>> {
    let mut entities = Vec::new();
    file::replace(path, |out| {
        entities = listed(world)?;
        let (meshes, materials) = (Table::meshes(), Table::materials());
        let mut saver = Saver { world, components, entities: &entities, meshes, materials };
        let mut out = Lines { out, written: 0 };
        out.text(&format!("{{\n  \"version\": {VERSION}"))?;
        write_environment(&mut out, environment)?;
        saver.write_entities(&mut out)?;

        let mut textures = TextureFiles::new(path, watch);
        out.table("materials", &saver.materials, |material| textures.keys(material))?;
        out.table("meshes", &saver.meshes, |mesh| Ok(MeshKeys::of(mesh)))?;
        out.text("\n}\n")
    })?;
    Ok(entities)
}

/// The entities that have a place in the world, in order of id.
fn listed(world: &World) -> Result<Vec<Entity>> {
    let mut all = Vec::from_iter(world.iter().map(|entity| entity.entity()));
    all.sort_unstable_by_key(|entity| entity.id());
    let parents = Vec::from_iter((0..).zip(&all).map(|(own, &entity)| {
        // An orphan counts as its own parent: neither has a place.
        let parent = world.get::<&Parent>(entity).ok()?;
        Some(place_of(&all, parent.0).unwrap_or(own))
    }));
    let depths = parents::depths(&parents);
    parents::check_depth(depths.iter().flatten().copied().max().unwrap_or(0))?;
    let placed = all.into_iter().zip(depths).filter(|(_, depth)| depth.is_some());
    let placed = Vec::from_iter(placed.map(|(entity, _)| entity));
    limits::check("entities", placed.len() as u64, limits::ENTITIES)?;
    Ok(placed)
}

fn place_of(by_id: &[Entity], entity: Entity) -> Option<u32> {
    let place = by_id.binary_search_by_key(&entity.id(), |other| other.id()).ok()?;
    (by_id[place] == entity).then_some(place as u32)
}

fn write_environment(out: &mut Lines<'_>, environment: &Environment) -> Result {
    let Environment { background, sky, ambient, fog, samples } = environment;
    out.key("background", &Json(*background))?;
    if let Some(sky) = sky {
        out.key("sky", &SkyKeys::of(sky))?;
    }
    out.key("ambient", &Json(*ambient))?;
    if let Some(fog) = fog.as_ref().map(FogKeys::of) {
        fog.build()?;
        out.key("fog", &fog)?;
    }
    out.key("samples", &if *samples > 1 { 4 } else { 1 })
}

struct Saver<'a> {
    world: &'a World,
    components: &'a Components,
    entities: &'a [Entity],
    meshes: Table<Mesh>,
    materials: Table<Material>,
}

impl Saver<'_> {
    fn write_entities(&mut self, out: &mut Lines<'_>) -> Result {
        out.text(",\n  \"entities\": [")?;
        for (place, &entity) in self.entities.iter().enumerate() {
            out.item(place)?;
            let entity = self.world.entity(entity)?;
            let written = self.keys(entity).and_then(|keys| out.value(&keys));
            written.map_err(|error| match entity.get::<&Name>() {
                Some(name) => error.at(format_args!("entity {:?}", name.0)),
                None => error.at(format_args!("entity {:?}", entity.entity())),
            })?;
        }
        out.text("\n  ]")
    }

    fn keys(&mut self, entity: EntityRef<'_>) -> Result<EntityKeys<'_>> {
        let transform = entity.get::<&Transform>().map(|transform| *transform);
        let Transform { position, rotation, scale } = transform.unwrap_or_default();
        // Loading gives every entity a Transform, which would wake a mesh and a spin that had none.
        let mesh = entity.get::<&Mesh>().filter(|_| transform.is_some());
        let spin = entity.get::<&Spin>().filter(|_| transform.is_some());
        let parent = entity.get::<&Parent>().and_then(|parent| place_of(self.entities, parent.0));
        let camera = entity.get::<&Camera>().map(|camera| CameraKeys::of(&camera));
        camera.as_ref().map(CameraKeys::build).transpose()?;
        Ok(EntityKeys {
            name: entity.get::<&Name>().map(|name| name.0.clone()),
            parent: parent.map(|place| Json(ParentKey::Place(place))),
            position: (position != Vec3::ZERO).then_some(Json(position)),
            rotation: (rotation != Quat::IDENTITY).then_some(Json(rotation)),
            scale: (scale != Vec3::ONE).then_some(Json(scale)),
            spin: spin.map(|spin| Json(*spin)),
            mesh: mesh.map(|mesh| Text(self.meshes.name(&mesh).into())),
            material: entity.get::<&Material>().map(|look| Text(self.materials.name(&look).into())),
            tint: entity.get::<&Tint>().map(|tint| Json(tint.0)),
            camera: camera.map(Object),
            sun: entity.get::<&Sun>().map(|sun| Object(SunKeys::of(&sun))),
            point_light: entity
                .get::<&PointLight>()
                .map(|light| Object(PointLightKeys::of(&light))),
            components: self.components.write(entity)?,
        })
    }
}

/// The file's text. It stops at the size past which the file could not be loaded again.
struct Lines<'a> {
    out: &'a mut dyn Write,
    written: u64,
}

impl Lines<'_> {
    fn text(&mut self, text: &str) -> Result {
        self.written += text.len() as u64;
        limits::check("bytes in a file", self.written, limits::FILE_BYTES)?;
        Ok(self.out.write_all(text.as_bytes())?)
    }

    fn value(&mut self, value: &impl Serialize) -> Result {
        self.text(&serde_json::to_string(value).map_err(|error| syntax::cause(&error))?)
    }

    fn key(&mut self, key: &str, value: &impl Serialize) -> Result {
        self.text(&format!(",\n  \"{key}\": "))?;
        self.value(value).map_err(|error| error.at(key))
    }

    fn item(&mut self, place: usize) -> Result {
        self.text(if place == 0 { "\n    " } else { ",\n    " })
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
        for (place, (name, entry)) in table.entries.iter().enumerate() {
            self.item(place)?;
            self.text(&format!("\"{name}\": "))?;
            self.value(&keys(entry)?).map_err(|error: Error| error.at(name))?;
        }
        self.text("\n  }")
    }
}
