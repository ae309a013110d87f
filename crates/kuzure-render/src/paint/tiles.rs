//! A coarse record of where solids are, so that empty ground costs next to nothing.

use std::ops::Range;

use super::raster::Raster;

/// The side of a tile, in pixels.
const SIDE: usize = 4;

/// Which tiles of a raster have a solid in or near them.
#[derive(Default)]
pub struct Tiles {
    marks: Vec<bool>,
    across: usize,
    down: usize,
}

impl Tiles {
    pub fn reset(&mut self, raster: &Raster) {
        (self.across, self.down) = (raster.width.div_ceil(SIDE), raster.height.div_ceil(SIDE));
        self.marks.clear();
        self.marks.resize(self.across * self.down, false);
    }

    /// Marks the pixels within `margin` of an area.
    pub fn mark(&mut self, [columns, rows]: [Range<usize>; 2], margin: usize) {
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let tiles = |pixels: Range<usize>, count: usize| {
            pixels.start.saturating_sub(margin) / SIDE
                ..(pixels.end + margin).div_ceil(SIDE).min(count)
        };
        let columns = tiles(columns, self.across);
        for row in tiles(rows, self.down) {
            self.marks[row * self.across..][columns.clone()].fill(true);
        }
    }

    #[inline(always)]
    pub fn has(&self, column: usize, row: usize) -> bool {
        self.marks[row / SIDE * self.across + column / SIDE]
    }
}
