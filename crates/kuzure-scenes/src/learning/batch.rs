//! Many sites of one task, stepped in parallel.

use std::ops::Range;

use kuzure_core::executor::Executor;
use kuzure_rigid::World;

use super::site::{Site, SiteConfig, StepOutcome};

/// In place of an action, starts a new episode. Any other negative number leaves the site alone.
pub const RESET: i64 = -1;

/// The sites of a vector environment. A single environment is a batch of one.
pub struct SiteBatch {
    config: SiteConfig,
    /// A site at the start of an episode, which a reset copies.
    initial: Site,
    sites: Vec<Site>,
    executor: Executor,
}

impl SiteBatch {
    /// `count` sites, each at the start of an episode.
    pub fn new(config: SiteConfig, count: usize, executor: Executor) -> Self {
        let initial = Site::new(&config);
        Self { config, sites: vec![initial.clone(); count], initial, executor }
    }

    /// The settings of every site.
    pub fn config(&self) -> &SiteConfig {
        &self.config
    }

    /// Takes one action at each site. See [`RESET`] for negative ones.
    pub fn step(&mut self, actions: &[i64], penalty_weight: f64) -> Vec<StepOutcome> {
        let mut slots: Vec<_> =
            self.sites.iter_mut().map(|site| (site, StepOutcome::default())).collect();
        self.executor.for_each(&mut slots, |index, (site, outcome)| {
            match actions[index].try_into() {
                Ok(action) => *outcome = site.step(&self.config, action, penalty_weight),
                Err(_) if actions[index] == RESET => Site::clone_from(site, &self.initial),
                Err(_) => {}
            }
        });
        slots.into_iter().map(|(_, outcome)| outcome).collect()
    }

    /// The observed grid of each of some sites, concatenated.
    pub fn grids(&self, sites: Range<usize>) -> Vec<i8> {
        self.sites[sites].iter().map(|site| &site.grid[..]).collect::<Vec<_>>().concat()
    }

    /// The action mask of each of some sites, concatenated.
    pub fn masks(&self, sites: Range<usize>) -> Vec<bool> {
        let mut masks = Vec::with_capacity(sites.len() * self.config.action_count());
        self.sites[sites].iter().for_each(|site| site.append_mask(&mut masks));
        masks
    }

    /// The score of a grid in C order, if all of it stood.
    pub fn score(&self, grid: &[i8]) -> usize {
        self.config.score(grid)
    }

    /// The actions of each site since its last reset.
    pub fn histories(&self) -> Vec<Vec<u32>> {
        self.sites.iter().map(|site| site.history.clone()).collect()
    }

    /// Takes the actions of [`Self::histories`], which restores a new batch to that state.
    pub fn replay(&mut self, histories: &[Vec<u32>]) {
        for (site, history) in self.sites.iter_mut().zip(histories) {
            for &action in history {
                site.step(&self.config, action, 0.0);
            }
        }
    }

    /// One site as a world, for a picture. Blocks that have floated or been overloaded are red.
    pub fn world(&self, site: usize) -> Result<World, kuzure_rigid::Error> {
        self.sites[site].world(&self.config)
    }
}
