//! Loading in two steps: reading, which may fail and touches nothing, then spawning, which cannot.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use hecs::{Entity, EntityBuilder, World};

use super::components::Components;
use super::document::Document;
use super::keys::{BUILT_IN_MESHES, MaterialKeys, MeshKeys};
use super::list::{Extras, Row, at_entity};
use super::syntax::{Named, Object};
use super::watch::Watch;
use super::{Loaded, parents, paths};
use crate::assets::file;
use crate::error::{Error, Result};
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::{Environment, Parent};
use crate::texture::Texture;

/// A scene that has been read and checked.
pub(super) struct Plan {
    environment: Environment,
    rows: Vec<Row>,
    parents: Vec<Option<u32>>,
    /// The components that rows have no room for, by ascending place in the list.
    extras: Vec<(usize, EntityBuilder)>,
    meshes: Vec<Mesh>,
    materials: Vec<Material>,
}

impl Plan {
    /// Every file that is opened goes into `watch`, also when reading fails.
    pub fn read(path: &Path, components: &Components, watch: &mut Watch) -> Result<Self> {
        watch.add(path);
        let document = Document::parse(&file::read(path)?);
        let plan = document.and_then(|document| Self::check(document, path, components, watch));
        plan.map_err(|error| error.at(path.display()))
    }

    fn check(
        document: Document,
        path: &Path,
        components: &Components,
        watch: &mut Watch,
    ) -> Result<Self> {
        let environment = document.environment()?;
        let list = document.entities;
        let parents = parents::link(&list)?;
        let extras = list.extras.into_iter().map(|(place, extras)| {
            Ok((place, build_extras(&extras, components).map_err(at_entity(place))?))
        });
        let extras = extras.collect::<Result<_>>()?;
        let meshes = build_meshes(document.meshes)?;
        let meshes = list.meshes.look_up(|name| named("mesh", &meshes, name))?;
        let materials = build_materials(document.materials, path, watch)?;
        let materials = list.materials.look_up(|name| named("material", &materials, name))?;
        Ok(Self { environment, rows: list.rows, parents, extras, meshes, materials })
    }

    /// Adds the entities to the world, and replaces the environment.
    pub fn spawn(self, world: &mut World, environment: &mut Environment) -> Loaded {
        reuse_ids_in_order(world);
        let mut entities = Vec::with_capacity(self.rows.len());
        let mut extras = self.extras.into_iter().peekable();
        let mut builder = EntityBuilder::new();
        for (place, row) in self.rows.into_iter().enumerate() {
            builder.add(row.transform);
            add(&mut builder, row.name);
            add(&mut builder, row.spin);
            add(&mut builder, row.tint);
            add(&mut builder, row.mesh.map(|mesh| self.meshes[mesh as usize].clone()));
            add(&mut builder, row.material.map(|look| self.materials[look as usize].clone()));
            // The parent may not exist yet.
            add(&mut builder, self.parents[place].map(|_| Parent(Entity::DANGLING)));
            if let Some((_, mut extras)) = extras.next_if(|(owner, _)| *owner == place) {
                builder.add_bundle(extras.build());
            }
            entities.push(world.spawn(builder.build()));
        }

        let mut links = world.view_mut::<&mut Parent>();
        for (&child, parent) in entities.iter().zip(self.parents) {
            if let (Some(parent), Some(link)) = (parent, links.get_mut(child)) {
                link.0 = entities[parent as usize];
            }
        }
        *environment = self.environment;
        Loaded { entities, warnings: Vec::new() }
    }
}

/// Ids choose the camera and order the lights, so they must rise along the list. Left alone, hecs
/// hands out the most recently freed one first.
fn reuse_ids_in_order(world: &mut World) {
    world.flush();
    let mut free = Vec::from_iter(world.freelist());
    free.sort_unstable_by_key(|entity| Reverse(entity.id()));
    world.set_freelist(&free);
}

fn add(builder: &mut EntityBuilder, component: Option<impl hecs::Component>) {
    if let Some(component) = component {
        builder.add(component);
    }
}

fn named<T: Clone>(kind: &str, known: &BTreeMap<String, T>, name: &str) -> Result<T> {
    known.get(name).cloned().ok_or_else(|| Error::new(format_args!("no {kind} named {name:?}")))
}

fn build_extras(extras: &Extras, components: &Components) -> Result<EntityBuilder> {
    let mut builder = EntityBuilder::new();
    add(&mut builder, extras.camera.as_ref().map(|Object(camera)| camera.build()).transpose()?);
    add(&mut builder, extras.sun.as_ref().map(|Object(sun)| sun.build()));
    add(&mut builder, extras.point_light.as_ref().map(|Object(light)| light.build()));
    components.read(&extras.components, &mut builder)?;
    Ok(builder)
}

fn build_meshes(own: Named<Object<MeshKeys>>) -> Result<BTreeMap<String, Mesh>> {
    let mut meshes = BTreeMap::from(BUILT_IN_MESHES.map(|(name, mesh)| (name.to_owned(), mesh())));
    for (name, Object(keys)) in own.0 {
        let mesh = keys.build().map_err(|error| error.at(format_args!("mesh {name:?}")))?;
        meshes.insert(name, mesh);
    }
    Ok(meshes)
}

fn build_materials(
    all: Named<Object<MaterialKeys>>,
    scene: &Path,
    watch: &mut Watch,
) -> Result<BTreeMap<String, Material>> {
    let mut textures: HashMap<PathBuf, Texture> = HashMap::new();
    let mut texture = |written: &str| -> Result<Texture> {
        let path = paths::resolve(scene, written);
        watch.add(&path);
        // However its path is spelled, a file is decoded once.
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        if !textures.contains_key(&real) {
            textures.insert(real.clone(), Texture::load(&path)?);
        }
        Ok(textures[&real].clone())
    };
    let materials = all.0.into_iter().map(|(name, Object(keys))| {
        let texture = keys.texture.as_deref().map(&mut texture).transpose();
        let texture = texture.map_err(|error| error.at(format_args!("material {name:?}")))?;
        Ok((name, Material::from_surface(keys.build(texture))))
    });
    materials.collect()
}
