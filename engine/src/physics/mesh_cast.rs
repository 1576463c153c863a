//! Rays against the triangles of meshes.
//!
//! Everything moves into the ray's space, where the ray is the +Z axis. A triangle is hit if it
//! covers the origin when seen from there, just as the rasterizer asks of a pixel. Triangles that
//! share an edge compute the same number for it, so no ray slips between them. This is
//! the method of Woop, Benthin and Wald, "Watertight ray/triangle intersection" (2013).

use std::sync::{Mutex, PoisonError};

use glam::{Affine3, DVec3, Mat3, Vec3};
use hecs::{Entity, Or, Query, With, World};

use super::mask::Mask;
use super::ray::{Hit, Ray, nearer};
use crate::geometry::Aabb;
use crate::geometry::bvh::BoxSweep;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::scene::animation::Deformer;
use crate::scene::hierarchy::Hierarchy;
use crate::scene::{Hidden, Layers, Parent, Transform};
use crate::workers::{BATCH, Workers};

/// Bounds grow by this share of their size and distance, to stay around what rounding moves.
const SLACK: f32 = 1e-5;

/// A mesh with no more triangles than this gains nothing from a BVH.
const FEW_TRIANGLES: usize = 16;

type Drawn<'a> = (
    Entity,
    &'a Transform,
    &'a Mesh,
    Option<&'a Material>,
    Option<&'a Parent>,
    Option<&'a mut Deformer>,
);

/// Which meshes a ray can hit.
pub(super) struct Targets<'a> {
    pub layers: Layers,
    /// Whether it passes through the holes of masks.
    pub has_holes: bool,
    /// Whether it passes through an entity altogether.
    pub is_spared: &'a (dyn Fn(Entity) -> bool + Sync),
}

/// Which parts of one mesh a ray can hit.
#[derive(Default)]
struct Faces<'a> {
    fronts_only: bool,
    mask: Option<Mask<'a>>,
}

/// The first visible face that `ray` meets, among the entities that match `Q`.
pub(super) fn cast<Q: Query>(
    ray: Ray,
    &Targets { layers, has_holes, is_spared }: &Targets<'_>,
    world: &World,
    hierarchy: Option<&Hierarchy>,
    workers: &Workers,
) -> Option<Hit> {
    let space = RaySpace::new(ray);
    let nearest = Mutex::new(None::<Hit>);
    let lock = || nearest.lock().unwrap_or_else(PoisonError::into_inner);

    let all_show = layers.0 & 1 != 0 && world.query::<Or<&Hidden, &Layers>>().iter().len() == 0;
    let mut query = world.query::<With<Drawn<'_>, Q>>();
    workers.for_each(query.iter_batched(BATCH as u32), |batch| {
        // Batches share no hits, or the threads' timing would decide when a mesh builds its BVH.
        let mut best = None::<Hit>;
        for (entity, transform, mesh, material, parent, deformer) in batch {
            let matrix = match parent {
                Some(_) => hierarchy.and_then(|hierarchy| hierarchy.child(entity).copied()),
                None if deformer.is_some() => Some(transform.affine()),
                None => space.passes_near(transform, mesh.bounds()).then(|| transform.affine()),
            };
            let Some(matrix) = matrix else { continue };
            let faces = Faces {
                fronts_only: material.is_none_or(|material| !material.is_double_sided()),
                mask: material.filter(|_| has_holes).and_then(|it| Mask::of(world, entity, it)),
            };
            let limit = best.map_or(ray.far, |hit| hit.distance);
            let may_hit = |bounds| space.entry(bounds, &space.to_ray(&matrix), limit).is_some();
            if let Some(mesh) = deformer.map_or(Some(mesh), |it| it.mesh_for_ray(mesh, may_hit))
                && let Some((distance, normal)) = space.first_face(mesh, &matrix, &faces, limit)
                && (all_show || layers.show(world, entity))
                && !is_spared(entity)
            {
                best = nearer(best, ray.hit(entity, distance, normal));
            }
        }
        let mut nearest = lock();
        *nearest = nearer(*nearest, best);
    });
    *lock()
}

/// Where `ray` first meets either side of a triangle of one mesh.
pub(super) fn cast_at_both_sides(
    ray: Ray,
    entity: Entity,
    mesh: &Mesh,
    matrix: &Affine3,
) -> Option<Hit> {
    let (distance, normal) =
        RaySpace::new(ray).first_face(mesh, matrix, &Faces::default(), ray.far)?;
    ray.hit(entity, distance, normal)
}

/// The space in which a ray starts at the origin and runs along +Z.
struct RaySpace {
    ray: Ray,
    /// From the world's axes to the ray's.
    rotation: Mat3,
}

impl RaySpace {
    fn new(ray: Ray) -> Self {
        let (x, y) = ray.direction.any_orthonormal_pair();
        Self { ray, rotation: Mat3::from_cols(x, y, ray.direction).transpose() }
    }

    /// A test that needs no matrix, and that nearly all of a large scene fails.
    #[inline]
    fn passes_near(&self, transform: &Transform, bounds: Aabb) -> bool {
        let offset = transform.position - self.ray.origin;
        let reach = bounds.min.abs().max(bounds.max.abs()) * transform.scale;
        let aside = offset.cross(self.ray.direction).length_squared();
        aside <= reach.length_squared() * 1.1 + offset.length_squared() * SLACK * SLACK
    }

    /// From a mesh's own space to the ray's, given its matrix into the world.
    fn to_ray(&self, matrix: &Affine3) -> Affine3 {
        let translation = self.rotation * (matrix.translation - self.ray.origin);
        Affine3 { matrix3: self.rotation * matrix.matrix3, translation }
    }

    /// The distance to `bounds`, which `to_ray` brings into the ray's space, if it is within `limit`.
    fn entry(&self, bounds: Aabb, to_ray: &Affine3, limit: f32) -> Option<f32> {
        let Aabb { min, max } = bounds.transformed(to_ray);
        let slack = min.abs().max(max.abs()).max_element() * SLACK;
        let (min, max) = (min - slack, max + slack);
        let is_around = min.x <= 0.0 && max.x >= 0.0 && min.y <= 0.0 && max.y >= 0.0;
        (is_around && min.z <= limit && max.z >= self.ray.near).then_some(min.z)
    }

    /// The ray for searching the mesh's BVH, made as thick as rounding can move a triangle. `None`
    /// if the mesh is too small to have one, or if it is scaled flat.
    fn in_mesh_space(&self, mesh: &Mesh, matrix: &Affine3, limit: f32) -> Option<BoxSweep> {
        if mesh.triangles().len() <= FEW_TRIANGLES {
            return None;
        }
        let (inverse, offset) =
            (matrix.matrix3.try_inverse()?, self.ray.origin - matrix.translation);
        let extent = matrix.matrix3.abs() * mesh.bounds().min.abs().max(mesh.bounds().max.abs());
        let half_size = inverse.abs() * Vec3::splat((extent + offset.abs()).max_element() * SLACK);
        let (origin, direction) = (inverse * offset, inverse * self.ray.direction);
        let is_finite = (origin.abs() + direction.abs() + half_size).is_finite();
        is_finite.then_some(BoxSweep { origin, direction, half_size, range: self.ray.near..limit })
    }

    /// The distance and normal of the first face that shows its visible side to the ray.
    fn first_face(
        &self,
        mesh: &Mesh,
        matrix: &Affine3,
        faces: &Faces<'_>,
        limit: f32,
    ) -> Option<(f32, Vec3)> {
        let to_ray = self.to_ray(matrix);
        let entry = self.entry(mesh.bounds(), &to_ray, limit)?;
        // A front that faces the ray winds clockwise in its space, unless the entity is mirrored.
        let front = if matrix.matrix3.determinant() < 0.0 { 1.0 } else { -1.0 };

        let (positions, triangles) = (mesh.positions(), mesh.triangles());
        let mut first: Option<(f32, u32, [Vec3; 3])> = None;
        let mut try_triangle = |index: u32| {
            let vertices = triangles[index as usize];
            let corners = vertices.map(|at| to_ray.transform_point3(positions[at as usize]));
            if let Some(Crossing { distance, area, weights }) = intersect(corners)
                && (!faces.fronts_only || area * front > 0.0)
                && distance >= self.ray.near
                && first.is_none_or(|(nearest, earlier, _)| (distance, index) < (nearest, earlier))
                && !faces
                    .mask
                    .as_ref()
                    .is_some_and(|it| it.is_hole(mesh, vertices, (weights / area).as_vec3()))
            {
                first = Some((distance, index, corners));
            }
            first.map_or(limit, |(distance, ..)| distance)
        };
        match self.in_mesh_space(mesh, matrix, limit) {
            Some(sweep) => mesh.bvh().sweep(&sweep, &mut try_triangle),
            None => (0..triangles.len() as u32).for_each(|index| _ = try_triangle(index)),
        }
        let (distance, _, [a, b, c]) = first?;
        let normal = (b - a).as_dvec3().cross((c - a).as_dvec3()).try_normalize()?.as_vec3();
        // Never nearer than the bounds, so that skipping a mesh by them cannot change the result.
        Some((distance.max(entry), self.rotation.transpose() * normal * -normal.z.signum()))
    }
}

/// Where a triangle covers the origin of the XY plane.
struct Crossing {
    /// The triangle's Z there.
    distance: f32,
    /// Twice its signed area in that plane, which the corners' weights add up to.
    area: f64,
    weights: DVec3,
}

#[inline]
fn intersect(corners: [Vec3; 3]) -> Option<Crossing> {
    // Products of two `f32` are exact in `f64`, so the signs are too.
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| from.x * to.y - from.y * to.x);
    let area: f64 = weights.iter().sum();
    let covers = area != 0.0 && weights.iter().all(|weight| weight * area >= 0.0);
    covers.then(|| {
        let distance = (weights[0] * a.z + weights[1] * b.z + weights[2] * c.z) / area;
        Crossing { distance: distance as f32, area, weights: weights.into() }
    })
}
