//! Motion vectors: where the point at each pixel of a tile was in the view's last picture.
//!
//! The camera's part follows from the depth alone. For an instance that has moved, the displacement of
//! each corner is interpolated like any attribute, which serves rigid, skinned and displaced meshes alike.

use super::data::DataTile;
use crate::raster::grid::{BUFFER_LEN, STRIDE, for_each_span};
use crate::raster::material::attributes::{
    Attribute, AttributeTable, TriangleAttributes, TriangleOffsets,
};
use crate::raster::material::triangles::for_each_instance;
use crate::raster::output::finish::TilePixels;
use crate::raster::output::light_buffer::LightBuffer;
use crate::raster::output::target::Plane;
use crate::raster::output::temporal::{motion, trace};
use crate::raster::past::PastPlaces;
use crate::raster::rasterize::primitives::{BACKGROUND, TRIANGLE_BITS};
use crate::raster::view::ViewProjection;
use crate::recycle;
use crate::simd::*;

/// In place of a number in the attribute table: the packet has not moved.
const STILL: i32 = -1;
/// Blending that changes a pixel's light by one part in this many leaves nothing of its history.
const REACTIVITY: f32 = 8.0;

/// One worker's memory.
#[derive(Default)]
pub struct MotionPass {
    /// By packet, its number in the attribute table, or [`STILL`].
    numbers: Vec<i32>,
    /// The tile's red, green and blue before anything was blended in.
    unblended: Vec<f32>,
    /// The motions and the traces, on their way out.
    planes: Box<[TilePixels; 2]>,
}

impl MotionPass {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).numbers);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).unblended);
    }

    pub fn note_unblended(&mut self, light: &LightBuffer) {
        self.unblended.clear();
        light
            .light
            .channels
            .iter()
            .for_each(|channel| self.unblended.extend_from_slice(&channel.0));
    }

    /// Delivers [`Plane::Motion`] and [`Plane::Trace`], for a tile with one sample a pixel.
    #[inline(never)]
    #[simd]
    pub fn deliver<S: Simd>(
        &mut self,
        simd: S,
        tile: &DataTile<'_, '_>,
        past: &PastPlaces,
        was_blended: bool,
        table: &mut AttributeTable,
    ) {
        let has_movers = self.list_displacements(simd, tile, past, table);
        let Self { numbers, unblended, planes } = self;
        let [motions, traces] = &mut **planes;
        let viewport = &tile.job.viewport;
        let view = viewport.view;
        let buffer = &tile.visibility.buffer;
        let now = view.projection;
        let then = past.projection(view.grid.pixels().as_uvec2()).unwrap_or(now);
        // From here on, points are in the eye space of the last picture.
        let rays = viewport.rays().turned(&then.rotation);
        let eye_motion = Vec3s::splat(simd, then.rotation * (now.position - then.position));
        for_each_span(
            tile.rect.size,
            #[inline(always)]
            |x, y| {
                let slot = y * STRIDE + x;
                let ids = load_ints(simd, &buffer.ids, slot);
                let is_background = ids.simd_eq(BACKGROUND);
                let depth = view.inv_depths(load_floats(simd, &buffer.inv_depth, slot));
                let pixels = [counting_from(simd, x as i32 as f32), floats(simd, y as i32 as f32)];
                let mut eye = rays.points(pixels, depth).position;
                // The background is infinitely far away, so only turning moves it.
                eye = Vec3s::select(is_background, eye, eye + eye_motion);
                if has_movers && !is_background.all_true() {
                    let numbers = gather_coherent(numbers, ids >> TRIANGLE_BITS);
                    let has_moved = numbers.simd_gt(STILL);
                    if has_moved.any_true() {
                        let triangles = table.many(TriangleOffsets::new(numbers.max(0), ids));
                        let w = 1.0 / triangles.plane(Attribute::InverseW).at(pixels);
                        let back = Vec3s::new(
                            each!(k in 3 => triangles.plane(Attribute::Displacement(k)).at(pixels)),
                        );
                        eye = Vec3s::select(
                            has_moved,
                            eye + back.transformed(&then.rotation) * w,
                            eye,
                        );
                    }
                }
                let mut trace = trace::join(
                    depth_code(&now, depth, is_background),
                    depth_code(&then, eye.z, is_background),
                    ints(simd, 0),
                );
                if was_blended {
                    trace |= (reactivity(simd, unblended, tile.light, slot)
                        * trace::LOW_MOST as f32
                        + 0.5)
                        .to_int::<I32s<S>>();
                }
                store_ints(trace, &mut traces.0, slot);

                // What was behind the eye is sent far off the screen.
                let scale = if then.perspective {
                    then.focal / eye.z.at_least(1e-20)
                } else {
                    floats(simd, then.focal)
                };
                let motion =
                    each!(k in 2 => eye.axis(k) * scale - (pixels[k] + viewport.first_pixel[k]));
                store_ints(motion::pack(motion), &mut motions.0, slot);
            },
        );
        motions.deliver(simd, tile.output, Plane::Motion, tile.rect);
        traces.deliver(simd, tile.output, Plane::Trace, tile.rect);
    }

    /// Puts the way back for each visible packet that has moved in the table. Returns whether there is any.
    #[inline(always)]
    fn list_displacements<S: Simd>(
        &mut self,
        simd: S,
        tile: &DataTile<'_, '_>,
        past: &PastPlaces,
        table: &mut AttributeTable,
    ) -> bool {
        let packets = &tile.visibility.primitives.packets;
        self.numbers.clear();
        self.numbers.resize(packets.len(), STILL);
        let mut count = 0;
        for_each_instance(
            simd,
            tile.job,
            packets,
            tile.visible,
            #[inline(always)]
            |placed, visible| {
                let Some(pose) = past.pose_of(placed.instance) else { return };
                let mut now = placed.instance.matrix();
                let mut then = pose.matrix;
                // Subtracting the translations first keeps the difference precise in a large world.
                then.translation -= std::mem::take(&mut now.translation);
                let now = Affines::splat(simd, &now);
                let then = Affines::splat(simd, &then);
                for packet in visible.iter().map(|&packet| packet as usize) {
                    let triangles = placed.triangles(&packets[packet]);
                    let corners_now = &placed.mesh.meshlets.packets[triangles.packet].corners;
                    let corners_then = &pose.packets[triangles.packet].corners;
                    let back = each!(k in 3 => {
                        then.point(Vec3s::load(simd, &corners_then[k])) - now.vector(Vec3s::load(simd, &corners_now[k]))
                    });
                    let barycentrics = triangles.barycentrics(&tile.job.viewport);
                    let planes = barycentrics.planes(back);
                    let mut attributes = table.packet(count);
                    attributes.set_plane(Attribute::InverseW, barycentrics.inv_w);
                    each!(k in 3 => attributes.set_plane(Attribute::Displacement(k), planes[k]));
                    self.numbers[packet] = count as i32;
                    count += 1;
                }
            },
        );
        count > 0
    }
}

#[inline(always)]
fn depth_code<S: Simd>(
    projection: &ViewProjection,
    depth: F32s<S>,
    is_background: Mask<S>,
) -> I32s<S> {
    let distance = if projection.perspective { depth } else { depth - projection.near };
    is_background.select(ints(depth.simd, trace::FURTHEST), trace::depth_code(distance))
}

/// From 0 to 1: how much blending has changed eight pixels. What is blended has no motion of its own.
#[inline(always)]
fn reactivity<S: Simd>(simd: S, unblended: &[f32], light: &LightBuffer, slot: usize) -> F32s<S> {
    let before = Vec3s::new(each!(k in 3 => load_floats(simd, unblended, k * BUFFER_LEN + slot)));
    let after = light.light.get(simd, slot);
    let change = (after - before).abs().max_element();
    (change * REACTIVITY / (after.at_least(before).max_element() + 0.01)).saturate()
}
