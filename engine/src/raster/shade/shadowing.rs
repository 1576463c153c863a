//! Looking up one light's shadows for a batch.

use super::context::LitBatch;
use super::fragments::Fragments;
use super::plan::{LightModel, Shadows};
use super::queue::with_triangles;
use crate::raster::light::shadow::pcf::{QuickVerdict, Receivers};
use crate::raster::light::shadow::projection::ShadowProjection;
use crate::raster::material::attributes::{Attribute, TriangleAttributes};
use crate::shader::interpreter::{GROUPS, GroupSet, groups_in};
use crate::simd::*;

impl LitBatch<'_> {
    /// Multiplies the light's strength by its shadow factor, in the groups that it has `reached`. Returns
    /// those in which some of it may be left.
    #[inline(never)]
    #[simd]
    pub fn cast_shadows<S: Simd, P: ShadowProjection>(
        &self,
        simd: S,
        map: &P,
        reached: GroupSet,
        fragments: &mut [Fragments; GROUPS],
    ) -> GroupSet {
        let table = &self.lights.shadows.table;
        let texels = self.lights.shadows.cache.texels();
        let multisampled = self.tile.needs.multisampled;
        if self.plan.bends_normals() || matches!(self.plan.model, LightModel::Custom) {
            // Whatever its bumps, a surface is in its own shadow once it has turned away.
            for number in groups_in(reached) {
                let Fragments { varyings, light, .. } = &mut fragments[number];
                light.keep_where(
                    varyings.normal.get(simd).dot(light.toward.get(simd)).simd_gt(0.0),
                    simd,
                );
            }
        }
        // All texels are asked for before any is read, since few of them are in the processor's cache.
        for number in groups_in(reached) {
            let Fragments { varyings, light, .. } = &mut fragments[number];
            let points = varyings.shadow_points(simd, multisampled);
            if multisampled && !P::REACHES_EVERYWHERE {
                // No page was requested for a sample that is out of reach, though its pixel's centre is not.
                light.keep_where(map.reaches(points.position, floats(simd, 0.0)), simd);
            }
            light.taps.set(&map.locate(points), table, texels);
        }

        let mut lit = 0;
        let mut near_edges = 0;
        for number in groups_in(reached) {
            let Fragments { varyings, light, .. } = &mut fragments[number];
            let QuickVerdict { is_lit, is_dark } =
                light.taps.read(texels, varyings.terminator.get(simd));
            light.keep_where(!is_dark, simd);
            let may_be_lit = light.strength.get(simd).simd_gt(0.0);
            light.is_near_edge.set(may_be_lit & !is_lit);
            lit |= GroupSet::from(may_be_lit.any_true()) << number;
            near_edges |= GroupSet::from((may_be_lit & !is_lit).any_true()) << number;
        }
        if near_edges != 0 {
            self.filter(simd, map, near_edges, fragments);
        }
        lit
    }

    /// Finds the shadow factor of the fragments that are near an edge.
    #[inline(never)]
    #[simd]
    fn filter<S: Simd, P: ShadowProjection>(
        &self,
        simd: S,
        map: &P,
        groups: GroupSet,
        fragments: &mut [Fragments; GROUPS],
    ) {
        let texels = self.lights.shadows.cache.texels();
        for number in groups_in(groups) {
            let Fragments { varyings, light, .. } = &mut fragments[number];
            let position = varyings.shadow_points(simd, self.tile.needs.multisampled).position;
            let face = with_triangles!(simd, self.attributes, &self.samples[number], |triangles| {
                triangles.vector(Attribute::Face)
            });
            let receivers = Receivers {
                plane: map.slopes(position, face),
                smooth: map.slopes(position, varyings.normal.get(simd)),
                squared_size: face.dot(face),
                terminator: varyings.terminator.get(simd),
                cast_shadows: self.plan.shadows == Shadows::ReceivedAndCast,
            };
            let is_near_edge = light.is_near_edge.get(simd);
            let strength = light.strength.get(simd);
            let factor = light.taps.filter(&receivers, is_near_edge, texels);
            light.strength.set(is_near_edge.select(strength * factor, strength));
        }
    }
}
