//! Filling in the attribute table: for the triangles of one packet, what their plan will interpolate.

use super::context::{TileContext, TileLights};
use super::plan::{LightModel, Normals, Plan, VaryingNeeds};
use crate::color::Color;
use crate::material::MapKind;
use crate::raster::material::attributes::{Attribute, PacketAttributes};
use crate::raster::material::baked_colors::CornerColors;
use crate::raster::material::barycentrics::Barycentrics;
use crate::raster::material::triangles::{PacketTriangles, packet_uvs};
use crate::simd::*;

/// The instance's `color` for each triangle. The light is in it if the triangle is prelit and has no shader.
#[inline(always)]
pub fn triangle_colors<S: Simd>(
    simd: S,
    lights: &TileLights<'_>,
    plan: &Plan<'_>,
    color: Color,
    triangles: &PacketTriangles<'_, '_, S>,
) -> Vec3s<S> {
    let color = Vec3s::splat(simd, color.to_vec3());
    match matches!(plan.model, LightModel::Prelit) && plan.shader.is_none() {
        true => color * lights.prelight(triangles.flat_normals()),
        false => color,
    }
}

/// What a packet's triangles are painted with.
#[derive(Clone, Copy)]
pub struct Paint<'a> {
    /// That of the instance.
    pub color: Color,
    /// It may be left out for a plan that is not lit.
    pub lights: Option<&'a TileLights<'a>>,
    /// It is there for a plan with baked colours.
    pub baked: Option<&'a CornerColors>,
}

#[inline(never)]
#[simd]
pub fn fill<S: Simd>(
    simd: S,
    tile: &TileContext<'_>,
    plan: &Plan<'_>,
    paint: &Paint<'_>,
    triangles: &PacketTriangles<'_, '_, S>,
    mut table: PacketAttributes<'_>,
) {
    let VaryingNeeds { barycentrics, normals, tint, faces, .. } = plan.varyings;
    let Paint { color, lights, baked } = *paint;
    let zero = floats(simd, 0.0);
    let lights = lights.filter(|_| matches!(plan.model, LightModel::Prelit));
    let colors = match lights {
        Some(lights) => triangle_colors(simd, lights, plan, color, triangles),
        None => Vec3s::splat(simd, color.to_vec3()),
    };
    match lights {
        _ if baked.is_some() => {}
        Some(lights) => {
            table.set(Attribute::Color, colors.extend(floats(simd, color.a)));
            if plan.shader.is_some() {
                table.set(Attribute::Light, lights.prelight(triangles.flat_normals()).extend(zero));
            }
        }
        None => table.set_all(simd, Attribute::Color, color.to_array()),
    }
    if tint {
        table.set_all(simd, Attribute::Tint, triangles.placed.instance.tint().to_array());
    }
    if normals == Normals::Flat {
        table.set(Attribute::FlatNormal, triangles.flat_normals().extend(zero));
    }
    if faces {
        table.set(Attribute::Face, triangles.faces().extend(zero));
    }
    if barycentrics {
        let barycentrics = triangles.barycentrics(&tile.job.viewport);
        if let Some(roots) = baked {
            each!(k in 3 => {
                let factor = colors.axis(k).at_least(0.0).sqrt();
                let corners = each!(corner in 3 => F32s::load_array_ref(simd, &roots[corner][k]) * factor);
                table.set_plane(Attribute::VertexColor(k), barycentrics.plane(corners));
            });
        }
        fill_planes(simd, tile, plan, triangles, &barycentrics, table);
    }
}

/// Fills in what changes within a triangle.
#[inline(always)]
fn fill_planes<S: Simd>(
    simd: S,
    tile: &TileContext<'_>,
    plan: &Plan<'_>,
    triangles: &PacketTriangles<'_, '_, S>,
    barycentrics: &Barycentrics<S>,
    mut table: PacketAttributes<'_>,
) {
    let VaryingNeeds {
        normals, normal_variance, uv_sets, vertex_colors, faces, depth, edges, ..
    } = plan.varyings;
    let zero = floats(simd, 0.0);
    let mesh = triangles.placed.mesh;
    let perspective = tile.view.projection.perspective;
    table.set(Attribute::InverseW, barycentrics.inv_w.0.extend(barycentrics.unit));
    if tile.needs.multisampled && depth && !perspective {
        table.set_plane(Attribute::Depth, barycentrics.plane(barycentrics.depths));
    }
    if tile.needs.multisampled || edges {
        each!(k in 2 => table.set_plane(Attribute::Weight(k), barycentrics.weights[k]));
    }
    each!(set in 2 => if uv_sets[set] {
        let uvs = packet_uvs(mesh, triangles.packet, set as u32);
        each!(k in 2 => table.set_plane(Attribute::Uv(2 * set + k), barycentrics.plane_of(&uvs, k)));
    });
    if normals == Normals::Smooth {
        let corners = triangles.corner_normals();
        let planes = barycentrics.planes(corners);
        let variance = if normal_variance {
            barycentrics.variance(&planes, corners, perspective)
        } else {
            zero
        };
        table.set(Attribute::Normal(0), planes[0].0.extend(variance));
        table.set(
            Attribute::Normal(1),
            planes[1].0.extend(if faces { triangles.terminator() } else { zero }),
        );
        table.set_plane(Attribute::Normal(2), planes[2]);
    }
    if let Some(map) = plan.maps.get(MapKind::Normal) {
        let tangents = triangles.tangents(map.uv_set() as u32);
        let planes = barycentrics.planes(tangents.corners);
        each!(k in 3 => table.set(Attribute::Tangent(k), planes[k].0.extend(tangents.handedness)));
    }
    if vertex_colors {
        let colors = &mesh.meshlets.colors[triangles.packet];
        each!(k in 4 => table.set_plane(Attribute::VertexColor(k), barycentrics.plane_of(colors, k)));
    }
}
