//! The colliders that have left their fat AABBs since the last step, where the broad phase's
//! trees cannot find them. The first query after a change lists them, so steps do not pay for it.

use std::sync::{PoisonError, RwLock};

use kuzure_core::math::Aabb;

use crate::dynamics::body::Bodies;
use crate::dynamics::collider::Colliders;
use crate::ids::NONE;

/// Strays under one common box. Those of a body are listed together, so they are near each other.
const RUN: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct Strays(RwLock<List>);

/// Edits only add to the list, so an entry may be out of date.
#[derive(Debug, Default)]
struct List {
    entries: Vec<(u32, Aabb)>,
    runs: Vec<Aabb>,
    /// How many of the moved colliders are listed, once those of the awake bodies are.
    moved: Option<usize>,
}

/// What tells whether a collider is a stray.
pub(crate) struct Whereabouts<'a> {
    pub bodies: &'a Bodies,
    pub colliders: &'a Colliders,
    pub fat_boxes: &'a [Aabb],
    /// The colliders that were added or moved since the last step.
    pub moved: &'a [u32],
}

impl Whereabouts<'_> {
    fn stray_bounds(&self, collider: u32) -> Option<Aabb> {
        if self.colliders.owners[collider as usize] == NONE {
            return None;
        }
        let (convex, pose) = self.colliders.current_shape(collider, &self.bodies.states);
        Some(convex.bounds(&pose)).filter(|now| !self.fat_boxes[collider as usize].contains(now))
    }
}

impl List {
    fn add(&mut self, collider: u32, world: &Whereabouts) {
        let Some(bounds) = world.stray_bounds(collider) else { return };
        match self.runs.get_mut(self.entries.len() / RUN) {
            Some(run) => *run = run.union(bounds),
            None => self.runs.push(bounds),
        }
        self.entries.push((collider, bounds));
    }

    fn catch_up(&mut self, world: &Whereabouts) {
        if self.moved.is_none() {
            for body in world.bodies.awake.ones() {
                let first = world.bodies.infos[body].first_collider;
                world.colliders.list(first).for_each(|collider| self.add(collider, world));
            }
        }
        for &collider in &world.moved[self.moved.unwrap_or(0)..] {
            self.add(collider, world);
        }
        self.moved = Some(world.moved.len());
    }
}

impl Strays {
    /// Must be called when bodies move, other than by an edit that notes their colliders as moved.
    pub fn forget(&mut self) {
        let list = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        list.entries.clear();
        list.runs.clear();
        list.moved = None;
    }

    /// The strays whose bounds pass a test, in an order that earlier queries do not affect.
    pub fn near(&self, world: &Whereabouts, test: impl Fn(&Aabb) -> bool) -> Vec<u32> {
        let read = || self.0.read().unwrap_or_else(PoisonError::into_inner);
        if read().moved != Some(world.moved.len()) {
            self.0.write().unwrap_or_else(PoisonError::into_inner).catch_up(world);
        }
        let list = read();
        let runs = list.runs.iter().zip(list.entries.chunks(RUN));
        let mut found: Vec<u32> = runs
            .filter(|(run, _)| test(run))
            .flat_map(|(_, entries)| entries)
            .filter(|(_, bounds)| test(bounds))
            .map(|&(collider, _)| collider)
            .collect();
        found.sort_unstable();
        found.dedup();
        found.retain(|&collider| world.stray_bounds(collider).is_some_and(|now| test(&now)));
        found
    }
}

impl Clone for Strays {
    fn clone(&self) -> Self {
        Self::default()
    }
}
