//! Parents, and the world transforms that they give their children.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::Relaxed};

use glam::Affine3;
use hecs::{Entity, PreparedView, World};

use crate::recycle::{ViewTable, with_view};
use crate::transform::Transform;
use crate::workers::{BATCH, Workers};

/// Makes an entity's [`Transform`] relative to another entity's.
///
/// An entity whose parent is gone, or that is its own ancestor, has no place and is not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// Parents that a worker follows for one child. Longer chains are finished in one serial pass,
/// which visits each link once.
const SHORT_CHAIN: u32 = 16;

type Link = (Option<&'static Transform>, Option<&'static Parent>);
type Links<'w> = PreparedView<'w, Link>;

/// An entity's own matrix and its parent, or `None` if it is gone.
#[inline]
fn link(links: &Links<'_>, entity: Entity) -> Option<(Affine3, Option<Entity>)> {
    let (transform, parent) = links.get(entity)?;
    Some((transform.map_or(Affine3::IDENTITY, Transform::affine), parent.map(|parent| parent.0)))
}

/// From the entity's own space to the world, as things stand now.
pub(crate) fn world_transform(world: &World, entity: Entity) -> Option<Affine3> {
    let (mut matrix, mut above) = (Affine3::IDENTITY, Some(entity));
    // A chain of more links than there are entities is a cycle.
    for _ in 0..=world.len() {
        let Some(entity) = above else { return Some(matrix) };
        let entity = world.entity(entity).ok()?;
        if let Some(transform) = entity.get::<&Transform>() {
            matrix = transform.affine() * matrix;
        }
        above = entity.get::<&Parent>().map(|parent| parent.0);
    }
    None
}

/// An entity, then its parent, and so on.
pub(crate) fn ancestry(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    let parent = |&child: &Entity| world.get::<&Parent>(child).ok().map(|parent| parent.0);
    // A line of more entities than there are is a cycle.
    std::iter::successors(Some(entity), parent).take(world.len() as usize)
}

/// An entity and all below it, with parents before their children.
pub(crate) fn tree(world: &World, root: Entity) -> Vec<Entity> {
    let mut children = world.query::<(&Parent, Entity)>();
    // Leaving the root out breaks any ring that it is in.
    let others = children.iter().filter(|&(_, child)| child != root);
    let mut links = Vec::from_iter(others.map(|(parent, child)| (parent.0, child)));
    links.sort_unstable();
    let mut tree = vec![root];
    let mut visited = 0;
    while let Some(&parent) = tree.get(visited) {
        let own = links[links.partition_point(|link| link.0 < parent)..].iter();
        tree.extend(own.take_while(|link| link.0 == parent).map(|link| link.1));
        visited += 1;
    }
    tree
}

#[derive(Clone, Copy)]
enum Place {
    At(Affine3),
    /// An ancestor is gone, or the chain is a cycle.
    Nowhere,
    /// Too deep for a worker.
    Pending,
}

/// The world transform of every entity with a [`Parent`], as of the last update. Roots need no
/// entry, which saves most of the memory traffic of a large flat scene.
#[derive(Default)]
pub(crate) struct Hierarchy {
    children: Vec<(Entity, Place)>,
    /// By entity id, an index into `children`. It may be stale, so the entity there is compared.
    slots: Vec<AtomicU32>,
    chain: Vec<usize>,
    /// Whether any child has lost its parent.
    pub has_orphans: bool,
}

impl Hierarchy {
    /// Places every child.
    pub fn update(&mut self, world: &World, workers: &Workers) {
        let families = world.archetypes().filter(|archetype| archetype.has::<Parent>());
        let room =
            families.map(|archetype| (archetype.len() as usize).next_multiple_of(BATCH)).sum();
        self.children.resize(room, (Entity::DANGLING, Place::Nowhere));
        self.has_orphans = false;
        if room == 0 {
            return;
        }
        thread_local!(static TABLE: ViewTable<Link> = ViewTable::default());
        with_view(&TABLE, world, |links| {
            let (slots_needed, any_pending) = self.place_short_chains(world, &links, workers);
            if slots_needed > self.slots.len() {
                self.slots.resize_with(slots_needed.next_power_of_two(), AtomicU32::default);
                self.place_short_chains(world, &links, workers);
            }
            if any_pending {
                (0..room).for_each(|slot| self.place_long_chain(slot, &links));
            }
        });
    }

    /// The world transform of the child that has this id now; not finite if it has no place.
    #[inline]
    pub fn child_with_id(&self, id: u32) -> &Affine3 {
        let slot = self.slots.get(id as usize).map(|slot| slot.load(Relaxed) as usize);
        match slot.and_then(|slot| self.children.get(slot)) {
            Some((entity, Place::At(matrix))) if entity.id() == id => matrix,
            _ => &Affine3::NAN,
        }
    }

    /// The world transform of a child, if it had a place at the last update.
    #[inline]
    pub fn child(&self, entity: Entity) -> Option<&Affine3> {
        match &self.children[self.slot(entity)?].1 {
            Place::At(matrix) => Some(matrix),
            _ => None,
        }
    }

    /// The world transform of any entity, given its components.
    #[inline]
    pub fn place(
        &self,
        entity: Entity,
        own: Option<&Transform>,
        parent: Option<&Parent>,
    ) -> Option<Affine3> {
        match parent {
            Some(_) => self.child(entity).copied(),
            None => Some(own.map_or(Affine3::IDENTITY, Transform::affine)),
        }
    }

    #[inline]
    fn slot(&self, entity: Entity) -> Option<usize> {
        let slot = self.slots.get(entity.id() as usize)?.load(Relaxed) as usize;
        (self.children.get(slot)?.0 == entity).then_some(slot)
    }

    /// Returns the length that `slots` must have, and whether any child was left pending.
    fn place_short_chains(
        &mut self,
        world: &World,
        links: &Links<'_>,
        workers: &Workers,
    ) -> (usize, bool) {
        let (slots_needed, any_pending) = (AtomicUsize::new(0), AtomicBool::new(false));
        let has_orphans = AtomicBool::new(false);
        let mut query = world.query::<(Entity, Option<&Transform>, &Parent)>();
        let batches = query.iter_batched(BATCH as u32).zip(self.children.chunks_mut(BATCH));
        workers.for_each(batches.enumerate(), |(index, (batch, places))| {
            // Siblings are usually neighbours, so their parent is found once.
            let mut last = (Entity::DANGLING, Place::Nowhere);
            let (mut filled, mut highest_id) = (0, 0);
            for (entity, transform, &Parent(parent)) in batch {
                if parent != last.0 {
                    last = (parent, follow(links, parent, SHORT_CHAIN));
                    match last.1 {
                        Place::Pending => any_pending.store(true, Relaxed),
                        Place::Nowhere => has_orphans.store(true, Relaxed),
                        Place::At(_) => {}
                    }
                }
                let own = transform.map_or(Affine3::IDENTITY, Transform::affine);
                places[filled] = (entity, last.1.then(own));
                if let Some(slot) = self.slots.get(entity.id() as usize) {
                    slot.store((index * BATCH + filled) as u32, Relaxed);
                }
                highest_id = highest_id.max(entity.id());
                filled += 1;
            }
            places[filled..].fill((Entity::DANGLING, Place::Nowhere));
            slots_needed.fetch_max(highest_id as usize + 1, Relaxed);
        });
        self.has_orphans = has_orphans.into_inner();
        (slots_needed.into_inner(), any_pending.into_inner())
    }

    /// Climbs from `slot` to the first ancestor that is settled, then places the way back down.
    fn place_long_chain(&mut self, mut slot: usize, links: &Links<'_>) {
        while let (entity, Place::Pending) = self.children[slot] {
            // Marked first, so that a cycle ends when it comes round.
            self.children[slot].1 = Place::Nowhere;
            self.chain.push(slot);
            let parent = links.get(entity).and_then(|(_, parent)| self.slot(parent?.0));
            slot = parent.unwrap_or(slot);
        }
        let mut above = self.children[slot].1;
        while let Some(slot) = self.chain.pop() {
            let (entity, place) = &mut self.children[slot];
            above = link(links, *entity).map_or(Place::Nowhere, |(own, _)| above.then(own));
            *place = above;
        }
    }
}

impl Place {
    #[inline]
    fn then(self, own: Affine3) -> Self {
        match self {
            Self::At(above) => Self::At(above * own),
            unplaced => unplaced,
        }
    }
}

fn follow(links: &Links<'_>, entity: Entity, patience: u32) -> Place {
    match link(links, entity) {
        None => Place::Nowhere,
        Some((own, None)) => Place::At(own),
        Some(_) if patience == 0 => Place::Pending,
        Some((own, Some(parent))) => follow(links, parent, patience - 1).then(own),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn updated(world: &World) -> Hierarchy {
        let mut hierarchy = Hierarchy::default();
        hierarchy.update(world, &Workers::new(Some(3), Default::default()).unwrap());
        hierarchy
    }

    fn chain(world: &mut World, links: usize) -> Vec<Entity> {
        let entities =
            Vec::from_iter((0..links).map(|_| world.spawn((Transform::at(1.0, 0.0, 0.0),))));
        for pair in entities.windows(2) {
            world.insert_one(pair[0], Parent(pair[1])).unwrap();
        }
        entities
    }

    #[test]
    fn a_chain_of_100_000_adds_up() {
        let mut world = World::new();
        let leaf = chain(&mut world, 100_000)[0];
        assert_eq!(updated(&world).child(leaf).unwrap().translation.x, 100_000.0);
        assert_eq!(world_transform(&world, leaf).unwrap().translation.x, 100_000.0);
    }

    #[test]
    fn cycles_and_orphans_have_no_place() {
        for links in [2, 5, 100] {
            let mut world = World::new();
            let (cycle, orphans) = (chain(&mut world, links), chain(&mut world, links));
            world.insert_one(cycle[links - 1], Parent(cycle[links / 2])).unwrap();
            world.despawn(orphans[links - 1]).unwrap();
            let hierarchy = updated(&world);
            for &entity in cycle.iter().chain(&orphans) {
                assert_eq!(hierarchy.child(entity), None);
                assert_eq!(world_transform(&world, entity), None);
            }
        }
    }
}
