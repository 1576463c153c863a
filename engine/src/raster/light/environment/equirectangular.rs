//! Reading an equirectangular picture: longitude across, and latitude down. Its middle is along -Z.

use glam::{UVec2, Vec3, Vec4};

use crate::simd::*;

/// The picture along these directions, with bilinear filtering.
#[inline(always)]
pub fn sample<S: Simd>(pixels: &[[f32; 3]], size: UVec2, direction: Vec3s<S>) -> Vec3s<S> {
    let Vec3s { x, y, z } = direction;
    let u = atan2_turns(x, -z) + 0.5;
    let v = atan2_turns((x * x + z * z).sqrt(), y) * 2.0;
    let [width, height] = size.as_ivec2().to_array();
    let across = u.saturate() * width as f32 - 0.5;
    let down = (v * height as f32 - 0.5).at_least(0.0).at_most((height - 1) as f32);
    let left: I32s<S> = across.floor().to_int();
    let top: I32s<S> = down.to_int();
    // Longitude goes round.
    let columns = [
        left.simd_lt(0).select(left + width, left),
        (left + 1).simd_lt(width).select(left + 1, ints(x.simd, 0)),
    ];
    let rows = [top * width, (top + 1).min(height - 1) * width];
    bilinear(pixels, columns, rows, [across - across.floor(), down - down.floor()])
}

/// Mixes the four pixels where two columns meet two rows, which are given by their first pixels.
#[inline(always)]
pub fn bilinear<S: Simd>(
    pixels: &[[f32; 3]],
    columns: [I32s<S>; 2],
    rows: [I32s<S>; 2],
    [right, down]: [F32s<S>; 2],
) -> Vec3s<S> {
    let [a, b, c, d] = each!(k in 4 => {
        let found = Runs::<_, 1>::new(pixels, columns[k % 2] + rows[k / 2]);
        Vec3s::from_lanes(right.simd, each!(lane in LANES => Vec3::from(found.get(lane)[0])))
    });
    a.lerp(b, right).lerp(c.lerp(d, right), down)
}

pub struct ShrunkPicture {
    pub pixels: Vec<[f32; 3]>,
    pub size: UVec2,
}

/// The picture, made smaller by a whole factor until it fits `most`. A small bright sun keeps its power.
pub fn shrink(pixels: &[[f32; 3]], size: UVec2, most: UVec2) -> ShrunkPicture {
    let small = size / ((size + most - 1) / most);
    // The last number of each sum counts its pixels.
    let mut sums = vec![Vec4::ZERO; small.element_product() as usize];
    for (row, y) in pixels.chunks(size.x as usize).zip(0..) {
        let sums = &mut sums[(y * small.y / size.y * small.x) as usize..];
        for (&pixel, x) in row.iter().zip(0..) {
            sums[(x * small.x / size.x) as usize] +=
                Vec3::from(pixel).min(Vec3::splat(1e9)).extend(1.0);
        }
    }
    let pixels = sums.iter().map(|sum| (sum.truncate() / sum.w).into()).collect();
    ShrunkPicture { pixels, size: small }
}
