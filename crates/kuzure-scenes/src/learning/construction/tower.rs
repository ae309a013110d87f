//! A tower that must reach a height, on rough ground, in a wind that blows toward +x.

use kuzure_voxel::Region;

use super::blocks::Blocks;
use super::site::{Appraisal, Design, Draw, Goal, LoadCase};
use crate::learning::grid::{AIR, BLOCK, GridSize, TERRAIN};
use crate::tuning::construction::PROGRESS_SHARE;

/// The highest terrain, in cells.
const MAX_ROCK: i32 = 2;

pub(super) struct Tower {
    size: [i32; 3],
    height: i32,
    /// The force in newtons on each face that the wind reaches.
    wind: f64,
}

impl Tower {
    /// The heights, from that of the grid down.
    pub const GOALS: u32 = 4;

    pub fn site(size: GridSize, draw: Draw, wind: f64) -> (Blocks, Self) {
        let rock = |x, z| draw.choose(x * size.0[2] as i32 + z, MAX_ROCK + 1);
        let terrain = Blocks::new(size, |[x, y, z]| if y < rock(x, z) { TERRAIN } else { AIR });
        let size = terrain.size;
        (terrain, Self { size, height: size[1] - draw.goal, wind })
    }

    /// A shaft, with buttresses along x that step down by `drop` each.
    fn stepped(&self, z: i32, is_windward: bool, drop: i32) -> Design {
        let width = self.size[0];
        let layer = |y| {
            let columns = (0..width).filter(move |column| y < self.height - column * drop);
            columns.map(move |column| [if is_windward { column } else { width - 1 - column }, y, z])
        };
        (0..self.height).flat_map(layer).collect()
    }
}

impl Goal for Tower {
    fn outline(&self) -> Vec<Region> {
        vec![Region::new([0; 3], self.size).slab(1, self.height - 1)]
    }

    fn exposure(&self) -> Region {
        Region::new([0; 3], self.size).slab(0, 0)
    }

    fn appraise(&self, blocks: &Blocks) -> Appraisal {
        let height = blocks.placed().map(|(_, [_, y, _])| y + 1).max().unwrap_or(0);
        let is_met = height >= self.height;
        let progress = f64::from(height) / f64::from(self.height);
        Appraisal { share: if is_met { 1.0 } else { PROGRESS_SHARE * progress }, is_met }
    }

    /// The wind presses on the first solid cell of each row.
    fn load_cases(&self, blocks: &Blocks) -> Vec<LoadCase> {
        let windward = self.exposure().cells().filter_map(|[_, y, z]| {
            (0..self.size[0]).map(|x| [x, y, z]).find(|&cell| blocks.is_solid(cell))
        });
        let loaded = windward.filter(|&cell| blocks.get(cell) == BLOCK);
        vec![loaded.map(|cell| (cell, [self.wind, 0.0, 0.0])).collect()]
    }

    fn designs(&self) -> Vec<Vec<Design>> {
        let depth = self.size[2];
        let rows = (0..depth).map(|row| (row + depth / 2) % depth);
        let family = |(z, is_windward)| {
            (0..=self.height).rev().map(|drop| self.stepped(z, is_windward, drop)).collect()
        };
        rows.flat_map(|z| [(z, true), (z, false)]).map(family).collect()
    }
}
