//! Interleaved sampling: each pixel of a 3×3 block takes different taps, and a filter averages the block.

use kuzure_core::lanes::{Lanes, MAX_WIDTH};

/// The positions in a block, each of which has its own taps.
pub const PHASES: usize = 9;

/// A value for each column that repeats every three columns.
#[derive(Clone, Copy)]
pub struct ColumnPattern([f32; MAX_WIDTH + 2]);

impl ColumnPattern {
    pub fn new(value: impl Fn(usize) -> f32) -> Self {
        Self::repeating([value(0), value(1), value(2)])
    }

    #[inline(never)]
    fn repeating(values: [f32; 3]) -> Self {
        Self(std::array::from_fn(|column| values[column % 3]))
    }

    /// The value of each lane's column, starting at `column`.
    #[inline(always)]
    pub fn at<L: Lanes>(&self, lanes: L, column: usize) -> L::F {
        lanes.load(&self.0[column % 3..])
    }
}
