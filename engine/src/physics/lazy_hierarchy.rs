//! Where entities with parents are in the world, for queries between two drawn frames.

use std::cell::{Cell, OnceCell};

use glam::Affine3;
use hecs::{Entity, PreparedView, World};

use crate::recycle::{ViewTable, with_view};
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Layers, Parent, Transform};
use crate::workers::Workers;

/// The most parents that are followed for one entity. A longer chain updates the whole hierarchy.
const SHORT_CHAIN: u32 = 16;

/// The world transforms of all children, found when they are first asked for.
#[derive(Default)]
pub(super) struct LazyHierarchy {
    current: OnceCell<Hierarchy>,
    /// Kept for its memory.
    outdated: Cell<Hierarchy>,
}

impl LazyHierarchy {
    pub fn get(&self, world: &World, workers: &Workers) -> &Hierarchy {
        self.current.get_or_init(|| {
            let mut hierarchy = self.outdated.take();
            hierarchy.update(world, workers);
            hierarchy
        })
    }

    pub fn invalidate(&mut self) {
        if let Some(hierarchy) = self.current.take() {
            self.outdated.set(hierarchy);
        }
    }

    /// Lets `work` ask where some parents are, without paying for the rest of the hierarchy.
    pub fn with_parents(
        &self,
        world: &World,
        workers: &Workers,
        work: impl FnOnce(ParentTransforms<'_>),
    ) {
        thread_local!(static TABLE: ViewTable<Link> = ViewTable::default());
        with_view(&TABLE, world, |links| {
            let all = || self.get(world, workers);
            work(ParentTransforms {
                world,
                links: &links,
                all: &all,
                last: (Entity::DANGLING, None),
            });
        });
    }
}

type Link = (Option<&'static Transform>, Option<&'static Parent>, Option<&'static Layers>);

/// What a parent hands down to its children.
#[derive(Clone, Copy)]
pub(super) struct Inheritance {
    /// Its world transform.
    pub matrix: Affine3,
    pub layers: Layers,
}

pub(super) struct ParentTransforms<'a> {
    world: &'a World,
    links: &'a PreparedView<'a, Link>,
    all: &'a dyn Fn() -> &'a Hierarchy,
    /// Siblings are usually neighbours, so the last parent is remembered.
    last: (Entity, Option<Inheritance>),
}

impl ParentTransforms<'_> {
    /// `None` for a parent that is gone, or its own ancestor.
    #[inline]
    pub fn get(&mut self, parent: Entity) -> Option<&Inheritance> {
        if self.last.0 != parent {
            self.last = (parent, self.follow(parent, SHORT_CHAIN));
        }
        self.last.1.as_ref()
    }

    fn follow(&self, entity: Entity, links_left: u32) -> Option<Inheritance> {
        let (transform, parent, layers) = self.links.get(entity)?;
        let own = transform.map_or(Affine3::IDENTITY, Transform::affine);
        let (matrix, inherited) = match parent {
            None => (own, Layers::USUAL),
            Some(_) if links_left == 0 => (*(self.all)().child(entity)?, self.far_layers(entity)),
            Some(parent) => {
                let above = self.follow(parent.0, links_left - 1)?;
                (above.matrix * own, above.layers)
            }
        };
        Some(Inheritance { matrix, layers: layers.copied().unwrap_or(inherited) })
    }

    /// A long chain is climbed only in a world that has layers.
    fn far_layers(&self, entity: Entity) -> Layers {
        let has_layers = self.world.query::<&Layers>().iter().len() > 0;
        if has_layers { Layers::of(self.world, entity) } else { Layers::USUAL }
    }
}
