//! Percentage-closer filtering (PCF): the four texels around a point each say whether it is in shadow,
//! and their verdicts are blended. Reeves, Salesin and Cook, "Rendering Antialiased Shadows with Depth
//! Maps" (1987). Heights here are measured from the point towards the light, in texels.
//!
//! Most points need no verdicts. They lie on the surface that the texels show, or far below all four.
//!
//! For the rest, a surface's own texels lie up to one away along its slope, and would speckle it with
//! *shadow acne*. The usual cure is a slope-scaled depth bias, which opens a gap under whatever stands on
//! the surface: *peter-panning*. So a triangle that spans many texels is instead compared with its own plane
//! at each one: the receiver plane depth bias of Isidoro, "Shadow Mapping: GPU-based Tips and Techniques"
//! (2006).

use super::pages::PageTable;
use super::projection::{BORDER, MapPoints, PITCH};
use crate::raster::grid::TILE;
use crate::simd::*;

/// What is more than this far below a point makes no difference to it.
pub const REACH: f32 = 8.0;
/// A point this close to the surface between its texels lies on it.
const ON_SURFACE: f32 = 1.0 / 16.0;
/// The least height at which a texel casts a shadow. It covers the snapping of vertices.
const LEAST_HEIGHT: f32 = 0.125;
/// The bias for a triangle that is too small to be known by its own plane, before its slope is added.
const BIAS: f32 = 1.0;
/// A triangle with this many texels of area is compared with its own plane. A unit cube's triangles
/// have areas that are powers of two, so this is not one, or rounding would decide which bias they get.
const LARGE_AREA: f32 = 29.0;
/// The steepest slopes that are believed of a triangle's plane and of a smooth normal.
const STEEPEST_PLANE: f32 = 1000.0;
const STEEPEST_NORMAL: f32 = 50.0;
/// Weights go from 0 to 1 this many times faster than from texel to texel, which narrows a shadow's edge.
const SHARPEN: f32 = 1.5;
/// A caster this close above a surface touches it, so no light may leak between the two.
const CONTACT: f32 = 6.0;

/// In a dip of smooth ground, no texel is further than this above the plane of a point next to it.
const DEEPEST_DIP: f32 = 1.5;

/// From one row of a page to the next.
const ROW: usize = TILE as usize;

/// Where eight points read a shadow map.
#[derive(Clone, Copy, Default)]
pub struct ShadowTaps {
    /// The top left one of the four texels, in the cache.
    first: Stored<i32>,
    /// How far each point is from that texel, across and down.
    fraction: [Stored<f32>; 2],
    inv_depth: Stored<f32>,
    height_scale: Stored<f32>,
    density: Stored<f32>,
    /// The four texels, in reading order.
    texels: [Stored<f32>; 4],
}

/// The triangles that eight points lie on.
pub struct Receivers<S: Simd> {
    /// The [slopes](super::projection::ShadowProjection::slopes) of their planes, and of their normals.
    pub plane: Vec3s<S>,
    pub smooth: Vec3s<S>,
    /// The square of twice the area, in the world.
    pub squared_size: F32s<S>,
    /// See [`PacketTriangles::terminator`](crate::raster::material::triangles::PacketTriangles::terminator).
    pub terminator: F32s<S>,
    /// Whether they are themselves in the shadow map.
    pub cast_shadows: bool,
}

/// The points whose shadow is plain to see.
pub struct QuickVerdict<S: Simd> {
    pub is_lit: Mask<S>,
    pub is_dark: Mask<S>,
}

impl ShadowTaps {
    /// Finds the texels, and starts loading them.
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, points: &MapPoints<S>, table: &PageTable, texels: &[f32]) {
        let [left, top] = each!(axis in 2 => {
            let in_page = points.position[axis] - points.position[axis].floor();
            let from_first_center = in_page * PITCH as f32 + (BORDER as f32 - 0.5);
            self.fraction[axis].set(from_first_center - from_first_center.floor());
            from_first_center.floor()
        });
        let first = table.starts(points.pages()) + (top * ROW as f32 + left).to_int::<I32s<S>>();
        self.first.set(first);
        self.inv_depth.set(points.inv_depth);
        self.height_scale.set(points.height_scale);
        self.density.set(points.density);
        each!(row in 2 => prefetch_at(texels, first[0] as u32 as usize + row * ROW));
    }

    /// Reads the texels, and settles the points that need no filter.
    #[inline(always)]
    pub fn read<S: Simd>(&mut self, texels: &[f32], terminator: F32s<S>) -> QuickVerdict<S> {
        let simd = terminator.simd;
        // Four texels are loaded from each row, of which the first two are wanted.
        let quads = Runs::<f32, { ROW + 4 }>::new(texels, self.first.get(simd));
        let [[a, b, ..], [c, d, ..]] = each!(row in 2 => {
            columns(simd, each!(lane in LANES => quads.get(lane)[row * ROW..].as_chunks().0[0]))
        });
        each!(k in 4 => self.texels[k].set([a, b, c, d][k]));
        let [right, down] = each!(axis in 2 => self.fraction[axis].get(simd));
        let upper = a + (b - a) * right;
        let lower = c + (d - c) * right;
        let surface = self.height_of(upper + (lower - upper) * down);
        let highest = self.height_of(a.at_least(b).at_least(c.at_least(d)));
        let lowest = self.height_of(a.at_most(b).at_most(c.at_most(d)));
        QuickVerdict {
            is_lit: surface.abs().simd_le(ON_SURFACE) & lowest.simd_gt(-REACH)
                | highest.simd_le(LEAST_HEIGHT),
            is_dark: lowest.simd_gt(terminator * self.density.get(simd) + BIAS),
        }
    }

    #[inline(always)]
    fn height_of<S: Simd>(&self, inv_depth: F32s<S>) -> F32s<S> {
        let simd = inv_depth.simd;
        (inv_depth - self.inv_depth.get(simd)) * self.height_scale.get(simd)
    }

    /// The shadow factor: the fraction of the light that reaches each of the points that are `wanted`.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &self,
        receivers: &Receivers<S>,
        wanted: Mask<S>,
        texels: &[f32],
    ) -> F32s<S> {
        let simd = receivers.terminator.simd;
        let heights = each!(k in 4 => self.height_of(self.texels[k].get(simd)).at_least(-REACH));
        let zero = floats(simd, 0.0);
        let plane = ReceiverPlane::new(self, receivers);
        let blocks = each!(k in 4 => {
            heights[k].simd_gt((plane.heights[k] + plane.tolerance).at_least(plane.least_blocker))
        });
        let is_shadowed = blocks[0] | blocks[1] | blocks[2] | blocks[3];
        if !(is_shadowed & wanted).any_true() {
            return floats(simd, 1.0);
        }

        let blocker = Blocker::find(&heights, &plane, &blocks);
        let [right, down] = each!(axis in 2 => {
            // No weight is 0, so that a texel still decides when the others have no say.
            ((self.fraction[axis].get(simd) - 0.5) * SHARPEN + 0.5).at_least(0.002).at_most(0.998)
        });
        let mut lit = zero;
        let mut dark = zero;
        each!(k in 4 => {
            let weight = [1.0 - right, right][k % 2] * [1.0 - down, down][k / 2];
            // A texel below the point's own plane is past its edge. One that is nearer to the light than
            // the blocker is on the blocker's other side. Neither says anything about the point.
            let is_past_edge = heights[k].simd_le((plane.heights[k] - plane.tolerance).at_least(-REACH));
            let has_no_say = plane.is_exact
                & (is_past_edge & Mask::splat(simd, receivers.cast_shadows) | heights[k].simd_gt(blocker.height));
            lit += (blocks[k] | has_no_say).select(zero, weight);
            dark += blocks[k].select(weight, zero);
        });
        let mut factor = lit / (lit + dark);
        // At the bottom of a dip, all four texels may be just above the point's plane.
        let is_covered = blocks[0] & blocks[1] & blocks[2] & blocks[3];
        let highest =
            is_covered.select(floats(simd, DEEPEST_DIP / 2.0), floats(simd, 5.0 * CONTACT));
        let may_touch = wanted & is_shadowed & plane.is_exact & blocker.excess.simd_lt(highest);
        if may_touch.any_true() {
            let near_contact = self.near_contact(&blocker, &plane, &heights, factor, texels);
            factor = may_touch.select(near_contact, factor);
        }
        is_shadowed.select(factor, floats(simd, 1.0))
    }

    /// Where a caster comes down to the receiver's plane, texels are too coarse to say on which side of it a
    /// point is. So the caster's own plane is found from the texels beyond, and carried on to the point.
    ///
    /// ```text
    ///     caster   o                          o
    ///               \                          \
    ///                o  blocker                 o
    ///                 \                        . \
    ///     receiver  ---`--p--o---          ----p--`--o---
    ///                    lit                  dark
    /// ```
    #[inline(always)]
    fn near_contact<S: Simd>(
        &self,
        blocker: &Blocker<S>,
        plane: &ReceiverPlane<S>,
        heights: &[F32s<S>; 4],
        factor: F32s<S>,
        texels: &[f32],
    ) -> F32s<S> {
        /// A caster that slopes by less than this against a surface runs along it, as the top of a kerb does.
        const PARALLEL: f32 = 0.25;
        /// How much of the blocker's height a texel may be off its plane by, as where two walls meet.
        const CORNER_LEEWAY: f32 = 0.3;
        let simd = factor.simd;
        let steps = [1, ROW as i32];
        let index = self.first.get(simd)
            + (blocker.is_second[0].to_vector() & steps[0])
            + (blocker.is_second[1].to_vector() & steps[1]);
        // How the caster rises over the receiver's plane with a texel's step towards the point.
        let rise = each!(axis in 2 => {
            let is_second = blocker.is_second[axis];
            let outwards = is_second.select(ints(simd, steps[axis]), ints(simd, -steps[axis]));
            let outer = self.height_of(gather_floats(texels, index + outwards));
            let rise = blocker.height - outer + is_second.select(plane.slope[axis], -plane.slope[axis]);
            // A texel that is past the caster's edge says nothing of its slope.
            outer.simd_gt(-REACH).select(rise, floats(simd, 0.0))
        });
        let fall = each!(axis in 2 => rise[axis].at_most(0.0));
        let mut gap = blocker.excess;
        each!(axis in 2 => {
            let fraction = self.fraction[axis].get(simd);
            gap += fall[axis] * blocker.is_second[axis].select(1.0 - fraction, fraction);
        });

        // A plane that would be well above one of the other texels was made up from two different faces.
        let mut is_one_face = Mask::splat(simd, true);
        each!(k in 4 => {
            let [across, down] = each!(axis in 2 => {
                let is_same = blocker.is_second[axis] ^ Mask::splat(simd, k >> axis & 1 == 0);
                is_same.select(floats(simd, 0.0), fall[axis])
            });
            let leeway = plane.tolerance * 2.0 + blocker.excess * CORNER_LEEWAY;
            let is_above_plane = (heights[k] - plane.heights[k]).simd_gt(plane.tolerance);
            is_one_face &= is_above_plane | (blocker.excess + across + down).simd_lt(leeway);
        });
        let comes_down = is_one_face & fall[0].at_most(fall[1]).simd_lt(-PARALLEL);
        // Ground that folds gently upwards shades nothing, and has no underside for light to leak to.
        let caster_slope = each!(axis in 2 => {
            plane.slope[axis] + blocker.is_second[axis].select(-rise[axis], rise[axis])
        });
        let reaches_plane = blocker.excess.simd_le(rise[0].abs() + rise[1].abs() + DEEPEST_DIP);
        let is_fold = reaches_plane & meet_gently(plane.slope, caster_slope);
        let is_lit = is_fold | comes_down & gap.simd_le(plane.tolerance);
        let sealed = factor * (gap * (1.0 / CONTACT) - 1.0).saturate();
        is_lit.select(floats(simd, 1.0), comes_down.select(sealed, factor))
    }
}

/// What the texels around eight points are compared with.
struct ReceiverPlane<S: Simd> {
    /// Where this is false the plane is level, and a slope-scaled bias stands in for it.
    is_exact: Mask<S>,
    slope: [F32s<S>; 2],
    /// At each of the four texels.
    heights: [F32s<S>; 4],
    /// A texel this close to the plane lies on it.
    tolerance: F32s<S>,
    /// A texel that is no higher than this is not between the point and the light.
    least_blocker: F32s<S>,
}

impl<S: Simd> ReceiverPlane<S> {
    #[inline(always)]
    fn new(taps: &ShadowTaps, receivers: &Receivers<S>) -> Self {
        let Receivers { plane, smooth, squared_size, terminator, .. } = *receivers;
        let simd = terminator.simd;
        let zero = floats(simd, 0.0);
        let density = taps.density.get(simd);
        let is_large = (squared_size * (density * density) * (density * density))
            .simd_gt(4.0 * LARGE_AREA * LARGE_AREA);
        let faces_light = (plane.z * -STEEPEST_PLANE).simd_gt(plane.x.abs() + plane.y.abs());
        let is_exact = is_large & faces_light;
        let per_run = 1.0 / is_exact.select(plane.z, smooth.z.at_most(-1.0 / STEEPEST_NORMAL));
        let slope = each!(k in 2 => is_exact.select(plane.axis(k), smooth.axis(k)) * per_run);
        let climb = slope[0].abs() + slope[1].abs();

        let rounding = (taps.inv_depth.get(simd) * taps.height_scale.get(simd)).abs() * 1e-6;
        let least_blocker = rounding + LEAST_HEIGHT;
        // Smooth normals can light a triangle that has turned away, and so lies behind its neighbours.
        let bias = climb * 1.25 + BIAS + faces_light.select(zero, terminator * density);
        let slope = each!(k in 2 => is_exact.select(slope[k], zero));
        let first =
            -(slope[0] * taps.fraction[0].get(simd) + slope[1] * taps.fraction[1].get(simd));
        Self {
            is_exact,
            slope,
            heights: [first, first + slope[0], first + slope[1], first + slope[0] + slope[1]],
            // Snapping moves a slope sideways by a small part of a texel.
            tolerance: is_exact.select(climb * (1.0 / 32.0) + least_blocker, bias),
            least_blocker,
        }
    }
}

/// Whether the angle between two planes with these slopes is less than 40 degrees.
#[inline(always)]
fn meet_gently<S: Simd>(first: [F32s<S>; 2], second: [F32s<S>; 2]) -> Mask<S> {
    const COSINE: f32 = 0.766;
    let [first, second] = each!(k in 2 => {
        let [x, y] = [first, second][k];
        Vec3s::new([x, y, floats(x.simd, 1.0)])
    });
    first.dot(second).simd_gt((first.dot(first) * second.dot(second)).sqrt() * COSINE)
}

/// Of the texels that cast a shadow on each point, the one that is highest above its plane.
struct Blocker<S: Simd> {
    height: F32s<S>,
    /// Its height above the plane.
    excess: F32s<S>,
    /// Whether it is in the right column, and whether in the lower row.
    is_second: [Mask<S>; 2],
}

impl<S: Simd> Blocker<S> {
    #[inline(always)]
    fn find(heights: &[F32s<S>; 4], plane: &ReceiverPlane<S>, blocks: &[Mask<S>; 4]) -> Self {
        let zero = floats(heights[0].simd, 0.0);
        let excess = each!(k in 4 => blocks[k].select(heights[k] - plane.heights[k], zero));
        let is_right = each!(row in 2 => excess[2 * row + 1].simd_gt(excess[2 * row]));
        let row_excess = each!(row in 2 => excess[2 * row + 1].at_least(excess[2 * row]));
        let row_height =
            each!(row in 2 => is_right[row].select(heights[2 * row + 1], heights[2 * row]));
        let is_lower = row_excess[1].simd_gt(row_excess[0]);
        Self {
            height: is_lower.select(row_height[1], row_height[0]),
            excess: row_excess[1].at_least(row_excess[0]),
            is_second: [is_lower & is_right[1] | !is_lower & is_right[0], is_lower],
        }
    }
}
