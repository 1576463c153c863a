//! The second step of loading, which spawns what was read and cannot fail.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hecs::{Component, Entity, EntityBuilder, World};

use super::Loaded;
use super::casting::Cast;
use super::list::{Pose, Row};
use crate::assets::ModelInstance;
use crate::error::Result;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::{Environment, Parent, Transform};

const NOTHING_TO_COLOR: &str =
    "`tint` and `material` do nothing without a mesh; put them on a `part` that has one";

/// A scene that has been read and checked. Every index in it is in range.
#[derive(Default)]
pub(super) struct Plan {
    pub environment: Option<Environment>,
    pub rows: Vec<Row>,
    pub parents: Vec<Option<u32>>,
    /// The components that rows have no room for, by place in the list.
    pub extras: BTreeMap<usize, EntityBuilder>,
    pub parts: Vec<PartRow>,
    pub cast: Cast,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
}

/// A row that changes a part of a model and spawns nothing itself.
pub(super) struct PartRow {
    pub place: usize,
    /// The place of the row that has the model.
    pub holder: usize,
    /// Among the model's parts.
    pub part: usize,
    pub pose: Pose,
}

impl Plan {
    /// Adds the entities to the world, and replaces the environment. Warnings name `file`.
    pub fn spawn(
        mut self,
        file: &Path,
        world: &mut World,
        environment: &mut Environment,
    ) -> Loaded {
        reuse_ids_in_order(world);
        let mut entities = vec![Entity::DANGLING; self.rows.len()];
        let mut builder = EntityBuilder::new();
        let parts = std::mem::take(&mut self.parts);
        let part_places = BTreeSet::from_iter(parts.iter().map(|part| part.place));
        for place in (0..entities.len()).filter(|place| !part_places.contains(place)) {
            self.take_components(place, &mut builder);
            // The parent may not exist yet.
            add(&mut builder, self.parents[place].map(|_| Parent(Entity::DANGLING)));
            entities[place] = world.spawn(builder.build());
            self.cast.spawn(place, entities[place], world);
        }
        for row in parts {
            self.take_components(row.place, &mut builder);
            let part = change_part(&row, entities[row.holder], &mut builder, world);
            entities[row.place] = part.expect("the holder has just been given its model");
            self.cast.spawn(row.place, entities[row.place], world);
            // The part keeps the parent that its model gave it.
            self.parents[row.place] = None;
        }

        let mut warnings = self.cast.warnings();
        let of_models = BTreeSet::from_iter(self.cast.holders().chain(part_places));
        for place in of_models {
            let row = &self.rows[place];
            if (row.tint.is_some() || row.material.is_some())
                && !world.satisfies::<&Mesh>(entities[place])
            {
                warnings.push(format!("{}: entity {place}: {NOTHING_TO_COLOR}", file.display()));
            }
        }

        let mut links = world.view_mut::<&mut Parent>();
        for (&child, parent) in entities.iter().zip(self.parents) {
            if let (Some(parent), Some(link)) = (parent, links.get_mut(child)) {
                link.0 = entities[parent as usize];
            }
        }
        if let Some(own) = self.environment {
            *environment = own;
        }
        Loaded { entities, warnings }
    }

    fn take_components(&mut self, place: usize, builder: &mut EntityBuilder) {
        let row = &mut self.rows[place];
        builder.add(row.transform);
        add(builder, row.name.take());
        add(builder, row.spin);
        add(builder, row.tint);
        add(builder, row.mesh.map(|mesh| self.meshes[mesh as usize].clone()));
        add(builder, row.material.map(|material| self.materials[material as usize].clone()));
        if let Some(mut extras) = self.extras.remove(&place) {
            builder.add_bundle(extras.build());
        }
    }
}

fn change_part(
    row: &PartRow,
    holder: Entity,
    builder: &mut EntityBuilder,
    world: &mut World,
) -> Result<Entity> {
    let part = world.get::<&ModelInstance>(holder)?.parts()[row.part];
    builder.add(row.pose.over(*world.get::<&Transform>(part)?));
    world.insert(part, builder.build())?;
    Ok(part)
}

/// Ids choose the camera and order the lights, so they must rise along the list. Left alone, hecs
/// hands out the most recently freed one first.
fn reuse_ids_in_order(world: &mut World) {
    world.flush();
    let mut free = Vec::from_iter(world.freelist());
    free.sort_unstable_by_key(|entity| Reverse(entity.id()));
    world.set_freelist(&free);
}

pub(super) fn add(builder: &mut EntityBuilder, component: Option<impl Component>) {
    if let Some(component) = component {
        builder.add(component);
    }
}
