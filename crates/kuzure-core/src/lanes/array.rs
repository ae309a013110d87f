//! Structure-of-arrays storage, which loads into lanes with no transpose.

use super::{Lanes, MAX_WIDTH};
use crate::math::{Mat3, Quat, Sym3, Vec3};

/// One number for each of [`MAX_WIDTH`] items: a cache line. Narrower lanes load it in several slices.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct LaneArray(pub [f32; MAX_WIDTH]);

/// The part of a [`LaneArray`] that one register holds.
#[derive(Clone, Copy, Debug)]
pub struct LaneSlice<L> {
    /// The instruction set.
    pub lanes: L,
    register: usize,
}

impl<L: Lanes> LaneSlice<L> {
    /// Each slice that holds some of the first `count` items.
    #[inline(always)]
    pub fn each(lanes: L, count: usize) -> impl Iterator<Item = Self> {
        (0..count.div_ceil(L::WIDTH)).map(move |register| Self { lanes, register })
    }

    /// The index of the item in a lane.
    #[inline(always)]
    pub fn item(self, lane: usize) -> usize {
        // The remainder changes nothing, but shows the compiler that the index is in bounds.
        self.register % (MAX_WIDTH / L::WIDTH) * L::WIDTH + lane
    }

    /// Loads this slice.
    #[inline(always)]
    pub fn get<S: LaneStorage>(self, arrays: &S) -> S::Wide<L::F> {
        arrays.get(self)
    }

    /// Overwrites this slice.
    #[inline(always)]
    pub fn set<S: LaneStorage>(self, arrays: &mut S, value: S::Wide<L::F>) {
        arrays.set(self, value);
    }
}

/// A value that is made of [`LaneArray`]s.
pub trait LaneStorage {
    /// The same value with another type of number.
    type Wide<T>;

    /// See [`LaneSlice::get`].
    fn get<L: Lanes>(&self, slice: LaneSlice<L>) -> Self::Wide<L::F>;
    /// See [`LaneSlice::set`].
    fn set<L: Lanes>(&mut self, slice: LaneSlice<L>, value: Self::Wide<L::F>);
}

impl LaneStorage for LaneArray {
    type Wide<T> = T;

    #[inline(always)]
    fn get<L: Lanes>(&self, slice: LaneSlice<L>) -> L::F {
        slice.lanes.load(&self.0[slice.item(0)..])
    }
    #[inline(always)]
    fn set<L: Lanes>(&mut self, slice: LaneSlice<L>, value: L::F) {
        slice.lanes.store(value, &mut self.0[slice.item(0)..]);
    }
}

macro_rules! impl_lane_storage {
    ($name:ident { $($field:ident),+ }) => {
        impl LaneStorage for $name<LaneArray> {
            type Wide<T> = $name<T>;

            #[inline(always)]
            fn get<L: Lanes>(&self, slice: LaneSlice<L>) -> $name<L::F> {
                $name { $($field: self.$field.get(slice)),+ }
            }
            #[inline(always)]
            fn set<L: Lanes>(&mut self, slice: LaneSlice<L>, value: $name<L::F>) {
                $(self.$field.set(slice, value.$field);)+
            }
        }
    };
}

impl_lane_storage!(Vec3 { x, y, z });
impl_lane_storage!(Mat3 { x, y, z });
impl_lane_storage!(Quat { v, w });
impl_lane_storage!(Sym3 { diagonal, off_diagonal });

impl Default for Quat<LaneArray> {
    fn default() -> Self {
        Self { v: Vec3::default(), w: LaneArray([1.0; MAX_WIDTH]) }
    }
}
