//! Giving instances the material that an entity above them hands down.

use crate::material::Material;
use crate::raster::{InstanceChunk, OverrideTable};

#[derive(Default)]
pub(super) struct TreeMaterials {
    /// By chunk and row. A chunk that inherits no material has no rows.
    rows: Vec<Vec<Material>>,
    /// For an instance that has none.
    plain: Option<Material>,
}

impl TreeMaterials {
    pub fn apply<'a>(&'a mut self, chunks: &mut [InstanceChunk<'a>], table: &OverrideTable) {
        self.rows.iter_mut().for_each(Vec::clear);
        if table.entries.iter().all(|it| it.material.is_none()) {
            return;
        }
        let plain = &*self.plain.get_or_insert_default();
        let inherited = |id: &u32| table.get(*id)?.material.as_ref();
        self.rows.resize_with(chunks.len(), Vec::new);
        for (chunk, rows) in chunks.iter_mut().zip(&mut self.rows) {
            if chunk.overrides.is_none() || chunk.ids.iter().all(|id| inherited(id).is_none()) {
                continue;
            }
            let own = chunk.materials.iter().cycle().chain(std::iter::repeat(plain));
            rows.extend(
                chunk.ids.iter().zip(own).map(|(id, own)| inherited(id).unwrap_or(own).clone()),
            );
            chunk.materials = rows;
        }
    }
}
