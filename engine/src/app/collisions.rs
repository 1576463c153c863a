//! The rays and collisions that a system can ask for.

use glam::Vec3;
use hecs::{Entity, Query};

use super::context::Context;
use crate::error::Result;
use crate::physics::{Collider, Collision, Hit, Ray, Slide};
use crate::scene::Transform;

/// Rays and collisions.
///
/// A system reads where colliders and children are once, when it first asks.
/// [`Context::refresh_colliders`] is for a system that changes them and then asks again. Outside
/// systems, every call sees the world as it is.
///
/// # Panics
/// These read transforms and morph weights, so hecs panics if they are called inside a query that
/// changes those.
impl<S: ?Sized> Context<S> {
    /// The first surface that `ray` meets.
    ///
    /// An entity with a [`Collider`] is hit there, and any other on the visible side of its mesh's
    /// triangles. A ray passes out of a collider that it starts in and through all below that one, through
    /// sensors that have no mesh, and through [hidden](crate::Hidden) meshes.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let mut app = App::new();
    /// let cube = app.world.spawn((Transform::at(0.0, 0.0, -5.0), Mesh::cube()));
    /// let hit = app.cast_ray(Ray::new(Vec3::ZERO, Vec3::NEG_Z)).unwrap();
    /// assert_eq!((hit.entity, hit.distance, hit.normal), (cube, 4.5, Vec3::Z));
    /// ```
    pub fn cast_ray(&self, ray: Ray) -> Option<Hit> {
        self.cast_ray_among::<()>(ray)
    }

    /// Like [`Context::cast_ray`], but passes through entities that do not match the query `Q`.
    /// With `&Collider` it looks only at colliders, which makes it cheap in any world.
    pub fn cast_ray_among<Q: Query>(&self, ray: Ray) -> Option<Hit> {
        self.physics.cast::<Q>(&self.world, &self.workers, ray)
    }

    /// The first collider that a sphere touches as its centre follows `ray`.
    ///
    /// The hit's `distance` is how far the centre went, and its `point` is where the two touch. The
    /// sphere passes out of a collider that its centre starts in, and through sensors that have no
    /// mesh. One that already touches something hits it at once, unless it is moving away.
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let mut app = App::new();
    /// app.world.spawn((Transform::at(0.0, 0.0, -5.0), Collider::cube()));
    /// let hit = app.cast_sphere(Ray::new(Vec3::ZERO, Vec3::NEG_Z), 0.5).unwrap();
    /// assert_eq!((hit.distance, hit.point.z), (4.0, -4.5));
    /// ```
    pub fn cast_sphere(&self, ray: Ray, radius: f32) -> Option<Hit> {
        self.cast_sphere_among::<()>(ray, radius)
    }

    /// Like [`Context::cast_sphere`], but passes through entities that do not match the query `Q`.
    pub fn cast_sphere_among<Q: Query>(&self, ray: Ray, radius: f32) -> Option<Hit> {
        self.physics.cast_sphere::<Q>(&self.world, &self.workers, ray, radius)
    }

    /// The entities whose colliders overlap that of `entity`, in order of id.
    pub fn overlaps(&self, entity: Entity) -> Vec<Entity> {
        self.physics.overlaps(&self.world, &self.workers, entity)
    }

    /// The entities whose colliders would overlap `collider` at `place`, in order of id.
    pub fn overlaps_at(&self, collider: Collider, place: Transform) -> Vec<Entity> {
        self.physics.overlaps_at(&self.world, &self.workers, &collider, &place.affine())
    }

    /// The overlaps that began or ended: in the fixed stage since the last fixed step, and from
    /// [`Stage::Update`](crate::Stage::Update) on since the last frame. The order is the same in
    /// every run. No event from before a [`World::clear`](hecs::World::clear) names an entity that
    /// was spawned after it.
    pub fn collisions(&self) -> &[Collision] {
        self.physics.collisions(&self.world)
    }

    /// Moves an entity by `velocity` for [`Time::delta`](crate::Time::delta), stopping at solid
    /// colliders and sliding along them. Up is +Y. A velocity that is not finite moves nothing.
    /// With a [`Character`](crate::Character), it also takes steps and rides platforms.
    ///
    /// Fails if the entity lacks a [`Transform`] or a [`Collider`], or if that is a mesh.
    pub fn move_and_slide(&mut self, entity: Entity, velocity: Vec3) -> Result<Slide> {
        let seconds = self.time.delta();
        self.physics.move_and_slide(&mut self.world, &self.workers, entity, velocity, seconds)
    }

    /// Makes the next ray or overlap query see the colliders and children that this system has
    /// spawned or moved since its first one.
    pub fn refresh_colliders(&mut self) {
        self.physics.invalidate();
    }
}
