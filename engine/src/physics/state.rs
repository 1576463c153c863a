//! What rays and collisions keep between calls, and the questions that they answer.

use std::cell::{Cell, OnceCell};
use std::iter::successors;

use glam::{Affine3, Vec3};
use hecs::{Entity, Query, Without, World};

use super::body::Body;
use super::collider::Collider;
use super::contacts::{Collision, Contacts};
use super::ray::{Hit, Ray, nearer};
use super::slide::{Mover, Slide};
use super::tree::Tree;
use super::triangles;
use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::scene::hierarchy::{Hierarchy, world_transform};
use crate::scene::{Parent, Transform};
use crate::workers::Workers;

/// A value that is brought up to date when first asked for, in the memory of the one before.
#[derive(Default)]
struct OnDemand<T> {
    fresh: OnceCell<T>,
    stale: Cell<T>,
}

impl<T: Default> OnDemand<T> {
    fn get(&self, update: impl FnOnce(&mut T)) -> &T {
        self.fresh.get_or_init(|| {
            let mut value = self.stale.take();
            update(&mut value);
            value
        })
    }

    fn forget(&mut self) {
        if let Some(value) = self.fresh.take() {
            self.stale.set(value);
        }
    }
}

/// The places of colliders and children, and the overlaps between colliders.
#[derive(Default)]
pub(crate) struct Physics {
    places: Places,
    contacts: Contacts,
}

#[derive(Default)]
struct Places {
    hierarchy: OnDemand<Hierarchy>,
    tree: OnDemand<Tree>,
}

impl Places {
    /// The places of all children, if one of them matches `Q`.
    fn hierarchy_for<Q: Query>(&self, world: &World, workers: &Workers) -> Option<&Hierarchy> {
        let mut archetypes = world.archetypes().filter(|archetype| !archetype.is_empty());
        let is_needed = archetypes.any(|archetype| archetype.satisfies::<(Q, &Parent)>());
        is_needed.then(|| self.hierarchy.get(|hierarchy| hierarchy.update(world, workers)))
    }

    fn tree(&self, world: &World, workers: &Workers) -> &Tree {
        self.tree.get(|tree| {
            let hierarchy = self.hierarchy_for::<&Collider>(world, workers);
            let mut query = world.query::<(Entity, &Collider, &Transform, Option<&Parent>)>();
            tree.rebuild(query.iter().filter_map(|(entity, collider, transform, parent)| {
                match parent {
                    Some(_) => Body::new(entity, collider, hierarchy?.child(entity)?),
                    None => Body::new(entity, collider, &transform.affine()),
                }
            }));
        })
    }
}

impl Physics {
    /// Makes the next question look at the world again.
    pub fn forget_places(&mut self) {
        self.places.hierarchy.forget();
        self.places.tree.forget();
    }

    pub fn begin_fixed_step(&mut self, world: &World, workers: &Workers) {
        self.forget_places();
        self.contacts.begin_fixed_step(self.places.tree(world, workers), workers);
    }

    pub fn begin_update(&mut self, world: &World, workers: &Workers) {
        self.forget_places();
        self.contacts.begin_update(self.places.tree(world, workers), workers);
    }

    pub fn collisions(&self) -> &[Collision] {
        &self.contacts.events
    }

    /// The first mesh that `ray` hits, among the entities that match `Q`.
    pub fn cast_at_meshes<Q: Query>(
        &self,
        world: &World,
        workers: &Workers,
        ray: Ray,
    ) -> Option<Hit> {
        let mut archetypes = world.archetypes().filter(|archetype| !archetype.is_empty());
        if !ray.is_sound() || !archetypes.any(|archetype| archetype.satisfies::<(Q, &Mesh)>()) {
            return None;
        }
        let hierarchy = self.places.hierarchy_for::<(Q, &Mesh)>(world, workers);
        triangles::cast::<Q>(ray, world, hierarchy, workers)
    }

    /// Like [`Physics::cast_at_meshes`], but an entity's collider stands in for its mesh.
    pub fn cast<Q: Query>(&self, world: &World, workers: &Workers, ray: Ray) -> Option<Hit> {
        if !ray.is_sound() {
            return None;
        }
        let on_collider = self.places.tree(world, workers).cast(&ray, |body| {
            let is_there = !body.is_sensor || world.satisfies::<&Mesh>(body.entity);
            is_there && world.satisfies::<(Q, &Collider)>(body.entity)
        });
        let ray = on_collider.map_or(ray, |hit| ray.with_range(hit.distance));
        nearer(on_collider, self.cast_at_meshes::<Without<Q, &Collider>>(world, workers, ray))
    }

    /// The colliders that the collider of `entity` overlaps, in order of id.
    pub fn overlaps(&self, world: &World, workers: &Workers, entity: Entity) -> Vec<Entity> {
        self.overlapping(world, workers, body_of(world, entity))
    }

    /// The colliders that `collider` would overlap at `place`, in order of id.
    pub fn overlaps_at(
        &self,
        world: &World,
        workers: &Workers,
        collider: &Collider,
        place: &Affine3,
    ) -> Vec<Entity> {
        self.overlapping(world, workers, Body::new(Entity::DANGLING, collider, place))
    }

    fn overlapping(&self, world: &World, workers: &Workers, body: Option<Body>) -> Vec<Entity> {
        let mut found = Vec::new();
        let Some(body) = body else { return found };
        self.places.tree(world, workers).near(body.bounds(), |other| {
            let is_another =
                other.entity != body.entity && world.satisfies::<&Collider>(other.entity);
            if is_another && body.overlaps(other) {
                found.push(other.entity);
            }
        });
        found.sort_unstable_by_key(|entity| entity.id());
        found
    }

    pub fn move_and_slide(
        &mut self,
        world: &mut World,
        workers: &Workers,
        entity: Entity,
        velocity: Vec3,
        seconds: f32,
    ) -> Result<Slide> {
        if !world.satisfies::<(&Transform, &Collider)>(entity) {
            let cause = match world.contains(entity) {
                true => "it needs a Transform and a Collider to move and slide",
                false => "it was despawned, so it cannot move and slide",
            };
            return Err(Error::new(cause).at(format_args!("entity {}", entity.id())));
        }
        let body = body_of(world, entity).filter(|_| (velocity * seconds).length().is_finite());
        let Some(body) = body else { return Ok(Slide::default()) };

        let is_solid = |other: &Body| {
            let exists = || world.satisfies::<&Collider>(other.entity);
            !other.is_sensor && exists() && !is_part_of(world, other.entity, entity)
        };
        let mut mover = Mover::new(body, self.places.tree(world, workers), is_solid);
        let slide = mover.slide(velocity, seconds);
        let moved = mover.body;

        let above = parent_of(world, entity).and_then(|parent| world_transform(world, parent));
        let motion = moved.center - body.center;
        let motion =
            above.map_or(Some(motion), |above| Some(above.matrix3.try_inverse()? * motion));
        let Some(motion) = motion.filter(|motion| motion.is_finite()) else {
            return Ok(Slide::default());
        };
        world.query_one_mut::<&mut Transform>(entity)?.position += motion;
        if let Some(tree) = self.places.tree.fresh.get_mut() {
            tree.replace(moved);
        }
        Ok(slide)
    }
}

/// An entity's collider, where it is at this moment.
fn body_of(world: &World, entity: Entity) -> Option<Body> {
    let collider = world.get::<&Collider>(entity).ok()?;
    let place = world_transform(world, entity).filter(|_| world.satisfies::<&Transform>(entity))?;
    Body::new(entity, &collider, &place)
}

fn parent_of(world: &World, entity: Entity) -> Option<Entity> {
    world.get::<&Parent>(entity).ok().map(|parent| parent.0)
}

/// Whether `entity` is `root` or below it.
fn is_part_of(world: &World, entity: Entity, root: Entity) -> bool {
    let line = successors(Some(entity), |&entity| parent_of(world, entity));
    // A line of more entities than there are is a cycle.
    line.take(world.len() as usize).any(|ancestor| ancestor == root)
}
