//! The options that all the episodes of an environment share.

use std::sync::Arc;

use kuzure_core::executor::Executor;
use kuzure_statics::cracking::FrameFactory;
use kuzure_statics::frame::FrameSettings;
use kuzure_statics::penalty::LoadModel;
use kuzure_voxel::{MaterialId, Materials};

use super::site::Site;
use crate::Error;
use crate::learning::site::building_material;
use crate::learning::{Action, GridSize, Task};
use crate::tuning::construction::{BLOCK_COST, PENALTY_WEIGHT};

/// What becomes of blocks that cannot stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Physics {
    /// They fall, and are charged.
    Falls,
    /// They stay, but are charged and do not score.
    Penalty,
    /// They stay and score. The penalty is reported but not charged.
    Off,
}

/// Where a block may be placed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// On the ground, or against a face of the terrain or of another block.
    Supported,
    /// In any empty cell.
    Free,
}

/// What a user may choose.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Options {
    pub task: Task,
    pub size: GridSize,
    /// An index into the built-in materials.
    pub material: usize,
    pub model: LoadModel,
    pub physics: Physics,
    pub placement: Placement,
    /// Whether there are actions that remove blocks.
    pub removal: bool,
    /// A factor on the site's load.
    pub load: f64,
    /// The score that each placement costs.
    pub block_cost: f64,
    /// The reward that a m³ of penalty costs.
    pub penalty_weight: f64,
}

/// A task's settings, unless the user chooses others.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct TaskDefaults {
    pub size: GridSize,
    /// The smallest size that holds every goal.
    pub min_size: GridSize,
    pub material: &'static str,
    pub episode_steps: usize,
    pub block_cost: f64,
    pub penalty_weight: f64,
}

impl TaskDefaults {
    /// Those of a task.
    pub fn of(task: Task) -> Self {
        let (size, min_size, material, episode_steps) = match task {
            Task::Tower => ([3, 12, 3], [1, 6, 1], "brick", 40),
            Task::Bridge => ([16, 4, 1], [8, 4, 1], "wood", 32),
            Task::Shelter => ([6, 3, 6], [5, 3, 5], "brick", 72),
        };
        Self {
            size: GridSize(size),
            min_size: GridSize(min_size),
            material,
            episode_steps,
            block_cost: BLOCK_COST,
            penalty_weight: PENALTY_WEIGHT,
        }
    }
}

/// Options that have been checked.
#[derive(Clone, Debug)]
pub struct Rules {
    pub(super) options: Options,
    pub(super) material: MaterialId,
    pub(super) factory: Arc<FrameFactory>,
}

impl Rules {
    /// Fails if the site is too small, or the material is loose.
    pub fn new(options: Options) -> Result<Self, Error> {
        let (size, min_size) = (options.size.0, TaskDefaults::of(options.task).min_size.0);
        if (0..3).any(|axis| size[axis] < min_size[axis]) {
            return Err(Error::Invalid(format!(
                "size must be at least {min_size:?}, not {size:?}"
            )));
        }
        let ground = options.task.has_ground().then_some(0);
        let setup = FrameSettings { ground, ..FrameSettings::default() };
        let factory =
            FrameFactory::new(setup, Materials::default(), &Executor::new(1), Default::default());
        Ok(Self {
            options,
            material: building_material(options.material)?,
            factory: factory.into(),
        })
    }

    /// For each site by its number, whether it is held out from training.
    pub fn held_out(&self) -> Vec<bool> {
        (0..Site::count(self.options.task)).map(Site::is_held_out).collect()
    }

    /// The number of actions: one to fill each cell, with `removal` one to empty each, and one to
    /// wait.
    pub fn action_count(&self) -> usize {
        (1 + usize::from(self.options.removal)) * self.options.size.volume() + 1
    }

    /// The action with a number, in the order of [`Self::action_count`].
    pub(super) fn action(&self, number: usize) -> Action {
        let volume = self.options.size.volume();
        match number / volume {
            0 => Action::Place(number),
            1 if self.options.removal => Action::Remove(number - volume),
            _ => Action::Wait,
        }
    }
}
