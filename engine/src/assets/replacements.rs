//! Handing the meshes and materials of an edited file to every entity that has the old ones.

use std::collections::HashMap;

use hecs::World;

use crate::material::Material;
use crate::mesh::Mesh;

/// Old meshes and materials, by their identities, and what takes their places.
#[derive(Default)]
pub(crate) struct Replacements {
    meshes: HashMap<usize, Replacement<Mesh>>,
    materials: HashMap<usize, Replacement<Material>>,
}

struct Replacement<T> {
    /// While this lives, nothing else can get its identity.
    _old: T,
    new: T,
}

impl Replacements {
    /// The first replacement that is given for a mesh counts.
    pub fn add_mesh(&mut self, old: &Mesh, new: &Mesh) {
        let replacement = || Replacement { _old: old.clone(), new: new.clone() };
        self.meshes.entry(old.identity()).or_insert_with(replacement);
    }

    /// The first replacement that is given for a material counts.
    pub fn add_material(&mut self, old: &Material, new: &Material) {
        let replacement = || Replacement { _old: old.clone(), new: new.clone() };
        self.materials.entry(old.identity()).or_insert_with(replacement);
    }

    pub fn apply(&self, world: &mut World) {
        replace(world, &self.meshes, Mesh::identity);
        replace(world, &self.materials, Material::identity);
    }
}

fn replace<T: hecs::Component + Clone>(
    world: &mut World,
    replacements: &HashMap<usize, Replacement<T>>,
    identity: fn(&T) -> usize,
) {
    if replacements.is_empty() {
        return;
    }
    for component in world.query_mut::<&mut T>() {
        if let Some(replacement) = replacements.get(&identity(component)) {
            *component = replacement.new.clone();
        }
    }
}
