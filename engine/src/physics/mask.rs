//! Whether a point of a masked surface is a hole, as its full-size texture has it.

use glam::{IVec2, Vec2, Vec3};
use hecs::{Entity, World};

use crate::material::{AlphaMode, MapKind, Material, MaterialData, TextureMap};
use crate::mesh::Mesh;
use crate::scene::hierarchy::ancestry;
use crate::scene::{Tint, TreeTint};
use crate::texture::{Filter, Wrap};

/// The mask of one entity.
pub(super) struct Mask<'a> {
    world: &'a World,
    entity: Entity,
    material: &'a MaterialData,
    cutoff: f32,
}

impl<'a> Mask<'a> {
    /// `None` for an entity that has no holes.
    pub fn of(world: &'a World, entity: Entity, material: &'a Material) -> Option<Self> {
        let AlphaMode::Mask(cutoff) = material.alpha_mode() else { return None };
        Some(Self { world, entity, material: material.data(), cutoff })
    }

    /// The point is given by the `weights` of the `corners` of one of the mesh's triangles.
    pub fn is_hole(&self, mesh: &Mesh, corners: [u32; 3], weights: Vec3) -> bool {
        let corners = corners.map(|corner| corner as usize);
        let mut alpha = self.material.color.a * self.tint_alpha();
        if !mesh.colors().is_empty() {
            alpha *= weights.dot(corners.map(|corner| mesh.colors()[corner].a).into());
        }
        if let Some(map) = self.material.map(MapKind::Color) {
            let uvs = mesh.data().uvs(map.uv_set);
            let [a, b, c] = corners.map(|corner| uvs.get(corner).copied().unwrap_or_default());
            alpha *= self.texture_alpha(map, a * weights.x + b * weights.y + c * weights.z);
        }
        // Rounding must not take a solid surface under a cutoff of 1.
        alpha * 1.0001 < self.cutoff
    }

    fn tint_alpha(&self) -> f32 {
        let own = self.world.get::<&Tint>(self.entity).map_or(1.0, |tint| tint.0.a);
        let above = ancestry(self.world, self.entity);
        let inherited = above.filter_map(|it| Some(self.world.get::<&TreeTint>(it).ok()?.color.a));
        own * inherited.product::<f32>()
    }

    fn texture_alpha(&self, map: &TextureMap, uv: Vec2) -> f32 {
        let texels = map.texture.current();
        let size = texels.size.as_ivec2();
        let [across, down] = map.wrap.unwrap_or(self.material.wrap);
        let alpha = |at: IVec2| {
            let [.., alpha] =
                texels.texel(wrapped(at.x, size.x, across), wrapped(at.y, size.y, down));
            f32::from(alpha) / 255.0
        };
        let uv =
            map.transform.transform_point2(uv * self.material.uv_scale + self.material.uv_offset);
        let point = uv * size.as_vec2();
        if matches!(map.filter.unwrap_or(self.material.filter), Filter::Nearest | Filter::Pixelated)
        {
            return alpha(point.floor().as_ivec2());
        }
        let first = (point - 0.5).floor();
        let fraction = point - 0.5 - first;
        let corner = |x, y| alpha(first.as_ivec2().saturating_add(IVec2::new(x, y)));
        let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * fraction.x;
        row(0) + (row(1) - row(0)) * fraction.y
    }
}

/// The column or the row that shows at `index`, in a texture that has `count` of them.
fn wrapped(index: i32, count: i32, wrap: Wrap) -> u32 {
    let inside = match wrap {
        Wrap::Repeat => index.rem_euclid(count),
        Wrap::Clamp => index.clamp(0, count - 1),
        Wrap::Mirror => {
            let in_pair = index.rem_euclid(2 * count);
            in_pair.min(2 * count - 1 - in_pair)
        }
    };
    inside as u32
}
