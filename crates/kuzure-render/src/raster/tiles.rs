//! A coarse mask of where drawables are, so that empty ground skips ambient occlusion.

use std::ops::Range;

use kuzure_core::lanes::MAX_WIDTH;

use super::rasterizer::Rasterizer;

/// The width and height of a tile, in pixels.
const TILE: [usize; 2] = [MAX_WIDTH, 8];

/// Which tiles have a drawable in or near them.
#[derive(Default)]
pub struct TileMask {
    occupied: Vec<bool>,
    counts: [usize; 2],
}

impl TileMask {
    pub fn reset(&mut self, rasterizer: &Rasterizer) {
        self.counts = [rasterizer.width.div_ceil(TILE[0]), rasterizer.height.div_ceil(TILE[1])];
        self.occupied.clear();
        self.occupied.resize(self.counts[0] * self.counts[1], false);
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
            self.occupied[row * self.counts[0]..][columns.clone()].fill(true);
        }
    }

    #[inline(always)]
    pub fn has(&self, [x, y]: [usize; 2]) -> bool {
        self.occupied[y / TILE[1] * self.counts[0] + x / TILE[0]]
    }
}
