//! Surfaces of revolution: an outline that is turned about the Y axis.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::{Mesh, MeshBuilder};

/// Flat sides that stand for a circle.
const SIDES: u32 = 32;

/// A point of an outline. X is the distance from the axis, and Y the height.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub point: Vec2,
    pub normal: Vec2,
}

/// Turns an outline that runs down its outside. A sharp edge is two rings at one point. The texture
/// goes once round, and once down the outline.
pub(super) fn lathe(outline: &[Ring]) -> MeshBuilder {
    let steps = outline.windows(2).map(|pair| pair[0].point.distance(pair[1].point));
    let length = steps.sum::<f32>().max(f32::MIN_POSITIVE);

    let mut positions = Vec::new();
    let mut normals = Vec::new();
    let mut uvs = Vec::new();
    let mut travelled = 0.0;
    let mut last = outline[0].point;
    for ring in outline {
        travelled += ring.point.distance(std::mem::replace(&mut last, ring.point));
        for side in 0..=SIDES {
            let u = side as f32 / SIDES as f32;
            // The seam repeats its positions exactly, so that no crack opens there.
            let (sin, cos) = libm::sincosf(TAU * u.fract());
            let turned = |flat: Vec2| Vec3::new(-sin * flat.x, flat.y, -cos * flat.x);
            positions.push(turned(ring.point));
            normals.push(turned(ring.normal));
            uvs.push(Vec2::new(u, travelled / length));
        }
    }

    let mut indices = Vec::new();
    for (row, pair) in (0..).zip(outline.windows(2)).filter(|(_, it)| it[0].point != it[1].point) {
        for above in (0..SIDES).map(|side| row * (SIDES + 1) + side) {
            let below = above + SIDES + 1;
            // A ring on the axis is one point, where half of the triangles would have no area.
            if pair[0].point.x > 0.0 {
                indices.extend([above, below + 1, above + 1]);
            }
            if pair[1].point.x > 0.0 {
                indices.extend([above, below, below + 1]);
            }
        }
    }
    Mesh::builder(positions).normals(normals).uvs(uvs).indices(indices)
}

/// Rings along a circle, between two angles that are counted in turns from straight up, outwards.
pub(super) fn arc(center: Vec2, radius: f32, from: f32, to: f32) -> impl Iterator<Item = Ring> {
    const STEPS_IN_A_TURN: f32 = 24.0;
    let steps = ((to - from) * STEPS_IN_A_TURN) as u32;
    (0..=steps).map(move |step| {
        let turns = (from + (to - from) * step as f32 / steps as f32).fract();
        let (sin, cos) = libm::sincosf(TAU * turns);
        // The sine of half a turn is not quite 0 in floating point.
        let normal = Vec2::new(if turns == 0.5 { 0.0 } else { sin }, cos);
        Ring { point: center + normal * radius, normal }
    })
}
