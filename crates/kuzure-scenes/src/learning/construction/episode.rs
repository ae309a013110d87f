//! One episode on one site.

use std::sync::Arc;

use kuzure_rigid::World;
use kuzure_voxel::{Cell, face_neighbours};

use super::blocks::Blocks;
use super::rules::{Physics, Placement, Rules};
use super::site::Site;
use super::statics::Statics;
use crate::learning::picture::{self, FAILED_COLOR, SOUND_COLOR, TERRAIN_COLOR};
use crate::learning::{AIR, Action, BLOCK, TERRAIN};
use crate::tuning::construction::GOAL_SCORE;

/// The planes of an observation, in order. Every value is from 0 to 1.
pub const CHANNELS: [&str; 5] = ["blocks", "terrain", "goal", "load", "stress"];

/// The result of a step, and the totals of the episode so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The task's reward less the weighted penalty.
    pub reward: f64,
    /// The rise of the score.
    pub task_reward: f64,
    /// The volume in m³ that fell in this step, or would for the first time.
    pub penalty: f64,
    /// The value of the building, less the cost of every block that was placed.
    pub score: f64,
    /// Whether the goal is met, which ends the episode.
    pub is_met: bool,
    /// The blocks that have been placed.
    pub placed: usize,
    /// Those of them that have fallen, or would have.
    pub failed: usize,
    /// The blocks that are still there, and would fall.
    pub falling: usize,
    /// The number of the site.
    pub site: u32,
}

/// Whether a block stands, where nothing falls.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Always,
    /// It has been charged, and stands now.
    Mended,
    WouldFall,
}

pub(super) struct Episode {
    pub site: Arc<Site>,
    pub blocks: Blocks,
    statics: Statics,
    /// The utilisation of each cell.
    stress: Vec<f32>,
    standing: Vec<Standing>,
    /// Every action since the start, from which the episode can be replayed.
    pub history: Vec<u32>,
    pub outcome: Outcome,
}

impl Episode {
    pub fn new(rules: &Rules, site: Arc<Site>) -> Self {
        let volume = site.terrain.contents.len();
        Self {
            blocks: site.terrain.clone(),
            statics: Statics::new(rules, &site.terrain),
            stress: vec![0.0; volume],
            standing: vec![Standing::Always; volume],
            history: Vec::new(),
            outcome: Outcome { site: site.number, ..Outcome::default() },
            site,
        }
    }

    /// Takes the action with a number. One that is not allowed waits.
    pub fn step(&mut self, rules: &Rules, number: u32) {
        self.history.push(number);
        self.outcome = Outcome { reward: 0.0, task_reward: 0.0, penalty: 0.0, ..self.outcome };
        let action = rules.action(number as usize);
        let (index, content) = match action {
            Action::Place(index) if self.allows(rules, action) => (index, BLOCK),
            Action::Remove(index) if self.allows(rules, action) => (index, AIR),
            _ => return,
        };
        (self.blocks.contents[index], self.standing[index]) = (content, Standing::Always);
        self.statics.set(self.blocks.cell(index), (content == BLOCK).then_some(rules.material));
        self.outcome.placed += usize::from(content == BLOCK);

        let falling = self.statics.assess(&*self.site.goal, &self.blocks, &mut self.stress);
        let failed = self.record_falling(rules, &falling);
        let mut scored = self.blocks.clone();
        if rules.options.physics != Physics::Off {
            scored.clear(&falling);
        }
        let (score, is_met) = self.score(rules, &scored);
        let weight =
            if rules.options.physics == Physics::Off { 0.0 } else { rules.options.penalty_weight };
        let outcome = &mut self.outcome;
        (outcome.task_reward, outcome.penalty) = (score - outcome.score, failed as f64);
        outcome.reward = outcome.task_reward - weight * outcome.penalty;
        (outcome.score, outcome.is_met, outcome.failed) = (score, is_met, outcome.failed + failed);
    }

    /// The score that these blocks would have if all stood, and whether they meet the goal.
    pub fn score(&self, rules: &Rules, blocks: &Blocks) -> (f64, bool) {
        let appraisal = self.site.goal.appraise(blocks);
        let cost = rules.options.block_cost * self.outcome.placed as f64;
        (GOAL_SCORE * appraisal.share - cost, appraisal.is_met)
    }

    /// Removes or marks the blocks that fall, and returns how many do for the first time.
    fn record_falling(&mut self, rules: &Rules, falling: &[Cell]) -> usize {
        if rules.options.physics == Physics::Falls {
            self.blocks.clear(falling);
            return falling.len();
        }
        for standing in self.standing.iter_mut().filter(|it| **it == Standing::WouldFall) {
            *standing = Standing::Mended;
        }
        let mut new = 0;
        for index in falling.iter().filter_map(|&cell| self.blocks.index(cell)) {
            new += usize::from(self.standing[index] == Standing::Always);
            (self.standing[index], self.stress[index]) = (Standing::WouldFall, 1.0);
        }
        self.outcome.falling = falling.len();
        new
    }

    /// Whether an action would change the site, or is the wait.
    pub fn allows(&self, rules: &Rules, action: Action) -> bool {
        let is_support = |cell: Cell| {
            self.blocks.is_solid(cell) || cell[1] < 0 && rules.options.task.has_ground()
        };
        match action {
            Action::Place(index) => {
                self.blocks.contents[index] == AIR
                    && (rules.options.placement == Placement::Free
                        || face_neighbours(self.blocks.cell(index)).into_iter().any(is_support))
            }
            Action::Remove(index) => self.blocks.contents[index] == BLOCK,
            Action::Wait => true,
        }
    }

    /// Fills a plane of zeros for each of the [`CHANNELS`].
    pub fn observe(&self, observation: &mut [f32]) {
        let mut planes = observation.chunks_exact_mut(self.stress.len());
        let [blocks, terrain, goal, load, stress] =
            CHANNELS.map(|_| planes.next().expect("there is a plane for each channel"));
        for (index, &content) in self.blocks.contents.iter().enumerate() {
            match content {
                BLOCK => (blocks[index], stress[index]) = (1.0, self.stress[index].min(1.0)),
                TERRAIN => terrain[index] = 1.0,
                _ => {}
            }
        }
        let indices = |region: kuzure_voxel::Region| {
            region.cells().filter_map(|cell| self.blocks.index(cell))
        };
        self.site.goal.outline().into_iter().flat_map(indices).for_each(|index| goal[index] = 1.0);
        indices(self.site.goal.exposure()).for_each(|index| load[index] = self.site.load_share);
    }

    /// The site as a world, for a picture. Blocks that would fall are red.
    pub fn world(&self, rules: &Rules) -> Result<World, kuzure_rigid::Error> {
        let cube = |(index, &content): (usize, &i8)| {
            let color = match content {
                AIR => return None,
                TERRAIN => TERRAIN_COLOR,
                _ if self.standing[index] == Standing::WouldFall => FAILED_COLOR,
                _ => SOUND_COLOR,
            };
            Some((self.blocks.cell(index), color))
        };
        let cubes = self.blocks.contents.iter().enumerate().filter_map(cube);
        picture::world(cubes, rules.options.task.has_ground())
    }
}
