//! Tangents for normal maps, derived by MikkTSpace: Mikkelsen, "Simulation of Wrinkled Surfaces
//! Revisited" (2008). Bakers use the same method, so a baked map fits the tangents exactly.

use std::collections::HashMap;
use std::sync::PoisonError;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::MeshData;
use super::lazy_tangents::PacketTangents;
use super::meshlets::Packet;
use crate::simd::*;

/// The most triangles around one position that MikkTSpace is given.
const MOST_VALENCE: u32 = 256;

impl MeshData {
    /// By packet, the tangents for a normal map on this set of UVs: the given ones, or else derived ones.
    #[inline]
    pub fn tangents(&self, uv_set: u32) -> &[PacketTangents] {
        let lazy = &self.derived_tangents[usize::from(uv_set != 0)];
        lazy.current.get_or_init(|| {
            let mut spare = lazy.spare.lock().unwrap_or_else(PoisonError::into_inner);
            let mut packets = std::mem::take(&mut *spare);
            packets.resize(self.meshlets.packets.len(), PacketTangents::default());
            let given = &self.vertices.tangents;
            if let Some(undeformed) = &self.undeformed {
                let before = undeformed.tangents(uv_set);
                dispatch!(SimdLevel::default(), simd => self.carry_tangents(simd, undeformed, before, &mut packets));
            } else if given.is_empty() {
                let derived = self.derive_tangents(uv_set);
                self.pack_tangents(|face, corner| derived[3 * face + corner], &mut packets);
            } else {
                self.pack_tangents(|face, corner| given[self.vertex(face, corner)], &mut packets);
            }
            packets
        })
    }

    fn pack_tangents(
        &self,
        tangent_at: impl Fn(usize, usize) -> Vec4,
        packets: &mut [PacketTangents],
    ) {
        for face in 0..self.triangles.len() {
            let packet = &mut packets[face / LANES];
            packet.handedness[face % LANES] = tangent_at(face, 0).w;
            for (corner, axes) in packet.corners.iter_mut().enumerate() {
                let tangent = tangent_at(face, corner).truncate().normalize_or_zero();
                (0..3).for_each(|k| axes[k][face % LANES] = tangent[k]);
            }
        }
    }

    /// Three for each triangle, in the order of the meshlets.
    fn derive_tangents(&self, uv_set: u32) -> Vec<Vec4> {
        let mut tangents = Vec::with_capacity(3 * self.triangles.len());
        let uvs = self.uvs(uv_set);
        for face in 0..self.triangles.len() {
            let own = if uvs.is_empty() { Vec4::W } else { self.face_tangent(face, uvs) };
            // These stay for the triangles that MikkTSpace does not get, or finds no direction for.
            tangents.extend([0, 1, 2].map(|corner| {
                let normal = self.corner_normal(face, corner);
                let along = own.truncate().reject_from_normalized(normal);
                along.normalize_or(normal.any_orthonormal_vector()).extend(own.w)
            }));
        }
        if !uvs.is_empty() {
            let mut geometry = MikkGeometry {
                mesh: self,
                faces: self.regular_faces(),
                uvs,
                tangents: &mut tangents,
            };
            // This cannot fail: its error type has no values.
            _ = bevy_mikktspace::generate_tangents(&mut geometry);
        }
        tangents
    }

    /// The triangles that are neither degenerate nor at the hub of a large fan. MikkTSpace takes
    /// quadratic time over both kinds.
    fn regular_faces(&self) -> Vec<usize> {
        // Adding zero turns -0 into 0, so that equal positions have equal bits.
        let key =
            |vertex: usize| (self.vertices.positions[vertex] + 0.0).to_array().map(f32::to_bits);
        let mut valences = HashMap::<_, u32>::new();
        for &vertex in self.triangles.as_flattened() {
            *valences.entry(key(vertex as usize)).or_default() += 1;
        }
        let is_regular = |&face: &usize| {
            let keys @ [a, b, c] = [0, 1, 2].map(|corner| key(self.vertex(face, corner)));
            a != b && b != c && c != a && keys.iter().all(|key| valences[key] <= MOST_VALENCE)
        };
        (0..self.triangles.len()).filter(is_regular).collect()
    }

    /// The direction of growing u on one triangle, at any length, and its sign.
    fn face_tangent(&self, face: usize, uvs: &[Vec2]) -> Vec4 {
        let [a, b, c] = [0, 1, 2].map(|corner| uvs[self.vertex(face, corner)]);
        let (first, second, edges) = (b - a, c - a, self.face_basis(face));
        // V grows down the picture, so UVs that are not mirrored wind clockwise.
        let sign = if first.perp_dot(second) > 0.0 { -1.0 } else { 1.0 };
        ((edges.y_axis * first.y - edges.x_axis * second.y) * sign).extend(sign)
    }

    /// Turns each tangent as its triangle has turned, which is far cheaper than deriving it again.
    #[simd]
    fn carry_tangents<S: Simd>(
        &self,
        simd: S,
        undeformed: &Self,
        before: &[PacketTangents],
        tangents: &mut [PacketTangents],
    ) {
        for (packet, (tangents, before)) in tangents.iter_mut().zip(before).enumerate() {
            let [old_u, old_v, old_normal] = basis(simd, &undeformed.meshlets.packets[packet]);
            let [new_u, new_v, new_normal] = basis(simd, &self.meshlets.packets[packet]);
            // The dot product with one of these is how much of that edge a vector has in it.
            let inverse_area = 1.0 / old_u.cross(old_v).dot(old_normal);
            let dual_u = old_v.cross(old_normal) * inverse_area;
            let dual_v = old_normal.cross(old_u) * inverse_area;
            tangents.handedness = before.handedness;
            for corner in 0..3 {
                let old = Vec3s::load(simd, &before.corners[corner]);
                let turned = new_u * old.dot(dual_u)
                    + new_v * old.dot(dual_v)
                    + new_normal * old.dot(old_normal);
                let normal = match self.meshlets.normals.get(packet) {
                    Some(smooth) => Vec3s::load(simd, &smooth[corner]),
                    None => {
                        unit_or(Vec3s::load(simd, &self.meshlets.face_normals[packet]), new_normal)
                    }
                };
                tangents.corners[corner] =
                    unit_or(turned - normal * turned.dot(normal), old).to_arrays();
            }
        }
    }

    /// The vertex at a corner of a triangle. `face` counts in the order of the meshlets.
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.triangles[self.meshlets.sources[face] as usize][corner] as usize
    }

    /// Two edges of a triangle, and its unit normal.
    fn face_basis(&self, face: usize) -> Mat3 {
        let [a, b, c] = [0, 1, 2].map(|corner| self.vertices.positions[self.vertex(face, corner)]);
        Mat3::from_cols(b - a, c - a, (b - a).cross(c - a).normalize_or(Vec3::Z))
    }

    fn corner_normal(&self, face: usize, corner: usize) -> Vec3 {
        let given = self.vertices.normals.get(self.vertex(face, corner));
        given.and_then(|it| it.try_normalize()).unwrap_or_else(|| self.face_basis(face).z_axis)
    }
}

/// Two edges of each triangle in a packet, and its unit normal.
#[inline(always)]
fn basis<S: Simd>(simd: S, packet: &Packet) -> [Vec3s<S>; 3] {
    let [a, b, c] = each!(corner in 3 => Vec3s::load(simd, &packet.corners[corner]));
    [b - a, c - a, unit_or((b - a).cross(c - a), Vec3s::splat(simd, Vec3::Z))]
}

/// The same directions at length 1, or `fallback` where there is no direction.
#[inline(always)]
fn unit_or<S: Simd>(vectors: Vec3s<S>, fallback: Vec3s<S>) -> Vec3s<S> {
    let length = vectors.length();
    Vec3s::select(
        length.simd_gt(0.0) & length.simd_lt(f32::INFINITY),
        vectors * (1.0 / length),
        fallback,
    )
}

/// A mesh as MikkTSpace reads it.
struct MikkGeometry<'a> {
    mesh: &'a MeshData,
    /// The mesh's triangle for each of MikkTSpace's.
    faces: Vec<usize>,
    uvs: &'a [Vec2],
    tangents: &'a mut [Vec4],
}

/// Arithmetic that rounds alike on every machine.
struct Portable;

impl Ops for Portable {
    fn sqrt(x: f32) -> f32 {
        x.sqrt()
    }

    fn acos(x: f32) -> f32 {
        libm::acosf(x)
    }
}

impl Geometry<Portable> for MikkGeometry<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.vertices.positions[self.mesh.vertex(self.faces[face], corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.corner_normal(self.faces[face], corner).into()
    }

    /// MikkTSpace counts v upwards.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.uvs[self.mesh.vertex(self.faces[face], corner)];
        [uv.x, -uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = space.map(|space| Vec4::from(space.tangent_encoded()));
        if let Some(tangent) = tangent.filter(|it| it.truncate().is_normalized()) {
            self.tangents[3 * self.faces[face] + corner] = tangent;
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::mesh::Mesh;

    impl MeshData {
        /// Three for each triangle, as glTF has them.
        pub fn corner_tangents(&self, uv_set: u32) -> Vec<Vec4> {
            let corners_of = |face: usize| {
                let PacketTangents { corners, handedness } = self.tangents(uv_set)[face / LANES];
                corners.map(|axes| {
                    Vec3::from(axes.map(|it| it[face % LANES])).extend(handedness[face % LANES])
                })
            };
            (0..self.triangles.len()).flat_map(corners_of).collect()
        }
    }

    #[track_caller]
    fn assert_tangents(mesh: &Mesh, uv_set: u32, expected: Vec4) {
        let found = mesh.data().corner_tangents(uv_set);
        let all_match = found.iter().all(|tangent| tangent.abs_diff_eq(expected, 1e-4));
        assert!(all_match && !found.is_empty(), "{found:?} are not {expected}");
    }

    fn triangle() -> crate::MeshBuilder {
        Mesh::builder([Vec3::ZERO, Vec3::X, Vec3::Y]).uvs([Vec2::Y, Vec2::ONE, Vec2::ZERO])
    }

    #[test]
    fn a_derived_tangent_follows_u_and_its_sign_says_if_the_picture_is_mirrored() {
        let mesh = triangle().uvs1([Vec2::ONE, Vec2::Y, Vec2::X]).build().unwrap();
        assert_tangents(&mesh, 0, Vec3::X.extend(1.0));
        assert_tangents(&mesh, 1, Vec3::NEG_X.extend(-1.0));
    }

    #[test]
    fn a_large_fan_and_degenerate_triangles_get_tangents_without_mikktspace() {
        let rim = (0..=2000).map(|step| Vec2::from_angle(step as f32 / 400.0).extend(0.0));
        let positions = Vec::from_iter([Vec3::ZERO].into_iter().chain(rim));
        let uvs = |u: f32| Vec::from_iter(positions.iter().map(|at| Vec2::new(u * at.x, -at.y)));
        let fan = Vec::from_iter((1..2000).flat_map(|step| [0, step, step + 1]));
        let builder = Mesh::builder(positions.clone()).uvs(uvs(1.0)).uvs1(uvs(-1.0));
        let mesh = builder.clone().indices(fan).build().unwrap();
        assert!(mesh.data().regular_faces().is_empty());
        assert_tangents(&mesh, 0, Vec3::X.extend(1.0));
        assert_tangents(&mesh, 1, Vec3::NEG_X.extend(-1.0));
        let mesh = builder.indices([0, 1, 1, 0, 1, 2]).build().unwrap();
        assert_eq!(mesh.data().regular_faces(), [1]);
    }

    #[test]
    fn uvs_that_give_no_direction_still_give_a_unit_tangent_in_the_surface() {
        for uvs in [vec![], vec![Vec2::ONE; 3]] {
            let mesh = triangle().uvs(uvs).build().unwrap();
            let found = mesh.data().corner_tangents(0);
            assert!(found.iter().all(|it| it.truncate().is_normalized() && it.z == 0.0));
        }
    }

    #[test]
    fn given_and_derived_tangents_turn_with_a_deformed_mesh() {
        let given = triangle().tangents([Vec3::Y.extend(-1.0); 3]);
        for (builder, mut expected) in
            [(triangle(), Vec3::X.extend(1.0)), (given, Vec3::Y.extend(-1.0))]
        {
            let (mut mesh, turn) = (builder.build().unwrap(), Quat::from_rotation_z(0.7));
            for _ in 0..3 {
                assert_tangents(&mesh, 0, expected);
                mesh.deform(|positions, _| positions.iter_mut().for_each(|at| *at = turn * *at));
                expected = (turn * expected.truncate()).extend(expected.w);
            }
        }
    }
}
