//! A collider in world space.

use glam::Affine3;
use hecs::{Entity, Or, World};

use super::character::Character;
use super::collider::{Collider, Shape};
use super::convex::{Convex, upright};
use super::ray::{Hit, Ray};
use super::rigid_body::RigidBody;
use super::triangle_mesh::TriangleMesh;
use super::{mesh_cast, sphere_cast};
use crate::geometry::Aabb;
use crate::mesh::Mesh;
use crate::scene::Layers;
use crate::scene::animation::Deformer;
use crate::scene::hierarchy::ancestry;

/// What stands for an entity's collider in the broad phase. Every number is finite.
#[derive(Clone, Debug)]
pub(super) struct Proxy {
    pub entity: Entity,
    pub is_sensor: bool,
    /// Those that its entity is on.
    pub layers: Layers,
    pub mask: Layers,
    pub bounds: Aabb,
    pub solid: Solid,
}

#[derive(Clone, Debug)]
pub(super) enum Solid {
    Convex(Convex),
    Mesh(TriangleMesh),
}

impl Proxy {
    pub fn new(
        world: &World,
        entity: Entity,
        collider: &Collider,
        layers: Layers,
        place: &Affine3,
    ) -> Option<Self> {
        let solid = match collider.shape {
            Shape::Mesh => {
                let matrix = *place * Affine3::from_translation(collider.offset);
                Solid::Mesh(TriangleMesh::new(with_mesh(world, entity, Mesh::clone)?, matrix)?)
            }
            _ => Solid::Convex(Convex::new(collider, place)?),
        };
        let bounds = match &solid {
            Solid::Convex(shape) => shape.bounds(),
            Solid::Mesh(mesh) => mesh.bounds(),
        };
        let Collider { is_sensor, mask, .. } = *collider;
        Some(Self { entity, is_sensor, layers, mask, bounds, solid })
    }

    /// The same collider, once it has moved.
    pub fn moved(&self, shape: Convex) -> Self {
        Self { bounds: shape.bounds(), solid: Solid::Convex(shape), ..*self }
    }

    /// Whether their layers let the two meet.
    pub fn can_meet(&self, other: &Self) -> bool {
        self.mask.admits(other.layers) && other.mask.admits(self.layers)
    }

    /// Whether it is a wall, a floor or the like: solid, and no part of a character or a rigid body.
    pub fn is_part_of_level(&self, world: &World) -> bool {
        let moves_freely = |entity| world.satisfies::<Or<&Character, &RigidBody>>(entity);
        !self.is_sensor
            && world.satisfies::<&Collider>(self.entity)
            && !ancestry(world, self.entity).any(moves_freely)
    }

    /// Where the shape is and how it is turned, without its scale. A sphere is never turned.
    pub fn frame(&self) -> Affine3 {
        match &self.solid {
            Solid::Convex(shape) => Affine3 { matrix3: shape.axes, translation: shape.center },
            Solid::Mesh(it) => Affine3 { matrix3: upright(it.matrix.matrix3), ..it.matrix },
        }
    }

    /// Two meshes never do.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (&self.solid, &other.solid) {
            _ if !self.can_meet(other) => false,
            (Solid::Convex(a), Solid::Convex(b)) => a.overlaps(b),
            (Solid::Convex(shape), Solid::Mesh(mesh))
            | (Solid::Mesh(mesh), Solid::Convex(shape)) => {
                let mut overlaps = false;
                mesh.near(shape.bounds(), |triangle, _| {
                    overlaps = overlaps
                        || triangle.gap_to_plane(shape).width < 0.0
                            && triangle.gap_to(shape).width < 0.0;
                });
                overlaps
            }
            (Solid::Mesh(_), Solid::Mesh(_)) => false,
        }
    }

    /// Where `ray` enters the shape, or meets either side of a triangle.
    pub fn cast(&self, ray: &Ray) -> Option<Hit> {
        match &self.solid {
            Solid::Convex(shape) if shape.is_capsule() => self.cast_sphere(ray, 0.0),
            Solid::Convex(shape) => shape.cast(self.entity, ray),
            Solid::Mesh(it) => {
                mesh_cast::cast_at_both_sides(*ray, self.entity, &it.mesh, &it.matrix)
            }
        }
    }

    /// Where a sphere whose centre follows `ray` first touches the collider.
    pub fn cast_sphere(&self, ray: &Ray, radius: f32) -> Option<Hit> {
        match &self.solid {
            Solid::Convex(shape) => sphere_cast::at_convex(self.entity, shape, ray, radius),
            Solid::Mesh(mesh) => sphere_cast::at_mesh(self.entity, mesh, ray, radius),
        }
    }
}

/// Reads the mesh that an entity's mesh collider has. A skinned or morphed mesh is taken at rest,
/// since whether it is posed depends on the camera.
#[inline]
pub(super) fn with_mesh<T>(world: &World, entity: Entity, read: impl Fn(&Mesh) -> T) -> Option<T> {
    let entity = world.entity(entity).ok()?;
    match entity.get::<&Deformer>() {
        Some(deformer) => Some(read(deformer.rest())),
        None => entity.get::<&Mesh>().map(|mesh| read(&mesh)),
    }
}
