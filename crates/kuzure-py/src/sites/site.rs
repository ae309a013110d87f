//! One episode of a building task.

use std::sync::Arc;

use kuzure_core::executor::Executor;
use kuzure_statics::cracking::{Rules, Voxel};
use kuzure_statics::frame::Setup;
use kuzure_statics::live::{Detail, Live};
use kuzure_statics::penalty::OVERLOADED;
use kuzure_voxel::{MaterialId, Materials};

use super::task::{AIR, BLOCK, Size, TERRAIN, Task};

/// What all the sites of an environment share.
#[derive(Clone, Copy)]
pub struct Brief {
    pub task: Task,
    pub size: Size,
    pub material: MaterialId,
}

#[derive(Clone)]
pub struct Site {
    structure: Live,
    pub grid: Vec<i8>,
    /// The blocks in the grid that have not floated or been overloaded yet.
    sound: Vec<usize>,
    /// Every action since the start, from which the site can be built again.
    pub actions: Vec<u32>,
    score: usize,
    placed: usize,
    failed: usize,
}

impl Brief {
    fn cell(&self, index: usize) -> [i32; 3] {
        self.size.cell(index).map(|part| part as i32)
    }
}

impl Site {
    pub fn new(brief: &Brief, physics: bool) -> Self {
        let setup = Setup { ground: brief.task.has_ground().then_some(0), ..Setup::default() };
        let rules = Rules::new(setup, Materials::default(), &Executor::new(1), Default::default());
        let mut structure = Live::new(Arc::new(rules), false, physics);
        // An agent is told of damage, and never of a utilisation.
        structure.set_detail(Detail { screens: true, ..Detail::default() });
        let anchor = Voxel { anchor: true, ..MaterialId::STONE.into() };
        let mut grid = vec![AIR; brief.size.volume()];
        for (index, fill) in grid.iter_mut().enumerate() {
            if brief.task.is_terrain(brief.size, brief.size.cell(index)) {
                *fill = TERRAIN;
                structure.set(brief.cell(index), Some(anchor));
            }
        }
        structure.settle();
        let (sound, actions, score, placed, failed) = Default::default();
        Self { structure, grid, sound, actions, score, placed, failed }
    }

    /// The score, its rise and the penalty in the last step, and the blocks placed and failed so far.
    pub fn tally(&self, gain: f64, penalty: f64) -> [f64; 5] {
        [self.score as f64, gain, penalty, self.placed as f64, self.failed as f64]
    }

    /// The first actions fill a cell each, as many more empty one, and the last waits.
    pub fn act(&mut self, brief: &Brief, action: u32) -> [f64; 5] {
        self.actions.push(action);
        let (verb, index) = (action as usize / self.grid.len(), action as usize % self.grid.len());
        match (verb, self.grid[index]) {
            (0, AIR) => {
                self.structure.set(brief.cell(index), Some(brief.material.into()));
                self.sound.push(index);
                (self.grid[index], self.placed) = (BLOCK, self.placed + 1);
            }
            (1, BLOCK) => {
                self.structure.set(brief.cell(index), None);
                self.sound.retain(|&other| other != index);
                self.grid[index] = AIR;
            }
            _ => return self.tally(0.0, 0.0),
        }
        let update = self.structure.settle();
        for (cell, _) in update.pieces.iter().flat_map(|piece| &piece.voxels) {
            self.grid[brief.size.index(cell.map(|part| part as usize))] = AIR;
        }
        if update.penalty > 0.0 {
            let before = self.sound.len();
            self.sound.retain(|&at| {
                self.grid[at] == BLOCK && self.structure.damage(brief.cell(at)) < OVERLOADED
            });
            self.failed += before - self.sound.len();
        }
        let score = brief.task.score(brief.size, &self.grid);
        let gain = score as f64 - std::mem::replace(&mut self.score, score) as f64;
        self.tally(gain, update.penalty)
    }

    /// Each block, with whether it has floated or been overloaded.
    pub fn blocks(&self) -> impl Iterator<Item = ([i32; 3], Voxel, bool)> {
        self.structure
            .voxels()
            .map(|(cell, block)| (cell, block, self.structure.damage(cell) >= OVERLOADED))
    }
}
