//! The meshes and materials that a scene file defines.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use serde_json::value::RawValue;

use super::diff::{self, Outline};
use super::mesh_keys::built_in_meshes;
use crate::assets::Replacements;
use crate::material::Material;
use crate::mesh::Mesh;

/// What is under a file's `meshes` and `materials`, by name.
#[derive(Default)]
pub(super) struct Definitions {
    pub meshes: BTreeMap<String, Definition<Mesh>>,
    pub materials: BTreeMap<String, Definition<Material>>,
}

#[derive(Clone)]
pub(super) struct Definition<T> {
    pub value: T,
    /// Whether one of the file's entities names it.
    pub is_used: bool,
}

impl Definitions {
    /// Those of these, which `old_text` defines, that `new_text` defines in the same way.
    pub fn unchanged(&self, old_text: &str, new_text: &str) -> Self {
        let old = Outline::of(old_text);
        let new = Outline::of(new_text);
        Self {
            meshes: unchanged(&self.meshes, &old.meshes, &new.meshes),
            materials: unchanged(&self.materials, &old.materials, &new.materials),
        }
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
pub(super) fn replacements(old: &Definitions, new: &Definitions) -> Replacements {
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
pub(super) fn take_over_built_ins(
    old: &Definitions,
    new: &Definitions,
    entities: &[Entity],
    world: &mut World,
) {
    for (name, built_in) in built_in_meshes() {
        let Some(new) = new.meshes.get(&name).filter(|_| !old.meshes.contains_key(&name)) else {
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
