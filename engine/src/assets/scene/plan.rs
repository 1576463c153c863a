//! The second step of loading, which spawns what was read and cannot fail.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hecs::{Component, Entity, EntityBuilder, World};

use super::definitions::Definitions;
use super::list::{Row, TransformOverride};
use super::model_resolver::ModelResolver;
use super::values::Json;
use crate::assets::ModelInstance;
use crate::input::FollowControl;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::{
    Camera, Environment, Hidden, MorphWeights, NoShadowCasting, NoShadowReceiving, Parent, Smooth,
    Transform, Viewport,
};

const NEED_A_MESH: &str = "do nothing without a mesh; put them on a `part` that has one";

/// A scene that has been read and checked. Every index in it is in range.
#[derive(Default)]
pub(super) struct Plan {
    /// `None` for the file of a model.
    pub environment: Option<Environment>,
    /// They do not name the file yet.
    pub warnings: Vec<String>,
    pub rows: Vec<Row>,
    pub parents: Vec<Option<u32>>,
    /// The components that rows have no room for, by index in the list.
    pub extras: BTreeMap<usize, EntityBuilder>,
    /// By index in the list.
    pub parts: BTreeMap<usize, PartRow>,
    /// By index in the list.
    pub morph_weights: BTreeMap<usize, Vec<Json<f32>>>,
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
    /// Whether it says `"hidden": false`.
    pub is_shown: bool,
}

impl Plan {
    /// Adds the entities to the world, and returns them in the list's order.
    pub fn spawn(&mut self, world: &mut World) -> Vec<Entity> {
        reuse_ids_in_order(world);
        let mut entities = vec![Entity::DANGLING; self.rows.len()];
        let mut builder = EntityBuilder::new();
        for (index, entity) in entities.iter_mut().enumerate() {
            if self.parts.contains_key(&index) {
                continue;
            }
            self.take_components(index, &mut builder);
            // The parent may not exist yet.
            add(&mut builder, self.parents[index].map(|_| Parent(Entity::DANGLING)));
            *entity = world.spawn(builder.build());
            self.resolver.spawn(index, *entity, world);
        }
        for index in self.parts_top_down() {
            let part = self.find_part(index, entities[self.parts[&index].root], world);
            entities[index] = part.expect("the root has just been given its model");
            self.change_part(index, entities[index], world);
        }

        let mut links = world.view_mut::<&mut Parent>();
        for (index, (&child, parent)) in entities.iter().zip(&self.parents).enumerate() {
            // A part keeps the parent that its model gave it.
            if let Some(parent) = parent.filter(|_| !self.parts.contains_key(&index))
                && let Some(link) = links.get_mut(child)
            {
                link.0 = entities[parent as usize];
            }
        }
        drop(links);
        for &(index, target) in &self.follow_targets {
            if let Ok(mut control) = world.get::<&mut FollowControl>(entities[index]) {
                control.target = entities[target as usize];
            }
        }
        entities
    }

    /// A part that holds a model comes before that model's parts.
    fn parts_top_down(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(self.parts.keys().copied());
        if !order.is_empty() {
            let depths = super::parents::depths(&self.parents);
            order.sort_by_key(|&index| depths[index]);
        }
        order
    }

    /// The part that the row at `index` stands for, unless it or the model under `root` is gone.
    pub fn find_part(&self, index: usize, root: Entity, world: &World) -> Option<Entity> {
        let row = &self.parts[&index];
        let instance = world.get::<&ModelInstance>(root).ok()?;
        let is_same_model = instance.model().source() == self.resolver.model(row.root)?.source();
        instance
            .parts()
            .get(row.part)
            .copied()
            .filter(|&part| is_same_model && world.contains(part))
    }

    fn change_part(&mut self, index: usize, part: Entity, world: &mut World) {
        let mut builder = EntityBuilder::new();
        add(&mut builder, world.get::<&Transform>(part).ok().map(|it| *it));
        add(&mut builder, world.get::<&MorphWeights>(part).ok().map(|it| MorphWeights::clone(&it)));
        self.override_part(index, &mut builder);
        _ = world.insert(part, builder.build());
        if self.parts[&index].is_shown {
            _ = world.remove_one::<Hidden>(part);
        }
        self.resolver.spawn(index, part, world);
    }

    /// Lays the keys of the row at `index` over the components of its part.
    pub fn override_part(&mut self, index: usize, part: &mut EntityBuilder) {
        let base = part.get::<&Transform>().copied().unwrap_or_default();
        self.take_components(index, part);
        part.add(self.parts[&index].transform.over(base));
        if let (Some(own), Some(weights)) =
            (part.get_mut::<&mut MorphWeights>(), self.morph_weights.get(&index))
            && own.len() == weights.len()
        {
            own.iter_mut().zip(weights).for_each(|(own, &Json(weight))| *own = weight);
        }
    }

    /// What the scene or its models had that was left out, or is probably a mistake. The scene's own
    /// warnings name `file`.
    pub fn warnings(&mut self, file: &Path, entities: &[Entity], world: &World) -> Vec<String> {
        for (&index, weights) in
            self.morph_weights.iter().filter(|it| world.contains(entities[*it.0]))
        {
            let targets = world.get::<&MorphWeights>(entities[index]).map_or(0, |own| own.len());
            if targets != weights.len() {
                self.warnings.push(format!(
                    "entity {index}: {} `morph_weights` for {targets} morph targets are left out",
                    weights.len()
                ));
            }
        }
        let has_viewports = world.query::<&Viewport>().iter().len() > 0;
        for (index, &entity) in entities.iter().enumerate().filter(|_| has_viewports) {
            if world.satisfies::<&Viewport>(entity) && !world.satisfies::<&Camera>(entity) {
                self.warnings
                    .push(format!("entity {index}: `viewport` does nothing without a `camera`"));
            }
        }
        let of_models =
            BTreeSet::from_iter(self.resolver.roots().chain(self.parts.keys().copied()));
        let lacks_mesh = |entity| world.contains(entity) && !world.satisfies::<&Mesh>(entity);
        for index in of_models.into_iter().filter(|&index| lacks_mesh(entities[index])) {
            let row = &self.rows[index];
            if row.tint.is_some() || row.material.is_some() {
                self.warnings.push(format!("entity {index}: `tint` and `material` {NEED_A_MESH}"));
            }
            if row.no_shadow_casting || row.no_shadow_receiving {
                let keys = "`cast_shadows` and `receive_shadows`";
                self.warnings.push(format!("entity {index}: {keys} {NEED_A_MESH}"));
            }
        }
        let mut warnings = self.resolver.warnings();
        warnings.extend(self.warnings.iter().map(|it| format!("{}: {it}", file.display())));
        warnings
    }

    /// Moves the components of the row at `index` into `builder`.
    pub fn take_components(&mut self, index: usize, builder: &mut EntityBuilder) {
        let row = &mut self.rows[index];
        builder.add(row.transform);
        add(builder, row.name.take());
        add(builder, row.spin);
        add(builder, row.tint);
        add(builder, row.is_smooth.then(Smooth::default));
        add(builder, row.no_shadow_casting.then_some(NoShadowCasting));
        add(builder, row.no_shadow_receiving.then_some(NoShadowReceiving));
        add(builder, row.mesh.map(|mesh| self.meshes[mesh as usize].clone()));
        add(builder, row.material.map(|material| self.materials[material as usize].clone()));
        if let Some(mut extras) = self.extras.remove(&index) {
            builder.add_bundle(extras.build());
        }
    }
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
