//! The components of the entities that hecs keeps together. The pipeline reads them where they lie.

use hecs::{Archetype, ArchetypeColumn};

use super::billboards::Quads;
use super::inheritance::Inheritance;
use crate::material::Material;
use crate::mesh::Mesh;
use crate::raster::{InstanceChunk, OverrideTable, Transforms};
use crate::scene::{Billboard, NoShadowCasting, NoShadowReceiving, Parent, Tint, Transform};
use crate::workers::BATCH;

/// One archetype that has something to draw.
pub(super) struct Columns<'w> {
    pub ids: &'w [u32],
    /// `None` for children, whose places the hierarchy has.
    roots: Option<ArchetypeColumn<'w, Transform>>,
    meshes: Option<ArchetypeColumn<'w, Mesh>>,
    pub has_billboards: bool,
    materials: Option<ArchetypeColumn<'w, Material>>,
    tints: Option<ArchetypeColumn<'w, Tint>>,
    overrides: Option<&'w OverrideTable>,
    casts_shadows: bool,
    receives_shadows: bool,
}

impl<'w> Columns<'w> {
    pub fn borrow(archetype: &'w Archetype, inheritance: &'w Inheritance) -> Option<Self> {
        let has_billboards = archetype.has::<Billboard>();
        if !has_billboards && !archetype.has::<Mesh>() {
            return None;
        }
        let transforms = archetype.get::<&Transform>()?;
        Some(Self {
            ids: archetype.ids(),
            roots: (!archetype.has::<Parent>()).then_some(transforms),
            meshes: archetype.get::<&Mesh>(),
            has_billboards,
            materials: archetype.get::<&Material>(),
            tints: archetype.get::<&Tint>(),
            overrides: inheritance.table_for(archetype),
            casts_shadows: !archetype.has::<NoShadowCasting>(),
            receives_shadows: !archetype.has::<NoShadowReceiving>(),
        })
    }

    /// The chunks of the entities' own meshes.
    pub fn chunks<'a>(
        &'a self,
        children: Transforms<'a>,
    ) -> impl Iterator<Item = InstanceChunk<'a>> {
        let transforms = self.roots.as_ref().map_or(children, |roots| Transforms::Roots(roots));
        self.chunks_of(transforms, self.meshes.as_deref().unwrap_or_default())
    }

    /// The chunks of the entities' billboards, which cast no shadows.
    pub fn billboard_chunks<'a>(
        &'a self,
        quads: Quads<'a>,
    ) -> impl Iterator<Item = InstanceChunk<'a>> {
        let chunks = self.chunks_of(Transforms::Roots(quads.transforms), quads.meshes);
        let with_cells = chunks.zip(quads.cells.chunks(BATCH));
        with_cells.map(|(chunk, cells)| InstanceChunk { cells, casts_shadows: false, ..chunk })
    }

    /// The chunks of these meshes, one for each entity.
    fn chunks_of<'a>(
        &'a self,
        transforms: Transforms<'a>,
        meshes: &'a [Mesh],
    ) -> impl Iterator<Item = InstanceChunk<'a>> {
        (0..meshes.len()).step_by(BATCH).map(move |start| {
            let rows = || start..meshes.len().min(start + BATCH);
            InstanceChunk {
                ids: &self.ids[rows()],
                transforms: match transforms {
                    Transforms::Roots(roots) => Transforms::Roots(&roots[rows()]),
                    children => children,
                },
                meshes: &meshes[rows()],
                materials: self.materials.as_ref().map_or(&[], |materials| &materials[rows()]),
                tints: self.tints.as_ref().map_or(&[], |tints| &tints[rows()]),
                cells: &[],
                overrides: self.overrides,
                casts_shadows: self.casts_shadows,
                receives_shadows: self.receives_shadows,
            }
        })
    }
}
