//! A material's maps, as one instance shows them.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Affine2, Mat2};

use super::addressing::Addressing;
use super::baked_colors::{BakedColors, bake};
use crate::material::{MapKind, MaterialData, TextureMap};
use crate::mesh::MeshData;
use crate::raster::derived::{Derived, Found};
use crate::raster::instances::Instance;
use crate::simd::Simd;
use crate::stamp::Stamp;
use crate::texture::{CurrentTexels, Filter, SheetCell, Wrap};

/// The colour maps that have been baked into meshes.
pub type Bakes = Derived<BakeKey, BakedColors>;

#[derive(PartialEq, Eq, Hash)]
pub struct BakeKey {
    mesh: Stamp,
    texture: Stamp,
    filter: Filter,
}

/// One map of a material.
#[derive(Clone, Copy)]
pub struct InstanceMap<'a> {
    material: &'a MaterialData,
    map: &'a TextureMap,
    /// The picture of a sprite sheet that the instance's UVs cover. It is read as a texture of its own.
    cell: Option<SheetCell>,
}

impl<'a> InstanceMap<'a> {
    #[inline(always)]
    pub fn new(material: &'a MaterialData, kind: MapKind, cell: Option<SheetCell>) -> Option<Self> {
        let map = material.map(kind)?;
        // UVs that have been moved may lie anywhere on the sheet.
        let stays_in_cell = || {
            let Addressing { uv_set, transform, .. } = Addressing::new(material, map);
            uv_set == 0 && transform == Affine2::IDENTITY
        };
        Some(Self { material, map, cell: cell.filter(|_| stays_in_cell()) })
    }

    #[inline(always)]
    pub fn color_of(instance: Instance<'a>) -> Option<Self> {
        Self::new(instance.material(), MapKind::Color, instance.cell())
    }

    /// The texels that it shows now.
    #[inline(always)]
    pub fn texels(&self) -> CurrentTexels<'a> {
        let whole = self.map.texture.current();
        match self.cell {
            Some(cell) => Cow::Owned(whole.cell(cell).clone()),
            None => whole,
        }
    }

    /// From the mesh's UVs to its [texels](Self::texels).
    #[inline(always)]
    pub fn addressing(&self) -> Addressing {
        let whole = Addressing::new(self.material, self.map);
        let Some(cell) = self.cell else { return whole };
        let scale = Mat2::from_diagonal(cell.sheet.as_vec2());
        let transform = Affine2::from_mat2_translation(scale, -cell.position().as_vec2());
        Addressing { transform, wrap: [Wrap::Clamp; 2], ..whole }
    }

    /// Its colours at the corners of a mesh's triangles. `None` if it is too restless to be worth baking.
    #[inline(always)]
    pub fn baked<'b, S: Simd>(
        &self,
        simd: S,
        mesh: &MeshData,
        bakes: &'b Bakes,
    ) -> Option<Found<'b, BakedColors>> {
        let Addressing { uv_set, transform, filter, wrap: _ } = self.addressing();
        if uv_set != 0 || transform != Affine2::IDENTITY || self.map.texture.was_replaced() {
            return None;
        }
        let mesh = mesh.undeformed();
        let texels = self.texels();
        let key = BakeKey { mesh: mesh.stamp, texture: texels.stamp, filter };
        Some(bakes.get(key, || bake(simd, mesh, &texels, filter)))
    }

    /// 0 or 1.
    #[inline(always)]
    pub fn uv_set(&self) -> usize {
        usize::from(self.map.uv_set != 0)
    }

    /// Whether another map of the same material has the same addressing.
    #[inline(always)]
    pub fn is_laid_like(&self, other: &Self) -> bool {
        let TextureMap { texture: _, uv_set, transform, filter, wrap } = *self.map;
        uv_set == other.map.uv_set
            && transform == other.map.transform
            && filter == other.map.filter
            && wrap == other.map.wrap
    }
}

/// Maps are equal if they are known to read the same texels in the same way.
impl PartialEq for InstanceMap<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cell == other.cell
            && Arc::ptr_eq(&self.map.texture.current(), &other.map.texture.current())
            && self.addressing() == other.addressing()
    }
}
