//! The pairs that may touch within a few steps.

use std::collections::VecDeque;
use std::ops::Range;

use kuzure_core::math::{Aabb, Vec3};

use crate::flight::State;
use crate::grid::Grid;
use crate::model::Model;
use crate::tuning::{ROOM, SKIN};

/// Stands for the floor, as the first of a pair.
pub(super) const FLOOR: usize = usize::MAX;

pub(super) struct Pair {
    pub first: usize,
    pub second: usize,
    /// The step before which the two cannot touch, unless one of them is kicked.
    pub due: u32,
    pub queued: bool,
    /// The step for which `touches` and `kicks` hold.
    pub touched: Option<u32>,
    pub touches: Range<usize>,
    pub kicks: u32,
}

pub(super) struct Pairs {
    pub list: Vec<Pair>,
    /// For each piece, each partner and their pair.
    partners: Vec<Vec<(usize, usize)>>,
    /// For each piece, a box that it stays in for the rest of the window.
    rooms: Vec<Aabb>,
    grid: Grid,
    until: f64,
}

impl Pairs {
    pub fn new(model: &Model) -> Self {
        let count = model.solids.len();
        Self {
            list: Vec::new(),
            partners: vec![Vec::new(); count],
            rooms: vec![Aabb::EMPTY; count],
            grid: model.grid(),
            until: 0.0,
        }
    }

    /// Forgets all pairs, and opens a window that ends at `until`.
    pub fn restart(&mut self, until: f64) {
        self.until = until;
        self.list.clear();
        self.partners.iter_mut().for_each(Vec::clear);
        self.rooms.fill(Aabb::EMPTY);
        self.grid.clear();
    }

    /// Finds the partners of a piece that flies on from `key`.
    pub fn follow(&mut self, model: &Model, piece: usize, key: &State, now: f64) {
        let swept = key.swept(model.solids[piece].ball(SKIN), now, self.until);
        if self.rooms[piece].contains(&swept) {
            return;
        }
        let room = Aabb { min: swept.min - Vec3::splat(ROOM), max: swept.max + Vec3::splat(ROOM) };
        self.rooms[piece] = room;
        let Self { list, partners, rooms, grid, .. } = self;
        let mut link = |first: usize| {
            if partners[piece].iter().all(|&(known, _)| known != first) {
                partners[piece].push((first, list.len()));
                if let Some(theirs) = partners.get_mut(first) {
                    theirs.push((piece, list.len()));
                }
                let (touched, touches) = (None, 0..0);
                let second = piece;
                list.push(Pair {
                    first,
                    second,
                    due: 0,
                    queued: false,
                    touched,
                    touches,
                    kicks: 0,
                });
            }
        };
        if model.has_floor && room.min.y < 0.0 {
            link(FLOOR);
        }
        grid.query(&room, |other| {
            // The grid still holds the rooms that pieces had before they were kicked.
            if other != piece && rooms[other].overlaps(&room) {
                link(other);
            }
        });
        grid.insert(piece, room);
    }

    /// How many partners a piece has, the floor included.
    pub fn crowd(&self, piece: usize) -> usize {
        self.partners[piece].len()
    }

    pub fn wake_due(&mut self, step: u32, queue: &mut VecDeque<usize>) {
        for (index, pair) in self.list.iter_mut().enumerate().filter(|(_, pair)| pair.due <= step) {
            pair.queued = true;
            queue.push_back(index);
        }
    }

    pub fn wake_all_of(&mut self, piece: usize, queue: &mut VecDeque<usize>) {
        for &(_, index) in &self.partners[piece] {
            if !std::mem::replace(&mut self.list[index].queued, true) {
                queue.push_back(index);
            }
        }
    }
}
