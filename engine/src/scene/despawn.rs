//! Despawning entities together with their descendants.
//!
//! A game may change any [`Parent`] at any time, so no list of children is kept. Descendants are
//! found by scanning the parents: against a few ids at once for a small tree, and else against a bit set.

use std::collections::{HashMap, HashSet};

use hecs::{Entity, World};

use super::hierarchy::{Parent, ancestry};
use crate::transform::Transform;

/// Each scan finds at least one more level of a tree. After this many, it is faster to index every
/// entity's children.
const MOST_SCANS: usize = 32;

/// A level of a small tree has at most this many entities, and the tree at most this many levels.
const SMALL_WIDTH: usize = 4;
const SMALL_DEPTH: usize = 4;

/// All that is left of an entity which the inspector has deleted, for as long as that can be undone.
pub(crate) struct Deleted;

/// Despawns `roots` and everything below them, depth first.
pub(crate) fn despawn_trees(world: &mut World, roots: impl IntoIterator<Item = Entity>) {
    let mut stack = Vec::from_iter(roots.into_iter().filter(|&root| world.contains(root)));
    if stack.is_empty() {
        return;
    }
    let mut children: HashMap<Entity, Vec<Entity>> = HashMap::new();
    for (child, parent) in
        links_of_small_tree(world, &stack).unwrap_or_else(|| links_below(world, &stack))
    {
        children.entry(parent).or_default().push(child);
    }
    while let Some(entity) = stack.pop() {
        if world.despawn(entity).is_ok() {
            stack.extend(children.remove(&entity).unwrap_or_default());
        }
    }
}

/// Despawns these entities alone. A child of one stays where it is, below the nearest ancestor that is left.
pub(crate) fn despawn_sparing_children(world: &mut World, entities: &[Entity]) {
    let doomed: HashSet<Entity> =
        entities.iter().copied().filter(|&it| world.contains(it)).collect();
    if doomed.is_empty() {
        return;
    }
    let links = world.query_mut::<(Entity, &Parent)>().into_iter();
    let spared =
        links.filter(|(child, parent)| doomed.contains(&parent.0) && !doomed.contains(child));
    for child in Vec::from_iter(spared.map(|(child, _)| child)) {
        let own = |entity| world.get::<&Transform>(entity).map_or(Transform::IDENTITY, |it| *it);
        let mut matrix = own(child).affine();
        let mut heir = None;
        for ancestor in ancestry(world, child).skip(1) {
            if !doomed.contains(&ancestor) {
                heir = Some(ancestor);
                break;
            }
            matrix = own(ancestor).affine() * matrix;
        }
        let (scale, rotation, position) = matrix.to_scale_rotation_translation();
        if let Ok(mut transform) = world.get::<&mut Transform>(child) {
            // A scale of zero leaves no rotation to be found.
            let rotation =
                if rotation.is_finite() { rotation.normalize() } else { transform.rotation };
            *transform = Transform { position, rotation, scale };
        }
        match heir {
            Some(heir) => _ = world.insert_one(child, Parent(heir)),
            None => _ = world.remove_one::<Parent>(child),
        }
    }
    entities.iter().for_each(|&entity| _ = world.despawn(entity));
}

/// Like [`links_below`], and several times as fast. `None` if the tree turns out not to be small.
fn links_of_small_tree(world: &World, roots: &[Entity]) -> Option<Vec<(Entity, Entity)>> {
    let mut links = Vec::new();
    let mut level = roots.to_vec();
    for _ in 0..SMALL_DEPTH {
        let first = links.len();
        match *level {
            [a] => add_children(world, [a], &mut links),
            [a, b] => add_children(world, [a, b], &mut links),
            [a, b, c] => add_children(world, [a, b, c], &mut links),
            [a, b, c, d] => add_children::<SMALL_WIDTH>(world, [a, b, c, d], &mut links),
            _ => return None,
        }
        if links.len() == first {
            return Some(links);
        }
        level.clear();
        level.extend(links[first..].iter().map(|&(child, _)| child));
    }
    None
}

/// Adds each child of `parents` with its parent, in the order of a query.
fn add_children<const N: usize>(
    world: &World,
    parents: [Entity; N],
    links: &mut Vec<(Entity, Entity)>,
) {
    /// Parents that are compared with no branch between them, so that the compiler can use SIMD.
    const RUN: usize = 256;
    let ids = parents.map(Entity::id);
    let is_wanted =
        |parent: &Parent| ids.iter().fold(0, |any, &id| any | u32::from(parent.0.id() == id));
    // Both go through the same archetypes in the same order, and a batch is made without being read.
    let mut query = world.query::<(Entity, &Parent)>();
    let mut batches = query.iter_batched(RUN as u32);
    for column in world.archetypes().filter_map(|archetype| archetype.get::<&Parent>()) {
        for (run, batch) in column.chunks(RUN).zip(&mut batches) {
            if run.iter().fold(0, |any, parent| any | is_wanted(parent)) != 0 {
                let found = batch.filter(|(_, parent)| parents.contains(&parent.0));
                links.extend(found.map(|(child, parent)| (child, parent.0)));
            }
        }
    }
}

/// Every descendant of `roots` with its parent, in the order of a query. There may be others too,
/// such as an orphan whose parent once had the id of a descendant.
fn links_below(world: &mut World, roots: &[Entity]) -> Vec<(Entity, Entity)> {
    let (mut found, mut links) = (IdSet::default(), Vec::new());
    roots.iter().for_each(|&root| _ = found.insert(root));
    for _ in 0..MOST_SCANS {
        let mut has_grown = false;
        links.clear();
        for (child, &Parent(parent)) in world.query_mut::<(Entity, &Parent)>() {
            if found.contains(parent) {
                links.push((child, parent));
                has_grown |= found.insert(child);
            }
        }
        if !has_grown {
            return links;
        }
    }
    world.query_mut::<(Entity, &Parent)>().into_iter().map(|(child, it)| (child, it.0)).collect()
}

/// A bit for each entity id.
#[derive(Default)]
struct IdSet(Vec<u64>);

impl IdSet {
    #[inline]
    fn contains(&self, entity: Entity) -> bool {
        let id = entity.id() as usize;
        self.0.get(id / 64).is_some_and(|word| word >> (id % 64) & 1 != 0)
    }

    /// Returns whether the id is new.
    fn insert(&mut self, entity: Entity) -> bool {
        let (id, is_new) = (entity.id() as usize, !self.contains(entity));
        self.0.resize(self.0.len().max(id / 64 + 1), 0);
        self.0[id / 64] |= 1 << (id % 64);
        is_new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_below(world: &World, entity: Entity, roots: &[Entity]) -> bool {
        let parent = |&entity: &Entity| Some(world.get::<&Parent>(entity).ok()?.0);
        let mut chain = std::iter::successors(Some(entity), parent).take(world.len() as usize);
        chain.any(|above| world.contains(above) && roots.contains(&above))
    }

    #[test]
    fn exactly_the_roots_and_their_descendants_go_among_orphans_cycles_and_reused_ids() {
        let random = &mut fastrand::Rng::with_seed(1);
        let (mut world, mut all) = (World::new(), vec![Entity::DANGLING]);
        for _ in 0..200 {
            all.extend((0..12).map(|_| world.spawn(())));
            let mut pick = || all[random.usize(all.len().saturating_sub(60)..all.len())];
            (0..20).for_each(|_| _ = world.insert_one(pick(), Parent(pick())));
            _ = world.despawn(pick());
            let roots = [pick(), pick(), pick()];
            let roots = &roots[..1 + all.len() / 12 % 3];
            let alive = |world: &World| {
                Vec::from_iter(all.iter().copied().filter(|&it| world.contains(it)))
            };
            let mut expected = alive(&world);
            expected.retain(|&entity| !is_below(&world, entity, roots));
            despawn_trees(&mut world, roots.iter().copied());
            assert_eq!(alive(&world), expected);
        }
    }

    #[test]
    fn a_chain_of_100_000_goes_though_each_scan_finds_only_one_link() {
        let mut world = World::new();
        let chain = Vec::from_iter((0..100_000).map(|_| world.spawn(())));
        chain.windows(2).for_each(|pair| world.insert_one(pair[0], Parent(pair[1])).unwrap());
        despawn_trees(&mut world, [chain[99_996]]);
        assert_eq!(world.len(), 3);
        assert!(world.contains(chain[99_997]));
    }
}
