//! The second step of loading, which spawns what was read and cannot fail.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use hecs::{Entity, EntityBuilder, World};

use super::instance::PrefabInstance;
use super::places::Places;
use super::plan::{Plan, add};
use super::values::Json;
use crate::assets::ModelInstance;
use crate::error::Error;
use crate::input::FollowControl;
use crate::loaded::Loaded;
use crate::mesh::Mesh;
use crate::scene::despawn::despawn_trees;
use crate::scene::{Camera, Hidden, MorphWeights, Parent, Transform, Viewport};

const NEED_A_MESH: &str = "do nothing without a mesh; put them on a `part` that has one";

/// Spawns the newest version of a prefab under `root`, in place of any that it has.
pub(super) fn instantiate(
    prefab: &Loaded<Plan>,
    root: Entity,
    world: &mut World,
) -> PrefabInstance {
    if let Ok(earlier) = world.remove_one::<PrefabInstance>(root) {
        despawn_trees(world, earlier.entities.iter().copied());
    }
    let plan = prefab.latest();
    let entities = plan.spawn_rows(world, Some(root));
    plan.spawn_prefabs(&entities, world);
    let instance = PrefabInstance { plan, entities: entities.into() };
    _ = world.insert_one(root, instance.clone());
    instance
}

impl Plan {
    /// Adds the entities to the world, and returns them in the list's order.
    pub fn spawn(&self, world: &mut World) -> Vec<Entity> {
        reuse_ids_in_order(world);
        let entities = self.spawn_rows(world, None);
        self.spawn_prefabs(&entities, world);
        entities
    }

    fn spawn_prefabs(&self, entities: &[Entity], world: &mut World) {
        for (&index, prefab) in &self.prefabs {
            instantiate(prefab, entities[index], world);
        }
    }

    /// Those of the entities that have no parent in the list get `root`.
    fn spawn_rows(&self, world: &mut World, root: Option<Entity>) -> Vec<Entity> {
        // Sorting all free ids would be slow for a prefab, so it sorts only those that it takes.
        let count = root.map_or(0, |_| self.rows.len() - self.parts.len());
        let mut reserved = Vec::from_iter(world.reserve_entities(count as u32));
        reserved.sort_unstable_by_key(|entity| Reverse(entity.id()));

        let mut entities = vec![Entity::DANGLING; self.rows.len()];
        let mut builder = EntityBuilder::new();
        for (index, entity) in entities.iter_mut().enumerate() {
            if self.parts.contains_key(&index) {
                continue;
            }
            self.add_components(index, &mut builder);
            // The parent may not exist yet.
            add(&mut builder, self.parents[index].map(|_| Entity::DANGLING).or(root).map(Parent));
            *entity = match reserved.pop() {
                Some(own) => {
                    world.insert(own, builder.build()).expect("it has been reserved");
                    own
                }
                None => world.spawn(builder.build()),
            };
            self.resolver.spawn(index, *entity, world);
        }
        for index in self.parts_top_down() {
            let part = self.find_part(index, entities[self.parts[&index].root], world);
            entities[index] = part.expect("the root has just been given its model");
            self.change_part(index, entities[index], world);
        }

        for (index, (&child, parent)) in entities.iter().zip(&self.parents).enumerate() {
            // A part keeps the parent that its model gave it.
            if let Some(parent) = parent.filter(|_| !self.parts.contains_key(&index))
                && let Ok(link) = world.query_one_mut::<&mut Parent>(child)
            {
                link.0 = entities[parent as usize];
            }
        }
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

    fn change_part(&self, index: usize, part: Entity, world: &mut World) {
        let mut builder = EntityBuilder::new();
        add(&mut builder, world.get::<&Transform>(part).ok().map(|it| *it));
        add(&mut builder, world.get::<&MorphWeights>(part).ok().map(|it| MorphWeights::clone(&it)));
        self.override_part(index, &mut builder);
        _ = world.insert(part, builder.build());
        if self.rows[index].hidden == Some(false) {
            _ = world.remove_one::<Hidden>(part);
        }
        self.resolver.spawn(index, part, world);
    }

    /// Lays the keys of the row at `index` over the components of its part.
    pub fn override_part(&self, index: usize, part: &mut EntityBuilder) {
        let base = part.get::<&Transform>().copied().unwrap_or_default();
        self.add_components(index, part);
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
    pub fn warnings(&self, file: &Path, entities: &[Entity], world: &World) -> Vec<String> {
        let places = Places::new(&self.text);
        let mut own = self.warnings.clone();
        let mut warn = |index, cause: &str| own.push(places.entity(index)(Error::new(cause)));
        for (&index, weights) in
            self.morph_weights.iter().filter(|it| world.contains(entities[*it.0]))
        {
            let targets = world.get::<&MorphWeights>(entities[index]).map_or(0, |own| own.len());
            if targets != weights.len() {
                let count = weights.len();
                warn(
                    index,
                    &format!("{count} `morph_weights` for {targets} morph targets are left out"),
                );
            }
        }
        let has_viewports = world.query::<&Viewport>().iter().len() > 0;
        for (index, &entity) in entities.iter().enumerate().filter(|_| has_viewports) {
            if world.satisfies::<&Viewport>(entity) && !world.satisfies::<&Camera>(entity) {
                warn(index, "`viewport` does nothing without a `camera`");
            }
        }
        let of_models =
            BTreeSet::from_iter(self.resolver.roots().chain(self.parts.keys().copied()));
        let lacks_mesh = |entity| world.contains(entity) && !world.satisfies::<&Mesh>(entity);
        for index in of_models.into_iter().filter(|&index| lacks_mesh(entities[index])) {
            let row = &self.rows[index];
            if row.tint.is_some() || row.material.is_some() {
                warn(index, &format!("`tint` and `material` {NEED_A_MESH}"));
            }
            if (row.no_shadow_casting || row.no_shadow_receiving) && self.parts.contains_key(&index)
            {
                warn(index, &format!("`cast_shadows` and `receive_shadows` {NEED_A_MESH}"));
            }
        }
        let mut warnings = self.resolver.warnings();
        warnings.extend(own.into_iter().map(|it| it.at(file.display()).to_string()));
        warnings
    }

    /// The same for a prefab, which is warned of once, however many instances it gets.
    pub fn prefab_warnings(&self, file: &Path) -> Vec<String> {
        let mut world = World::new();
        let entities = self.spawn_rows(&mut world, None);
        self.warnings(file, &entities, &world)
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
