//! Meshes placed in the world, and where rays meet them, in double precision.

use cubelet::glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use cubelet::prelude::*;

use crate::lens::Lens;
use crate::scene::Body;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    /// Of any length; distances along the ray are multiples of it.
    pub step: DVec3,
}

impl Ray {
    pub fn at(self, distance: f64) -> DVec3 {
        self.origin + self.step * distance
    }
}

pub struct Solid<'a> {
    pub body: &'a Body,
    origin: DVec3,
    /// The centre of its mesh's bounds.
    pub center: DVec3,
    radius: f64,
    triangles: Vec<Triangle>,
}

pub struct Triangle {
    corners: [Corner; 3],
    /// Where it is, which is what casts a shadow.
    pub exact: Facet,
    /// What covers samples: the same with its corners snapped, or the parts that clipping leaves.
    parts: Vec<Facet>,
    /// What its corners' values are spread over.
    pub shaded: Facet,
}

/// Three points, and the unit normal of their outside.
#[derive(Clone, Copy)]
pub struct Facet {
    points: [DVec3; 3],
    pub front: DVec3,
}

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: DVec3,
    pub normal: DVec3,
    pub uv: DVec2,
    pub color: DVec4,
    pub tangent: DVec4,
}

/// Where a ray crosses a triangle's plane.
pub struct Crossing {
    pub distance: f64,
    /// The share of each corner. None is negative inside the triangle.
    pub weights: DVec3,
}

pub fn channels(Color { r, g, b, a }: Color) -> DVec4 {
    DVec4::from([r, g, b, a].map(f64::from))
}

impl<'a> Solid<'a> {
    pub fn new(body: &'a Body, matrix: DMat4, lens: &Lens) -> Self {
        let (mesh, normal_matrix) = (&body.mesh, DMat3::from_mat4(matrix).inverse().transpose());
        let position = |index: usize| matrix.transform_point3(mesh.positions()[index].as_dvec3());
        let to_world = |normal: Vec3| (normal_matrix * normal.as_dvec3()).normalize();
        let triangle = |indices: &[u32; 3]| {
            let indices = indices.map(|index| index as usize);
            let points = indices.map(position);
            // A mirrored entity still shows its outside.
            let facet = |points @ [a, b, c]: [DVec3; 3]| Facet {
                points,
                front: (b - a).cross(c - a).normalize() * matrix.determinant().signum(),
            };
            let (exact, outline) = (facet(points), lens.outline(points));
            let fan =
                (2..outline.len()).map(|last| facet([0, last - 1, last].map(|it| outline[it])));
            let parts = Vec::from_iter(fan);
            let shaded =
                if points.iter().all(|&it| lens.is_past_near(it)) { parts[0] } else { exact };
            let corners = indices.map(|index| Corner {
                position: position(index),
                normal: mesh.normals().get(index).copied().map_or(exact.front, to_world),
                uv: mesh.uvs().get(index).map_or(DVec2::ZERO, |uv| uv.as_dvec2()),
                color: mesh.colors().get(index).copied().map_or(DVec4::ONE, channels),
                tangent: mesh.tangents().get(index).map_or(DVec4::X, |tangent| {
                    let turned = matrix.transform_vector3(tangent.truncate().as_dvec3());
                    turned.normalize().extend(f64::from(tangent.w) * matrix.determinant().signum())
                }),
            });
            Triangle { corners, exact, parts, shaded }
        };
        let origin = matrix.w_axis.truncate();
        let reaches = (0..mesh.positions().len()).map(|index| position(index).distance(origin));
        let triangles = mesh.triangles().iter().map(triangle).collect();
        let center = matrix.transform_point3(mesh.bounds().center().as_dvec3());
        // Snapping can move a corner outwards.
        let radius = reaches.fold(0.0, f64::max) + 0.01;
        Self { body, origin, center, radius, triangles }
    }

    /// The parts of triangles that a camera's ray meets, in index order.
    pub fn seen_by(&self, ray: Ray) -> impl Iterator<Item = (&Triangle, &Facet, Crossing)> {
        self.candidates(ray).iter().flat_map(move |triangle| {
            let hit = move |part| Some((triangle, part, self.hit(part, ray)?));
            triangle.parts.iter().filter_map(hit)
        })
    }

    /// The triangles on the line of a ray of light.
    pub fn in_the_way_of(&self, ray: Ray) -> impl Iterator<Item = (&Triangle, Crossing)> {
        self.candidates(ray).iter().filter_map(move |it| Some((it, self.hit(&it.exact, ray)?)))
    }

    /// No triangles, if the ray misses the bounding sphere.
    fn candidates(&self, ray: Ray) -> &[Triangle] {
        let miss = (self.origin - ray.origin).reject_from(ray.step).length();
        if miss <= self.radius { &self.triangles } else { &[] }
    }

    fn hit(&self, facet: &Facet, ray: Ray) -> Option<Crossing> {
        let is_drawn = self.body.finish.double_sided || facet.front.dot(ray.step) < 0.0;
        is_drawn.then(|| facet.cross(ray)).filter(Crossing::is_inside)
    }
}

impl Crossing {
    pub fn is_inside(&self) -> bool {
        self.weights.cmpge(DVec3::ZERO).all()
    }
}

impl Facet {
    /// Each corner's weight is the volume that the ray spans with the opposite edge.
    pub fn cross(&self, ray: Ray) -> Crossing {
        let [a, b, c] = self.points.map(|point| point - ray.origin);
        let volumes = DVec3::new(
            b.cross(c).dot(ray.step),
            c.cross(a).dot(ray.step),
            a.cross(b).dot(ray.step),
        );
        let distance = a.dot(self.front) / ray.step.dot(self.front);
        Crossing { distance, weights: volumes / volumes.element_sum() }
    }
}

impl Triangle {
    /// Its longest side if its normals differ, as on a smooth ball, and else 0.
    pub fn curved_side(&self) -> f64 {
        let [a, b, c] = self.corners;
        let is_flat = a.normal.abs_diff_eq(b.normal, 1e-6) && a.normal.abs_diff_eq(c.normal, 1e-6);
        let sides = [[a, b], [b, c], [c, a]].map(|[from, to]| from.position.distance(to.position));
        if is_flat { 0.0 } else { sides.into_iter().fold(0.0, f64::max) }
    }

    pub fn interpolate(&self, weights: DVec3) -> Corner {
        let ([a, b, c], DVec3 { x, y, z }) = (self.corners, weights);
        Corner {
            position: a.position * x + b.position * y + c.position * z,
            normal: (a.normal * x + b.normal * y + c.normal * z).normalize(),
            uv: a.uv * x + b.uv * y + c.uv * z,
            color: a.color * x + b.color * y + c.color * z,
            tangent: a.tangent * x + b.tangent * y + c.tangent * z,
        }
    }
}
