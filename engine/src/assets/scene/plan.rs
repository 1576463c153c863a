//! A scene that has been read and checked, and can be spawned any number of times.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use hecs::{Component, EntityBuilder};

use super::component_keys::Media;
use super::components::Components;
use super::definitions::Definitions;
use super::entity_keys::Extras;
use super::list::{Row, TransformOverride};
use super::model_resolver::ModelResolver;
use super::values::Json;
use crate::assets::file::Watch;
use crate::error::{Error, Result};
use crate::loaded::Loaded;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::{Environment, Hidden, NoShadowCasting, NoShadowReceiving, Smooth, TreeMaterial};

/// Every index in it is in range.
#[derive(Default)]
pub(super) struct Plan {
    /// The file without its comments, which an edit is compared with.
    pub text: String,
    /// `None` for the file of a model.
    pub environment: Option<Environment>,
    /// They do not name the file yet.
    pub warnings: Vec<Error>,
    pub rows: Vec<Row>,
    pub parents: Vec<Option<u32>>,
    /// The keys that rows have no room for, by ascending index in the list.
    pub extras: Vec<(usize, Extras)>,
    pub media: Media,
    pub components: Components,
    /// The prefab of each entity that has a `scene`, by index in the list.
    pub prefabs: BTreeMap<usize, Loaded<Plan>>,
    /// By index in the list.
    pub parts: BTreeMap<usize, PartRow>,
    /// By index in the list.
    pub morph_weights: BTreeMap<usize, Vec<Json<f32>>>,
    /// By index in the list, the number of a material.
    pub tree_materials: BTreeMap<usize, u32>,
    /// The index of each entity that follows another, and of that one.
    pub follow_targets: Vec<(usize, u32)>,
    pub resolver: ModelResolver,
    /// By the numbers that the rows have for them.
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub definitions: Definitions,
}

/// A row that changes a part of a model and spawns nothing itself.
pub(super) struct PartRow {
    /// The index of the row that has the model.
    pub root: usize,
    /// The index among the model's parts.
    pub part: usize,
    pub transform: TransformOverride,
}

impl Plan {
    /// The entities of one instance, without those of its prefabs.
    pub fn own_entity_count(&self) -> u64 {
        (self.rows.len() - self.parts.len()) as u64 + self.resolver.part_count()
    }

    /// What the scene names follows its own edits. Only a `part` has to be found again after one.
    pub fn narrow(&self, watch: &mut Watch, own_file: &Path) {
        let has_parts = !self.parts.is_empty();
        let models = HashSet::<&Path>::from_iter(self.resolver.files().filter(|_| has_parts));
        watch.retain(|file| file == own_file || models.contains(file));
    }

    /// Adds the components of the row at `index` to `builder`.
    pub fn add_components(&self, index: usize, builder: &mut EntityBuilder) {
        let row = &self.rows[index];
        builder.add(row.transform);
        add(builder, row.name.clone());
        add(builder, row.spin);
        add(builder, row.tint);
        add(builder, row.is_smooth.then(Smooth::default));
        add(builder, (row.hidden == Some(true)).then_some(Hidden));
        add(builder, row.no_shadow_casting.then_some(NoShadowCasting));
        add(builder, row.no_shadow_receiving.then_some(NoShadowReceiving));
        add(builder, row.mesh.map(|mesh| self.meshes[mesh as usize].clone()));
        add(builder, row.material.map(|material| self.materials[material as usize].clone()));
        let tree_material = self.tree_materials.get(&index);
        add(
            builder,
            tree_material.map(|&material| TreeMaterial(self.materials[material as usize].clone())),
        );
        if let Ok(found) = self.extras.binary_search_by_key(&index, |(index, _)| *index) {
            self.add_extras(&self.extras[found].1, builder).expect("loading has tried this");
        }
    }

    pub fn add_extras(&self, extras: &Extras, builder: &mut EntityBuilder) -> Result {
        extras.build(&self.media, builder)?;
        self.components.read(&extras.components, builder)
    }
}

pub(super) fn add(builder: &mut EntityBuilder, component: Option<impl Component>) {
    if let Some(component) = component {
        builder.add(component);
    }
}
