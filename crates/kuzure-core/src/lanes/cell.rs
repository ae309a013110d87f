//! Storage that is already in lane order.

use super::{Lanes, MAX_WIDTH};
use crate::math::{Quat, Sym3, Vec3};

/// One number for each of [`MAX_WIDTH`] items: a cache line. Narrower lanes take it in parts.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct Cell(pub [f32; MAX_WIDTH]);

/// The part of a [`Cell`] that one register holds.
#[derive(Clone, Copy, Debug)]
pub struct At<L> {
    /// The instruction set.
    pub lanes: L,
    part: usize,
}

impl<L: Lanes> At<L> {
    /// Each part that holds some of the first `count` items.
    #[inline(always)]
    pub fn each(lanes: L, count: usize) -> impl Iterator<Item = Self> {
        (0..count.div_ceil(L::WIDTH)).map(move |part| Self { lanes, part })
    }

    /// The index of the item in a lane.
    #[inline(always)]
    pub fn item(self, lane: usize) -> usize {
        // The remainder changes nothing, but shows the compiler that the index is in bounds.
        self.part % (MAX_WIDTH / L::WIDTH) * L::WIDTH + lane
    }

    /// Loads this part.
    #[inline(always)]
    pub fn get<S: Stored>(self, cells: &S) -> S::Wide<L::F> {
        cells.get(self)
    }

    /// Overwrites this part.
    #[inline(always)]
    pub fn set<S: Stored>(self, cells: &mut S, value: S::Wide<L::F>) {
        cells.set(self, value);
    }
}

/// A value that is made of [`Cell`]s.
pub trait Stored {
    /// The same value with another type of number.
    type Wide<T>;

    /// See [`At::get`].
    fn get<L: Lanes>(&self, at: At<L>) -> Self::Wide<L::F>;
    /// See [`At::set`].
    fn set<L: Lanes>(&mut self, at: At<L>, value: Self::Wide<L::F>);
}

impl Stored for Cell {
    type Wide<T> = T;

    #[inline(always)]
    fn get<L: Lanes>(&self, at: At<L>) -> L::F {
        at.lanes.load(&self.0[at.item(0)..])
    }
    #[inline(always)]
    fn set<L: Lanes>(&mut self, at: At<L>, value: L::F) {
        at.lanes.store(value, &mut self.0[at.item(0)..]);
    }
}

macro_rules! stored_by_field {
    ($name:ident { $($field:ident),+ }) => {
        impl Stored for $name<Cell> {
            type Wide<T> = $name<T>;

            #[inline(always)]
            fn get<L: Lanes>(&self, at: At<L>) -> $name<L::F> {
                $name { $($field: self.$field.get(at)),+ }
            }
            #[inline(always)]
            fn set<L: Lanes>(&mut self, at: At<L>, value: $name<L::F>) {
                $(self.$field.set(at, value.$field);)+
            }
        }
    };
}

stored_by_field!(Vec3 { x, y, z });
stored_by_field!(Quat { v, w });
stored_by_field!(Sym3 { diagonal, mixed });

impl Default for Quat<Cell> {
    fn default() -> Self {
        Self { v: Vec3::default(), w: Cell([1.0; MAX_WIDTH]) }
    }
}
