//! Lanes of `f64`.

use std::array;
use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};

use super::{Scalar, SimdLanes};

/// Eight 4-bit integers in one word, one a lane.
#[derive(Clone, Copy, Debug)]
pub struct Nibbles(pub u32);

impl Nibbles {
    /// The integer of a lane.
    #[inline(always)]
    pub fn get(self, lane: usize) -> u8 {
        (self.0 >> (4 * lane) & 15) as u8
    }

    /// Replaces the integer of a lane with a value below 16.
    #[inline]
    pub fn set(&mut self, lane: usize, value: u8) {
        self.0 = self.0 & !(15 << (4 * lane)) | u32::from(value) << (4 * lane);
    }
}

/// Double precision on an instruction set that [`with_lanes!`](crate::with_lanes) provides.
pub trait DoubleLanes: Copy {
    /// One `f64` a lane.
    type F64: Copy
        + Add<Output = Self::F64>
        + Sub<Output = Self::F64>
        + Mul<Output = Self::F64>
        + Div<Output = Self::F64>;
    /// The number of lanes: 1 or 8.
    const F64_WIDTH: usize;

    /// The same value in every lane.
    fn splat_f64(self, value: f64) -> Self::F64;
    /// The values of a slice from index `first` on.
    fn load_f64(self, values: &[f64], first: usize) -> Self::F64;
    /// Overwrites the values of a slice from index `first` on.
    fn store_f64(self, lanes: Self::F64, values: &mut [f64], first: usize);
    /// The nibbles from `first` on, which is a multiple of [`DoubleLanes::F64_WIDTH`] below 8.
    fn nibbles_to_f64(self, nibbles: Nibbles, first: usize) -> Self::F64;
    /// The larger of `peak` and `|value|` in each lane.
    fn max_abs_f64(self, peak: Self::F64, value: Self::F64) -> Self::F64;
    /// The largest of the lanes.
    fn reduce_max_f64(self, lanes: Self::F64) -> f64;
}

impl DoubleLanes for Scalar {
    type F64 = f64;
    const F64_WIDTH: usize = 1;

    #[inline(always)]
    fn splat_f64(self, value: f64) -> f64 {
        value
    }
    #[inline(always)]
    fn load_f64(self, values: &[f64], first: usize) -> f64 {
        values[first]
    }
    #[inline(always)]
    fn store_f64(self, lanes: f64, values: &mut [f64], first: usize) {
        values[first] = lanes;
    }
    #[inline(always)]
    fn nibbles_to_f64(self, nibbles: Nibbles, first: usize) -> f64 {
        nibbles.get(first).into()
    }
    #[inline(always)]
    fn max_abs_f64(self, peak: f64, value: f64) -> f64 {
        peak.max(value.abs())
    }
    #[inline(always)]
    fn reduce_max_f64(self, lanes: f64) -> f64 {
        lanes
    }
}

impl<S: Simd> DoubleLanes for SimdLanes<S> {
    type F64 = f64x8<S>;
    const F64_WIDTH: usize = 8;

    #[inline(always)]
    fn splat_f64(self, value: f64) -> f64x8<S> {
        f64x8::splat(self.token(), value)
    }
    #[inline(always)]
    fn load_f64(self, values: &[f64], first: usize) -> f64x8<S> {
        f64x8::from_slice(self.token(), &values[first..][..8])
    }
    #[inline(always)]
    fn store_f64(self, lanes: f64x8<S>, values: &mut [f64], first: usize) {
        lanes.store_slice(&mut values[first..][..8]);
    }
    /// Needs no shift or integer conversion: each lane ORs its nibble into the mantissa of the power
    /// of two in which the nibble's lowest bit is worth 1, and subtracts that power.
    #[inline(always)]
    fn nibbles_to_f64(self, nibbles: Nibbles, _: usize) -> f64x8<S> {
        let masks = u64x8::load_array(self.token(), array::from_fn(|lane| 15 << (4 * lane)));
        let powers = array::from_fn(|lane| (1023 + 52 - 4 * lane as u64) << 52);
        let powers = u64x8::load_array(self.token(), powers);
        let sums = u64x8::splat(self.token(), nibbles.0.into()) & masks | powers;
        sums.bitcast::<f64x8<S>>() - powers.bitcast::<f64x8<S>>()
    }
    #[inline(always)]
    fn max_abs_f64(self, peak: f64x8<S>, value: f64x8<S>) -> f64x8<S> {
        peak.max(value.abs())
    }
    #[inline(always)]
    fn reduce_max_f64(self, lanes: f64x8<S>) -> f64 {
        lanes.reduce_max()
    }
}
