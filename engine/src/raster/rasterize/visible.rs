//! Which of a tile's packets are seen at some sample once all have been drawn.

use super::job::TileVisibility;
use super::primitives::{BACKGROUND, TRIANGLE_BITS, packet_of};
use crate::raster::grid::{SPAN, STRIDE, TILE};
use crate::recycle;
use crate::simd::*;

#[derive(Default)]
pub struct VisiblePackets {
    /// Indices into the primitive table, in order. The background's is left out.
    pub list: Vec<u32>,
    pub has_background: bool,
    is_seen: Vec<bool>,
}

impl VisiblePackets {
    /// See [`recycle::equalize_capacity`].
    pub fn equalize_capacity<O>(owners: &mut [O], part: impl Fn(&mut O) -> &mut Self) {
        recycle::equalize_capacity(owners, |owner| &mut part(owner).list);
        recycle::equalize_capacity(owners, |owner| &mut part(owner).is_seen);
    }

    #[inline(never)]
    #[simd]
    pub fn find<S: Simd>(&mut self, simd: S, visibility: &TileVisibility) {
        let TileVisibility { buffer, primitives, .. } = visibility;
        let count = primitives.packets.len();
        self.list.clear();
        self.has_background = true;
        if !visibility.has_opaque() {
            return;
        }
        self.is_seen.clear();
        self.is_seen.resize(count, false);
        let is_seen = &mut self.is_seen[..];
        let lanes_to_the_left = (lane_numbers(simd) - 1).max(0);
        for x in (0..buffer.size.x.min(TILE) as usize).step_by(SPAN) {
            let mut above = ints(simd, -1);
            for row in &buffer.ids.as_chunks::<STRIDE>().0[..buffer.size.y as usize] {
                // A packet is marked only where it is neither above nor to the left already.
                let packets = load_ints(simd, row, x) >> TRIANGLE_BITS;
                let is_above = packets.simd_eq(std::mem::replace(&mut above, packets));
                if is_above.all_true() {
                    continue;
                }
                let is_left = packets
                    .simd_eq(permute(packets.bitcast(), lanes_to_the_left).bitcast::<I32s<S>>());
                let is_known = is_above.to_bitmask() | is_left.to_bitmask() & !1;
                for lane in set_bits(is_known ^ first_lanes(LANES)) {
                    is_seen[packet_of(row[x + lane % LANES])] = true;
                }
            }
        }

        self.has_background = is_seen[packet_of(BACKGROUND)];
        // Each packet is written, and kept only by being counted.
        self.list.resize(count, 0);
        let mut kept = 0;
        for (packet, &is_seen) in (1..).zip(&is_seen[1..count]) {
            self.list[kept] = packet;
            kept += usize::from(is_seen);
        }
        self.list.truncate(kept);
    }
}
