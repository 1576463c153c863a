//! The sizes of a Vorbis file's codebooks, read as section 3.2.1 of the Vorbis I specification says.
//!
//! lewton allocates whatever they claim, and a damaged file can claim terabytes.

/// Numbers in all of a file's codebooks. The reference encoder writes well under a million.
const MOST_VALUES: u64 = 1 << 23;

/// Whether the codebooks at the start of a setup header are whole, and of a plausible size.
pub(super) fn are_plausible(setup: &[u8]) -> bool {
    count_values(&mut Bits { bytes: setup, position: 0 }).is_some()
}

fn count_values(bits: &mut Bits<'_>) -> Option<u64> {
    bits.skip(8 * b"\x05vorbis".len() as u64);
    let mut total = 0;
    for _ in 0..=bits.read(8)? {
        let (_sync, dimensions, entries) = (bits.read(24)?, bits.read(16)?, bits.read(24)?);
        total += dimensions * entries;
        if dimensions == 0 || total > MOST_VALUES {
            return None;
        }
        skip_codeword_lengths(bits, entries)?;
        let stored_values = match bits.read(4)? {
            0 => continue,
            // A lattice stores the values along one axis.
            1 => {
                let fits = |side: &u64| side.saturating_pow(dimensions as u32) <= entries;
                (1..).take_while(fits).count() as u64
            }
            _ => dimensions * entries,
        };
        let (_minimum, _delta, width) = (bits.read(32)?, bits.read(32)?, bits.read(4)? + 1);
        bits.skip(1 + stored_values * width);
    }
    Some(total)
}

fn skip_codeword_lengths(bits: &mut Bits<'_>, entries: u64) -> Option<()> {
    let is_ordered = bits.read(1)? == 1;
    if is_ordered {
        bits.skip(5);
        let mut left = entries;
        while left > 0 {
            left = left.checked_sub(bits.read(left.ilog2() + 1)?)?;
        }
    } else {
        let is_sparse = bits.read(1)? == 1;
        for _ in 0..entries {
            if !is_sparse || bits.read(1)? == 1 {
                bits.read(5)?;
            }
        }
    }
    Some(())
}

/// Reads numbers whose lowest bit comes first.
struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl Bits<'_> {
    fn read(&mut self, width: u32) -> Option<u64> {
        (0..width).try_fold(0, |number, place| {
            let bit = self.bytes.get((self.position / 8) as usize)? >> (self.position % 8) & 1;
            self.position += 1;
            Some(number | u64::from(bit) << place)
        })
    }

    fn skip(&mut self, count: u64) {
        self.position += count;
    }
}
