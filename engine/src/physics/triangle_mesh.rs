//! A mesh collider in the world. Its triangles stay in the mesh's own space, so that all instances
//! share one BVH and moving one costs nothing.

use glam::{Affine3, Vec3};

use super::triangle::Triangle;
use crate::geometry::Aabb;
use crate::geometry::bvh::BoxSweep;
use crate::mesh::Mesh;

/// Searches are wider by this share of the coordinates, to find what rounding moves.
const SLACK: f32 = 2e-6;

/// Every number is finite.
#[derive(Clone, Debug)]
pub(super) struct TriangleMesh {
    pub mesh: Mesh,
    pub matrix: Affine3,
    /// `None` for a mesh that is scaled flat, of which every triangle is tried.
    inverse: Option<Affine3>,
}

impl TriangleMesh {
    pub fn new(mesh: Mesh, matrix: Affine3) -> Option<Self> {
        let inverse = matrix.matrix3.try_inverse().map(|_| matrix.inverse());
        let placed = Self { mesh, matrix, inverse: inverse.filter(Affine3::is_finite) };
        placed.bounds().size().is_finite().then_some(placed)
    }

    pub fn bounds(&self) -> Aabb {
        self.mesh.bounds().transformed(&self.matrix)
    }

    /// Visits each triangle whose bounds touch `region`, with those bounds.
    #[inline]
    pub fn near(&self, region: Aabb, mut visit: impl FnMut(Triangle, Aabb)) {
        self.corners_near(region, |corners, bounds| {
            if let Some(triangle) = Triangle::new(corners) {
                visit(triangle, bounds);
            }
        });
    }

    /// Like [`TriangleMesh::near`], and gives the triangles' corners.
    #[inline]
    pub fn corners_near(&self, region: Aabb, mut visit: impl FnMut([Vec3; 3], Aabb)) {
        let wider = region.grown(self.slack(region.center()));
        let local = self.inverse.map(|inverse| wider.transformed(&inverse));
        let local = local.filter(|it| it.size().is_finite()).unwrap_or(self.mesh.bounds());
        self.mesh.bvh().near(&local, &mut |index| {
            let corners @ [a, b, c] = self.corners(index);
            let bounds = Aabb { min: a.min(b).min(c), max: a.max(b).max(c) };
            if bounds.touches(&region) {
                visit(corners, bounds);
            }
        });
    }

    /// Visits the triangles that `sweep` may meet, as [`Bvh::sweep`](crate::geometry::bvh::Bvh::sweep) does.
    pub fn sweep(&self, sweep: BoxSweep, mut visit: impl FnMut(Option<Triangle>) -> f32) {
        let mut visit = |index| visit(Triangle::new(self.corners(index)));
        let Some(inverse) = self.inverse else {
            return (0..self.mesh.triangles().len() as u32).for_each(|index| _ = visit(index));
        };
        let local = BoxSweep {
            origin: inverse.transform_point3(sweep.origin),
            direction: inverse.transform_vector3(sweep.direction),
            half_size: inverse.matrix3.abs() * (sweep.half_size + self.slack(sweep.origin)),
            range: sweep.range,
        };
        self.mesh.bvh().sweep(&local, &mut visit);
    }

    fn slack(&self, point: Vec3) -> f32 {
        (point.abs() + self.matrix.translation.abs()).max_element() * SLACK
    }

    #[inline]
    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let indices = self.mesh.triangles()[triangle as usize];
        indices.map(|at| self.matrix.transform_point3(self.mesh.positions()[at as usize]))
    }
}
