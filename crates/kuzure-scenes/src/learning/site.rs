//! One episode of a building task.

use std::sync::Arc;

use kuzure_core::executor::Executor;
use kuzure_rigid::World;
use kuzure_statics::cracking::{FrameFactory, Voxel};
use kuzure_statics::frame::FrameSettings;
use kuzure_statics::live::{CrackResolution, LiveStructure};
use kuzure_statics::penalty::OVERLOADED;
use kuzure_voxel::{Cell, MaterialId, Materials};

use super::grid::{AIR, BLOCK, GridSize, TERRAIN};
use super::picture::{self, FAILED_COLOR, TERRAIN_COLOR};
use super::task::Task;
use crate::Error;

/// The settings that all the sites of an environment share.
#[derive(Clone, Copy, Debug)]
pub struct SiteConfig {
    task: Task,
    size: GridSize,
    material: MaterialId,
    physics: bool,
}

/// What an agent does in one step. A cell is given by its index in the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Fills a cell, if it is air.
    Place(usize),
    /// Empties a cell, if it holds one of the agent's blocks.
    Remove(usize),
    /// Changes nothing.
    Wait,
}

/// The result of one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepOutcome {
    /// The task's reward less the weighted penalty.
    pub reward: f64,
    /// The task's score after the step.
    pub score: usize,
    /// The rise of the score.
    pub task_reward: f64,
    /// The structural penalty of the step, in m³.
    pub penalty: f64,
    /// The blocks placed in the episode so far.
    pub placed: usize,
    /// The blocks that have floated or been overloaded in the episode so far.
    pub failed: usize,
}

/// The built-in material with an index, if an agent can build with it.
pub(super) fn building_material(index: usize) -> Result<MaterialId, Error> {
    let materials = Materials::default();
    let unknown = || Error::Invalid(format!("there is no built-in material {index}"));
    let (material, properties) = materials.iter().nth(index).ok_or_else(unknown)?;
    if properties.loose {
        let name = &properties.name;
        return Err(Error::Invalid(format!("material must hold together, and {name} does not")));
    }
    Ok(material)
}

impl SiteConfig {
    /// `material` is an index into the built-in materials. Without `physics` nothing falls, and
    /// the penalty is reported but not charged.
    pub fn new(task: Task, size: GridSize, material: usize, physics: bool) -> Result<Self, Error> {
        Ok(Self { task, size, material: building_material(material)?, physics })
    }

    /// The number of actions: one to fill each cell, one to empty each, and one to wait.
    pub fn action_count(&self) -> usize {
        2 * self.size.volume() + 1
    }

    /// The action with a number, in the order of [`Self::action_count`].
    pub fn action(&self, number: u32) -> Action {
        let (number, volume) = (number as usize, self.size.volume());
        match number / volume {
            0 => Action::Place(number),
            1 => Action::Remove(number - volume),
            _ => Action::Wait,
        }
    }

    pub(super) fn score(&self, grid: &[i8]) -> usize {
        self.task.score(self.size, grid)
    }

    fn cell(&self, index: usize) -> Cell {
        self.size.cell(index).map(|coordinate| coordinate as i32)
    }
}

/// The state of one episode.
#[derive(Clone)]
pub(super) struct Site {
    structure: LiveStructure,
    /// The observation: [`AIR`], [`BLOCK`] or [`TERRAIN`] for each cell.
    pub grid: Vec<i8>,
    /// The indices of the blocks that have not floated or been overloaded yet.
    intact: Vec<usize>,
    /// Every action since the start, from which the site can be replayed.
    pub history: Vec<u32>,
    score: usize,
    placed: usize,
    failed: usize,
}

impl Site {
    pub fn new(config: &SiteConfig) -> Self {
        let setup = FrameSettings {
            ground: config.task.has_ground().then_some(0),
            ..FrameSettings::default()
        };
        let factory =
            FrameFactory::new(setup, Materials::default(), &Executor::new(1), Default::default());
        let mut structure = LiveStructure::new(Arc::new(factory), false, config.physics);
        // An agent sees damage but no utilisation, so a safe upper bound may replace a solve.
        structure.set_resolution(CrackResolution {
            skips_safe_solves: true,
            ..CrackResolution::default()
        });
        let anchor = Voxel { anchor: true, ..MaterialId::STONE.into() };
        let mut grid = vec![AIR; config.size.volume()];
        for (index, content) in grid.iter_mut().enumerate() {
            if config.task.is_terrain(config.size, config.size.cell(index)) {
                *content = TERRAIN;
                structure.set(config.cell(index), Some(anchor));
            }
        }
        structure.settle();
        let (intact, history, score, placed, failed) = Default::default();
        Self { structure, grid, intact, history, score, placed, failed }
    }

    /// Takes the action with a number, and lets the site settle.
    pub fn step(&mut self, config: &SiteConfig, action: u32, penalty_weight: f64) -> StepOutcome {
        self.history.push(action);
        let old_score = self.score;
        let penalty =
            if self.edit(config, config.action(action)) { self.settle(config) } else { 0.0 };
        let task_reward = self.score as f64 - old_score as f64;
        let reward =
            if config.physics { task_reward - penalty_weight * penalty } else { task_reward };
        let &mut Self { score, placed, failed, .. } = self;
        StepOutcome { reward, score, task_reward, penalty, placed, failed }
    }

    /// Returns whether the action changed the site.
    fn edit(&mut self, config: &SiteConfig, action: Action) -> bool {
        match action {
            Action::Place(index) if self.grid[index] == AIR => {
                self.structure.set(config.cell(index), Some(config.material.into()));
                self.intact.push(index);
                self.grid[index] = BLOCK;
                self.placed += 1;
            }
            Action::Remove(index) if self.grid[index] == BLOCK => {
                self.structure.set(config.cell(index), None);
                self.intact.retain(|&other| other != index);
                self.grid[index] = AIR;
            }
            _ => return false,
        }
        true
    }

    /// Removes what falls, updates the score, and returns the penalty.
    fn settle(&mut self, config: &SiteConfig) -> f64 {
        let update = self.structure.settle();
        for (cell, _) in update.pieces.iter().flat_map(|piece| &piece.voxels) {
            self.grid[config.size.index(cell.map(|coordinate| coordinate as usize))] = AIR;
        }
        if update.penalty > 0.0 {
            let before = self.intact.len();
            self.intact.retain(|&index| {
                self.grid[index] == BLOCK && self.structure.damage(config.cell(index)) < OVERLOADED
            });
            self.failed += before - self.intact.len();
        }
        self.score = config.score(&self.grid);
        update.penalty
    }

    /// Appends a flag for each action: whether it would change the site, or is the wait.
    pub fn append_mask(&self, mask: &mut Vec<bool>) {
        mask.extend(self.grid.iter().map(|&content| content == AIR));
        mask.extend(self.grid.iter().map(|&content| content == BLOCK));
        mask.push(true);
    }

    /// The site as one static body, for a picture. Blocks that have failed are red.
    pub fn world(&self, config: &SiteConfig) -> Result<World, kuzure_rigid::Error> {
        let material_color = Materials::default()[config.material].color;
        let cube = |(cell, block): (Cell, Voxel)| {
            let color = if self.structure.damage(cell) >= OVERLOADED {
                FAILED_COLOR
            } else if block.anchor {
                TERRAIN_COLOR
            } else {
                material_color
            };
            (cell, color)
        };
        picture::world(self.structure.voxels().map(cube), config.task.has_ground())
    }
}
