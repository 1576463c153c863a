//! Resampling: from a run of a sound's samples to those between them.

use fearless_simd::f32x8;

use super::sinc::Filter;
use super::sound::Sample;
use crate::simd::*;

/// Positions count samples in fixed point, so that they add up alike however time is divided.
pub(super) const ONE: u64 = 1 << 32;

/// A run of samples, with the sides apart.
#[derive(Clone, Default)]
pub(super) struct Window {
    left: Vec<f32>,
    right: Vec<f32>,
}

impl Window {
    pub fn len(&self) -> usize {
        self.left.len()
    }

    /// Makes it this many samples long. Those that are added are silent.
    pub fn resize(&mut self, length: usize) {
        self.left.resize(length, 0.0);
        self.right.resize(length, 0.0);
    }

    pub fn extend(&mut self, samples: &[Sample]) {
        self.left.extend(samples.iter().map(|&[left, _]| f32::from(left)));
        self.right.extend(samples.iter().map(|&[_, right]| f32::from(right)));
    }

    pub fn mix_down(&mut self) {
        for (left, right) in self.left.iter_mut().zip(&mut self.right) {
            *left = (*left + *right) / 2.0;
            *right = *left;
        }
    }

    pub fn copy_to(&self, out: &mut [[f32; 2]]) {
        for (out, (&left, &right)) in out.iter_mut().zip(self.left.iter().zip(&self.right)) {
            *out = [left, right];
        }
    }

    /// Fills `out` from the positions `first`, `first + step` and so on. The window starts with the
    /// filter's taps before position 0.
    pub fn resample(&self, filter: &Filter, first: u64, step: u64, out: &mut [[f32; 2]]) {
        dispatch!(SimdLevel::default(), simd => self.convolve(simd, filter, first, step, out));
    }

    #[simd]
    fn convolve<S: Simd>(
        &self,
        simd: S,
        filter: &Filter,
        first: u64,
        step: u64,
        out: &mut [[f32; 2]],
    ) {
        let pairs = self.left.iter().zip(&self.right);
        let is_mono = pairs.fold(true, |so_far, (left, right)| so_far & (left == right));
        let mut position = first;
        for out in out {
            let weights = filter.weights(position as u32);
            let start = (position / ONE) as usize;
            let left = dot(simd, weights, &self.left[start..]);
            let right = if is_mono { left } else { dot(simd, weights, &self.right[start..]) };
            *out = [left, right];
            position += step;
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, weights: &[f32], levels: &[f32]) -> f32 {
    let mut sums = f32x8::splat(simd, 0.0);
    for (weights, levels) in weights.as_chunks().0.iter().zip(levels.as_chunks().0) {
        sums += f32x8::load_array_ref(simd, weights) * f32x8::load_array_ref(simd, levels);
    }
    let (low, high) = simd.split_f32x8(sums);
    let [a, b, c, d] = <[f32; 4]>::from(low + high);
    (a + c) + (b + d)
}
