//! Applying edits to a level, and taking them back.

use glam::Vec3;
use hecs::{Entity, World};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::super::pristine::Pristine;
use super::history::{Addition, Deletion, Setting, Step, Target};
use super::level::Level;
use super::origin::file_name;
use super::saving::Drafts;
use crate::assets::ModelInstance;
use crate::error::Result;
use crate::scene::despawn::{Deleted, despawn_trees};
use crate::scene::{ModelPart, Parent, hierarchy};

/// A change of a level, as a recording keeps it. An entity is given by its bits, and `None` is the environment.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Edit {
    /// One that `continues` the last, as each frame of a drag does, is undone with it.
    Set {
        entity: Option<u64>,
        path: Vec<String>,
        value: Value,
        continues: bool,
    },
    Remove {
        entity: Option<u64>,
        path: Vec<String>,
    },
    Duplicate(u64),
    Delete(u64),
    Place {
        prefab: String,
        position: Vec3,
    },
    Undo,
}

#[derive(Default)]
pub(crate) struct Editor {
    history: Vec<Step>,
    /// Holds the components of deleted entities, whatever their types.
    limbo: World,
}

impl Editor {
    /// How many edits can be undone, none of which is saved.
    pub fn unsaved(&self) -> usize {
        self.history.len()
    }

    /// The name of the file that an edit of a subject would be saved to.
    pub fn file_of(&self, level: &Level<'_>, subject: Option<Entity>) -> Option<String> {
        let root = subject.map(|entity| ModelInstance::root_of(level.world, entity));
        let mut origins = level.origins([subject, root]);
        for step in &self.history {
            let Step::Add(additions) = step else { continue };
            for Addition { entity, source, .. } in additions {
                let origin = source.origin.as_ref().or(origins.get(&source.subject)).cloned();
                origins.extend(origin.map(|origin| (Some(*entity), origin)));
            }
        }
        Some(file_name(&origins.get(&subject).or(origins.get(&root))?.file.path))
    }

    /// Returns the entity that the edit has added, if any.
    pub fn apply(&mut self, level: &mut Level<'_>, edit: Edit) -> Result<Option<Entity>> {
        let living = |bits: u64| {
            let entity = Entity::from_bits(bits).filter(|&it| level.world.contains(it));
            entity.filter(|&it| !level.world.satisfies::<&Deleted>(it)).ok_or("the entity is gone")
        };
        let whole = |bits: u64| match living(bits)? {
            part if level.world.satisfies::<&ModelPart>(part) => {
                Err("this is a part of a model: hide it, or select the model")
            }
            entity => Ok(entity),
        };
        let step = match edit {
            Edit::Set { entity, path, value, continues } => {
                let subject = entity.map(living).transpose()?;
                self.set(level, subject, path, Some(value), continues)?
            }
            Edit::Remove { entity, path } => {
                let subject = entity.map(living).transpose()?;
                self.set(level, subject, path, None, false)?
            }
            Edit::Duplicate(bits) => {
                let root = whole(bits)?;
                Step::Add(level.duplicate(root)?)
            }
            Edit::Delete(bits) => {
                let root = whole(bits)?;
                self.delete(level, root)?
            }
            Edit::Place { prefab, position } => Step::Add(vec![level.place(&prefab, position)?]),
            Edit::Undo => {
                let step = self.history.pop().ok_or("there is nothing to undo")?;
                self.undo(level, step);
                return Ok(None);
            }
        };
        let added = if let Step::Add(additions) = &step { Some(additions[0].entity) } else { None };
        self.history.push(step);
        Ok(added)
    }

    fn set(
        &mut self,
        level: &mut Level<'_>,
        subject: Option<Entity>,
        path: Vec<String>,
        new: Option<Value>,
        continues: bool,
    ) -> Result<Step> {
        let depth = level.key(subject, &path)?.path.len();
        // Other entities share a material, which an edit of their file must find on this one too.
        let needs_original = new.is_none() || path[0] == "material";
        let original =
            subject.filter(|_| needs_original).and_then(|it| level.snapshot(it, &path[..depth]));
        let old = level.set(subject, &path, new.clone())?;
        let whole = level.key(subject, &path)?.value;

        let is_same = |step: &mut Step| matches!(step, Step::Set(last) if last.target.subject == subject && last.path == path);
        if let Some(Step::Set(last)) = self.history.pop_if(|step| continues && is_same(step)) {
            return Ok(Step::Set(Box::new(Setting { new, whole, ..*last })));
        }
        let root = subject.map(|entity| ModelInstance::root_of(level.world, entity));
        let origins = level.origins([subject, root]);
        let part = root.and_then(|root| {
            let instance = level.world.get::<&ModelInstance>(root).ok()?;
            let index = instance.parts().iter().position(|&part| Some(part) == subject)?;
            Some(Pristine::of(instance.model()).ok()?.reference(index))
        });
        let part_of = part.map(|part| (Target::new(root, &origins), part));
        let target = Target::new(subject, &origins);
        Ok(Step::Set(Box::new(Setting { target, part_of, path, old, new, depth, whole, original })))
    }

    /// The entities stay as empty husks, so that their handles are good again after an undo.
    fn delete(&mut self, level: &mut Level<'_>, root: Entity) -> Result<Step> {
        let tree = hierarchy::tree(level.world, root);
        let origins = level.origins(tree.iter().copied().map(Some));
        let mut deletions = Vec::new();
        for entity in tree {
            let parent = level.world.get::<&Parent>(entity).map(|parent| *parent);
            let in_limbo = self.limbo.spawn(level.world.take(entity)?);
            match parent {
                Ok(parent) => level.world.spawn_at(entity, (Deleted, parent)),
                Err(_) => level.world.spawn_at(entity, (Deleted,)),
            }
            deletions.push(Deletion { target: Target::new(Some(entity), &origins), in_limbo });
        }
        Ok(Step::Delete(deletions))
    }

    /// What the game has despawned since stays away.
    fn undo(&mut self, level: &mut Level<'_>, step: Step) {
        match step {
            Step::Set(setting) => match setting.target.subject.zip(setting.original) {
                Some((entity, mut original)) => _ = level.world.insert(entity, original.build()),
                None => _ = level.set(setting.target.subject, &setting.path, setting.old),
            },
            Step::Add(additions) => despawn_trees(level.world, [additions[0].entity]),
            Step::Delete(deletions) => {
                for Deletion { target, in_limbo } in deletions {
                    let husk = target.subject.filter(|&it| level.world.satisfies::<&Deleted>(it));
                    if let (Some(husk), Ok(components)) = (husk, self.limbo.take(in_limbo)) {
                        level.world.spawn_at(husk, components);
                    }
                }
            }
        }
    }

    /// Writes the edits into their files, and returns their names. Edits that belong to no file stay unsaved.
    ///
    /// What has been written is undone in the world. The caller then reloads the files, and so every
    /// instance of a prefab gets the change, and every new entry its entity.
    pub fn save(&mut self, level: &mut Level<'_>) -> Result<Vec<String>> {
        let mut drafts = Drafts::new(level, &self.history);
        let files = self.history.iter().map(|step| drafts.apply(step));
        let mut files = files.collect::<Result<Vec<_>>>()?;
        let mut written = Vec::new();
        let outcome = drafts.write(level, &mut written);

        let mut unsaved = Vec::new();
        while let Some((step, file)) = self.history.pop().zip(files.pop()) {
            match file.filter(|file| written.contains(file)) {
                Some(_) => self.undo(level, step),
                None => unsaved.push(step),
            }
        }
        self.history.extend(unsaved.into_iter().rev());
        outcome.map(|()| written.iter().map(|path| file_name(path)).collect())
    }
}
