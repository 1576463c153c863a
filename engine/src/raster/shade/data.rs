//! Pictures as data: the depth, the instance, the normal and the alpha of each pixel of a tile. They are
//! read from the visibility buffer, so they need no shading. A pixel goes by its closest sample.

use crate::frame::NORMAL_BITS;
use crate::raster::grid::{SPAN, STRIDE};
use crate::raster::material::attributes::{
    Attribute, AttributeTable, TriangleAttributes, TriangleOffsets,
};
use crate::raster::material::triangles::for_each_instance;
use crate::raster::output::light_buffer::LightBuffer;
use crate::raster::output::target::{Output, PixelRect, Plane, blank};
use crate::raster::rasterize::buffer::VisibilityBuffer;
use crate::raster::rasterize::coords::SAMPLE_SLOTS;
use crate::raster::rasterize::job::{TileJob, TileVisibility};
use crate::raster::rasterize::primitives::{BACKGROUND, PACKET_LEN, TRIANGLE_BITS};
use crate::recycle;
use crate::simd::*;

/// One worker's tables.
#[derive(Default)]
pub struct DataPass {
    /// By packet, what [`Plane::Id`] holds.
    instances: Vec<i32>,
    /// By ID, a flat triangle's packed normal. For a smooth one, the complement of its offset in the attribute
    /// table, which is negative.
    normals: Vec<i32>,
}

/// A tile whose visibility buffer is complete.
pub struct DataTile<'a, 'target> {
    pub job: &'a TileJob<'a>,
    pub visibility: &'a TileVisibility,
    /// The packets that are seen.
    pub visible: &'a [u32],
    pub light: &'a LightBuffer,
    pub output: &'a Output<'target>,
    pub rect: PixelRect,
}

impl DataTile<'_, '_> {
    /// Fills one plane, given the words of the span from a column and a row.
    #[inline(always)]
    fn deliver<S: Simd>(&self, plane: Plane, words: impl Fn(usize, usize) -> I32s<S>) {
        if !self.output.has(plane) {
            return;
        }
        self.output.deliver(
            plane,
            self.rect,
            #[inline(always)]
            |y, row| {
                for (x, span) in (0..).step_by(SPAN).zip(row.chunks_mut(SPAN)) {
                    store_words(words(x, y), span);
                }
            },
        );
    }
}

impl DataPass {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).instances);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).normals);
    }

    /// Delivers those of the four planes that the output has.
    #[inline(never)]
    #[simd]
    pub fn deliver<S: Simd>(
        &mut self,
        simd: S,
        tile: &DataTile<'_, '_>,
        table: &mut AttributeTable,
    ) {
        let buffer = &*tile.visibility.buffer;
        let view = tile.job.viewport.view;
        let far = view.inv_depth(view.projection.far);
        tile.deliver(
            Plane::Depth,
            #[inline(always)]
            |x, y| {
                let inv_depth = ClosestSamples::of(simd, buffer, x, y).inv_depth;
                inv_depth
                    .simd_gt(far)
                    .select(view.inv_depths(inv_depth), floats(simd, f32::INFINITY))
                    .bitcast()
            },
        );
        tile.deliver(
            Plane::Alpha,
            #[inline(always)]
            |x, y| alphas(simd, buffer, tile.light, x, y),
        );
        if tile.output.has(Plane::Id) {
            self.list_instances(tile);
            tile.deliver(
                Plane::Id,
                #[inline(always)]
                |x, y| {
                    gather_coherent(
                        &self.instances,
                        ClosestSamples::of(simd, buffer, x, y).ids >> TRIANGLE_BITS,
                    )
                },
            );
        }
        if tile.output.has(Plane::Normal) {
            self.list_normals(simd, tile, table);
            tile.deliver(
                Plane::Normal,
                #[inline(always)]
                |x, y| {
                    let entries =
                        gather_coherent(&self.normals, ClosestSamples::of(simd, buffer, x, y).ids);
                    let is_smooth = entries.simd_lt(0);
                    if !is_smooth.any_true() {
                        return entries;
                    }
                    let triangles = table.many(TriangleOffsets(!entries));
                    let pixels = [counting_from(simd, x as f32), floats(simd, y as f32)];
                    let normal = Vec3s::new(
                        each!(k in 3 => triangles.plane(Attribute::Normal(k)).at(pixels)),
                    );
                    is_smooth.select(pack(normal), entries)
                },
            );
        }
    }

    fn list_instances(&mut self, tile: &DataTile<'_, '_>) {
        let packets = &tile.visibility.primitives.packets;
        self.instances.resize(packets.len(), blank(Plane::Id) as i32);
        for &packet in tile.visible {
            let instance = tile.job.pass.instances.get(packets[packet as usize].instance);
            self.instances[packet as usize] = instance.id() as i32 + 1;
        }
    }

    #[inline(always)]
    fn list_normals<S: Simd>(
        &mut self,
        simd: S,
        tile: &DataTile<'_, '_>,
        table: &mut AttributeTable,
    ) {
        let packets = &tile.visibility.primitives.packets;
        self.normals.resize(packets.len() * PACKET_LEN, blank(Plane::Normal) as i32);
        let mut smooth_packets = 0;
        for_each_instance(
            simd,
            tile.job,
            packets,
            tile.visible,
            #[inline(always)]
            |placed, visible| {
                for packet in visible.iter().map(|&packet| packet as usize) {
                    let triangles = placed.triangles(&packets[packet]);
                    let entries = if placed.mesh.meshlets.normals.is_empty() {
                        pack(triangles.flat_normals())
                    } else {
                        let planes = triangles
                            .barycentrics(&tile.job.viewport)
                            .planes(triangles.corner_normals());
                        let mut attributes = table.packet(smooth_packets);
                        each!(k in 3 => attributes.set_plane(Attribute::Normal(k), planes[k]));
                        smooth_packets += 1;
                        !TriangleOffsets::new(
                            ints(simd, smooth_packets as i32 - 1),
                            lane_numbers(simd),
                        )
                        .0
                    };
                    store_ints(entries, &mut self.normals, packet * PACKET_LEN);
                }
            },
        );
    }
}

/// The closest sample of each pixel in a span.
struct ClosestSamples<S: Simd> {
    inv_depth: F32s<S>,
    ids: I32s<S>,
}

impl<S: Simd> ClosestSamples<S> {
    #[inline(always)]
    fn of(simd: S, buffer: &VisibilityBuffer, x: usize, y: usize) -> Self {
        let ids = buffer.ids_at(simd, x, y);
        let inv_depths = buffer.inv_depths_at(simd, x, y);
        let mut closest = Self { inv_depth: inv_depths[0], ids: ids[0] };
        if buffer.multisampled {
            each!(k in 3 => {
                closest.ids = inv_depths[k + 1].simd_gt(closest.inv_depth).select(ids[k + 1], closest.ids);
                closest.inv_depth = inv_depths[k + 1].at_least(closest.inv_depth);
            });
        }
        closest
    }
}

/// The mean opacity of the samples of each pixel in a span, from 0 to 255.
#[inline(always)]
fn alphas<S: Simd>(
    simd: S,
    buffer: &VisibilityBuffer,
    light: &LightBuffer,
    x: usize,
    y: usize,
) -> I32s<S> {
    let ids = buffer.ids_at(simd, x, y);
    let mut sum = floats(simd, 0.0);
    for (ids, offset) in ids.into_iter().zip(SAMPLE_SLOTS).take(buffer.sample_count()) {
        let offset = if light.light.split.contains(x, y) { offset } else { 0 };
        let blended = load_floats(simd, &light.shaded.0, y * STRIDE + x + offset).saturate();
        sum += ids.simd_eq(BACKGROUND).select(blended, floats(simd, 1.0));
    }
    (sum * (255.0 / buffer.sample_count() as f32) + 0.5).to_int()
}

#[inline(always)]
fn pack<S: Simd>(normal: Vec3s<S>) -> I32s<S> {
    let normal = normal.normalize();
    let zero = (1 << (NORMAL_BITS - 1)) as f32;
    let [x, y, z] = each!(k in 3 => {
        (normal.axis(k).at_least(-1.0).at_most(1.0) * (zero - 1.0) + (zero + 0.5)).to_int::<I32s<S>>()
    });
    x | y << NORMAL_BITS | z << (2 * NORMAL_BITS)
}
