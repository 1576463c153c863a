//! A scene that is in a world, and what it takes to merge an edit of its file.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use hecs::{Entity, World};
use serde_json::value::RawValue;

use super::components::Components;
use super::definitions::{Definition, Definitions};
use super::diff::{self, Outline};
use super::document::Document;
use super::matching::Entries;
use super::merge::Merge;
use super::mesh_keys::built_in_meshes;
use super::plan::Plan;
use super::save::Saved;
use super::{environment_merge, load, parents};
use crate::assets::file::{self, Watch};
use crate::assets::{Model, Replacements};
use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::scene::Environment;

/// Tells one loaded scene from another, and stays the same through reloads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SceneId(pub(super) u32);

/// What loading a scene, or an edit of it, has put in the world.
pub(crate) struct LoadedScene {
    pub id: SceneId,
    /// Whether the file is a model's.
    pub is_model: bool,
    /// The entities of the file's list, in its order.
    pub entities: Vec<Entity>,
    /// Those of them that an edit has added.
    pub spawned: Vec<Entity>,
    /// What it or its models had that was left out, or is probably a mistake.
    pub warnings: Vec<String>,
}

pub(super) struct LiveScene {
    pub id: SceneId,
    /// Absolute, because the working folder may change.
    pub path: PathBuf,
    /// In the order of the file's list.
    pub entities: Vec<Entity>,
    pub definitions: Definitions,
    /// The file as it was last loaded or saved, which an edit is compared with.
    text: String,
    /// As that text has it. A model's file has none.
    environment: Option<Environment>,
    pub watch: Watch,
    /// Why the latest edit did not load.
    pub error: Option<Error>,
}

impl LiveScene {
    /// Adds a file's entities to the world and replaces the environment. A failure changes nothing.
    pub fn load(
        id: SceneId,
        path: &Path,
        components: &Components,
        world: &mut World,
        environment: &mut Environment,
    ) -> Result<(Self, LoadedScene)> {
        let mut watch = Watch::of(path);
        let (text, mut plan) = match Model::is_model_file(path) {
            true => load::lone_model(path, &mut watch)?,
            false => {
                let text = load::read_text(path)?;
                let plan =
                    load::plan(&text, path, components, &Definitions::default(), &mut watch)?;
                (text, plan)
            }
        };
        let mut scene = Self::empty(id, file::source().absolute(path)?);
        scene.entities = plan.spawn(world);
        if let Some(own) = &plan.environment {
            environment.clone_from(own);
        }
        let loaded = scene.adopt(text, plan, watch, world);
        Ok((scene, loaded))
    }

    /// The scene whose file has just been written.
    pub fn saved(
        id: SceneId,
        path: PathBuf,
        saved: Saved,
        environment: &Environment,
    ) -> Result<Self> {
        Ok(Self {
            watch: Watch::of(&path),
            text: load::read_text(&path)?,
            entities: saved.entities,
            definitions: saved.definitions,
            environment: Some(environment.clone()),
            ..Self::empty(id, path)
        })
    }

    fn empty(id: SceneId, path: PathBuf) -> Self {
        Self {
            id,
            path,
            entities: Vec::new(),
            definitions: Definitions::default(),
            text: String::new(),
            environment: None,
            watch: Watch::default(),
            error: None,
        }
    }

    pub fn has_environment(&self) -> bool {
        self.environment.is_some()
    }

    /// Merges the file as it is now into the world. A failure changes nothing.
    pub fn reload(
        &mut self,
        components: &Components,
        world: &mut World,
        environment: Option<&mut Environment>,
    ) -> Result<LoadedScene> {
        let mut watch = Watch::of(&self.path);
        let read = self.read_again(components, &mut watch);
        self.error = read.as_ref().err().cloned();
        let (text, mut plan) = match read {
            Ok(read) => read,
            Err(error) => {
                // The fix may be in a file that only the broken version names.
                self.watch.merge(watch);
                return Err(error);
            }
        };

        let old_parents = parents::link(&Document::parse(&self.text)?.entities)?;
        let new_parents = plan.parents.clone();
        let old_list = Outline::of(&self.text).entities;
        let new_list = Outline::of(&text).entities;
        let old = &Entries::new(&old_list, &old_parents);
        let new = &Entries::new(&new_list, &new_parents);
        let old_entities = &self.entities;
        let merged = Merge { world, components, plan: &mut plan, old, old_entities, new }.run();
        replacements(&self.definitions, &plan.definitions).apply(world);
        take_over_built_ins(&self.definitions, &plan, &merged.entities, world);
        if let (Some(own), Some(old), Some(new)) =
            (environment, &self.environment, &plan.environment)
        {
            environment_merge::merge(own, old, new);
        }
        self.entities = merged.entities;
        Ok(LoadedScene { spawned: merged.spawned, ..self.adopt(text, plan, watch, world) })
    }

    fn read_again(&self, components: &Components, watch: &mut Watch) -> Result<(String, Plan)> {
        if Model::is_model_file(&self.path) {
            return load::lone_model(&self.path, watch);
        }
        let text = load::read_text(&self.path)?;
        let old = Outline::of(&self.text);
        let new = Outline::of(&text);
        let known = Definitions {
            meshes: unchanged(&self.definitions.meshes, &old.meshes, &new.meshes),
            materials: unchanged(&self.definitions.materials, &old.materials, &new.materials),
        };
        let plan = load::plan(&text, &self.path, components, &known, watch)?;
        Ok((text, plan))
    }

    /// Takes note of a version of the file that is now in the world.
    fn adopt(
        &mut self,
        text: String,
        mut plan: Plan,
        mut watch: Watch,
        world: &World,
    ) -> LoadedScene {
        // What the scene names follows its own edits. Only a `part` has to be found again after one.
        let own_file = self.path.as_path();
        let has_parts = !plan.parts.is_empty();
        let models = HashSet::<&Path>::from_iter(plan.resolver.files().filter(|_| has_parts));
        watch.retain(|file| file == own_file || models.contains(file));

        let warnings = plan.warnings(&self.path, &self.entities, world);
        self.text = text;
        self.watch = watch;
        self.definitions = plan.definitions;
        self.environment = plan.environment;
        let is_model = self.environment.is_none();
        let entities = self.entities.clone();
        LoadedScene { id: self.id, is_model, entities, spawned: Vec::new(), warnings }
    }
}

/// Those of the `definitions` whose text is the same in both versions of the file.
fn unchanged<T: Clone>(
    definitions: &BTreeMap<String, Definition<T>>,
    old: &BTreeMap<String, &RawValue>,
    new: &BTreeMap<String, &RawValue>,
) -> BTreeMap<String, Definition<T>> {
    let is_same = |name: &String| {
        old.get(name).zip(new.get(name)).is_some_and(|(old, new)| diff::is_same(old, new))
    };
    let kept = definitions.iter().filter(|(name, _)| is_same(name));
    kept.map(|(name, definition)| (name.clone(), definition.clone())).collect()
}

/// An edited definition reaches every entity that has the old one, the game's own too.
fn replacements(old: &Definitions, new: &Definitions) -> Replacements {
    let mut replacements = Replacements::default();
    for (name, old) in &old.meshes {
        if let Some(new) = new.meshes.get(name) {
            replacements.add_mesh(&old.value, &new.value);
        }
    }
    for (name, built_in) in built_in_meshes() {
        if let (Some(old), None) = (old.meshes.get(&name), new.meshes.get(&name)) {
            replacements.add_mesh(&old.value, &built_in);
        }
    }
    for (name, old) in &old.materials {
        if let Some(new) = new.materials.get(name) {
            replacements.add_material(&old.value, &new.value);
        }
    }
    replacements
}

/// A mesh that is newly defined under a built-in one's name takes its place, in this scene alone.
fn take_over_built_ins(old: &Definitions, plan: &Plan, entities: &[Entity], world: &mut World) {
    for (name, built_in) in built_in_meshes() {
        let Some(new) =
            plan.definitions.meshes.get(&name).filter(|_| !old.meshes.contains_key(&name))
        else {
            continue;
        };
        for &entity in entities {
            if let Ok(mesh) = world.query_one_mut::<&mut Mesh>(entity)
                && mesh.identity() == built_in.identity()
            {
                *mesh = new.value.clone();
            }
        }
    }
}
