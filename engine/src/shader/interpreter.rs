//! The arithmetic of a running shader. Each instruction is a short loop over a whole batch, so decoding
//! it costs next to nothing: the vectorized execution of Boncz, Zukowski and Nes, "MonetDB/X100:
//! Hyper-Pipelining Query Execution" (2005).

use std::cell::Cell;
use std::f32::consts::TAU;

use super::graph::Operation;
use super::program::{Instruction, Register};
use crate::simd::*;

/// Fragments in a batch: enough to dwarf the cost of starting a loop, and few enough for all columns
/// to stay in the nearest cache.
pub(crate) const BATCH_LEN: usize = 256;
/// The groups of eight in a batch.
pub(crate) const GROUPS: usize = BATCH_LEN / LANES;

/// A bit for each group of a batch.
pub(crate) type GroupSet = u32;

/// The first `count` groups, of which there is at least one.
#[inline(always)]
pub(crate) fn first_groups(count: usize) -> GroupSet {
    GroupSet::MAX >> (GroupSet::BITS as usize - count)
}

#[inline(always)]
pub(crate) fn groups_in(set: GroupSet) -> impl Iterator<Item = usize> {
    set_bits(set.into()).map(|group| group % GROUPS)
}

/// Cells let one instruction read some registers while it writes another.
#[derive(Default)]
#[repr(align(32))]
pub(crate) struct Values([Cell<[f32; LANES]>; GROUPS]);

/// The values of a program for one batch.
#[derive(Default)]
pub(crate) struct Registers {
    pub all: Vec<Values>,
    /// The fragments in the batch.
    pub count: usize,
}

/// One register, ready to be read.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    values: &'a Values,
    /// 0 for a uniform register, which reads its first group everywhere.
    group_mask: usize,
}

impl Reader<'_> {
    #[inline(always)]
    pub fn get<S: Simd>(self, simd: S, at: usize) -> F32s<S> {
        F32s::load_array(simd, self.values.0[((at / LANES) & self.group_mask) % GROUPS].get())
    }
}

/// Fills an instruction's result, given the value of the eight fragments from `$at`.
macro_rules! fill {
    ($registers:expr, $instruction:expr, |$at:pat_param| $value:expr) => {
        $registers.fill(
            $instruction.result,
            #[inline(always)]
            |$at| $value,
        )
    };
}
pub(crate) use fill;

impl Registers {
    /// Makes room for this many registers, and starts a batch.
    #[inline(always)]
    pub fn start(&mut self, registers: usize, count: usize) {
        self.all.resize_with(self.all.len().max(registers), Values::default);
        self.count = count;
    }

    #[inline(always)]
    pub fn read(&self, register: Register) -> Reader<'_> {
        let group_mask = if register.is_uniform { 0 } else { usize::MAX };
        Reader { values: &self.all[register.index], group_mask }
    }

    #[inline(always)]
    pub fn fill<S: Simd>(&self, register: Register, mut value: impl FnMut(usize) -> F32s<S>) {
        let groups = if register.is_uniform { 1 } else { self.count.div_ceil(LANES).min(GROUPS) };
        for group in 0..groups {
            self.all[register.index].0[group].set(value(group * LANES).to_array());
        }
    }

    #[inline(never)]
    #[simd]
    pub fn execute<S: Simd>(&self, simd: S, operation: Operation, instruction: &Instruction) {
        let [first, second, third] = each!(k in 3 => self.read(instruction.arguments[k]));
        let zero = floats(simd, 0.0);
        let one = floats(simd, 1.0);
        macro_rules! with {
            ($($name:ident = $reader:ident),* => $value:expr) => {
                fill!(self, instruction, |at| {
                    $(let $name = $reader.get(simd, at);)*
                    $value
                })
            };
        }
        match operation {
            Operation::Add => with!(a = first, b = second => a + b),
            Operation::Subtract => with!(a = first, b = second => a - b),
            Operation::Multiply => with!(a = first, b = second => a * b),
            Operation::Divide => with!(a = first, b = second => a / b),
            Operation::Min => with!(a = first, b = second => a.at_most(b)),
            Operation::Max => with!(a = first, b = second => a.at_least(b)),
            Operation::Abs => with!(a = first => a.abs()),
            Operation::Floor => with!(a = first => a.floor()),
            Operation::Sqrt => with!(a = first => a.sqrt()),
            Operation::Sin => with!(a = first => sin_turns(a * (1.0 / TAU))),
            // Machines differ in the sign of a NaN, which would show here.
            Operation::Atan2 => {
                with!(a = first, b = second => atan2_turns(a.simd_eq(a).select(a, zero), b) * TAU)
            }
            Operation::Exp2 => with!(a = first => exp2(a)),
            Operation::Log2 => with!(a = first => log2(a)),
            Operation::Noise => with!(a = first, b = second, c = third => value_noise([a, b, c])),
            Operation::Less => with!(a = first, b = second => a.simd_lt(b).select(one, zero)),
            Operation::LessOrEqual => {
                with!(a = first, b = second => a.simd_le(b).select(one, zero))
            }
            Operation::Equal => with!(a = first, b = second => a.simd_eq(b).select(one, zero)),
            Operation::Select => {
                with!(a = first, b = second, c = third => a.simd_gt(0.0).select(b, c))
            }
            Operation::Bits { first: lowest, count } => with!(a = first => {
                (a.bitcast::<I32s<S>>() >> lowest & ((1 << count) - 1)).to_float::<F32s<S>>()
            }),
            Operation::DecodeSrgb => with!(a = first => srgb::decode(a, 255.0)),
        }
    }
}
