//! What the IDs in a tile stand for.

use super::samples::BACKGROUND;
use crate::raster::instances::Instances;
use crate::simd::LANES;

/// A pack that left at least one triangle in a tile.
#[derive(Clone, Copy, Default)]
pub(in crate::raster) struct DrawnPack {
    pub instance: u32,
    /// An index into the mesh's packs.
    pub pack: u32,
    /// A bit for each lane whose triangle is seen from behind.
    pub back: u8,
}

/// A triangle's ID is its pack's index here times eight, plus its lane.
#[derive(Default)]
pub(in crate::raster) struct Sources {
    /// The first stands for the background.
    pub packs: Vec<DrawnPack>,
}

impl Sources {
    pub fn clear(&mut self) {
        self.packs.clear();
        self.packs.push(DrawnPack::default());
    }

    /// The ID of the first lane of the next pack.
    #[inline(always)]
    pub fn next_id(&self) -> i32 {
        (self.packs.len() * LANES) as i32
    }

    /// The pack that a triangle came from.
    #[inline(always)]
    pub fn of(&self, id: i32) -> &DrawnPack {
        &self.packs[id as usize / LANES]
    }

    /// The instance's own ID and the triangle's index in its mesh. Of two triangles at exactly one
    /// depth the lower shows, so that neither threads nor culling can change the winner.
    pub fn rank(&self, instances: Instances<'_>, id: i32) -> (u32, u32) {
        if id == BACKGROUND {
            return (u32::MAX, u32::MAX);
        }
        let pack = self.of(id);
        let instance = instances.get(pack.instance);
        (
            instance.id(),
            instance.shape().meshlets.sources[pack.pack as usize * LANES + id as usize % LANES],
        )
    }

    /// Says whether the first ID wins a tie in depth against the second.
    #[inline(always)]
    pub fn tie_breaker(&self, instances: Instances<'_>) -> impl Fn(i32, i32) -> bool {
        move |new, old| self.rank(instances, new) < self.rank(instances, old)
    }
}
