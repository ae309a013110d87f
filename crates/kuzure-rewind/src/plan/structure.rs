//! What rests on what in the target, and which blows it can take.

use std::collections::BinaryHeap;

use kuzure_core::math::{Aabb, Pose, Vec3};

use super::outline::Outline;
use crate::error::{Error, refuse};
use crate::grid::Grid;
use crate::model::Model;
use crate::proximity::for_each_touch;
use crate::solid::Solid;
use crate::tuning::{LEAST_LEAN, LEVEL, NUDGE, OVERLAP, THICKNESS};

/// Where a piece touches what is under it.
#[derive(Clone, Debug, Default)]
pub(super) struct Seat {
    /// The pieces under it.
    pub on: Vec<usize>,
    /// The level area over which a weight has a path to the floor in compression alone.
    pub footing: Outline,
    /// The height of that area.
    pub height: f32,
}

pub(super) struct Structure<'a> {
    model: &'a Model,
    /// The box around each piece in its place.
    pub bounds: Vec<Aabb>,
    pub grid: Grid,
    pub seats: Vec<Seat>,
}

impl<'a> Structure<'a> {
    /// A structure of which nothing stands: the bare floor.
    pub fn none(model: &'a Model) -> Self {
        Self { model, bounds: Vec::new(), grid: Grid::new(1e3, 1), seats: Vec::new() }
    }

    /// The target, and its pieces with each before those that it rests on. Otherwise the higher
    /// ones come first, and of those at one height, the ones that drew the higher lots.
    pub fn of(model: &'a Model, lots: &[u32]) -> Result<(Self, Vec<usize>), Error> {
        let placed = || model.solids.iter().zip(model.places.iter().copied());
        let bounds: Vec<Aabb> = placed().map(|(solid, place)| solid.bounds(place)).collect();
        let mut grid = model.grid();
        bounds.iter().enumerate().for_each(|(piece, &bounds)| grid.insert(piece, bounds));
        let mut structure = Self { model, bounds, grid, seats: Vec::new() };
        structure.seats = (0..lots.len()).map(|piece| structure.bare_seat(piece)).collect();

        let order = structure.top_down(lots)?;
        for &piece in order.iter().rev() {
            let (solid, place) = (&model.solids[piece], model.places[piece]);
            let on = &structure.seats[piece].on;
            let footing = structure.seat(solid, place, |other| on.contains(&other)).footing;
            if on.is_empty() && footing.is_empty() {
                return Err(refuse(piece, "rests on nothing; support it, or end in an instant"));
            }
            structure.seats[piece].footing = footing;
        }
        Ok((structure, order))
    }

    /// A piece's seat in the target, as yet without its footing.
    fn bare_seat(&self, piece: usize) -> Seat {
        let placed = |piece: usize| (&self.model.solids[piece], self.model.places[piece]);
        let mut on = Vec::new();
        self.grid.query(&with_play(self.bounds[piece]), |other| {
            let mut bears = false;
            if other != piece && self.bounds[other].min.y < self.bounds[piece].max.y - PLAY {
                let (a, b) = (Some(placed(other)), placed(piece));
                for_each_touch(a, b, PLAY, self.model.planar, |touch| {
                    bears |= touch.normal.y > LEAST_LEAN;
                });
            }
            on.extend(bears.then_some(other));
        });
        Seat { on, footing: Outline::default(), height: self.bounds[piece].min.y }
    }

    fn top_down(&self, lots: &[u32]) -> Result<Vec<usize>, Error> {
        let mut loads = vec![0_u32; lots.len()];
        self.seats.iter().flat_map(|seat| &seat.on).for_each(|&below| loads[below] += 1);
        let rank =
            |piece: usize| ((self.seats[piece].height / PLAY).round() as i32, lots[piece], piece);
        let mut free: BinaryHeap<_> =
            (0..lots.len()).filter(|&i| loads[i] == 0).map(rank).collect();
        let mut order = Vec::new();
        while let Some((_, _, piece)) = free.pop() {
            order.push(piece);
            for &below in &self.seats[piece].on {
                loads[below] -= 1;
                free.extend((loads[below] == 0).then(|| rank(below)));
            }
        }
        match loads.iter().rposition(|&count| count > 0) {
            Some(piece) => Err(refuse(piece, "is among pieces that only stand all together")),
            None => Ok(order),
        }
    }

    /// The level seat that the floor and the pieces that `stand` give a piece at `pose`.
    pub fn seat(&self, solid: &Solid, pose: Pose, stands: impl Fn(usize) -> bool) -> Seat {
        let (bounds, planar) = (solid.bounds(pose), self.model.planar);
        let mut seat = Seat { height: bounds.min.y, ..Seat::default() };
        let mut rest_on = |below: Option<usize>| {
            let placed = below.map(|piece| (&self.model.solids[piece], self.model.places[piece]));
            for_each_touch(placed, (solid, pose), PLAY, planar, |touch| {
                if touch.normal.y > LEVEL {
                    let points = touch.points().iter().filter(|point| point.gap <= PLAY);
                    let mut area = Outline::of_contacts(points.map(|point| point.position), planar);
                    if let Some(below) = below {
                        area = area.shared_with(&self.seats[below].footing);
                        seat.on.push(below);
                    }
                    seat.footing.span(area);
                }
            });
        };
        if bounds.min.y <= PLAY {
            rest_on(None);
        }
        self.grid.query(&with_play(bounds), |piece| {
            if stands(piece) {
                rest_on(Some(piece));
            }
        });
        seat
    }

    /// Whether a piece's weight has a path to the floor whatever else has been built.
    pub fn is_firm(&self, piece: usize) -> bool {
        self.seats[piece].footing.depth(self.model.places[piece].position) > 0.0
    }

    /// Follows the line of an impulse that a seat gives at `point` down to the floor. Wherever
    /// it misses a footing, the pieces above would rock. Gives the highest speed of that in m/s,
    /// or any speed above [`NUDGE`].
    pub fn rocking<'s>(&'s self, mut seat: &'s Seat, point: Vec3, impulse: Vec3) -> f32 {
        let (mut mass, mut worst, mut through) = (0.0, 0.0_f32, point);
        loop {
            let depth = |piece: usize| self.seats[piece].footing.depth(through);
            let under = seat.on.iter().map(|&piece| (depth(piece), piece));
            let Some((inside, piece)) = under.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            // A line that meets a gap or a rim has been shared out among the supports.
            let shift =
                if inside < 0.0 && seat.footing.depth(through) >= 0.0 { -inside } else { 0.0 };
            seat = &self.seats[piece];
            let inward = seat.footing.middle() - Vec3 { y: 0.0, ..through };
            through += self.model.solids[piece].lever(inward).normalized() * shift;
            through -= impulse * ((through.y - seat.height) / impulse.y);
            mass += self.model.solids[piece].mass;
            let lever = (point.y - seat.height).max(THICKNESS);
            worst = worst.max(-seat.footing.depth(through) * impulse.y / (lever * mass));
            if worst > NUDGE {
                break;
            }
        }
        worst
    }
}

/// The gap in metres across which a piece still rests on another.
const PLAY: f32 = OVERLAP * THICKNESS;

fn with_play(bounds: Aabb) -> Aabb {
    Aabb { min: bounds.min - Vec3::splat(PLAY), max: bounds.max + Vec3::splat(PLAY) }
}
