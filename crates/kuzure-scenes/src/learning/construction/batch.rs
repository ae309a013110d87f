//! Many episodes of one task, stepped in parallel.

use std::ops::Range;
use std::sync::Arc;

use kuzure_core::executor::Executor;
use kuzure_rigid::World;

use super::blocks::Blocks;
use super::episode::{CHANNELS, Episode, Outcome};
use super::plans::{Plan, Planner};
use super::rules::Rules;
use super::site::Site;
use crate::learning::RESET;

/// The episodes of a vector environment. A single environment is a batch of one.
pub struct EpisodeBatch {
    rules: Rules,
    episodes: Vec<Episode>,
    executor: Executor,
}

fn start(rules: &Rules, site: u32) -> Episode {
    assert!(site < Site::count(rules.options.task), "the task has this site");
    Episode::new(rules, Arc::new(Site::new(&rules.options, site)))
}

impl EpisodeBatch {
    /// An episode for each site's number, after these actions.
    pub fn new(rules: Rules, histories: &[(u32, Vec<u32>)], executor: Executor) -> Self {
        let episodes = executor.map(histories.len(), |index| {
            let (site, actions) = &histories[index];
            let mut episode = start(&rules, *site);
            actions.iter().for_each(|&action| episode.step(&rules, action));
            episode
        });
        Self { rules, episodes, executor }
    }

    /// The rules of every episode.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// What [`Self::new`] needs to make this batch again.
    pub fn histories(&self) -> Vec<(u32, Vec<u32>)> {
        self.episodes.iter().map(|episode| (episode.site.number, episode.history.clone())).collect()
    }

    /// Takes one action in each episode. After a [`RESET`], it is on its entry of `next_sites`.
    pub fn step(&mut self, actions: &[i64], next_sites: &[u32]) -> Vec<Outcome> {
        self.executor.for_each(&mut self.episodes, |index, episode| {
            match actions[index].try_into() {
                Ok(action) => episode.step(&self.rules, action),
                Err(_) if actions[index] == RESET => {
                    *episode = start(&self.rules, next_sites[index])
                }
                Err(_) => {}
            }
        });
        self.episodes.iter().map(|episode| episode.outcome).collect()
    }

    /// The observations of some episodes, concatenated.
    pub fn observations(&self, episodes: Range<usize>) -> Vec<f32> {
        let length = CHANNELS.len() * self.rules.options.size.volume();
        let mut observations = vec![0.0; episodes.len() * length];
        let slots = self.episodes[episodes].iter().zip(observations.chunks_exact_mut(length));
        slots.for_each(|(episode, observation)| episode.observe(observation));
        observations
    }

    /// The action masks of some episodes, concatenated.
    pub fn masks(&self, episodes: Range<usize>) -> Vec<bool> {
        let (rules, count) = (&self.rules, self.rules.action_count());
        let mut masks = Vec::with_capacity(episodes.len() * count);
        for episode in &self.episodes[episodes] {
            masks.extend((0..count).map(|number| episode.allows(rules, rules.action(number))));
        }
        masks
    }

    /// One episode's cells in C order, as air, block or terrain.
    pub fn grid(&self, episode: usize) -> &[i8] {
        &self.episodes[episode].blocks.contents
    }

    /// The score that an episode would have with this grid in place of its own, if all of it stood.
    pub fn score(&self, episode: usize, contents: Vec<i8>) -> f64 {
        let episode = &self.episodes[episode];
        episode.score(&self.rules, &Blocks { size: episode.blocks.size, contents }).0
    }

    /// The scripted baseline for an episode's site.
    pub fn baseline(&self, episode: usize) -> Plan {
        Planner::new(&self.rules, self.episodes[episode].site.clone()).baseline()
    }

    /// The best plan that is known for an episode's site.
    pub fn best_known(&self, episode: usize) -> Plan {
        Planner::new(&self.rules, self.episodes[episode].site.clone()).best_known()
    }

    /// One episode as a world, for a picture. Blocks that would fall are red.
    pub fn world(&self, episode: usize) -> Result<World, kuzure_rigid::Error> {
        self.episodes[episode].world(&self.rules)
    }
}
