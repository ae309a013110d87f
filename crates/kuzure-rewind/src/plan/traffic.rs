//! The paths that have been settled, and whether a new flight keeps clear of them.

use kuzure_core::math::Aabb;

use super::columns::Columns;
use super::structure::Structure;
use crate::flight::{Path, State, time_to_fall};
use crate::model::{Model, Past};
use crate::proximity::{time_aloft, time_apart, time_balls_apart};
use crate::solid::Solid;
use crate::tuning::{GLANCE, GRAVITY, SLICE};

pub(super) struct Traffic<'a> {
    model: &'a Model,
    pub structure: Structure<'a>,
    /// The time at which each piece leaves its place. It is infinite until the piece has a path.
    pub lifts: Vec<f64>,
    pub past: Past,
    /// For each slice of time, the space that each moving piece sweeps.
    slices: Vec<Columns>,
}

/// The slices that a span of time meets, each with its share of the span.
fn slices(model: &Model, from: f64, to: f64) -> impl Iterator<Item = (usize, f64, f64)> + use<> {
    let length =
        SLICE * f64::from(time_to_fall(0.0, model.escape / GRAVITY).unwrap_or(0.0).max(1.0));
    ((from / length) as usize..=(to / length) as usize).map(move |slice| {
        (slice, from.max(slice as f64 * length), to.min((slice + 1) as f64 * length))
    })
}

impl<'a> Traffic<'a> {
    pub fn new(model: &'a Model, structure: Structure<'a>) -> Self {
        let count = model.places.len();
        let paths = model.places.iter().map(|&place| Path::new(State::at_rest(place))).collect();
        let past = Past { paths, ends: vec![0.0; count], impacts: 0, bent: 0, rattles: false };
        Self { model, structure, lifts: vec![f64::INFINITY; count], past, slices: Vec::new() }
    }

    /// Gives a piece its path, in place of any that it had.
    pub fn settle(&mut self, piece: usize, path: Path, lift: f64, end: f64) {
        let model = self.model;
        if self.lifts[piece].is_finite() {
            for (slice, from, to) in slices(model, self.lifts[piece], self.past.ends[piece]) {
                let swept = self.past.paths[piece].swept(&model.solids[piece], from, to);
                self.slices[slice].remove(piece, swept);
            }
        }
        for (slice, from, to) in slices(model, lift, end) {
            while self.slices.len() <= slice {
                self.slices.push(Columns::new(2.0 * model.cell, model.bounds));
            }
            self.slices[slice].insert(piece, path.swept(&model.solids[piece], from, to));
        }
        (self.past.paths[piece], self.past.ends[piece], self.lifts[piece]) = (path, end, lift);
    }

    /// Lets a piece fly on from the last key of a path until `end`, unless it would hit something.
    pub fn admits(&self, piece: usize, path: &mut Path, end: f64) -> bool {
        let solid = &self.model.solids[piece];
        slices(self.model, path.last().time, end).all(|(slice, from, to)| {
            path.extend(solid, to);
            let (mover, swept) = ((solid, &*path), path.swept(solid, from, to));
            let misses = |other: usize, from: f64, to: f64| {
                other == piece || self.keeps_apart(mover, other, from, to)
            };
            let standing = |other: usize| misses(other, from, to.min(self.lifts[other]));
            let moving = |other: usize| misses(other, from, to.min(self.past.ends[other]));
            self.stays_aloft(mover, &swept, from, to)
                && (!swept.overlaps(&self.model.bounds)
                    || self.structure.grid.all(&swept, standing))
                && self.slices.get(slice).is_none_or(|grid| grid.all(&swept, moving))
        })
    }

    fn stays_aloft(
        &self,
        (solid, path): (&Solid, &Path),
        swept: &Aabb,
        from: f64,
        to: f64,
    ) -> bool {
        let margin = -self.model.slack;
        swept.min.y > margin
            || advances(from, to, |time| time_aloft((solid, &path.at(solid, time)), margin).into())
    }

    fn keeps_apart(&self, (a, path_a): (&Solid, &Path), other: usize, from: f64, to: f64) -> bool {
        let (b, path_b) = (&self.model.solids[other], &self.past.paths[other]);
        advances(from, to, |time| {
            let ((key_a, _), (key_b, until)) = (path_a.leg(time), path_b.leg(time));
            let apart = time_balls_apart((a, key_a), (b, key_b), time).unwrap_or_else(|| {
                time_apart((a, &key_a.at(a, time)), (b, &key_b.at(b, time)), -self.model.slack)
            });
            f64::from(apart).min(until - time)
        })
    }
}

/// Whether a span of time can be crossed in steps that are known to be safe. A step of 0 is a hit.
fn advances(mut time: f64, to: f64, safe: impl Fn(f64) -> f64) -> bool {
    while time < to {
        let step = safe(time);
        if step <= 0.0 {
            return false;
        }
        time += step.max(GLANCE);
    }
    true
}
