//! Indices held as `f32` lanes, table lookups, and conversions into lanes.

use super::{Lanes, MAX_WIDTH};
use crate::math::{Real, Vec3};

/// 2²³. Adding it to a smaller non-negative `f32` leaves the nearest integer in the mantissa.
const ROUNDING_BIAS: f32 = 8_388_608.0;

/// The longest table that [`lookup`] can read.
pub const MAX_LOOKUP_LEN: usize = ROUNDING_BIAS as usize;

/// The same vector in every lane.
#[inline(always)]
pub fn splat_vec3<L: Lanes>(lanes: L, vector: Vec3) -> Vec3<L::F> {
    Vec3::new(lanes.splat(vector.x), lanes.splat(vector.y), lanes.splat(vector.z))
}

/// 1 where the mask holds and 0 elsewhere.
#[inline(always)]
pub fn mask_to_float<L: Lanes>(lanes: L, mask: <L::F as Real>::Mask) -> L::F {
    L::F::select(mask, lanes.splat(1.0), lanes.splat(0.0))
}

/// The integers from `first` up, one a lane.
#[inline(always)]
pub fn lane_indices<L: Lanes>(lanes: L, first: usize) -> L::F {
    let offsets: [f32; MAX_WIDTH] = std::array::from_fn(|lane| lane as f32);
    lanes.load(&offsets) + lanes.splat(first as i32 as f32)
}

/// A cheap floor for values from 0.5 to 2²³. An odd integer gives the even one below it.
#[inline(always)]
pub fn round_down<F: Real>(value: F) -> F {
    value - value.splat(0.5) + value.splat(ROUNDING_BIAS) - value.splat(ROUNDING_BIAS)
}

/// The entry of a table at each lane's integer index, or 0 past its end.
#[inline(always)]
pub fn lookup<L: Lanes>(lanes: L, table: &[f32], index: L::F) -> L::F {
    let mut values = [0.0; MAX_WIDTH];
    lanes.store(index + lanes.splat(ROUNDING_BIAS), &mut values);
    for value in &mut values[..L::WIDTH] {
        *value = table.get(value.to_bits() as usize % MAX_LOOKUP_LEN).copied().unwrap_or(0.0);
    }
    lanes.load(&values)
}
