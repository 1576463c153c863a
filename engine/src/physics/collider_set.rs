//! The world's colliders as they were last seen, and which of them have changed.
//!
//! hecs does not record changes, so they are found by comparing each collider's components with a
//! copy. That is all that a still collider costs.

use glam::Affine3;
use hecs::{Entity, Without, World};

use super::broad_phase::BroadPhase;
use super::collider::Collider;
use super::lazy_hierarchy::LazyHierarchy;
use super::proxy::{Proxy, with_mesh};
use crate::geometry::Aabb;
use crate::mesh::Mesh;
use crate::scene::{Layers, Parent, Transform};
use crate::workers::Workers;

const NO_SLOT: u32 = u32::MAX;

type Placed<'a> = (Entity, &'a Transform, &'a Collider, Option<&'a Layers>);

/// The bits of all that a proxy is made from, apart from its parent's matrix. Unlike floats, bits
/// are compared many at a time, and NaN equals itself.
#[derive(Clone, Copy)]
struct Source {
    entity: Entity,
    transform: [u32; 10],
    collider: [u32; 8],
    layers: Layers,
    is_child: bool,
}

impl Source {
    #[inline]
    fn new(
        world: &World,
        entity: Entity,
        transform: &Transform,
        collider: &Collider,
        layers: Layers,
        is_child: bool,
    ) -> Self {
        let Transform { position: p, rotation: r, scale: s } = transform;
        let transform = [p.x, p.y, p.z, r.x, r.y, r.z, r.w, s.x, s.y, s.z].map(f32::to_bits);
        // The proxy keeps its mesh alive, so no other can take its identity.
        let mesh = || with_mesh(world, entity, Mesh::identity).unwrap_or(0) as u64;
        Self { entity, transform, collider: collider.to_bits(mesh), layers, is_child }
    }

    #[inline]
    fn matches(&self, other: &Self) -> bool {
        (self.entity == other.entity)
            & (self.is_child == other.is_child)
            & (self.layers == other.layers)
            & same_bits(&self.transform, &other.transform)
            & same_bits(&self.collider, &other.collider)
    }
}

#[inline]
fn same_bits<const N: usize>(a: &[u32; N], b: &[u32; N]) -> bool {
    a.iter().zip(b).fold(0, |differing, (a, b)| differing | a ^ b) == 0
}

/// Each entity with a [`Collider`] and a [`Transform`] has a slot, which indexes the lists here.
#[derive(Default)]
pub(super) struct ColliderSet {
    /// By entity id.
    slots: Vec<u32>,
    free_slots: Vec<u32>,
    /// What is compared in every update is kept apart from the rest, to read less memory.
    sources: Vec<Option<Source>>,
    parent_matrices: Vec<[u32; 12]>,
    is_seen: Vec<bool>,
    /// `None` for a collider whose parent is gone, or one that is not finite.
    proxies: Vec<Option<Proxy>>,
    /// How many times each proxy has been set.
    versions: Vec<u32>,
    broad_phase: BroadPhase,
    /// The entities that have come, gone or moved since [`ColliderSet::forget_changes`].
    changed: Vec<Entity>,
    is_changed: Vec<bool>,
}

impl ColliderSet {
    /// Catches up with the world.
    pub fn update(&mut self, world: &World, workers: &Workers, hierarchy: &LazyHierarchy) {
        self.is_seen.fill(false);
        let mut roots = world.query::<Without<Placed<'_>, &Parent>>();
        roots.iter().for_each(|(entity, transform, collider, layers)| {
            let layers = layers.copied().unwrap_or(Layers::USUAL);
            let source = Source::new(world, entity, transform, collider, layers, false);
            if self.see(&source).is_none() {
                self.store(world, source, collider, Some(&transform.affine()));
            }
        });

        let mut children = world.query::<(Placed<'_>, &Parent)>();
        if children.iter().next().is_some() {
            hierarchy.with_parents(world, workers, |mut parents| {
                children.iter().for_each(|((entity, transform, collider, layers), parent)| {
                    let above = parents.get(parent.0);
                    let layers = layers.copied().or(above.map(|it| it.layers));
                    let layers = layers.unwrap_or(Layers::USUAL);
                    let above = above.map(|it| &it.matrix);
                    let bits = above.unwrap_or(&Affine3::NAN).to_cols_array().map(f32::to_bits);
                    let source = Source::new(world, entity, transform, collider, layers, true);
                    if !self
                        .see(&source)
                        .is_some_and(|it| same_bits(&self.parent_matrices[it], &bits))
                    {
                        let place = above.map(|above| *above * transform.affine());
                        let slot = self.store(world, source, collider, place.as_ref());
                        self.parent_matrices[slot] = bits;
                    }
                });
            });
        }

        let seen: usize = self.is_seen.iter().map(|&is_seen| usize::from(is_seen)).sum();
        if seen < self.len() {
            (0..self.is_seen.len()).for_each(|slot| self.remove_unless_seen(slot));
        }
        self.broad_phase.commit();
    }

    /// The slot of a collider that is still as it was.
    #[inline]
    fn see(&mut self, source: &Source) -> Option<usize> {
        let slot = *self.slots.get(source.entity.id() as usize)? as usize;
        self.sources.get(slot)?.as_ref().filter(|known| known.matches(source))?;
        self.is_seen[slot] = true;
        Some(slot)
    }

    /// Takes note of a collider that is new or has changed, and returns its slot.
    #[inline(never)]
    fn store(
        &mut self,
        world: &World,
        source: Source,
        collider: &Collider,
        place: Option<&Affine3>,
    ) -> usize {
        let (entity, id) = (source.entity, source.entity.id() as usize);
        self.slots.resize(self.slots.len().max(id + 1), NO_SLOT);
        if self.slots[id] == NO_SLOT {
            self.slots[id] = self.free_slots.pop().unwrap_or_else(|| self.add_slot());
        }
        let slot = self.slots[id] as usize;
        if let Some(earlier) = self.sources[slot].replace(source).filter(|it| it.entity != entity) {
            self.mark_changed(slot, earlier.entity);
            self.is_changed[slot] = false;
        }
        self.is_seen[slot] = true;
        self.set_proxy(
            slot,
            entity,
            place.and_then(|place| Proxy::new(world, entity, collider, source.layers, place)),
        );
        slot
    }

    fn add_slot(&mut self) -> u32 {
        self.sources.push(None);
        self.parent_matrices.push(Default::default());
        self.is_seen.push(false);
        self.proxies.push(None);
        self.versions.push(0);
        self.is_changed.push(false);
        self.sources.len() as u32 - 1
    }

    fn remove_unless_seen(&mut self, slot: usize) {
        if !self.is_seen[slot]
            && let Some(Source { entity, .. }) = self.sources[slot].take()
        {
            self.set_proxy(slot, entity, None);
            self.is_changed[slot] = false;
            self.slots[entity.id() as usize] = NO_SLOT;
            self.free_slots.push(slot as u32);
        }
    }

    fn set_proxy(&mut self, slot: usize, entity: Entity, proxy: Option<Proxy>) {
        match (&proxy, &self.proxies[slot]) {
            (None, _) => self.broad_phase.remove(slot),
            (Some(new), old) => {
                let from = old.as_ref().unwrap_or(new).bounds.center();
                self.broad_phase.set(slot, new.bounds, new.bounds.center() - from);
            }
        }
        self.proxies[slot] = proxy;
        self.versions[slot] = self.versions[slot].wrapping_add(1);
        self.mark_changed(slot, entity);
    }

    fn mark_changed(&mut self, slot: usize, entity: Entity) {
        if !std::mem::replace(&mut self.is_changed[slot], true) {
            self.changed.push(entity);
        }
    }

    /// Moves one collider ahead of the next update, if it is in the set.
    pub fn replace(&mut self, proxy: Proxy) {
        let Some(slot) = self.slot_of(proxy.entity) else { return };
        if let Some(source) = &mut self.sources[slot] {
            // No collider has these bits, so the next update looks again wherever the entity is.
            source.collider = [u32::MAX; 8];
        }
        self.set_proxy(slot, proxy.entity, Some(proxy));
        self.broad_phase.commit();
    }

    fn slot_of(&self, entity: Entity) -> Option<usize> {
        let slot = *self.slots.get(entity.id() as usize)? as usize;
        (self.sources.get(slot)?.as_ref()?.entity == entity).then_some(slot)
    }

    pub fn len(&self) -> usize {
        self.sources.len() - self.free_slots.len()
    }

    pub fn get(&self, entity: Entity) -> Option<&Proxy> {
        self.proxies[self.slot_of(entity)?].as_ref()
    }

    /// Leaves each entity in [`ColliderSet::changed`] once, in order of id.
    pub fn sort_changes(&mut self) {
        self.changed.sort_unstable();
        self.changed.dedup();
    }

    pub fn changed(&self) -> &[Entity] {
        &self.changed
    }

    /// Whether an entity is among the [`ColliderSet::changed`], given that it is or was in the set.
    pub fn has_changed(&self, entity: Entity) -> bool {
        self.slot_of(entity).is_none_or(|slot| self.is_changed[slot])
    }

    pub fn forget_changes(&mut self) {
        while let Some(entity) = self.changed.pop() {
            if let Some(slot) = self.slot_of(entity) {
                self.is_changed[slot] = false;
            }
        }
    }

    /// What is in each slot, after a number that changes whenever that does.
    #[cfg(any(feature = "navigation", feature = "rigid-bodies"))]
    pub fn slots(&self) -> impl ExactSizeIterator<Item = (u32, Option<&Proxy>)> {
        self.versions.iter().copied().zip(self.proxies.iter().map(Option::as_ref))
    }

    /// Counts an entity among the changed, if it is in the set.
    #[cfg(feature = "rigid-bodies")]
    pub fn touch(&mut self, entity: Entity) {
        if let Some(slot) = self.slot_of(entity) {
            self.mark_changed(slot, entity);
        }
    }

    /// Counts every collider as new.
    pub fn mark_all_changed(&mut self) {
        for slot in 0..self.sources.len() {
            if let Some(Source { entity, .. }) = self.sources[slot] {
                self.mark_changed(slot, entity);
            }
        }
    }

    /// Visits each collider whose bounds touch `bounds`, in no particular order.
    pub fn near(&self, bounds: Aabb, visit: impl FnMut(&Proxy)) {
        self.search(|other| bounds.touches(other), visit);
    }

    /// Visits each collider whose bounds `test` takes. It must take every box around those too.
    pub fn search(&self, test: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(&Proxy)) {
        self.broad_phase.search(&test, &mut |slot| {
            if let Some(proxy) = self.proxies[slot].as_ref().filter(|proxy| test(&proxy.bounds)) {
                visit(proxy);
            }
        });
    }
}
