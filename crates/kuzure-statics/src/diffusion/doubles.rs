//! Lanes of double precision, which the fields need: a long span sums thousands of sweeps.

use std::array;
use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};
use kuzure_core::lanes::{Scalar, SimdLanes};

/// Eight numbers below 16.
#[derive(Clone, Copy, Debug)]
pub(super) struct Nibbles(pub u32);

impl Nibbles {
    #[inline(always)]
    pub fn get(self, lane: usize) -> u8 {
        (self.0 >> (4 * lane) & 15) as u8
    }

    pub fn set(&mut self, lane: usize, value: u8) {
        self.0 = self.0 & !(15 << (4 * lane)) | u32::from(value) << (4 * lane);
    }
}

/// An instruction set, as `with_lanes!` hands it out. Lanes never mix, so all give the same bits.
pub(super) trait Doubles: Copy {
    type D: Copy
        + Add<Output = Self::D>
        + Sub<Output = Self::D>
        + Mul<Output = Self::D>
        + Div<Output = Self::D>;
    /// 1 or 8.
    const LANES: usize;

    fn all(self, value: f64) -> Self::D;
    fn read(self, values: &[f64], first: usize) -> Self::D;
    fn write(self, lanes: Self::D, values: &mut [f64], first: usize);
    fn unpack(self, nibbles: Nibbles, first: usize) -> Self::D;
    /// The larger of `peak` and `|value|`.
    fn raise(self, peak: Self::D, value: Self::D) -> Self::D;
    fn highest(self, lanes: Self::D) -> f64;
}

impl Doubles for Scalar {
    type D = f64;
    const LANES: usize = 1;

    #[inline(always)]
    fn all(self, value: f64) -> f64 {
        value
    }
    #[inline(always)]
    fn read(self, values: &[f64], first: usize) -> f64 {
        values[first]
    }
    #[inline(always)]
    fn write(self, lanes: f64, values: &mut [f64], first: usize) {
        values[first] = lanes;
    }
    #[inline(always)]
    fn unpack(self, nibbles: Nibbles, first: usize) -> f64 {
        nibbles.get(first).into()
    }
    #[inline(always)]
    fn raise(self, peak: f64, value: f64) -> f64 {
        peak.max(value.abs())
    }
    #[inline(always)]
    fn highest(self, lanes: f64) -> f64 {
        lanes
    }
}

impl<S: Simd> Doubles for SimdLanes<S> {
    type D = f64x8<S>;
    const LANES: usize = 8;

    #[inline(always)]
    fn all(self, value: f64) -> f64x8<S> {
        f64x8::splat(self.token(), value)
    }
    #[inline(always)]
    fn read(self, values: &[f64], first: usize) -> f64x8<S> {
        f64x8::from_slice(self.token(), &values[first..][..8])
    }
    #[inline(always)]
    fn write(self, lanes: f64x8<S>, values: &mut [f64], first: usize) {
        lanes.store_slice(&mut values[first..][..8]);
    }
    /// Each lane puts its nibble, where it is, into a power of two in which that place is worth 1.
    #[inline(always)]
    fn unpack(self, nibbles: Nibbles, _: usize) -> f64x8<S> {
        let masks = u64x8::load_array(self.token(), array::from_fn(|lane| 15 << (4 * lane)));
        let powers = array::from_fn(|lane| (1023 + 52 - 4 * lane as u64) << 52);
        let powers = u64x8::load_array(self.token(), powers);
        let sums = u64x8::splat(self.token(), nibbles.0.into()) & masks | powers;
        sums.bitcast::<f64x8<S>>() - powers.bitcast::<f64x8<S>>()
    }
    #[inline(always)]
    fn raise(self, peak: f64x8<S>, value: f64x8<S>) -> f64x8<S> {
        peak.max(value.abs())
    }
    #[inline(always)]
    fn highest(self, lanes: f64x8<S>) -> f64 {
        lanes.reduce_max()
    }
}
