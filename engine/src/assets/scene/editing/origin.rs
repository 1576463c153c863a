//! Which file, and which entry of it, an entity came from.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hecs::Entity;

use super::super::instance::PrefabInstance;
use super::super::live_scene::LiveScene;
use super::level::Level;
use crate::assets::file;

#[derive(Clone)]
pub(super) struct Origin {
    pub file: Rc<FileVersion>,
    /// The index in the file's list. The environment has none.
    pub entry: Option<usize>,
}

/// A scene file, and the checksum of the text that the world has of it.
pub(super) struct FileVersion {
    pub path: PathBuf,
    pub checksum: u32,
}

impl FileVersion {
    fn new(path: &Path, text: &str) -> Rc<Self> {
        Rc::new(Self { path: file::real_path(path), checksum: crc32fast::hash(text.as_bytes()) })
    }
}

/// By subject. What code has spawned has none.
pub(super) type Origins = HashMap<Option<Entity>, Origin>;

impl Level<'_> {
    /// Looks through every list once, however many the subjects are.
    pub(super) fn origins(&self, subjects: impl IntoIterator<Item = Option<Entity>>) -> Origins {
        let wanted = HashSet::<_, foldhash::fast::FixedState>::from_iter(subjects);
        let mut origins = Origins::new();
        let mut search = |path: &Path, text: &str, entities: &[Entity]| {
            let mut version = None;
            for (index, &entity) in entities.iter().enumerate() {
                if wanted.contains(&Some(entity)) {
                    let file = version.get_or_insert_with(|| FileVersion::new(path, text)).clone();
                    origins.insert(Some(entity), Origin { file, entry: Some(index) });
                }
            }
        };
        for scene in self.scenes.live.iter().filter(|scene| scene.has_environment()) {
            search(&scene.path, &scene.text, &scene.entities);
        }
        for PrefabInstance { plan, entities } in self.world.query::<&PrefabInstance>().iter() {
            plan.source().into_iter().for_each(|path| search(path, &plan.text, entities));
        }
        if let Some(scene) = self.latest_scene().filter(|_| wanted.contains(&None)) {
            let file = FileVersion::new(&scene.path, &scene.text);
            origins.insert(None, Origin { file, entry: None });
        }
        origins
    }

    /// The scene that the environment is from, and that prefabs are placed in.
    pub(super) fn latest_scene(&self) -> Option<&LiveScene> {
        self.scenes.live.iter().rfind(|scene| scene.has_environment())
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
