//! A scene that is in a world, and what it takes to merge an edit of its file.

use std::path::PathBuf;

use hecs::{Entity, World};

use super::definitions::{self, Definitions};
use super::document::Document;
use super::load::{self, Loader, Role};
use super::merge::Edit;
use super::places::Places;
use super::plan::Plan;
use super::save::Saved;
use super::{environment_merge, parents};
use crate::assets::file::Watch;
use crate::error::{Error, Result};
use crate::scene::Environment;
use crate::scene::despawn::despawn_sparing_children;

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
    /// What it or its models had that was left out, or is probably a mistake.
    pub warnings: Vec<String>,
}

pub(super) struct LiveScene {
    pub id: SceneId,
    /// Absolute, because the working folder may change.
    pub path: PathBuf,
    /// In the order of the file's list.
    pub entities: Vec<Entity>,
    /// What the inspector has added to the scene, and the file does not list yet.
    pub unsaved: Vec<Entity>,
    pub definitions: Definitions,
    /// The file as it was last loaded or saved, which an edit is compared with.
    pub text: String,
    /// As that text has it. A model's file has none.
    environment: Option<Environment>,
    pub watch: Watch,
    /// Why the latest edit did not load.
    pub error: Option<Error>,
}

impl LiveScene {
    /// Adds the entities of the file at the absolute `path` to the world, and replaces the environment.
    pub fn spawn(
        id: SceneId,
        path: PathBuf,
        plan: Plan,
        watch: Watch,
        world: &mut World,
        environment: &mut Environment,
    ) -> (Self, LoadedScene) {
        let mut scene = Self { entities: plan.spawn(world), watch, ..Self::empty(id, path) };
        if let Some(own) = &plan.environment {
            environment.clone_from(own);
        }
        let loaded = scene.adopt(plan, world);
        (scene, loaded)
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
            unsaved: Vec::new(),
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

    /// Merges the file as it is now into the world, and also returns the entities that this adds. A failure
    /// changes nothing.
    pub fn reload(
        &mut self,
        loader: &mut Loader<'_>,
        world: &mut World,
        environment: Option<&mut Environment>,
    ) -> Result<(LoadedScene, Vec<Entity>)> {
        let read = loader.read_again(
            &self.path,
            Role::Level,
            &self.text,
            &self.definitions,
            &mut self.watch,
        );
        self.error = read.as_ref().err().cloned();
        let plan = read?;

        let old_parents =
            parents::link(&Document::parse(&self.text)?.entities, &Places::new(&self.text))?;
        let mut lost = Vec::new();
        let merged = Edit::between(&self.text, &old_parents, &plan, |edit| {
            edit.apply(world, None, &self.entities, &mut lost)
        });
        despawn_sparing_children(world, &lost);
        definitions::replacements(&self.definitions, &plan.definitions).apply(world);
        definitions::take_over_built_ins(
            &self.definitions,
            &plan.definitions,
            &merged.entities,
            world,
        );
        if let (Some(own), Some(old), Some(new)) =
            (environment, &self.environment, &plan.environment)
        {
            environment_merge::merge(own, old, new);
        }
        self.entities = merged.entities;
        Ok((self.adopt(plan, world), merged.spawned))
    }

    /// Takes note of a version of the file that is now in the world.
    fn adopt(&mut self, plan: Plan, world: &World) -> LoadedScene {
        let warnings = plan.warnings(&self.path, &self.entities, world);
        self.text = plan.text;
        self.definitions = plan.definitions;
        self.environment = plan.environment;
        let is_model = self.environment.is_none();
        let entities = self.entities.clone();
        LoadedScene { id: self.id, is_model, entities, warnings }
    }
}
