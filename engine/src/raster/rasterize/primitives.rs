//! The primitive table: which instance and triangle each ID in a tile's visibility buffer stands for.

use crate::raster::geometry::setup::SetUpTriangle;
use crate::raster::instances::Instances;
use crate::simd::LANES;

/// The triangles in a mesh's packet, which has one in each lane.
pub const PACKET_LEN: usize = LANES;
/// An ID's low bits say which triangle of its packet it is, and the rest which packet of the table.
pub const TRIANGLE_BITS: u32 = PACKET_LEN.ilog2();
/// The ID of a sample that no triangle covers. The table's first packet stands for it.
pub const BACKGROUND: i32 = 0;

/// The packet of an ID, as an index into the table.
#[inline(always)]
pub fn packet_of(id: i32) -> usize {
    id as u32 as usize / PACKET_LEN
}

/// Which triangle of its packet an ID is.
#[inline(always)]
pub fn triangle_of(id: i32) -> usize {
    id as usize % PACKET_LEN
}

/// The runs of triangles that come from one packet, and so can share its attribute planes.
#[inline(always)]
pub fn by_packet(triangles: &[SetUpTriangle]) -> impl Iterator<Item = &[SetUpTriangle]> {
    triangles.chunk_by(|a, b| packet_of(a.id) == packet_of(b.id))
}

/// Says whether the first ID wins a tie in depth against the second.
pub type TieBreaker<'a> = &'a dyn Fn(i32, i32) -> bool;

/// A packet that left at least one triangle in a tile.
#[derive(Clone, Copy, Default)]
pub struct DrawnPacket {
    pub instance: u32,
    /// An index into the mesh's packets.
    pub packet: u32,
    /// A bit for each triangle that is seen from behind.
    pub back: u8,
}

#[derive(Default)]
pub struct PrimitiveTable {
    pub packets: Vec<DrawnPacket>,
}

impl PrimitiveTable {
    pub fn clear(&mut self) {
        self.packets.clear();
        self.packets.push(DrawnPacket::default());
    }

    /// The ID of the first triangle of the next packet.
    #[inline(always)]
    pub fn next_id(&self) -> i32 {
        (self.packets.len() * PACKET_LEN) as i32
    }

    /// The packet that a triangle came from.
    #[inline(always)]
    pub fn of(&self, id: i32) -> &DrawnPacket {
        &self.packets[packet_of(id)]
    }

    /// Where a triangle is among those of its mesh's meshlets.
    #[inline(always)]
    pub fn position_in_meshlets(&self, id: i32) -> usize {
        self.of(id).packet as usize * PACKET_LEN + triangle_of(id)
    }

    /// A [`TieBreaker`]. The instance with the lower ID wins, and then the earlier triangle of its mesh,
    /// so that neither threads nor culling can change the winner.
    #[inline(always)]
    pub fn tie_breaker(&self, instances: Instances<'_>) -> impl Fn(i32, i32) -> bool {
        let rank = move |id| {
            let instance = instances.get(self.of(id).instance);
            (instance.id(), instance.mesh().meshlets.sources[self.position_in_meshlets(id)])
        };
        move |new, old| old == BACKGROUND || rank(new) < rank(old)
    }
}
