//! Baking a colour map into the corners of a mesh's triangles.
//!
//! Many low-poly models share one small texture of flat colours and gradients. Each *island* of triangles,
//! which hang together by their UVs, lies inside one such patch. Interpolating three colours then gives what
//! sampling would, for a fifth of the work. Mip levels could add nothing but the colours of other patches.

use std::collections::HashMap;

use glam::{IVec2, Vec2, Vec3};

use super::addressing::{Addressing, nearest_centers};
use super::filter::Tap;
use crate::mesh::MeshData;
use crate::mesh::meshlets::Attribute;
use crate::simd::*;
use crate::texture::mips::MipKind;
use crate::texture::{Filter, TextureData};

/// A larger mesh is not worth the wait.
const MOST_TRIANGLES: usize = 1 << 16;
/// The texels that are looked at for one mesh. Islands that are left over are sampled.
const MOST_TEXELS: i64 = 1 << 18;
/// How far interpolation may be from the texture inside a triangle, in levels of 255.
const TOLERANCE: f32 = 1.9;
/// How far the texels under an island may be from an even gradient.
const PATCH_TOLERANCE: f32 = 8.0;

/// The square roots of the colours at the corners of one packet. Those are nearly as even along a painted
/// gradient as its sRGB levels are, and far cheaper to turn into light.
pub type CornerColors = [Attribute; 3];

/// By packet, its colours if all its triangles can do without the texture. Empty if few can.
pub type BakedColors = Vec<Option<CornerColors>>;

/// A texture as it looks from close by.
struct FinestLevel<'a> {
    addressing: Addressing,
    texture: &'a TextureData,
}

/// For a map that reads the mesh's first set of UVs as they are.
#[inline(never)]
#[simd]
pub fn bake<S: Simd>(
    simd: S,
    mesh: &MeshData,
    texture: &TextureData,
    filter: Filter,
) -> BakedColors {
    let uvs = &mesh.meshlets.uvs;
    if mesh.triangles.len() > MOST_TRIANGLES {
        return Vec::new();
    }
    let addressing = Addressing { filter, ..Addressing::default() };
    let sampler = FinestLevel { addressing, texture };
    // A few packets are enough to show an ordinary texture for what it is.
    let spread = uvs.iter().step_by(uvs.len() / 16 + 1);
    let failures =
        spread.clone().filter(|uvs| corner_colors(simd, &sampler, uvs).is_none()).count();
    if 2 * failures >= spread.count() {
        return Vec::new();
    }

    let is_in_patch = vertices_in_patches(mesh, texture);
    let lies_in_patch = |&source: &u32| is_in_patch[mesh.triangles[source as usize][0] as usize];
    let packets = uvs.iter().zip(mesh.meshlets.sources.chunks(LANES));
    let baked = Vec::from_iter(packets.map(|(uvs, sources)| {
        sources.iter().all(lies_in_patch).then(|| corner_colors(simd, &sampler, uvs)).flatten()
    }));
    if baked.iter().any(Option::is_some) { baked } else { Vec::new() }
}

/// `None` unless they give the texture's colour in the middle of each triangle and of each of its sides.
#[inline(never)]
#[simd]
fn corner_colors<S: Simd>(
    simd: S,
    sampler: &FinestLevel<'_>,
    uvs: &[Attribute<2>; 3],
) -> Option<CornerColors> {
    let mut roots = [Vec3s::splat(simd, Vec3::ZERO); 3];
    for (root, weights) in roots.iter_mut().zip(Vec3::AXES) {
        let color = color_at(simd, sampler, uvs, weights);
        *root = Vec3s::new(each!(k in 3 => color.axis(k).sqrt()));
    }
    let sides = Vec3::AXES.map(|opposite| (1.0 - opposite) / 2.0);
    for weights in [Vec3::splat(1.0 / 3.0), sides[0], sides[1], sides[2]] {
        let [a, b, c] = each!(k in 3 => roots[k] * floats(simd, weights[k]));
        let root = a + b + c;
        let error = srgb::levels(root * root) - srgb::levels(color_at(simd, sampler, uvs, weights));
        if !error.abs().max_element().simd_le(TOLERANCE).all_true() {
            return None;
        }
    }
    Some(roots.map(Vec3s::to_arrays))
}

/// The texture at the point of each triangle that has these barycentric `weights`.
#[inline(always)]
fn color_at<S: Simd>(
    simd: S,
    sampler: &FinestLevel<'_>,
    uvs: &[Attribute<2>; 3],
    weights: Vec3,
) -> Vec3s<S> {
    let uv = each!(axis in 2 => {
        Vec3s::new(each!(k in 3 => F32s::load_array_ref(simd, &uvs[k][axis]))).along(weights)
    });
    let FinestLevel { addressing, texture } = sampler;
    let size = &texture.level_sizes[0];
    let uv = addressing.wrapped::<S, false>(uv);
    let positions = if addressing.is_crisp() {
        nearest_centers(uv, size)
    } else {
        addressing.positions::<S, false>(uv, size)
    };
    Tap::new(positions, size).read(texture.level(MipKind::Srgb, 0)).color()
}

/// For each vertex, whether its island lies on an even gradient.
fn vertices_in_patches(mesh: &MeshData, texture: &TextureData) -> Vec<bool> {
    let uvs = &mesh.vertices.uvs;
    let islands = islands(uvs, &mesh.triangles);
    let mut boxes = Vec::from_iter(uvs.iter().map(|&uv| [uv; 2]));
    for (&island, &uv) in islands.iter().zip(uvs) {
        let [low, high] = boxes[island];
        boxes[island] = [low.min(uv), high.max(uv)];
    }

    let size = texture.size.as_vec2();
    let mut texels_left = MOST_TEXELS;
    let mut is_in_patch = vec![false; uvs.len()];
    for (vertex, &island) in islands.iter().enumerate() {
        if island < vertex {
            is_in_patch[vertex] = is_in_patch[island];
            continue;
        }
        // These are the texels that a bilinear tap may read. The island must not wrap round.
        let [low, high] = boxes[island].map(|uv| uv * size - 0.5);
        if low.cmpge(Vec2::ZERO).all() && high.cmple(size - 1.0).all() {
            let first = low.floor().as_ivec2();
            let last = high.ceil().as_ivec2();
            texels_left -= (last - first + 1).as_i64vec2().element_product();
            is_in_patch[vertex] = texels_left >= 0 && is_gradient(texture, first, last);
        }
    }
    is_in_patch
}

/// For each vertex, the first vertex of its island. This is union-find.
fn islands(uvs: &[Vec2], triangles: &[[u32; 3]]) -> Vec<usize> {
    // Vertices that differ only in their normals belong together.
    let mut firsts = HashMap::<_, _, foldhash::fast::FixedState>::default();
    let first_alike = |(vertex, uv): (usize, &Vec2)| {
        *firsts.entry(uv.to_array().map(f32::to_bits)).or_insert(vertex)
    };
    let mut earlier = Vec::from_iter(uvs.iter().enumerate().map(first_alike));
    for triangle in triangles {
        let roots = triangle.map(|vertex| {
            let mut vertex = vertex as usize;
            while earlier[vertex] != vertex {
                earlier[vertex] = earlier[earlier[vertex]];
                vertex = earlier[vertex];
            }
            vertex
        });
        let first = roots[0].min(roots[1]).min(roots[2]);
        roots.into_iter().for_each(|root| earlier[root] = first);
    }
    for vertex in 0..earlier.len() {
        earlier[vertex] = earlier[earlier[vertex]];
    }
    earlier
}

/// Whether the texels from `first` to `last` are close to a blend of those at their four corners.
fn is_gradient(texture: &TextureData, first: IVec2, last: IVec2) -> bool {
    let texel =
        |x: i32, y: i32| Vec3::from_slice(&texture.texel(x as u32, y as u32).map(f32::from));
    let per_texel = 1.0 / (last - first).max(IVec2::ONE).as_vec2();
    (first.y..=last.y).all(|y| {
        let down = (y - first.y) as f32 * per_texel.y;
        let [left, right] =
            [first.x, last.x].map(|x| texel(x, first.y).lerp(texel(x, last.y), down));
        (first.x..=last.x).all(|x| {
            let blend = left.lerp(right, (x - first.x) as f32 * per_texel.x);
            texel(x, y).abs_diff_eq(blend, PATCH_TOLERANCE)
        })
    })
}
