//! A texture as blended surfaces read it. Smoke may be ten layers deep, so this layout spends memory to make
//! each lookup short.

use glam::{IVec2, UVec2, Vec2};

use super::layout::{self, ROW_STRIDE};
use crate::simd::*;

/// From the middle of a picture towards each of its corners, in UVs.
pub(crate) const DIAGONALS: [Vec2; 4] =
    [Vec2::new(1.0, 1.0), Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::new(-1.0, -1.0)];

/// One mip level.
#[derive(Default)]
pub(crate) struct QuadLevel {
    /// Row after row, a word for each channel of each texel. It holds four bytes: the texel's own, that of the
    /// one below it, and the two to their right. A colour's byte is the square root of its light.
    pub quads: Vec<[f32; 4]>,
    /// A UV whose dot product with one of the [`DIAGONALS`] is greater than this is clear. A round puff
    /// leaves a fifth of its square so.
    pub reach: [f32; 4],
}

/// For the eight texels from `first` in a tiled picture, the four that a bilinear lookup mixes.
#[inline(always)]
pub(super) fn corners<S: Simd>(simd: S, size: UVec2, tiled: &[u32], first: UVec2) -> [I32s<S>; 4] {
    let first = layout::index(size, first.x, first.y);
    each!(corner in 4 => load_ints(simd, bytemuck::cast_slice(tiled), first + corner % 2 * ROW_STRIDE + corner / 2))
}

/// Four bytes as one word.
#[inline(always)]
pub(super) fn quad<S: Simd>([a, b, c, d]: [I32s<S>; 4]) -> I32s<S> {
    a | b << 8 | c << 16 | d << 24
}

impl QuadLevel {
    /// Packs a tiled picture.
    #[inline(never)]
    #[simd]
    pub(super) fn pack<S: Simd>(&mut self, simd: S, size: UVec2, tiled: &[u32]) {
        let width = size.x as usize;
        self.quads.resize(width * size.y as usize + LANES, [0.0; 4]);
        for y in 0..size.y {
            for x in (0..size.x).step_by(LANES) {
                let texels = corners(simd, size, tiled, UVec2::new(x, y));
                let channels = each!(k in 4 => quad(each!(corner in 4 => {
                    let byte = texels[corner] >> (8 * k as u32) & 255;
                    if k == 3 { byte } else { root_of_light(byte) }
                })).bitcast());
                self.quads[y as usize * width + x as usize..][..LANES]
                    .copy_from_slice(&rows(channels));
            }
        }
        self.find_reach(size);
    }

    fn find_reach(&mut self, size: UVec2) {
        let width = size.x as usize;
        self.reach = [f32::MIN; 4];
        // A quad serves the UVs between the centres of its texels. The last ones wrap round to before the first.
        for y in -1..size.y as i32 {
            let row = &self.quads[y.rem_euclid(size.y as i32) as usize * width..][..width];
            let shows = |&x: &i32| row[x.rem_euclid(width as i32) as usize][3].to_bits() != 0;
            let ends = [(-1..width as i32).find(shows), (-1..width as i32).rfind(shows)];
            for x in ends.into_iter().flatten() {
                let middle = IVec2::new(x + 1, y + 1).as_vec2();
                for (reach, diagonal) in self.reach.iter_mut().zip(DIAGONALS) {
                    *reach = reach.max(diagonal.dot((middle + diagonal * 0.5) / size.as_vec2()));
                }
            }
        }
    }
}

#[inline(always)]
fn root_of_light<S: Simd>(level: I32s<S>) -> I32s<S> {
    (srgb::decode(level.to_float(), 255.0).sqrt() * 255.0 + 0.5).to_int()
}
