//! The stepper's broad phase: the pairs that may touch within a few steps.

use std::collections::VecDeque;
use std::ops::Range;

use kuzure_core::math::{Aabb, Vec3};

use crate::broad_phase::BroadPhase;
use crate::flight::FlightState;
use crate::scene::ScaledScene;
use crate::tuning::{AABB_MARGIN, SKIN};

/// Stands for the floor, as the first of a pair.
pub(super) const FLOOR: usize = usize::MAX;

pub(super) struct Pair {
    pub first: usize,
    pub second: usize,
    /// The step before which the two cannot touch, unless one of them takes an impulse.
    pub next_test_step: u32,
    pub queued: bool,
    /// The step for which `contacts` and `impulses` hold.
    pub contact_step: Option<u32>,
    pub contacts: Range<usize>,
    pub impulses: u32,
}

pub(super) struct Pairs {
    pub list: Vec<Pair>,
    /// For each piece, each partner and their pair.
    partners: Vec<Vec<(usize, usize)>>,
    /// Each piece's fat AABB, which contains it for the rest of the window.
    fat_bounds: Vec<Aabb>,
    tree: BroadPhase,
    until: f64,
}

impl Pairs {
    pub fn new(scene: &ScaledScene) -> Self {
        let count = scene.bodies.len();
        Self {
            list: Vec::new(),
            partners: vec![Vec::new(); count],
            fat_bounds: vec![Aabb::EMPTY; count],
            tree: BroadPhase::default(),
            until: 0.0,
        }
    }

    /// Forgets all pairs, and opens a window that ends at `until`.
    pub fn restart(&mut self, until: f64) {
        self.until = until;
        self.list.clear();
        self.partners.iter_mut().for_each(Vec::clear);
        self.fat_bounds.fill(Aabb::EMPTY);
        self.tree = BroadPhase::default();
    }

    /// Finds the partners of a piece that flies on from `key`.
    pub fn find_partners(
        &mut self,
        scene: &ScaledScene,
        piece: usize,
        key: &FlightState,
        now: f64,
    ) {
        let swept = key.swept(scene.bodies[piece].sphere_bounds(SKIN), now, self.until);
        if self.fat_bounds[piece].contains(&swept) {
            return;
        }
        let fat = Aabb {
            min: swept.min - Vec3::splat(AABB_MARGIN),
            max: swept.max + Vec3::splat(AABB_MARGIN),
        };
        if self.fat_bounds[piece] != Aabb::EMPTY {
            self.tree.remove(piece);
        }
        self.fat_bounds[piece] = fat;
        let Self { list, partners, tree, .. } = self;
        let mut add_pair = |first: usize| {
            if partners[piece].iter().all(|&(known, _)| known != first) {
                partners[piece].push((first, list.len()));
                if let Some(theirs) = partners.get_mut(first) {
                    theirs.push((piece, list.len()));
                }
                let (contact_step, contacts) = (None, 0..0);
                let second = piece;
                list.push(Pair {
                    first,
                    second,
                    next_test_step: 0,
                    queued: false,
                    contact_step,
                    contacts,
                    impulses: 0,
                });
            }
        };
        if scene.has_floor && fat.min.y < 0.0 {
            add_pair(FLOOR);
        }
        tree.query(&fat, add_pair);
        tree.insert(piece, fat);
    }

    /// How many partners a piece has, the floor included.
    pub fn neighbour_count(&self, piece: usize) -> usize {
        self.partners[piece].len()
    }

    pub fn queue_due(&mut self, step: u32, queue: &mut VecDeque<usize>) {
        for (index, pair) in
            self.list.iter_mut().enumerate().filter(|(_, pair)| pair.next_test_step <= step)
        {
            pair.queued = true;
            queue.push_back(index);
        }
    }

    pub fn queue_all_of(&mut self, piece: usize, queue: &mut VecDeque<usize>) {
        for &(_, index) in &self.partners[piece] {
            if !std::mem::replace(&mut self.list[index].queued, true) {
                queue.push_back(index);
            }
        }
    }
}
