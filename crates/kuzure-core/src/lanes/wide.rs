//! Lanes on `fearless_simd`'s native-width vectors.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::{LaneRecord, Lanes};
use crate::math::Real;

/// The lanes of one SIMD instruction set.
#[derive(Clone, Copy, Debug)]
pub struct SimdLanes<S>(pub(super) S);

/// One `f32` a lane.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Wide<S: Simd>(pub(super) S::f32s);

/// Transposes between records of eight floats and eight registers. Each width has its own shuffles.
pub trait Transpose: Simd {
    fn load_transposed<R: LaneRecord>(self, row: impl Fn(usize) -> R) -> [Wide<Self>; 8];
    fn store_transposed<R: LaneRecord>(self, fields: [Wide<Self>; 8], put: impl FnMut(usize, R));
}

impl<S: Simd> SimdLanes<S> {
    /// Runs `kernel` with this instruction set enabled. Only code inlined into `kernel` uses it.
    #[inline(always)]
    pub fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.0.vectorize(kernel)
    }

    /// `fearless_simd`'s token for this instruction set.
    #[inline(always)]
    pub fn token(self) -> S {
        self.0
    }
}

impl<S: Transpose> Lanes for SimdLanes<S> {
    type F = Wide<S>;
    const WIDTH: usize = S::f32s::LEN;

    #[inline(always)]
    fn splat(self, value: f32) -> Wide<S> {
        Wide(S::f32s::splat(self.0, value))
    }
    #[inline(always)]
    fn load(self, values: &[f32]) -> Wide<S> {
        Wide(S::f32s::from_slice(self.0, &values[..Self::WIDTH]))
    }
    #[inline(always)]
    fn store(self, lanes: Wide<S>, values: &mut [f32]) {
        lanes.0.store_slice(&mut values[..Self::WIDTH]);
    }
    #[inline(always)]
    fn reduce_max(self, lanes: Wide<S>) -> f32 {
        lanes.0.reduce_max()
    }
    #[inline(always)]
    fn gather<R: LaneRecord>(self, row: impl Fn(usize) -> R) -> R::Wide<Wide<S>> {
        R::from_fields(self.0.load_transposed(row))
    }
    #[inline(always)]
    fn scatter<R: LaneRecord>(self, fields: R::Wide<Wide<S>>, put: impl FnMut(usize, R)) {
        self.0.store_transposed(R::fields(fields), put);
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),+) => {$(
        impl<S: Simd> $name for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Real for Wide<S> {
    type Mask = S::mask32s;

    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        Self(S::f32s::splat(self.0.token(), value))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn simd_lt(self, other: Self) -> S::mask32s {
        self.0.simd_lt(other.0)
    }
    #[inline(always)]
    fn select(mask: S::mask32s, yes: Self, no: Self) -> Self {
        Self(mask.select(yes.0, no.0))
    }
    #[inline(always)]
    fn bitmask(mask: S::mask32s) -> u32 {
        mask.to_bitmask() as u32
    }
}

/// An instruction set with four lanes.
pub trait FourLanes: Simd<f32s = f32x4<Self>> {}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
impl FourLanes for fearless_simd::Sse2 {}
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
impl FourLanes for fearless_simd::Sse4_2 {}
#[cfg(target_arch = "aarch64")]
impl FourLanes for fearless_simd::Neon {}
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl FourLanes for fearless_simd::WasmSimd128 {}

#[inline(always)]
fn transposed<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((x, y), (z, w)) = (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [x, y, z, w]
}

#[inline(always)]
fn halves<S: Simd>(simd: S, row: impl LaneRecord) -> [f32x4<S>; 2] {
    let [low, high]: [[f32; 4]; 2] = bytemuck::must_cast(row);
    [low.simd_into(simd), high.simd_into(simd)]
}

impl<S: FourLanes> Transpose for S {
    #[inline(always)]
    fn load_transposed<R: LaneRecord>(self, row: impl Fn(usize) -> R) -> [Wide<S>; 8] {
        let [[a, e], [b, f], [c, g], [d, h]] = [
            halves(self, row(0)),
            halves(self, row(1)),
            halves(self, row(2)),
            halves(self, row(3)),
        ];
        let ([a, b, c, d], [e, f, g, h]) = (transposed([a, b, c, d]), transposed([e, f, g, h]));
        [Wide(a), Wide(b), Wide(c), Wide(d), Wide(e), Wide(f), Wide(g), Wide(h)]
    }

    #[inline(always)]
    fn store_transposed<R: LaneRecord>(self, f: [Wide<S>; 8], mut put: impl FnMut(usize, R)) {
        let low = transposed([f[0].0, f[1].0, f[2].0, f[3].0]);
        let high = transposed([f[4].0, f[5].0, f[6].0, f[7].0]);
        for lane in 0..4 {
            put(lane, bytemuck::must_cast([*low[lane], *high[lane]]));
        }
    }
}
