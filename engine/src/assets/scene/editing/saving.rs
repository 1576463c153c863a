//! Making the edits of a history to the text of the files that they concern.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hecs::Entity;
use serde_json::Value;

use super::super::codec::to_value;
use super::super::load::{Loader, Role};
use super::super::reference::Reference;
use super::super::values::Json;
use super::history::{Addition, Deletion, Setting, Step, Target};
use super::level::Level;
use super::origin::{FileVersion, Origin, Origins};
use super::written::{Container, value_of, with_key};
use crate::assets::{file, json};
use crate::error::{Error, Result};

/// The keys that may give another entry by its index.
const REFERENCES: [&[&str]; 2] = [&["parent"], &["follow_control", "target"]];

/// The files that are being changed.
pub(super) struct Drafts {
    drafts: BTreeMap<PathBuf, Draft>,
    /// Where the subjects are now. A file may have been edited since they were.
    present: Origins,
    /// The entities whose entries are new.
    added: Origins,
}

struct Draft {
    /// Of the text that was read, without its comments.
    checksum: u32,
    /// The byte order mark, if there is one.
    mark: Vec<u8>,
    /// The whole file, whose list is still as it was read.
    text: String,
    /// `None` is one that has been deleted. New ones follow the old.
    entries: Vec<Option<String>>,
    /// The new entries for parts of models, by the index of the root.
    parts: HashMap<(usize, Reference), usize>,
}

impl Drafts {
    pub fn new(level: &Level<'_>, history: &[Step]) -> Self {
        let subjects = history.iter().flat_map(Step::targets).map(|target| target.subject);
        Self { drafts: BTreeMap::new(), present: level.origins(subjects), added: Origins::new() }
    }

    /// Returns the file that has the step now, unless none can have it.
    pub fn apply(&mut self, step: &Step) -> Result<Option<PathBuf>> {
        let file = match step {
            Step::Set(setting) => self.set(setting)?,
            Step::Add(additions) => self.add(additions)?,
            Step::Delete(deletions) => self.delete(deletions)?,
        };
        Ok(file.map(|file| file.path.clone()))
    }

    /// Where a target is in the file as it is now, which is read if need be.
    fn find(&mut self, target: &Target) -> Result<Option<Origin>> {
        let Some(earlier) = &target.origin else {
            return Ok(self.added.get(&target.subject).cloned());
        };
        let path = &earlier.file.path;
        if !self.drafts.contains_key(path) {
            self.drafts.insert(path.clone(), Draft::read(path)?);
        }
        let is_current = |origin: &&Origin| {
            origin.file.path == *path && origin.file.checksum == self.drafts[path].checksum
        };
        Ok([earlier].into_iter().chain(self.present.get(&target.subject)).find(is_current).cloned())
    }

    fn draft(&mut self, file: &FileVersion) -> &mut Draft {
        self.drafts.get_mut(&file.path).expect("finding a target reads its file")
    }

    /// A part of a model is given an entry if it has none.
    fn find_or_list(&mut self, setting: &Setting) -> Result<Option<Origin>> {
        let found = self.find(&setting.target)?;
        let Some((root, part)) = setting.part_of.as_ref().filter(|_| found.is_none()) else {
            return Ok(found);
        };
        let Some(Origin { file, entry: Some(root) }) = self.find(root)? else { return Ok(None) };
        let Draft { entries, parts, .. } = self.draft(&file);
        let entry = *parts.entry((root, part.clone())).or_insert_with(|| {
            let part = to_value(&Json(part.clone())).unwrap_or_default();
            entries.push(Some(format!("{{ \"parent\": {root}, \"part\": {part} }}")));
            entries.len() - 1
        });
        let origin = Origin { file, entry: Some(entry) };
        self.added.insert(setting.target.subject, origin.clone());
        Ok(Some(origin))
    }

    fn set(&mut self, setting: &Setting) -> Result<Option<Rc<FileVersion>>> {
        let path = Vec::from_iter(setting.path.iter().map(String::as_str));
        let is_material = path[0] == "material";
        let found =
            if is_material { self.find(&setting.target) } else { self.find_or_list(setting) };
        let Some(Origin { file, entry }) = found? else { return Ok(None) };
        let Draft { text, entries, .. } = self.draft(&file);
        let Some(object) = entry.map_or(Some(&mut *text), |index| entries[index].as_mut()) else {
            return Ok(None);
        };
        let keys = value_of(object);
        let component = &path[..setting.depth];
        let written = component.iter().fold(&keys, |value, key| &value[key]);
        match written {
            Value::String(name) if is_material => {
                let path = [&["materials", name], &path[1..]].concat();
                *text = with_key(text, &path, setting.new.as_ref())?;
            }
            _ if is_material => return Ok(None),
            Value::Null => *object = with_key(object, component, setting.whole.as_ref())?,
            _ => *object = with_key(object, &path, setting.new.as_ref())?,
        }
        Ok(Some(file))
    }

    /// Entries go to the end of the list, where they change no other's index.
    fn add(&mut self, additions: &[Addition]) -> Result<Option<Rc<FileVersion>>> {
        let Some(Origin { file, .. }) = self.find(&additions[0].source)? else { return Ok(None) };
        let mut indices = HashMap::<Entity, usize>::new();
        for Addition { entity, source, parent, keys } in additions {
            // What is from another file comes with the entry that names that file.
            let Some(source) = self.find(source)?.filter(|it| it.file.path == file.path) else {
                continue;
            };
            let entries = &mut self.draft(&file).entries;
            let index = entries.len();
            let Some(mut text) = source.entry.map_or(Some("{}".into()), |it| entries[it].clone())
            else {
                continue;
            };
            let mut keys = keys.clone();
            if let Some(&parent) = parent.and_then(|parent| indices.get(&parent)) {
                keys.push(("parent", parent.into()));
                // A name that others refer to must stay the only one.
                if let Value::String(name) = &value_of(&text)["name"] {
                    keys.push(("name", format!("{name} {index}").into()));
                }
            }
            for (key, value) in keys {
                text = with_key(&text, &[key], Some(&value))?;
            }
            entries.push(Some(text));
            indices.insert(*entity, index);
            self.added.insert(Some(*entity), Origin { file: file.clone(), entry: Some(index) });
        }
        Ok(Some(file))
    }

    fn delete(&mut self, deletions: &[Deletion]) -> Result<Option<Rc<FileVersion>>> {
        let Some(Origin { file, .. }) = self.find(&deletions[0].target)? else { return Ok(None) };
        for Deletion { target, .. } in deletions {
            let origin = self.find(target)?.filter(|origin| origin.file.path == file.path);
            if let Some(index) = origin.and_then(|origin| origin.entry) {
                self.draft(&file).entries[index] = None;
            }
        }
        Ok(Some(file))
    }

    /// Writes no file unless all would load. Those that it has written are added to `written`.
    pub fn write(self, level: &mut Level<'_>, written: &mut Vec<PathBuf>) -> Result {
        let mut contents = Vec::new();
        for (path, draft) in self.drafts {
            let bytes = draft.finish().map_err(|error| error.at(path.display()))?;
            let is_scene = level.scenes.live.iter().any(|it| file::real_path(&it.path) == path);
            let role = if is_scene { Role::Level } else { Role::Prefab };
            let mut loader = Loader::new(&level.scenes.components, &level.scenes.prefabs);
            loader.try_text(&json::text(&bytes)?, &path, role)?;
            contents.push((path, bytes));
        }
        for (path, bytes) in contents {
            file::replace(&path, |out| Ok(out.write_all(&bytes)?))?;
            let scenes = level.scenes.live.iter_mut().map(|scene| &mut scene.watch);
            let prefabs = level.scenes.prefabs.iter_mut().map(|prefab| &mut prefab.watch);
            scenes.chain(prefabs).for_each(|watch| watch.mark_changed(&path));
            written.push(path);
        }
        Ok(())
    }
}

impl Draft {
    fn read(path: &Path) -> Result<Self> {
        let bytes = file::read(path)?;
        let parse = || {
            let checksum = crc32fast::hash(json::text(&bytes)?.as_bytes());
            let text = str::from_utf8(file::utf8(&bytes)?).map_err(Error::new)?;
            let list = Container::parse(text)?.find("entities").map_or("[]", |(_, list)| list);
            Ok(Self {
                checksum,
                mark: bytes[..bytes.len() - text.len()].to_vec(),
                text: text.to_owned(),
                entries: Container::parse(list)?.values().map(|it| Some(it.to_owned())).collect(),
                parts: HashMap::new(),
            })
        };
        parse().map_err(|error: Error| error.at(path.display()))
    }

    fn finish(mut self) -> Result<Vec<u8>> {
        self.renumber()?;
        let mut document = Container::parse(&self.text)?;
        let found = document.find("entities");
        let mut list = Container::parse(found.map_or("[]", |(_, list)| list))?;
        let added = self.entries.split_off(list.values().len());
        let is_changed = |(_, (old, new)): &(_, (_, Option<String>))| new.as_deref() != Some(*old);
        let changed = list.values().zip(self.entries).enumerate().filter(is_changed);
        list.changed = changed.map(|(index, (_, new))| (index, new)).collect();
        list.added = added.into_iter().flatten().collect();
        match found {
            Some((index, _)) => _ = document.changed.insert(index, Some(list.finish())),
            None if list.added.is_empty() => {}
            None => document.added.push(format!("\"entities\": {}", list.finish())),
        }
        Ok([self.mark, document.finish().into_bytes()].concat())
    }

    /// Makes references by index follow the entries that move up.
    fn renumber(&mut self) -> Result {
        let indices = 0..self.entries.len();
        let deleted = Vec::from_iter(indices.filter(|&index| self.entries[index].is_none()));
        for text in self.entries.iter_mut().flatten().filter(|_| !deleted.is_empty()) {
            let keys = value_of(text);
            for path in REFERENCES {
                let index = path.iter().fold(&keys, |value, key| &value[key]).as_f64();
                let Some(index) = index.map(|index| index as usize) else { continue };
                let Err(deleted_before) = deleted.binary_search(&index) else {
                    return Err(format!("entity {index} is deleted, but others refer to it").into());
                };
                *text = with_key(text, path, Some(&(index - deleted_before).into()))?;
            }
        }
        Ok(())
    }
}
