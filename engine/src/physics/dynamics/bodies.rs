//! Keeping each [`RigidBody`] and its body in rapier alike.

use std::collections::BTreeMap;
use std::mem;

use glam::{Affine3, Quat, Vec3};
use hecs::{Entity, World};
use rapier3d::prelude::{MassProperties, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle};

use super::convert::{WORLD_RADIUS, from_pose, from_vector, to_pose, to_vector};
use crate::physics::RigidBody;
use crate::physics::convex::upright;
use crate::scene::hierarchy::world_transform;
use crate::scene::{Parent, Transform};

#[derive(Default)]
pub(super) struct Bodies(BTreeMap<Entity, Link>);

/// A body in rapier, and the components as they were when the two last agreed.
struct Link {
    handle: RigidBodyHandle,
    body: RigidBody,
    placement: Placement,
    /// Whether the mass, the surface, the gravity or the colliders have changed.
    has_new_settings: bool,
    is_seen: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Placement {
    own: Transform,
    /// The parent's world transform.
    above: Option<Affine3>,
}

impl Placement {
    /// `None` if the body cannot be simulated there.
    fn pose(&self) -> Option<Pose> {
        let Transform { mut position, mut rotation, .. } = self.own;
        if let Some(above) = self.above {
            above.matrix3.try_inverse()?;
            (position, rotation) = (above.transform_point3(position), turn_of(&above) * rotation);
        }
        let is_sound = position.length() < WORLD_RADIUS && rotation.length_squared().is_normal();
        is_sound.then(|| to_pose(position, rotation))
    }

    fn set_pose(&mut self, pose: &Pose) {
        let (position, rotation) = from_pose(pose);
        (self.own.position, self.own.rotation) = match self.above {
            Some(above) => {
                (above.inverse().transform_point3(position), turn_of(&above).inverse() * rotation)
            }
            None => (position, rotation),
        };
    }
}

/// Left to itself, rapier sweeps a fast body only against colliders that have never moved, and holds its
/// spin to 45° a step, at which a small ball cannot roll fast.
fn dynamic_body() -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().ccd_enabled(true).allow_fast_rotation(true)
}

fn turn_of(matrix: &Affine3) -> Quat {
    Quat::from_mat3(&upright(matrix.matrix3))
}

impl Bodies {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn handle(&self, entity: Entity) -> Option<RigidBodyHandle> {
        self.0.get(&entity).map(|link| link.handle)
    }

    /// To be called when a body has gained or lost a collider.
    pub fn reshape(&mut self, entity: Entity) {
        self.0.entry(entity).and_modify(|link| link.has_new_settings = true);
    }

    /// Carries the game's changes over to rapier. Returns whether any body came or went.
    pub fn read(&mut self, world: &World, rapier: &mut PhysicsWorld) -> bool {
        let before = self.0.len();
        let mut query = world.query::<(Entity, &Transform, &RigidBody, Option<&Parent>)>();
        for (entity, &own, body, parent) in &mut query {
            let above = parent.map(|it| world_transform(world, it.0).unwrap_or(Affine3::NAN));
            let placement = Placement { own, above };
            let Some(pose) = placement.pose() else { continue };
            let link = self.0.entry(entity).or_insert_with(|| Link {
                handle: rapier.insert_body(dynamic_body().pose(pose)),
                body: RigidBody::default(),
                placement,
                has_new_settings: true,
                is_seen: true,
            });
            link.is_seen = true;
            if mem::replace(&mut link.placement, placement) != placement {
                rapier.bodies[link.handle].set_position(pose, true);
            }
            if link.body != *body {
                link.change(within_range(body), rapier);
            }
        }
        let most = self.0.len();
        self.0.retain(|_, link| {
            mem::take(&mut link.is_seen) || rapier.remove_body(link.handle).is_none()
        });
        most != before || most != self.0.len()
    }

    /// Carries over what depends on a body's colliders. Returns whether any body is awake.
    pub fn apply_settings(&mut self, rapier: &mut PhysicsWorld) -> bool {
        let mut is_any_awake = false;
        for link in self.0.values_mut() {
            if mem::take(&mut link.has_new_settings) {
                link.apply_settings(rapier);
            }
            if let Some((impulse, moment)) = link.body.pending.take() {
                let body = &mut rapier.bodies[link.handle];
                let torque = moment - from_vector(body.center_of_mass()).cross(impulse);
                body.apply_torque_impulse(to_vector(torque), true);
            }
            is_any_awake |= !rapier.bodies[link.handle].is_sleeping();
        }
        is_any_awake
    }

    /// Carries the motion back to the components.
    pub fn write(&mut self, world: &World, rapier: &PhysicsWorld) {
        for (entity, transform, body) in
            &mut world.query::<(Entity, &mut Transform, &mut RigidBody)>()
        {
            let Some(link) = self.0.get_mut(&entity) else { continue };
            let moved = &rapier.bodies[link.handle];
            if !(moved.is_sleeping() && link.body.is_sleeping) {
                link.placement.set_pose(moved.position());
                *transform = link.placement.own;
            }
            body.velocity = from_vector(moved.linvel());
            body.angular_velocity = from_vector(moved.angvel());
            (body.is_sleeping, body.pending) = (moved.is_sleeping(), None);
            link.body = within_range(body);
        }
    }
}

impl Link {
    fn change(&mut self, new: RigidBody, rapier: &mut PhysicsWorld) {
        let settings = |it: &RigidBody| (it.mass, it.friction, it.bounce, it.gravity);
        self.has_new_settings |= settings(&new) != settings(&self.body);
        if (new.velocity, new.angular_velocity) != (self.body.velocity, self.body.angular_velocity)
        {
            let body = &mut rapier.bodies[self.handle];
            body.set_linvel(to_vector(new.velocity), true);
            body.set_angvel(to_vector(new.angular_velocity), true);
        }
        self.body = new;
    }

    fn apply_settings(&self, rapier: &mut PhysicsWorld) {
        let RigidBody { mass, friction, bounce, gravity, .. } = self.body;
        let (body, colliders) = (&mut rapier.bodies[self.handle], &mut rapier.colliders);
        let of_shapes = body.colliders().iter().map(|&handle| {
            let collider = &mut colliders[handle];
            collider.set_friction(friction);
            collider.set_restitution(bounce);
            let local = collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY);
            collider.shape().mass_properties(1.0).transform_by(local)
        });
        // A shape with no volume has no centre of mass or inertia to give.
        let has_volume = |it: &MassProperties| {
            it.inv_mass > 0.0
                && it.inv_principal_inertia.min_element() > 0.0
                && it.local_com.is_finite()
        };
        let whole = of_shapes.filter(has_volume).reduce(|sum, part| sum + part).filter(has_volume);
        let mut whole = whole.unwrap_or_else(|| MassProperties::from_ball(1.0, 0.5));
        whole.set_mass(mass, true);
        body.set_additional_mass_properties(whole, true);
        body.recompute_mass_properties_from_colliders(colliders);
        body.reset_forces(false);
        body.add_force(to_vector(gravity * mass), false);
        body.wake_up(true);
    }
}

/// The nearest body that can be simulated. A vector that is not finite counts as zero.
fn within_range(body: &RigidBody) -> RigidBody {
    let number = |value: f32, least: f32, most: f32| value.max(least).min(most);
    let vector = |value: Vec3| match value.is_finite() {
        true => value.clamp(Vec3::splat(-WORLD_RADIUS), Vec3::splat(WORLD_RADIUS)),
        false => Vec3::ZERO,
    };
    RigidBody {
        mass: number(body.mass, 1e-6, 1e9),
        friction: number(body.friction, 0.0, 100.0),
        bounce: number(body.bounce, 0.0, 1.0),
        gravity: vector(body.gravity),
        velocity: vector(body.velocity),
        angular_velocity: vector(body.angular_velocity),
        pending: body.pending.filter(|(sum, moment)| (sum.length() + moment.length()).is_finite()),
        is_sleeping: body.is_sleeping,
    }
}
