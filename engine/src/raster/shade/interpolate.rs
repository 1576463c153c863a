//! Attribute interpolation: from the triangle at each sample to the varyings there. It also starts each
//! surface, with the colour of its instance and its vertices.

use glam::Vec2;

use super::context::TileContext;
use super::fragments::{Fragments, Groups, Varyings};
use super::plan::{LightModel, Normals, Plan, Shadows, Term, VaryingNeeds};
use super::queue::{Layout, SampleGroup, with_triangles};
use crate::material::MapKind;
use crate::raster::material::attributes::{Attribute, AttributeTable, TriangleAttributes};
use crate::raster::material::barycentrics::{Plane, centroid};
use crate::raster::material::mip_level::TexCoords;
use crate::raster::view::ViewProjection;
use crate::simd::*;

#[derive(Clone, Copy)]
pub struct Interpolator<'a> {
    pub tile: &'a TileContext<'a>,
    pub plan: &'a Plan<'a>,
    pub table: &'a AttributeTable,
    pub samples: &'a [SampleGroup],
    /// From each pixel to the one that is wanted, on the same triangle. It is zero but for derivatives.
    pub step: Vec2,
}

impl Interpolator<'_> {
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, groups: &mut Groups) {
        let Self { tile, plan, .. } = *self;
        let VaryingNeeds {
            barycentrics,
            normals,
            uv_sets,
            vertex_colors,
            tint,
            depth,
            position,
            to_eye,
            edges,
            // These come with the colours or the normals, or are looked up only where they are needed.
            baked_colors: _,
            normal_variance: _,
            faces: _,
        } = plan.varyings;
        match tile.needs.multisampled {
            _ if !barycentrics => self.start_flat(simd, &mut groups.fragments),
            true => self.start::<S, true>(simd, groups),
            false => self.start::<S, false>(simd, groups),
        }
        if normals != Normals::Unused {
            self.find_normals(simd, &mut groups.fragments);
        }
        if depth || position || to_eye || plan.shadows != Shadows::Ignored {
            self.find_positions(simd, &mut groups.fragments);
        }
        if uv_sets[1] || vertex_colors || tint || edges || plan.shader.is_some() {
            self.find_the_rest(simd, groups);
        }
    }

    /// Finds the pixels and the colours, for triangles in which nothing else changes.
    #[inline(never)]
    #[simd]
    fn start_flat<S: Simd>(&self, simd: S, fragments: &mut [Fragments]) {
        for (group, Fragments { varyings, surface, .. }) in self.samples.iter().zip(fragments) {
            let pixels = group.get(simd).coords.pixels(self.tile.needs.multisampled);
            each!(k in 2 => varyings.pixel[k].set(pixels[k] + self.step[k]));
            with_triangles!(simd, self.table, group, |triangles| surface
                .set_color(triangles.get(Attribute::Color)));
        }
    }

    /// Finds the points that are shaded, the colours, and the first set of UVs.
    #[inline(never)]
    #[simd]
    fn start<S: Simd, const MULTISAMPLED: bool>(&self, simd: S, groups: &mut Groups) {
        let Self { tile, plan, table, samples, step } = *self;
        let VaryingNeeds { uv_sets, baked_colors, depth: needs_depth, edges, .. } = plan.varyings;
        let projection = tile.view.projection;
        let Groups { fragments, lookups } = groups;
        for ((group, Fragments { varyings, surface, .. }), lookups) in
            samples.iter().zip(fragments).zip(lookups)
        {
            let coords = group.get(simd).coords;
            with_triangles!(simd, table, group, |triangles| {
                let [across, down, first, unit] = triangles.get(Attribute::InverseW);
                let inv_w = Plane(Vec3s::new([across, down, first]));
                let mut pixels = coords.pixels(MULTISAMPLED);
                if MULTISAMPLED && group.layout != Layout::CenteredSpan && !edges {
                    let weights = each!(k in 2 => triangles.plane(Attribute::Weight(k)));
                    pixels = centroid(&inv_w, &weights, pixels, coords.positions(true));
                }
                let pixels = each!(k in 2 => pixels[k] + step[k]);
                let w = 1.0 / inv_w.at(pixels);
                each!(k in 2 => varyings.pixel[k].set(pixels[k]));
                varyings.w.set(w);
                if MULTISAMPLED && needs_depth {
                    let depth = if projection.perspective {
                        w * unit
                    } else {
                        triangles.plane(Attribute::Depth).at(pixels)
                    };
                    varyings.depth.set(finite_depth(depth, &projection));
                }
                if baked_colors {
                    let root = Vec3s::new(
                        each!(k in 3 => triangles.plane(Attribute::VertexColor(k)).at(pixels) * w),
                    );
                    surface.albedo.set(root * root);
                    continue;
                }
                surface.set_color(triangles.get(Attribute::Color));
                if uv_sets[0] {
                    let planes = each!(k in 2 => triangles.plane(Attribute::Uv(k)));
                    lookups.coords[0].set(TexCoords::interpolate(&planes, &inv_w, pixels, w));
                }
            });
        }
    }

    /// Finds the mesh's normals, and its tangents if they are needed.
    #[inline(never)]
    #[simd]
    fn find_normals<S: Simd>(&self, simd: S, fragments: &mut [Fragments]) {
        let is_smooth = self.plan.varyings.normals == Normals::Smooth;
        let has_tangents = self.plan.maps.term(MapKind::Normal) == Term::Mapped;
        let table = self.table;
        for (group, Fragments { varyings, surface, .. }) in self.samples.iter().zip(fragments) {
            let pixels = varyings.pixels(simd);
            with_triangles!(simd, table, group, |triangles| {
                let normal = if is_smooth {
                    let rows = each!(k in 3 => triangles.get(Attribute::Normal(k)));
                    varyings.normal_variance.set(rows[0][3]);
                    varyings.terminator.set(rows[1][3]);
                    // Normalizing stands in for the division by `1 / w`.
                    Vec3s::new(each!(k in 3 => Plane(Vec3s::truncate(rows[k])).at(pixels)))
                        .normalize()
                } else {
                    varyings.terminator.set(floats(simd, 0.0));
                    triangles.vector(Attribute::FlatNormal)
                };
                varyings.normal.set(normal);
                surface.normal.set(normal);
                if has_tangents {
                    let rows = each!(k in 3 => triangles.get(Attribute::Tangent(k)));
                    varyings.tangent.set(Vec3s::new(
                        each!(k in 3 => varyings.value(Plane(Vec3s::truncate(rows[k])))),
                    ));
                    varyings.handedness.set(rows[0][3]);
                }
            });
        }
    }

    /// Finds where the fragments are, and which way the eye is.
    #[inline(never)]
    #[simd]
    fn find_positions<S: Simd>(&self, simd: S, fragments: &mut [Fragments]) {
        let TileContext { view, rays, needs, .. } = *self.tile;
        let VaryingNeeds { depth, position, to_eye, .. } = self.plan.varyings;
        let has_shadows = self.plan.shadows != Shadows::Ignored;
        // With one sample a pixel, the sample is the point that is shaded.
        let needs_depth = !needs.multisampled && (depth || has_shadows);
        let needs_position = position || (has_shadows && !needs.multisampled);
        for (group, Fragments { varyings, .. }) in self.samples.iter().zip(&mut *fragments) {
            let pixels = varyings.pixels(simd);
            if needs_depth {
                varyings.depth.set(view.inv_depths(group.get(simd).inv_depth));
            }
            if needs_position {
                varyings.position.set(rays.points(pixels, varyings.depth.get(simd)).position);
            }
            if to_eye {
                let sight = rays.directions(pixels);
                varyings.to_eye.set(sight * (-1.0 / sight.length()));
            }
        }
        if has_shadows && needs.multisampled {
            for (group, Fragments { varyings, .. }) in self.samples.iter().zip(fragments) {
                let samples = group.get(simd);
                let points =
                    rays.points(samples.coords.positions(true), view.inv_depths(samples.inv_depth));
                varyings.sample_depth.set(points.depth);
                varyings.sample_position.set(points.position);
            }
        }
    }

    /// Finds what few materials need.
    #[inline(never)]
    #[simd]
    fn find_the_rest<S: Simd>(&self, simd: S, Groups { fragments, lookups }: &mut Groups) {
        let Self { plan, table, samples, .. } = *self;
        let VaryingNeeds { uv_sets, vertex_colors, tint, edges, .. } = plan.varyings;
        let keeps_light_apart = plan.shader.is_some() && matches!(plan.model, LightModel::Prelit);
        for ((group, Fragments { varyings, surface, .. }), lookups) in
            samples.iter().zip(fragments).zip(lookups)
        {
            with_triangles!(simd, table, group, |triangles| {
                if vertex_colors {
                    let color =
                        each!(k in 4 => varyings.value(triangles.plane(Attribute::VertexColor(k))));
                    each!(k in 4 => varyings.vertex_color[k].set(color[k]));
                    surface.albedo.set(surface.albedo.get(simd) * Vec3s::truncate(color));
                    surface.alpha.set(surface.alpha.get(simd) * color[3]);
                } else if tint {
                    varyings.vertex_color = [Stored([1.0; LANES]); 4];
                }
                if tint {
                    let tint = triangles.get(Attribute::Tint);
                    each!(k in 4 => varyings.tint[k].set(tint[k]));
                }
                if keeps_light_apart {
                    varyings.prelight.set(triangles.vector(Attribute::Light));
                }
                if uv_sets[1] {
                    let planes = each!(k in 2 => triangles.plane(Attribute::Uv(2 + k)));
                    let inv_w = triangles.plane(Attribute::InverseW);
                    lookups.coords[1].set(TexCoords::interpolate(
                        &planes,
                        &inv_w,
                        varyings.pixels(simd),
                        varyings.w.get(simd),
                    ));
                }
                if edges {
                    surface
                        .albedo
                        .set(surface.albedo.get(simd) * wire(&triangles, varyings.pixels(simd)));
                }
            });
        }
    }
}

impl Varyings {
    /// The value of an attribute, given its plane.
    #[inline(always)]
    fn value<S: Simd>(&self, plane: Plane<S>) -> F32s<S> {
        let simd = plane.0.x.simd;
        plane.at(self.pixels(simd)) * self.w.get(simd)
    }
}

/// A pixel's centre can be past the near or far plane while one of its samples is not, so the bounds that
/// keep a sliver's depth finite lie well outside those.
#[inline(always)]
fn finite_depth<S: Simd>(
    depth: F32s<S>,
    &ViewProjection { perspective, near, far, .. }: &ViewProjection,
) -> F32s<S> {
    let length = (far - near).min(1e30);
    depth.at_least(if perspective { near / 16.0 } else { near - length }).at_most(far + length)
}

/// For a wireframe: 1 on a triangle's edges, and 0 from just over a pixel away.
#[inline(always)]
fn wire<S: Simd>(triangles: &impl TriangleAttributes<S>, pixels: [F32s<S>; 2]) -> F32s<S> {
    let [second, third] = each!(k in 2 => triangles.vector(Attribute::Weight(k)));
    let first = triangles.vector(Attribute::InverseW) - second - third;
    let [a, b, c] = each!(k in 3 => {
        // A corner's weight is 0 along the edge that faces it.
        let weight = [first, second, third][k];
        Plane(weight).at(pixels).abs() / (weight.x * weight.x + weight.y * weight.y).sqrt()
    });
    (1.25 - a.at_most(b).at_most(c)).saturate()
}
