//! Small helpers for working on several samples or pixels at once.

use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Real, Vec3};

/// Work is cut into runs of this many values at every lane width, so all give the same picture.
pub const RUN: usize = MAX_WIDTH;
/// Adding this to a number from 0 up to it leaves the nearest whole number in the low bits.
const ROUNDER: f32 = 8_388_608.0;
/// The longest table that [`look_up`] can read.
pub const MAX_TABLE: usize = ROUNDER as usize;

#[inline(always)]
pub fn splat<L: Lanes>(lanes: L, vector: Vec3) -> Vec3<L::F> {
    Vec3::new(lanes.splat(vector.x), lanes.splat(vector.y), lanes.splat(vector.z))
}

/// The whole numbers from `first` up, one a lane.
#[inline(always)]
pub fn count_from<L: Lanes>(lanes: L, first: usize) -> L::F {
    let steps: [f32; RUN] = std::array::from_fn(|lane| lane as f32);
    lanes.load(&steps) + lanes.splat(first as i32 as f32)
}

/// The whole part of a value of at least 0.5. A value that is whole already may lose 1.
#[inline(always)]
pub fn whole<F: Real>(value: F) -> F {
    value - value.splat(0.5) + value.splat(ROUNDER) - value.splat(ROUNDER)
}

/// The entry of a table at each lane's index, which is a whole number.
#[inline(always)]
pub fn look_up<L: Lanes>(lanes: L, table: &[f32], index: L::F) -> L::F {
    let mut values = [0.0; RUN];
    lanes.store(index + lanes.splat(ROUNDER), &mut values);
    for value in &mut values[..L::WIDTH] {
        *value = table.get(value.to_bits() as usize % MAX_TABLE).copied().unwrap_or(0.0);
    }
    lanes.load(&values)
}

/// 1 where the mask holds and 0 elsewhere.
#[inline(always)]
pub fn one_if<L: Lanes>(lanes: L, mask: <L::F as Real>::Mask) -> L::F {
    L::F::select(mask, lanes.splat(1.0), lanes.splat(0.0))
}

/// A value for each column that repeats every three columns.
#[derive(Clone, Copy)]
pub struct Triple([f32; RUN + 2]);

impl Triple {
    pub fn new(value: impl Fn(usize) -> f32) -> Self {
        Self(std::array::from_fn(|column| value(column % 3)))
    }

    /// The values from a column on.
    #[inline(always)]
    pub fn at<L: Lanes>(&self, lanes: L, column: usize) -> L::F {
        lanes.load(&self.0[column % 3..])
    }
}
