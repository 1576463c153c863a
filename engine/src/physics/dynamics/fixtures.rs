//! Keeping a collider in rapier for each of the engine's solid ones.
//!
//! One that is on or below a [`RigidBody`](crate::RigidBody) is fixed to that body. Any other gets
//! a body of its own, which nothing can push: fixed at first, and kinematic once the game moves it.

use glam::{Mat3, Quat, Vec3};
use hecs::{Entity, World};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, ColliderHandle, Group, InteractionGroups,
    InteractionTestMode, PhysicsWorld, Pose, RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
    SharedShape, TriMeshFlags,
};

use super::bodies::Bodies;
use super::convert::{WORLD_RADIUS, to_pose, to_vector};
use crate::mesh::Mesh;
use crate::physics::collider_set::ColliderSet;
use crate::physics::proxy::{Proxy, Solid};
use crate::scene::hierarchy::ancestry;

/// Rounding changes a shape by less than this share of its size as it turns.
const TOLERANCE: f32 = 1e-4;
/// Rapier's shapes need some thickness.
const THINNEST: f32 = 1e-4;

/// For each slot of the [`ColliderSet`], the version that was last read and what stands for it.
#[derive(Default)]
pub(super) struct Fixtures(Vec<(u32, Option<Fixture>)>);

struct Fixture {
    entity: Entity,
    geometry: Geometry,
    owner: Owner,
    /// Relative to the owner, or to the world if there is none.
    pose: Pose,
    body: RigidBodyHandle,
    collider: ColliderHandle,
}

/// The entity whose rigid body a collider belongs to, and that body.
type Owner = Option<(Entity, RigidBodyHandle)>;

impl Fixtures {
    /// Carries over the colliders that have changed, and returns whether there were any. When bodies
    /// have come or gone, any collider may have a new owner.
    pub fn read(
        &mut self,
        world: &World,
        colliders: &ColliderSet,
        bodies: &mut Bodies,
        are_bodies_new: bool,
        rapier: &mut PhysicsWorld,
    ) -> bool {
        let mut has_changed = false;
        self.0.resize_with(colliders.slots().len(), Default::default);
        for ((known, fixture), (version, proxy)) in self.0.iter_mut().zip(colliders.slots()) {
            if std::mem::replace(known, version) == version && !are_bodies_new {
                continue;
            }
            has_changed = true;
            let is_in_range = |it: &Proxy| {
                it.bounds.min.abs().max(it.bounds.max.abs()).max_element() < WORLD_RADIUS
            };
            let wanted = proxy.filter(|it| !it.is_sensor && is_in_range(it)).map(|proxy| {
                (proxy, ancestry(world, proxy.entity).find_map(|it| Some((it, bodies.handle(it)?))))
            });
            if let (Some(fixture), Some((proxy, owner))) = (&mut *fixture, wanted)
                && fixture.follow(proxy, owner, rapier)
            {
                continue;
            }
            let old = fixture.take().and_then(|old| old.remove(rapier));
            *fixture = wanted.and_then(|(proxy, owner)| Fixture::add(proxy, owner, rapier));
            for (entity, _) in old.into_iter().chain(wanted.and_then(|it| it.1)) {
                bodies.reshape(entity);
            }
        }
        has_changed
    }
}

impl Fixture {
    fn add(proxy: &Proxy, owner: Owner, rapier: &mut PhysicsWorld) -> Option<Self> {
        let (geometry, pose) = (Geometry::of(proxy), pose_of(proxy, owner, rapier));
        // The mass is the body's, and bounce and friction are set once it has all its colliders.
        let builder = ColliderBuilder::new(geometry.build(owner.is_some())?).density(0.0);
        let builder = builder.user_data(proxy.entity.to_bits().get().into());
        let builder = builder.collision_groups(groups(proxy));
        let builder = builder.restitution_combine_rule(CoefficientCombineRule::Max);
        let (body, collider) = match owner {
            Some((_, body)) => (body, rapier.insert_collider(builder.position(pose), Some(body))),
            // Multiplying by 1 leaves the friction to the rigid body that touches it.
            None => rapier.insert(
                RigidBodyBuilder::fixed().pose(pose),
                builder.friction(1.0).friction_combine_rule(CoefficientCombineRule::Multiply),
            ),
        };
        Some(Self { entity: proxy.entity, geometry, owner, pose, body, collider })
    }

    /// Returns the owner that has lost it.
    fn remove(self, rapier: &mut PhysicsWorld) -> Owner {
        match self.owner {
            Some(_) => _ = rapier.remove_collider(self.collider),
            None => _ = rapier.remove_body(self.body),
        }
        self.owner
    }

    /// Moves along with `proxy`. Returns false if it has to be made anew.
    fn follow(&mut self, proxy: &Proxy, owner: Owner, rapier: &mut PhysicsWorld) -> bool {
        if (self.entity, self.owner) != (proxy.entity, owner)
            || rapier.colliders[self.collider].collision_groups() != groups(proxy)
            || !self.geometry.matches(&Geometry::of(proxy))
        {
            return false;
        }
        let pose = pose_of(proxy, owner, rapier);
        let (distance, size) =
            (pose.translation.distance(self.pose.translation), proxy.bounds.size().max_element());
        if owner.is_some() {
            let is_sphere = matches!(self.geometry, Geometry::Convex { half: Vec3::ZERO, .. });
            let rounding = size * TOLERANCE + proxy.bounds.center().length() * 1e-6;
            let is_turned = !is_sphere && pose.rotation.dot(self.pose.rotation).abs() < 1.0 - 1e-6;
            return distance <= rounding && !is_turned;
        }
        if std::mem::replace(&mut self.pose, pose) != pose {
            let body = &mut rapier.bodies[self.body];
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            // A jump of more than its own size is a teleport, which must not fling what it touched.
            match distance > size {
                true => body.set_position(pose, true),
                false => body.set_next_kinematic_position(pose),
            }
        }
        true
    }
}

/// Rapier lets nothing touch what is in no group, so a collider on no layer is put on the last.
fn groups(proxy: &Proxy) -> InteractionGroups {
    let layers = if proxy.layers.0 == 0 { Group::GROUP_32.bits() } else { proxy.layers.0 };
    let [layers, mask] = [layers, proxy.mask.0].map(Group::from_bits_retain);
    InteractionGroups::new(layers, mask, InteractionTestMode::And)
}

fn pose_of(proxy: &Proxy, owner: Owner, rapier: &PhysicsWorld) -> Pose {
    let frame = proxy.frame();
    let pose = to_pose(frame.translation, Quat::from_mat3(&frame.matrix3));
    owner.map_or(pose, |(_, body)| rapier.bodies[body].position().inv_mul(&pose))
}

/// A collider's shape in its own [frame](Proxy::frame), with the scale worked in.
enum Geometry {
    Convex { half: Vec3, radius: f32 },
    Mesh { mesh: Mesh, stretch: Mat3 },
}

impl Geometry {
    fn of(proxy: &Proxy) -> Self {
        match &proxy.solid {
            Solid::Convex(shape) => Self::Convex { half: shape.half, radius: shape.radius },
            Solid::Mesh(it) => {
                let stretch = proxy.frame().matrix3.transpose() * it.matrix.matrix3;
                Self::Mesh { mesh: it.mesh.clone(), stretch }
            }
        }
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (
                &Self::Convex { half, radius },
                &Self::Convex { half: other, radius: other_radius },
            ) => {
                let size = half.extend(radius);
                size.abs_diff_eq(other.extend(other_radius), size.max_element() * TOLERANCE)
            }
            (Self::Mesh { mesh, stretch }, Self::Mesh { mesh: other, stretch: other_stretch }) => {
                let size = (stretch.abs() * Vec3::ONE).max_element();
                mesh.identity() == other.identity()
                    && stretch.abs_diff_eq(*other_stretch, size * TOLERANCE)
            }
            _ => false,
        }
    }

    /// A shell of triangles has no inside to weigh or to push things out of, so a mesh that
    /// `is_dynamic` becomes its convex hull.
    fn build(&self, is_dynamic: bool) -> Option<SharedShape> {
        match *self {
            Self::Convex { half: Vec3::ZERO, radius } => {
                Some(SharedShape::ball(radius.max(THINNEST)))
            }
            Self::Convex { half, radius: 0.0 } => {
                let [x, y, z] = half.max(Vec3::splat(THINNEST)).to_array();
                Some(SharedShape::cuboid(x, y, z))
            }
            Self::Convex { half, radius } => {
                Some(SharedShape::capsule_y(half.y, radius.max(THINNEST)))
            }
            Self::Mesh { ref mesh, stretch } => {
                let points =
                    Vec::from_iter(mesh.positions().iter().map(|&it| to_vector(stretch * it)));
                is_dynamic.then(|| SharedShape::convex_hull(&points)).flatten().or_else(|| {
                    let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
                    SharedShape::trimesh_with_flags(points, mesh.triangles().to_vec(), flags).ok()
                })
            }
        }
    }
}
