//! The built-in meshes. Those that take no sizes are made once, so all cubes share their data.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use glam::{Vec2, Vec3, vec2};

use super::Mesh;
use super::lathe::{Ring, arc, lathe};
use crate::error::Result;
use crate::limits;

impl Mesh {
    /// A cube of side 1 around the origin. Each face carries the whole texture, upright.
    pub fn cube() -> Self {
        static CUBE: LazyLock<Mesh> = LazyLock::new(|| {
            let sides = [Vec3::Z, Vec3::NEG_Z, Vec3::X, Vec3::NEG_X].map(|out| (out, Vec3::Y));
            let ends = [(Vec3::Y, Vec3::NEG_Z), (Vec3::NEG_Y, Vec3::Z)];
            quads(&[&sides[..], &ends[..]].concat(), 0.5)
        });
        CUBE.clone()
    }

    /// A square of side 1 around the origin, facing +Y. The texture's top is towards -Z.
    pub fn plane() -> Self {
        static PLANE: LazyLock<Mesh> = LazyLock::new(|| quads(&[(Vec3::Y, Vec3::NEG_Z)], 0.0));
        PLANE.clone()
    }

    /// A smooth sphere of diameter 1 around the origin. The texture wraps it like a world map.
    pub fn sphere() -> Self {
        static SPHERE: LazyLock<Mesh> = LazyLock::new(|| uv_sphere(32, 16));
        SPHERE.clone()
    }

    /// A closed cylinder along Y, of diameter and height 1, around the origin.
    pub fn cylinder() -> Self {
        static CYLINDER: LazyLock<Mesh> = LazyLock::new(|| {
            faceted(&[vec2(0.0, 0.5), vec2(0.5, 0.5), vec2(0.5, -0.5), vec2(0.0, -0.5)])
        });
        CYLINDER.clone()
    }

    /// A closed cone of diameter and height 1, with its tip at Y = 0.5.
    pub fn cone() -> Self {
        static CONE: LazyLock<Mesh> =
            LazyLock::new(|| faceted(&[vec2(0.0, 0.5), vec2(0.5, -0.5), vec2(0.0, -0.5)]));
        CONE.clone()
    }

    /// A capsule that fits [`Collider::capsule`](crate::Collider::capsule): along Y, around the origin,
    /// and with its round ends counted in the `height`. Each call makes a new mesh, so clone one to share it.
    pub fn capsule(radius: f32, height: f32) -> Self {
        let radius = usable(radius);
        let top = Vec2::Y * (usable(height) / 2.0 - radius).max(0.0);
        revolved(arc(top, radius, 0.0, 0.25).chain(arc(-top, radius, 0.25, 0.5)))
    }

    /// A ring that lies flat around the origin. `radius` reaches the middle of its tube. Each call makes a
    /// new mesh.
    pub fn torus(radius: f32, tube_radius: f32) -> Self {
        let tube_radius = usable(tube_radius);
        revolved(arc(Vec2::X * usable(radius).max(tube_radius), tube_radius, 0.0, 1.0))
    }

    /// Smooth ground of this `size` along X and Z, around the origin, with vertices at most `spacing` apart.
    /// `height` gives the Y for each X and Z. The texture lies as on [`Mesh::plane`].
    ///
    /// ```
    /// # use cubelet::prelude::*;
    /// let bowl = Mesh::height_map(vec2(20.0, 10.0), 0.5, |at| at.length_squared() / 50.0)?;
    /// assert_eq!(bowl.bounds().max, vec3(10.0, 2.5, 5.0));
    /// # Ok::<(), cubelet::Error>(())
    /// ```
    pub fn height_map(
        size: Vec2,
        spacing: f32,
        mut height: impl FnMut(Vec2) -> f32,
    ) -> Result<Self> {
        grid(size, spacing, &mut height)
    }
}

/// A length that a mesh can have. NaN is 0, and the sign is dropped, as it is for a collider.
fn usable(length: f32) -> f32 {
    if length.is_nan() { 0.0 } else { length.abs().min(1e18) }
}

fn revolved(outline: impl Iterator<Item = Ring>) -> Mesh {
    lathe(&Vec::from_iter(outline)).build().expect("every number is finite")
}

/// A turned outline of straight lines, with a sharp edge at each corner.
fn faceted(corners: &[Vec2]) -> Mesh {
    revolved(corners.windows(2).flat_map(|ends| {
        let normal = (ends[1] - ends[0]).perp().normalize();
        ends.iter().map(move |&point| Ring { point, normal })
    }))
}

fn grid(size: Vec2, spacing: f32, height: &mut dyn FnMut(Vec2) -> f32) -> Result<Mesh> {
    if !(size.is_finite() && size.min_element() > 0.0 && spacing > 0.0) {
        return Err(format!(
            "a height map cannot have a size of {size} and a spacing of {spacing}"
        )
        .into());
    }
    let cells = (size / spacing).ceil().max(Vec2::ONE);
    let triangles = 2.0 * cells.as_dvec2().element_product();
    limits::check("triangles in a mesh", triangles as u64, limits::TRIANGLES)?;
    let [columns, rows] = cells.as_uvec2().to_array();

    let row_of = |row| (0..=columns).map(move |column| vec2(column as f32, row as f32) / cells);
    let uvs = Vec::from_iter((0..=rows).flat_map(row_of));
    let positions = uvs.iter().map(|uv| {
        let at = (uv - 0.5) * size;
        Vec3::new(at.x, height(at), at.y)
    });
    let stride = columns + 1;
    let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * stride + column));
    let quad = [0, stride, stride + 1, 0, stride + 1, 1];
    let indices = corners.flat_map(|corner| quad.map(|offset| corner + offset));
    Mesh::builder(positions).indices(indices).uvs(uvs).smooth_normals().build()
}

/// A unit square for each `(normal, up)`, `offset` from the origin along its normal.
fn quads(faces: &[(Vec3, Vec3)], offset: f32) -> Mesh {
    let (mut positions, mut normals, mut uvs, mut indices) = (vec![], vec![], vec![], vec![]);
    for &(normal, up) in faces {
        indices.extend([0, 1, 2, 0, 2, 3].map(|corner| positions.len() as u32 + corner));
        for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
            positions.push(normal * offset + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y));
            normals.push(normal);
            uvs.push(uv);
        }
    }
    built_in(positions, normals, uvs, indices)
}

/// A sphere that is cut along lines of longitude and latitude.
fn uv_sphere(columns: u32, rows: u32) -> Mesh {
    let (mut normals, mut uvs, mut indices) = (vec![], vec![], vec![]);
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            // The seam and the poles repeat their positions exactly, so that no crack opens there.
            let (sin, cos) = libm::sincosf(TAU * uv.x.fract());
            let ring = if row % rows == 0 { 0.0 } else { libm::sinf(PI * uv.y) };
            normals.push(Vec3::new(-sin * ring, libm::cosf(PI * uv.y), -cos * ring));
            uvs.push(uv);
        }
    }
    for row in 0..rows {
        for above in (0..columns).map(|column| row * (columns + 1) + column) {
            let below = above + columns + 1;
            if row > 0 {
                indices.extend([above, below + 1, above + 1]);
            }
            if row < rows - 1 {
                indices.extend([above, below, below + 1]);
            }
        }
    }
    built_in(normals.iter().map(|&normal| normal * 0.5).collect(), normals, uvs, indices)
}

fn built_in(positions: Vec<Vec3>, normals: Vec<Vec3>, uvs: Vec<Vec2>, indices: Vec<u32>) -> Mesh {
    let builder = Mesh::builder(positions).normals(normals).uvs(uvs).indices(indices);
    builder.build().expect("built-in meshes are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_triangles_face_the_way_of_their_normals() {
        let hill = Mesh::height_map(vec2(4.0, 3.0), 0.3, |at| -at.length_squared() / 9.0).unwrap();
        let plain = [Mesh::cube(), Mesh::plane(), Mesh::sphere(), Mesh::cylinder(), Mesh::cone()];
        let sized = [Mesh::capsule(0.4, 1.8), Mesh::capsule(1.0, 0.0), Mesh::torus(1.0, 0.2), hill];
        for mesh in plain.into_iter().chain(sized) {
            for triangle in mesh.triangles() {
                let [a, b, c] = triangle.map(|index| mesh.positions()[index as usize]);
                let front = (b - a).cross(c - a).normalize();
                assert!(front.dot(mesh.normals()[triangle[0] as usize]) > 0.9);
            }
        }
    }
}
