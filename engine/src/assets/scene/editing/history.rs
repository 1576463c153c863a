//! What is kept of an edit, so that it can be undone and saved.

use hecs::{Entity, EntityBuilder};
use serde_json::Value;

use super::super::reference::Reference;
use super::origin::{Origin, Origins};

/// An entity or the environment, and where it came from when it was edited. The game may unload that
/// level before the edit is saved.
pub(super) struct Target {
    pub subject: Option<Entity>,
    pub origin: Option<Origin>,
}

impl Target {
    pub fn new(subject: Option<Entity>, origins: &Origins) -> Self {
        Self { subject, origin: origins.get(&subject).cloned() }
    }
}

pub(super) enum Step {
    Set(Box<Setting>),
    /// Parents come before their children.
    Add(Vec<Addition>),
    /// Likewise.
    Delete(Vec<Deletion>),
}

pub(super) struct Setting {
    pub target: Target,
    /// For a part of a model, which a file may not list yet: the model's root, and its `part` key.
    pub part_of: Option<(Target, Reference)>,
    pub path: Vec<String>,
    pub old: Option<Value>,
    pub new: Option<Value>,
    /// How much of the path leads to the component.
    pub depth: usize,
    /// The whole component afterwards, for an entry that does not have it yet.
    pub whole: Option<Value>,
    /// The component as it was, where its keys could not bring it back.
    pub original: Option<EntityBuilder>,
}

pub(super) struct Addition {
    pub entity: Entity,
    /// Its entry starts as a copy of this one's. With the environment, it starts empty.
    pub source: Target,
    /// The addition whose entry is its entry's `parent`.
    pub parent: Option<Entity>,
    pub keys: Vec<(&'static str, Value)>,
}

pub(super) struct Deletion {
    pub target: Target,
    /// The entity of the editor's own world that has its components now.
    pub in_limbo: Entity,
}

impl Step {
    pub fn targets(&self) -> Vec<&Target> {
        match self {
            Self::Set(setting) => {
                setting.part_of.iter().map(|(root, _)| root).chain([&setting.target]).collect()
            }
            Self::Add(additions) => additions.iter().map(|it| &it.source).collect(),
            Self::Delete(deletions) => deletions.iter().map(|it| &it.target).collect(),
        }
    }
}
