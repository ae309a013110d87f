//! The numbered sites of a task: each is a goal, a load and a terrain.

use kuzure_core::random::avalanche;
use kuzure_voxel::{Cell, Region};

use super::blocks::Blocks;
use super::bridge::Bridge;
use super::rules::Options;
use super::shelter::Shelter;
use super::tower::Tower;
use crate::learning::Task;
use crate::tuning::construction::{SNOW, TERRAINS, WALKER, WIND};

/// The levels of each task's load.
const LOADS: u32 = WIND.len() as u32;

/// Forces in newtons that act together, each on one of the agent's blocks.
pub(super) type LoadCase = Vec<(Cell, [f64; 3])>;

/// Cells to fill, in order of preference. Those that hold terrain are skipped.
pub(super) type Design = Vec<Cell>;

/// How near a building is to its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Appraisal {
    /// The share of the full score.
    pub share: f64,
    pub is_met: bool,
}

/// What is to be built on one site.
pub(super) trait Goal: Send + Sync {
    /// The cells that show the goal to an agent.
    fn outline(&self) -> Vec<Region>;

    /// The cells that show where the load comes from.
    fn exposure(&self) -> Region;

    /// Judges blocks by their shape alone.
    fn appraise(&self, blocks: &Blocks) -> Appraisal;

    /// The loads that the blocks must bear, one case after another. There is at least one.
    fn load_cases(&self, blocks: &Blocks) -> Vec<LoadCase>;

    /// Families of designs, each from the lightest to the sturdiest. The first is the baseline's.
    fn designs(&self) -> Vec<Vec<Design>>;
}

/// What a site's number decides.
#[derive(Clone, Copy)]
pub(super) struct Draw {
    number: u32,
    /// The index of the goal.
    pub goal: i32,
    load: usize,
}

impl Draw {
    fn new(number: u32) -> Self {
        let (goal, load) = (number / TERRAINS / LOADS, number / TERRAINS % LOADS);
        Self { number, goal: goal as i32, load: load as usize }
    }

    /// A number below `count` that depends on the site and on `key`.
    pub fn choose(self, key: i32, count: i32) -> i32 {
        (avalanche(u64::from(self.number) << 32 | key as u64) % count as u64) as i32
    }
}

pub(super) struct Site {
    pub number: u32,
    pub terrain: Blocks,
    pub goal: Box<dyn Goal>,
    /// Its load as a share of the task's heaviest.
    pub load_share: f32,
}

impl Site {
    /// The sites of a task.
    pub fn count(task: Task) -> u32 {
        let goals = match task {
            Task::Tower => Tower::GOALS,
            Task::Bridge => Bridge::GOALS,
            Task::Shelter => Shelter::GOALS,
        };
        goals * LOADS * TERRAINS
    }

    /// Each goal is held out under one load, so training meets every goal and every load, but never
    /// those pairs.
    pub fn is_held_out(number: u32) -> bool {
        let Draw { goal, load, .. } = Draw::new(number);
        (goal as u32 + load as u32).is_multiple_of(LOADS)
    }

    pub fn new(options: &Options, number: u32) -> Self {
        fn boxed((terrain, goal): (Blocks, impl Goal + 'static)) -> (Blocks, Box<dyn Goal>) {
            (terrain, Box::new(goal))
        }
        let (draw, size) = (Draw::new(number), options.size);
        let loads = match options.task {
            Task::Tower => WIND,
            Task::Bridge => WALKER,
            Task::Shelter => SNOW,
        };
        let load = options.load * loads[draw.load];
        let (terrain, goal) = match options.task {
            Task::Tower => boxed(Tower::site(size, draw, load)),
            Task::Bridge => boxed(Bridge::site(size, draw, load)),
            Task::Shelter => boxed(Shelter::site(size, draw, load)),
        };
        let load_share = (loads[draw.load] / loads[loads.len() - 1]) as f32;
        Self { number, terrain, goal, load_share }
    }
}
