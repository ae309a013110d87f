//! Searches one piece's bounces, depth first, for a way out of the view.

use std::f32::consts::FRAC_PI_2;

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};

use super::bounce::Bounce;
use super::structure::Seat;
use super::traffic::Traffic;
use crate::chance::Chance;
use crate::flight::{Path, State, time_to_fall};
use crate::model::Model;
use crate::solid::Solid;
use crate::tuning::{
    BOUNCIEST, DEADEST, DRAWS, DRIFT_SPEED, EXIT_SPEED, FLIGHTS, FULL_SEARCH, MOST_SPIN, NUDGE,
    RESTITUTION, THICKNESS, TIP_SPEED,
};

/// A piece's path so far, and what it asks of the others.
pub(super) struct Route {
    pub path: Path,
    /// When the piece has left the view.
    pub end: f64,
    /// The standing pieces that it bounces on, and when.
    pub loads: Vec<(usize, f64)>,
    pub impacts: usize,
    pub bent: usize,
}

impl Route {
    pub fn new(first: State) -> Self {
        Self { path: Path::new(first), end: 0.0, loads: Vec::new(), impacts: 0, bent: 0 }
    }

    /// Counts a bounce that would rock its seat at some speed.
    pub fn count(&mut self, bounce: &Bounce, seat: &Seat, rocking: f32) {
        let is_true =
            (DEADEST..=RESTITUTION + 1e-3).contains(&bounce.restitution) && rocking <= 0.0;
        self.impacts += 1;
        self.bent += usize::from(!is_true);
        self.loads.extend(seat.on.iter().map(|&piece| (piece, bounce.after.time)));
    }
}

/// The share of the usual work that a piece gets. In a large crowd each flight is longer and costs
/// more, and one piece that drops straight in shows less.
pub(super) fn effort(model: &Model) -> f32 {
    (FULL_SEARCH as f32 / model.places.len() as f32).sqrt().clamp(0.4, 1.0)
}

/// The flights that one search may follow.
pub(super) fn flights(model: &Model) -> u32 {
    (FLIGHTS as f32 * effort(model)) as u32
}

pub(super) struct Search<'a> {
    pub model: &'a Model,
    pub traffic: &'a Traffic<'a>,
    pub chance: &'a mut Chance,
    pub piece: usize,
    /// The time until which each standing piece may be bounced on.
    pub deadlines: &'a [f64],
    /// The least and the most restitution of a hop.
    pub restitutions: (f32, f32),
    /// The share of the usual drift and spin to ask for.
    pub vigour: f32,
    /// How many more flights may be tried.
    pub flights: u32,
}

impl<'a> Search<'a> {
    /// Completes a route from a piece that is meeting its seat: up to `hops` flights that land
    /// again, and one that leaves.
    pub fn from(&mut self, route: &mut Route, state: &State, seat: &Seat, hops: u32) -> bool {
        let (solid, room) = (self.solid(), self.room(state));
        let (mut landings, escape) = (0, self.model.escape_speed(solid, state));
        for draw in 0..DRAWS {
            if self.flights == 0 || landings == 2 {
                break;
            }
            let vigour = self.vigour * (1.0 - 0.8 * draw as f32 / DRAWS as f32);
            let rise =
                -state.velocity.y / self.chance.between(self.restitutions.0, self.restitutions.1);
            let leaves = hops == 0 || rise > 0.9 * escape;
            let drawn = if leaves {
                self.exit(state, seat, escape, rise, room.scaled(vigour))
            } else {
                self.hop(state, seat, rise, room.scaled(vigour))
            };
            let Some((bounce, until)) = drawn else { continue };
            let rocking = self.traffic.structure.rocking(seat, bounce.point, bounce.impulse);
            if rocking > NUDGE || bounce.after.spin.length() > MOST_SPIN {
                continue;
            }
            self.flights = self.flights.saturating_sub(1);
            route.path.branch(bounce.after);
            if !self.traffic.admits(self.piece, &mut route.path, until) {
                continue;
            }
            route.end = until;
            landings += 1;
            if leaves || self.lands(route, hops - 1) {
                route.count(&bounce, seat, rocking);
                return true;
            }
        }
        false
    }

    fn solid(&self) -> &'a Solid {
        &self.model.solids[self.piece]
    }

    /// Goes on from the end of a route, if the piece has a seat there.
    fn lands(&mut self, route: &mut Route, hops: u32) -> bool {
        let state = route.path.at(self.solid(), route.end);
        let stands = |piece| self.takes_a_blow(piece, state.time);
        let seat = self.traffic.structure.seat(self.solid(), state.pose, stands);
        !seat.footing.is_empty() && self.from(route, &state, &seat, hops)
    }

    fn takes_a_blow(&self, piece: usize, time: f64) -> bool {
        piece != self.piece && time < self.deadlines[piece]
    }

    /// Which ways standing neighbours leave open.
    fn room(&self, state: &State) -> Room {
        let (own, structure) = (self.solid().bounds(state.pose), &self.traffic.structure);
        let reach = Vec3::new(0.5, -0.1, 0.5) * THICKNESS;
        let mut room = Room { back: Vec3::splat(1.0), ahead: Vec3::splat(1.0) };
        structure.grid.query(&Aabb { min: own.min - reach, max: own.max + reach }, |piece| {
            if piece != self.piece && self.traffic.lifts[piece] > state.time {
                room.close(own, structure.bounds[piece]);
            }
        });
        room
    }

    /// A bounce that throws the piece out of the view, and the time at which it is out.
    fn exit(
        &mut self,
        state: &State,
        seat: &Seat,
        escape: f32,
        rise: f32,
        room: Room,
    ) -> Option<(Bounce, f64)> {
        let [least, most] = [EXIT_SPEED.0, EXIT_SPEED.1].map(|share| share * escape);
        let rise = rise.clamp(least, self.chance.between(least, most));
        let kick = room.drift(self.chance.offset() * DRIFT_SPEED);
        let velocity = Vec3 { y: rise.max(-state.velocity.y / BOUNCIEST), ..state.velocity + kick };
        let tumble = self.chance.turn().normalized() * self.chance.between(0.5, 1.0);
        let spin = room.spin(tumble * (TIP_SPEED / self.solid().radius));
        let bounce = Bounce::giving((self.solid(), state), seat, velocity, spin)?;
        let until = self.model.exit_time(self.solid(), &bounce.after)?;
        Some((bounce, until))
    }

    /// A bounce after which the piece lands flat again, and the time at which it does.
    fn hop(&mut self, state: &State, seat: &Seat, rise: f32, room: Room) -> Option<(Bounce, f64)> {
        let Pose { position, rotation } = state.pose;
        let drift =
            Vec3 { y: 0.0, ..self.chance.offset() }.normalized() * self.chance.between(0.3, 1.0);
        let level =
            Vec3 { y: 0.0, ..state.velocity } + room.drift(drift * DRIFT_SPEED.min(0.5 * rise));
        let usual = time_to_fall(rise, 0.0)?;

        // Whole quarter turns about a level axis of its own bring a face down again.
        let axes = rotation.matrix();
        let wish = room.spin(self.chance.turn() * (TIP_SPEED / self.solid().radius));
        let axles = [axes.x, axes.y, axes.z].into_iter().filter(|axle| axle.y.abs() < 1e-3);
        let axle = axles.max_by(|a, b| a.dot(wish).abs().total_cmp(&b.dot(wish).abs()));
        let axle = axle.map_or(Vec3::ZERO, |axle| self.solid().axle(Vec3 { y: 0.0, ..axle }));
        let turn = axle * ((axle.dot(wish) * usual / FRAC_PI_2).round() * FRAC_PI_2);
        let rotation = Quat::from_rotation_vector(turn) * rotation;

        let spot = position + level * usual;
        let landed = self.solid().bounds(Pose { position: spot, rotation });
        let (height, roof) = self.roof(landed, state.time + f64::from(usual));
        let span = time_to_fall(rise, landed.min.y - height)?;
        let until = state.time + f64::from(span);
        if roof.is_some_and(|piece| !self.takes_a_blow(piece, until)) {
            return None;
        }
        // Over a roof the spot must hold; the floor is everywhere.
        let level = if roof.is_some() { level * (usual / span) } else { level };
        let (velocity, spin) = (Vec3 { y: rise, ..level }, turn * (1.0 / span));
        Some((Bounce::giving((self.solid(), state), seat, velocity, spin)?, until))
    }

    /// The height of whatever stands highest in the column of a box, and which piece that is.
    fn roof(&self, Aabb { min, max }: Aabb, time: f64) -> (f32, Option<usize>) {
        let column =
            Aabb { min: Vec3 { y: 0.0, ..min }, max: Vec3 { y: max.y + THICKNESS, ..max } };
        let (structure, mut roof) = (&self.traffic.structure, (0.0, None));
        structure.grid.query(&column, |piece| {
            let top = structure.bounds[piece].max.y;
            if top > roof.0 && piece != self.piece && self.traffic.lifts[piece] > time {
                roof = (top, Some(piece));
            }
        });
        roof
    }
}

/// The share of a drift that is worth trying in each direction along x and z.
#[derive(Clone, Copy)]
struct Room {
    back: Vec3,
    ahead: Vec3,
}

impl Room {
    /// What is left of a drift toward a neighbour, and of a spin between two. It fits in the gap.
    const TIGHT: (f32, f32) = (0.05, 0.35);

    fn close(&mut self, own: Aabb, other: Aabb) {
        let (ahead, back) = (other.min - own.max, own.min - other.max);
        let gaps = ahead.max(back);
        if gaps.z < -1e-3 {
            *(if ahead.x > back.x { &mut self.ahead.x } else { &mut self.back.x }) = Self::TIGHT.0;
        } else if gaps.x < -1e-3 {
            *(if ahead.z > back.z { &mut self.ahead.z } else { &mut self.back.z }) = Self::TIGHT.0;
        }
    }

    fn scaled(self, share: f32) -> Self {
        Self { back: self.back * share, ahead: self.ahead * share }
    }

    /// A level drift, turned toward the more open side.
    fn drift(self, wish: Vec3) -> Vec3 {
        let along = |wish: f32, back: f32, ahead: f32| match back.total_cmp(&ahead) {
            std::cmp::Ordering::Less => wish.abs() * ahead,
            std::cmp::Ordering::Equal => wish * ahead,
            std::cmp::Ordering::Greater => -wish.abs() * back,
        };
        let Self { back, ahead } = self;
        Vec3::new(along(wish.x, back.x, ahead.x), 0.0, along(wish.z, back.z, ahead.z))
    }

    /// A spin about x needs room along z, and one about z needs it along x.
    fn spin(self, wish: Vec3) -> Vec3 {
        let open = self.back.max(self.ahead);
        let open = open.max(Vec3::splat(Self::TIGHT.1 * open.y));
        Vec3::new(wish.x * open.z, 0.0, wish.z * open.x)
    }
}
