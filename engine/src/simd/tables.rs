//! Gathers and transposes: tables hold a row for each item, and kernels want an item in each lane.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::lanes::*;
use super::runs::Runs;
use super::shuffles::transpose_halves;

/// Four vectors, each with the row of one lane in its low half and that of four lanes on in its high half.
#[inline(always)]
pub(crate) fn paired_rows<S: Simd>(simd: S, rows: [Row; LANES]) -> [F32s<S>; 4] {
    each!(k in 4 => f32x4::load_array(simd, rows[k]).combine(f32x4::load_array(simd, rows[k + 4])))
}

/// Turns a row for each lane into four vectors.
#[inline(always)]
pub(crate) fn columns<S: Simd>(simd: S, rows: [Row; LANES]) -> [F32s<S>; 4] {
    transpose_halves(paired_rows(simd, rows))
}

/// Turns four vectors into a row for each lane.
#[inline(always)]
pub(crate) fn rows<S: Simd>(columns: [F32s<S>; 4]) -> [Row; LANES] {
    let pairs = transpose_halves(columns);
    each!(lane in LANES => {
        let (low, high) = pairs[lane % 4].split();
        if lane < 4 { low.to_array() } else { high.to_array() }
    })
}

/// The entry of `table` that each lane names.
#[inline(always)]
pub(crate) fn gather<S: Simd>(table: &[i32], indices: I32s<S>) -> I32s<S> {
    let entries = Runs::<_, 1>::new(table, indices);
    I32s::load_array(indices.simd, each!(lane in LANES => entries.get(lane)[0]))
}

/// [`gather`], for lanes that mostly name one entry.
#[inline(always)]
pub(crate) fn gather_coherent<S: Simd>(table: &[i32], indices: I32s<S>) -> I32s<S> {
    if is_uniform(indices) {
        ints(indices.simd, table[indices[0] as usize])
    } else {
        gather(table, indices)
    }
}

/// [`gather`], for lanes that mostly name eight entries in a row.
#[inline(always)]
pub(crate) fn gather_run<S: Simd>(table: &[i32], indices: I32s<S>) -> I32s<S> {
    if is_uniform(indices - lane_numbers(indices.simd)) {
        load_ints(indices.simd, table, indices[0] as usize)
    } else {
        gather(table, indices)
    }
}

/// [`gather`], from a table of floats.
#[inline(always)]
pub(crate) fn gather_floats<S: Simd>(table: &[f32], indices: I32s<S>) -> F32s<S> {
    gather(bytemuck::cast_slice(table), indices).bitcast()
}

/// The row of `table` that each lane names, as columns.
#[inline(always)]
pub(crate) fn gather_rows<S: Simd>(table: &[Row], indices: I32s<S>) -> [F32s<S>; 4] {
    let simd = indices.simd;
    if is_uniform(indices) {
        let row = &table[indices[0] as usize];
        return each!(k in 4 => floats(simd, row[k]));
    }
    let rows = Runs::<_, 1>::new(table, indices);
    columns(simd, each!(lane in LANES => rows.get(lane)[0]))
}
