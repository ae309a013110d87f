//! SIMD lanes of any width, chosen at run time.
//!
//! A kernel is a function that is generic over [`Lanes`] and marked `#[inline(always)]`, as is all
//! that it calls. [`with_lanes!`](crate::with_lanes) compiles it once for each instruction set.
//! All arithmetic is lane-wise, so every width gives the same bits.

mod array;
mod double;
mod fixed;
mod indexing;
mod level;
mod record;
mod wide;
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
mod x86;

pub use array::{LaneArray, LaneSlice, LaneStorage};
pub use bytemuck;
pub use double::{DoubleLanes, Nibbles};
pub use fixed::{FixedLanes, FixedVector};
pub use indexing::{MAX_LOOKUP_LEN, lane_indices, lookup, mask_to_float, round_down, splat_vec3};
pub use level::{Simd, SimdLevel, UnknownSimd};
pub use record::{LaneRecord, RecordField};
pub use wide::SimdLanes;

use crate::math::Real;

/// The most lanes that any instruction set has.
pub const MAX_WIDTH: usize = 16;

/// An instruction set, and proof that the processor has it.
pub trait Lanes: Copy {
    /// One `f32` a lane.
    type F: Real;
    /// The number of lanes. It divides [`MAX_WIDTH`].
    const WIDTH: usize;

    /// The same value in every lane.
    fn splat(self, value: f32) -> Self::F;
    /// The first [`Lanes::WIDTH`] values of a slice.
    fn load(self, values: &[f32]) -> Self::F;
    /// Overwrites the first [`Lanes::WIDTH`] values of a slice.
    fn store(self, lanes: Self::F, values: &mut [f32]);
    /// The largest of the lanes. It is unspecified if one is NaN.
    fn reduce_max(self, lanes: Self::F) -> f32;
    /// Transposes one record a lane into one register a field (AoS to SoA).
    fn gather<R: LaneRecord>(self, row: impl Fn(usize) -> R) -> R::Wide<Self::F>;
    /// Transposes one register a field into one record a lane, and calls `put` in lane order.
    fn scatter<R: LaneRecord>(self, fields: R::Wide<Self::F>, put: impl FnMut(usize, R));
}

/// One lane: plain `f32` arithmetic.
#[derive(Clone, Copy, Debug)]
pub struct Scalar;

impl Lanes for Scalar {
    type F = f32;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn splat(self, value: f32) -> f32 {
        value
    }
    #[inline(always)]
    fn load(self, values: &[f32]) -> f32 {
        values[0]
    }
    #[inline(always)]
    fn store(self, lanes: f32, values: &mut [f32]) {
        values[0] = lanes;
    }
    #[inline(always)]
    fn reduce_max(self, lanes: f32) -> f32 {
        lanes
    }
    #[inline(always)]
    fn gather<R: LaneRecord>(self, row: impl Fn(usize) -> R) -> R::Wide<f32> {
        R::from_fields(bytemuck::must_cast(row(0)))
    }
    #[inline(always)]
    fn scatter<R: LaneRecord>(self, fields: R::Wide<f32>, mut put: impl FnMut(usize, R)) {
        put(0, bytemuck::must_cast(R::fields(fields)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Quat, Vec3};

    crate::lane_record! {
        struct Sample { position: Vec3<T>, size: T, rotation: Quat<T> }
    }

    #[inline(always)]
    fn shift_and_resize<L: Lanes>(lanes: L, rows: &mut [Sample]) {
        for batch in rows.chunks_mut(L::WIDTH) {
            let mut wide = lanes.gather(|lane| batch[lane]);
            wide.size = wide.position.y + wide.rotation.w;
            lanes.scatter(wide, |lane, row: Sample| batch[lane] = row);
        }
    }

    #[test]
    fn records_keep_their_lane_and_fields_at_every_simd_level() {
        for level in Simd::ALL.iter().copied().filter_map(SimdLevel::new) {
            let numbers: Vec<f32> = (0..8 * MAX_WIDTH).map(|n| n as f32).collect();
            let read = |row: &[f32]| bytemuck::must_cast(<[f32; 8]>::try_from(row).unwrap());
            let before: Vec<Sample> = numbers.chunks(8).map(read).collect();
            let mut after = before.clone();
            crate::with_lanes!(level, lanes => shift_and_resize(lanes, &mut after));
            for (old, new) in before.into_iter().zip(after) {
                assert_eq!(
                    new,
                    Sample { size: old.position.y + old.rotation.w, ..old },
                    "{level:?}"
                );
            }
        }
    }
}
