//! The queue in which small triangles wait until they fill the lanes.

use crate::raster::view::ScreenVertices;
use crate::simd::*;

/// The triangles that are set up and drawn in one go.
pub const CHUNK: usize = 128;

/// Small triangles that wait to be drawn. It holds a whole number of chunks, and a vector more.
pub struct TriangleQueue<const ROOM: usize> {
    x: [[i32; ROOM]; 3],
    y: [[i32; ROOM]; 3],
    inv_depth: [[f32; ROOM]; 3],
    ids: [i32; ROOM],
    count: usize,
}

/// Front faces are drawn soon, so that they can hide what comes next.
pub type FrontFaces = TriangleQueue<{ CHUNK + LANES }>;
/// The back faces of a double-sided mesh wait for as long as they can. Most meshes are closed, so by then
/// their front faces hide them.
pub type BackFaces = TriangleQueue<{ 8 * CHUNK + LANES }>;

impl<const ROOM: usize> Default for TriangleQueue<ROOM> {
    fn default() -> Self {
        let zeros = [0; ROOM];
        Self { x: [zeros; 3], y: [zeros; 3], inv_depth: [[0.0; ROOM]; 3], ids: zeros, count: 0 }
    }
}

impl<const ROOM: usize> TriangleQueue<ROOM> {
    /// Adds the `chosen` triangles.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        corners: &[ScreenVertices<S>; 3],
        ids: I32s<S>,
        chosen: Mask<S>,
    ) {
        let end = self.count.min(ROOM - LANES);
        let compress = Compress::new(ids.simd, chosen);
        for (corner, snapped) in corners.iter().enumerate() {
            compress.ints(snapped.x, &mut self.x[corner], end);
            compress.ints(snapped.y, &mut self.y[corner], end);
            compress.floats(snapped.inv_depth, &mut self.inv_depth[corner], end);
        }
        compress.ints(ids, &mut self.ids, end);
        self.count = end + compress.count;
    }

    /// Whether another eight might not fit its chunks.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.count > ROOM - 2 * LANES
    }

    /// Empties the queue, and returns what it held.
    #[inline(always)]
    pub fn take(&mut self) -> impl Iterator<Item = Chunk<'_>> {
        let count = std::mem::take(&mut self.count);
        let queue = &*self;
        (0..count).step_by(CHUNK).map(move |start| {
            let has_room = "the queue holds whole chunks";
            Chunk {
                x: each!(k in 3 => queue.x[k][start..].first_chunk().expect(has_room)),
                y: each!(k in 3 => queue.y[k][start..].first_chunk().expect(has_room)),
                inv_depth: each!(k in 3 => queue.inv_depth[k][start..].first_chunk().expect(has_room)),
                ids: queue.ids[start..].first_chunk().expect(has_room),
                count: CHUNK.min(count - start),
            }
        })
    }
}

/// Some triangles of a queue.
pub struct Chunk<'a> {
    pub x: [&'a [i32; CHUNK]; 3],
    pub y: [&'a [i32; CHUNK]; 3],
    pub inv_depth: [&'a [f32; CHUNK]; 3],
    pub ids: &'a [i32; CHUNK],
    pub count: usize,
}
