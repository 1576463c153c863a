//! Normals from the faces around each vertex, weighted by their angles there, after Thürmer and
//! Wüthrich, "Computing vertex normals from polygonal facets" (1998).

use std::collections::HashMap;

use foldhash::fast::FixedState;
use glam::{DVec3, Vec3};

/// Vertices at one position get one normal, so that a seam in the texture does not show in the light.
pub(super) fn smooth_normals(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut first_at = HashMap::with_capacity_and_hasher(positions.len(), FixedState::default());
    let twins = Vec::from_iter(positions.iter().enumerate().map(|(index, position)| {
        // Adding 0 makes -0 the same as 0.
        *first_at.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(index)
    }));

    let mut sums = vec![DVec3::ZERO; positions.len()];
    for triangle in triangles {
        let corners = triangle.map(|index| positions[index as usize].as_dvec3());
        let cross = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let Some(normal) = cross.try_normalize() else { continue };
        let twice_area = cross.length();
        for (corner, &index) in triangle.iter().enumerate() {
            let [one, other] = [1, 2].map(|step| corners[(corner + step) % 3] - corners[corner]);
            let angle = libm::atan2f(twice_area as f32, one.dot(other) as f32);
            sums[twins[index as usize]] += normal * f64::from(angle);
        }
    }
    twins.iter().map(|&twin| sums[twin].normalize_or(DVec3::Y).as_vec3()).collect()
}
