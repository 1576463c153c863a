//! The names that meshes and materials get when a world is saved.

use std::collections::{HashMap, HashSet};

use super::definitions::{Definition, Definitions};
use super::mesh_keys::built_in_meshes;
use crate::material::Material;
use crate::mesh::Mesh;

/// Shared data of one kind, each under one name however many entities hold it.
pub(super) struct Table<T> {
    /// A name that is made up is this and a number.
    kind: &'static str,
    identity: fn(&T) -> usize,
    /// By identity, the names that have been given.
    names: HashMap<usize, String>,
    /// By identity, the names that things had in their files, and get back if they are used.
    earlier_names: HashMap<usize, String>,
    taken: HashSet<String>,
    /// The number to try for the next name that is made up.
    next_number: usize,
    /// In the order of the file.
    pub entries: Vec<(String, Definition<T>)>,
    /// By identity, an index into `entries`.
    indices: HashMap<usize, usize>,
}

impl Table<Mesh> {
    /// Built-in meshes keep their names and need no entry, unless a file has taken the name.
    pub fn meshes(files: &[&Definitions]) -> Self {
        let mut table = Self::new("mesh", Mesh::identity, files.iter().flat_map(|it| &it.meshes));
        for (name, mesh) in built_in_meshes() {
            if table.taken.insert(name.clone()) {
                table.names.insert(mesh.identity(), name);
            }
        }
        table
    }
}

impl Table<Material> {
    pub fn materials(files: &[&Definitions]) -> Self {
        Self::new("material", Material::identity, files.iter().flat_map(|it| &it.materials))
    }
}

impl<T: Clone> Table<T> {
    /// What the `loaded` files define is kept, whether it is used or not. Of two with one name, the
    /// first keeps that.
    fn new<'a>(
        kind: &'static str,
        identity: fn(&T) -> usize,
        loaded: impl Iterator<Item = (&'a String, &'a Definition<T>)>,
    ) -> Self
    where
        T: 'a,
    {
        let mut table = Self {
            kind,
            identity,
            names: HashMap::new(),
            earlier_names: HashMap::new(),
            taken: HashSet::new(),
            next_number: 0,
            entries: Vec::new(),
            indices: HashMap::new(),
        };
        for (name, Definition { value, is_used }) in loaded {
            if table.names.contains_key(&identity(value)) {
                continue;
            }
            // What an earlier save has named goes with its last user, or saves would grow for ever.
            let is_made_up =
                name.strip_prefix(kind).is_some_and(|rest| rest.parse::<u32>().is_ok());
            if (is_made_up && *is_used) || table.taken.contains(name) {
                table.earlier_names.entry(identity(value)).or_insert_with(|| name.clone());
            } else {
                table.add(name.clone(), value);
            }
        }
        table
    }

    /// The name under which an entity uses `value`.
    pub fn name(&mut self, value: &T) -> &str {
        let identity = (self.identity)(value);
        if !self.names.contains_key(&identity) {
            let name = self.free_name(identity);
            self.add(name, value);
        }
        if let Some(&index) = self.indices.get(&identity) {
            self.entries[index].1.is_used = true;
        }
        &self.names[&identity]
    }

    fn free_name(&mut self, identity: usize) -> String {
        let earlier = self.earlier_names.get(&identity);
        let mut suffix = 0;
        loop {
            suffix += 1;
            let name = match earlier {
                Some(name) if suffix == 1 => name.clone(),
                Some(name) => format!("{name}-{suffix}"),
                None => {
                    self.next_number += 1;
                    format!("{}{}", self.kind, self.next_number - 1)
                }
            };
            if !self.taken.contains(&name) {
                return name;
            }
        }
    }

    fn add(&mut self, name: String, value: &T) {
        let identity = (self.identity)(value);
        self.taken.insert(name.clone());
        self.names.insert(identity, name.clone());
        self.indices.insert(identity, self.entries.len());
        self.entries.push((name, Definition { value: value.clone(), is_used: false }));
    }
}
