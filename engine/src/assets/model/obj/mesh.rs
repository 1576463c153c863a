//! OBJ faces, whose corners index three lists, as meshes with one index a corner.

use std::collections::HashMap;

use glam::{Affine2, DVec3, Vec2, Vec3};

use super::listing::{Corner, Face, Listing};
use super::polygon::{Triangulator, area_normal};
use super::statement::at_line;
use crate::error::Result;
use crate::mesh::Mesh;

pub(super) struct Mesher<'a> {
    listing: &'a Listing,
    /// By position and smoothing group. It spans the whole file, so a change of material leaves no
    /// crease.
    smooth_normals: HashMap<(u32, u32), DVec3>,
    triangulator: Triangulator,
}

impl<'a> Mesher<'a> {
    pub fn new(listing: &'a Listing) -> Self {
        let mut smooth_normals = HashMap::new();
        let mut points = Vec::new();
        for face in listing.batches.iter().flat_map(|batch| &batch.faces) {
            let corners = &listing.corners[face.corners.clone()];
            if face.smoothing == 0 || corners.iter().all(|it| given_normal(listing, it).is_some()) {
                continue;
            }
            outline(listing, corners, &mut points);
            let normal = area_normal(&points).normalize_or_zero();
            for (at, corner) in corners.iter().enumerate() {
                // Weighted by angle, the result does not depend on how a surface is cut into faces.
                let edge = |step: usize| points[(at + step) % points.len()] - points[at];
                let (next, last) = (edge(1), edge(points.len() - 1));
                let angle = libm::atan2(next.cross(last).length(), next.dot(last));
                *smooth_normals.entry((corner.position, face.smoothing)).or_default() +=
                    normal * angle;
            }
        }
        Self { listing, smooth_normals, triangulator: Triangulator::default() }
    }

    /// `uv_transform` acts on the file's own UVs, whose origin is at the bottom left.
    pub fn mesh(&mut self, faces: &[Face], uv_transform: Affine2) -> Result<Mesh> {
        let listing = self.listing;
        let all_corners = || faces.iter().flat_map(|face| &listing.corners[face.corners.clone()]);
        let has_uvs = all_corners().any(|corner| corner.uv.is_some());
        let has_normals = faces.iter().any(|face| face.smoothing != 0)
            || all_corners().any(|corner| corner.normal.is_some());

        let (mut vertices, mut normals, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        let (mut known, mut points) = (HashMap::new(), Vec::new());
        for face in faces {
            let corners = &listing.corners[face.corners.clone()];
            outline(listing, corners, &mut points);
            let flat = has_normals.then(|| area_normal(&points).normalize_or(DVec3::Y));
            let cut = self.triangulator.cut(&points).map_err(|error| at_line(error, face.line))?;
            for corner in cut.iter().map(|&corner| &corners[corner as usize]) {
                let normal = flat.map(|flat| {
                    given_normal(listing, corner).unwrap_or_else(|| {
                        let smooth = self.smooth_normals.get(&(corner.position, face.smoothing));
                        smooth.map_or(flat, |sum| sum.normalize_or(flat)).as_vec3()
                    })
                });
                let bits = normal.unwrap_or_default().to_array().map(f32::to_bits);
                indices.push(*known.entry((corner.position, corner.uv, bits)).or_insert_with(
                    || {
                        vertices.push(corner);
                        normals.extend(normal);
                        vertices.len() as u32 - 1
                    },
                ));
            }
        }

        let uv = |corner: &&Corner| {
            let uv = corner.uv.map_or(Vec2::ZERO, |uv| listing.uvs[uv as usize]);
            let uv = uv_transform.transform_point2(uv);
            Vec2::new(uv.x, 1.0 - uv.y)
        };
        let places = || vertices.iter().map(|corner| corner.position as usize);
        Mesh::builder(Vec::from_iter(places().map(|place| listing.positions[place])))
            .indices(indices)
            .normals(normals)
            .uvs(Vec::from_iter(vertices.iter().filter(|_| has_uvs).map(uv)))
            .colors(Vec::from_iter(places().filter_map(|place| listing.colors.get(place).copied())))
            .build()
    }
}

/// The normal that the file gives a corner, unless it is zero.
fn given_normal(listing: &Listing, corner: &Corner) -> Option<Vec3> {
    listing.normals[corner.normal? as usize].try_normalize()
}

fn outline(listing: &Listing, corners: &[Corner], points: &mut Vec<DVec3>) {
    points.clear();
    points.extend(corners.iter().map(|it| listing.positions[it.position as usize].as_dvec3()));
}
