//! A coarse record of where solids are, so that empty ground costs next to nothing.

use std::ops::Range;

use super::raster::Raster;
use super::wide::RUN;

/// The width and height of a tile, in pixels.
const TILE: [usize; 2] = [RUN, 8];

/// Which tiles of a raster have a solid in or near them.
#[derive(Default)]
pub struct Tiles {
    marks: Vec<bool>,
    counts: [usize; 2],
}

impl Tiles {
    pub fn reset(&mut self, raster: &Raster) {
        self.counts = [raster.width.div_ceil(TILE[0]), raster.height.div_ceil(TILE[1])];
        self.marks.clear();
        self.marks.resize(self.counts[0] * self.counts[1], false);
    }

    /// Marks the pixels within `margin` of an area.
    pub fn mark(&mut self, area: [Range<usize>; 2], margin: usize) {
        if area.iter().any(Range::is_empty) {
            return;
        }
        let [columns, rows] = [0, 1].map(|axis| {
            let end = (area[axis].end + margin).div_ceil(TILE[axis]).min(self.counts[axis]);
            area[axis].start.saturating_sub(margin) / TILE[axis]..end
        });
        for row in rows {
            self.marks[row * self.counts[0]..][columns.clone()].fill(true);
        }
    }

    #[inline(always)]
    pub fn has(&self, [x, y]: [usize; 2]) -> bool {
        self.marks[y / TILE[1] * self.counts[0] + x / TILE[0]]
    }
}
