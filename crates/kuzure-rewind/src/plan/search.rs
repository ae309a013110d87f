//! Searches one piece's bounces, depth first, for a way out of the view.

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};

use super::bounce::Bounce;
use super::graph::Support;
use super::planned::PlannedPaths;
use crate::body::PieceBody;
use crate::flight::{FlightPath, FlightState, time_to_fall};
use crate::proximity::MovingBody;
use crate::sampler::Sampler;
use crate::scene::ScaledScene;
use crate::tuning::{
    BLOCKED_DRIFT, BLOCKED_SPIN, BOUNCE_SAMPLES, DRIFT_SPEED, EXIT_SPEED, FLIGHT_BUDGET,
    FULL_SEARCH_PIECES, MAX_BOUNCE_SPIN, MAX_RESTITUTION, MAX_ROCKING_SPEED, MIN_RESTITUTION,
    RESTITUTION, THICKNESS, TIP_SPEED,
};

/// A piece's path so far, and the loads that it puts on other pieces.
pub(super) struct CandidatePath {
    pub path: FlightPath,
    /// When the piece has left the view.
    pub end: f64,
    /// The standing pieces that it bounces on, and when.
    pub loads: Vec<(usize, f64)>,
    pub impacts: usize,
    pub adjusted: usize,
}

impl CandidatePath {
    pub fn new(first: FlightState) -> Self {
        Self { path: FlightPath::new(first), end: 0.0, loads: Vec::new(), impacts: 0, adjusted: 0 }
    }

    /// Records a bounce that would rock its support at `rocking` m/s.
    pub fn add_bounce(&mut self, bounce: &Bounce, support: &Support, rocking: f32) {
        let is_nominal =
            (MIN_RESTITUTION..=RESTITUTION + 1e-3).contains(&bounce.restitution) && rocking <= 0.0;
        self.impacts += 1;
        self.adjusted += usize::from(!is_nominal);
        self.loads.extend(support.below.iter().map(|&piece| (piece, bounce.after.time)));
    }
}

/// The fraction of the flight budget that a piece gets. Among many pieces each flight is longer and
/// costs more, and one that drops in vertically is less noticeable.
pub(super) fn search_effort(scene: &ScaledScene) -> f32 {
    (FULL_SEARCH_PIECES as f32 / scene.targets.len() as f32).sqrt().clamp(0.4, 1.0)
}

/// The flights that one search may test.
pub(super) fn flight_budget(scene: &ScaledScene) -> u32 {
    (FLIGHT_BUDGET as f32 * search_effort(scene)) as u32
}

pub(super) struct Search<'a> {
    pub scene: &'a ScaledScene,
    pub planned: &'a PlannedPaths<'a>,
    pub sampler: &'a mut Sampler,
    pub piece: usize,
    /// The time until which each standing piece may be bounced on.
    pub deadlines: &'a [f64],
    /// The least and the most restitution of a hop.
    pub restitutions: (f32, f32),
    /// The fraction of the usual drift and spin to ask for.
    pub intensity: f32,
    /// How many more flights may be tried.
    pub flight_budget: u32,
}

impl<'a> Search<'a> {
    /// Completes a path from a piece that is hitting its support: up to `hops` flights that land
    /// again, and one that leaves the view.
    pub fn complete(
        &mut self,
        candidate: &mut CandidatePath,
        state: &FlightState,
        support: &Support,
        hops: u32,
    ) -> bool {
        let (body, free) = (self.body(), self.free(state));
        let (mut landings, escape) = (0, self.scene.escape_speed(body, state));
        for index in 0..BOUNCE_SAMPLES {
            if self.flight_budget == 0 || landings == 2 {
                break;
            }
            let intensity = self.intensity * (1.0 - 0.8 * index as f32 / BOUNCE_SAMPLES as f32);
            let rise =
                -state.velocity.y / self.sampler.between(self.restitutions.0, self.restitutions.1);
            let leaves = hops == 0 || rise > 0.9 * escape;
            let sample = if leaves {
                self.exit(state, support, escape, rise, free.scaled(intensity))
            } else {
                self.hop(state, support, rise, free.scaled(intensity))
            };
            let Some((bounce, until)) = sample else { continue };
            let rocking = self.planned.graph.rocking(support, bounce.point, bounce.impulse);
            if rocking > MAX_ROCKING_SPEED || bounce.after.spin.length() > MAX_BOUNCE_SPIN {
                continue;
            }
            self.flight_budget = self.flight_budget.saturating_sub(1);
            candidate.path.replace_from(bounce.after);
            if !self.planned.extend_if_clear(self.piece, &mut candidate.path, until) {
                continue;
            }
            candidate.end = until;
            landings += 1;
            if leaves || self.continue_from_landing(candidate, hops - 1) {
                candidate.add_bounce(&bounce, support, rocking);
                return true;
            }
        }
        false
    }

    fn body(&self) -> &'a PieceBody {
        &self.scene.bodies[self.piece]
    }

    /// Continues from the end of a path, if the piece has a support there.
    fn continue_from_landing(&mut self, candidate: &mut CandidatePath, hops: u32) -> bool {
        let state = candidate.path.at(self.body(), candidate.end);
        let is_available = |piece| self.may_be_hit(piece, state.time);
        let support = self.planned.graph.support(self.body(), state.pose, is_available);
        !support.polygon.is_empty() && self.complete(candidate, &state, &support, hops)
    }

    fn may_be_hit(&self, piece: usize, time: f64) -> bool {
        piece != self.piece && time < self.deadlines[piece]
    }

    /// The directions that standing neighbours leave free.
    fn free(&self, state: &FlightState) -> FreeDirections {
        let (own, graph) = (self.body().bounds(state.pose), &self.planned.graph);
        let reach = Vec3::new(0.5, -0.1, 0.5) * THICKNESS;
        let mut free = FreeDirections { back: Vec3::splat(1.0), ahead: Vec3::splat(1.0) };
        graph.tree.query(&Aabb { min: own.min - reach, max: own.max + reach }, |piece| {
            if piece != self.piece && self.planned.liftoffs[piece] > state.time {
                free.block_toward(own, graph.bounds[piece]);
            }
        });
        free
    }

    /// A bounce that throws the piece out of the view, and the time at which it is out.
    fn exit(
        &mut self,
        state: &FlightState,
        support: &Support,
        escape: f32,
        rise: f32,
        free: FreeDirections,
    ) -> Option<(Bounce, f64)> {
        let [min, max] = [EXIT_SPEED.0, EXIT_SPEED.1].map(|fraction| fraction * escape);
        let rise = rise.clamp(min, self.sampler.between(min, max));
        let drift = free.drift(self.sampler.in_unit_ball() * DRIFT_SPEED);
        let velocity =
            Vec3 { y: rise.max(-state.velocity.y / MAX_RESTITUTION), ..state.velocity + drift };
        let spin_axis =
            self.sampler.rotation_vector().normalized() * self.sampler.between(0.5, 1.0);
        let spin = free.spin(spin_axis * (TIP_SPEED / self.body().radius));
        let bounce =
            Bounce::targeting(MovingBody::new(self.body(), state), support, velocity, spin)?;
        let until = self.scene.exit_time(self.body(), &bounce.after)?;
        Some((bounce, until))
    }

    /// A bounce after which the piece lands flat again, and the time at which it does.
    fn hop(
        &mut self,
        state: &FlightState,
        support: &Support,
        rise: f32,
        free: FreeDirections,
    ) -> Option<(Bounce, f64)> {
        let Pose { position, rotation } = state.pose;
        let drift = Vec3 { y: 0.0, ..self.sampler.in_unit_ball() }.normalized()
            * self.sampler.between(0.3, 1.0);
        let horizontal =
            Vec3 { y: 0.0, ..state.velocity } + free.drift(drift * DRIFT_SPEED.min(0.5 * rise));
        let flight_time = time_to_fall(rise, 0.0)?;

        // Whole quarter turns about one of the piece's horizontal axes bring a face down again.
        let (axes, angle) = self.body().flips(rotation);
        let wanted = free.spin(self.sampler.rotation_vector() * (TIP_SPEED / self.body().radius));
        let horizontal_axes = axes.into_iter().flatten();
        let axis =
            horizontal_axes.max_by(|a, b| a.dot(wanted).abs().total_cmp(&b.dot(wanted).abs()));
        let axis =
            axis.map_or(Vec3::ZERO, |axis| self.body().allowed_rotation(Vec3 { y: 0.0, ..axis }));
        let turn = axis * ((axis.dot(wanted) * flight_time / angle).round() * angle);
        let rotation = Quat::from_rotation_vector(turn) * rotation;

        let landing_point = position + horizontal * flight_time;
        let landed = self.body().bounds(Pose { position: landing_point, rotation });
        let (height, surface_below) =
            self.surface_below(landed, state.time + f64::from(flight_time));
        let span = time_to_fall(rise, landed.min.y - height)?;
        let until = state.time + f64::from(span);
        if surface_below.is_some_and(|piece| !self.may_be_hit(piece, until)) {
            return None;
        }
        // On another piece the landing point must be kept; on the floor it may move.
        let horizontal =
            if surface_below.is_some() { horizontal * (flight_time / span) } else { horizontal };
        let (velocity, spin) = (Vec3 { y: rise, ..horizontal }, turn * (1.0 / span));
        Some((
            Bounce::targeting(MovingBody::new(self.body(), state), support, velocity, spin)?,
            until,
        ))
    }

    /// The height of the highest standing piece below a box, and that piece. `None` is the floor.
    fn surface_below(&self, Aabb { min, max }: Aabb, time: f64) -> (f32, Option<usize>) {
        let column =
            Aabb { min: Vec3 { y: 0.0, ..min }, max: Vec3 { y: max.y + THICKNESS, ..max } };
        let (graph, mut surface_below) = (&self.planned.graph, (0.0, None));
        graph.tree.query(&column, |piece| {
            let top = graph.bounds[piece].max.y;
            if top > surface_below.0 && piece != self.piece && self.planned.liftoffs[piece] > time {
                surface_below = (top, Some(piece));
            }
        });
        surface_below
    }
}

/// The fraction of a drift that is worth trying in each direction along x and z.
#[derive(Clone, Copy)]
struct FreeDirections {
    back: Vec3,
    ahead: Vec3,
}

impl FreeDirections {
    fn block_toward(&mut self, own: Aabb, other: Aabb) {
        let (ahead, back) = (other.min - own.max, own.min - other.max);
        let gaps = ahead.max(back);
        if gaps.z < -1e-3 {
            *(if ahead.x > back.x { &mut self.ahead.x } else { &mut self.back.x }) = BLOCKED_DRIFT;
        } else if gaps.x < -1e-3 {
            *(if ahead.z > back.z { &mut self.ahead.z } else { &mut self.back.z }) = BLOCKED_DRIFT;
        }
    }

    fn scaled(self, fraction: f32) -> Self {
        Self { back: self.back * fraction, ahead: self.ahead * fraction }
    }

    /// A horizontal drift, turned toward the freer side.
    fn drift(self, wanted: Vec3) -> Vec3 {
        let along = |wanted: f32, back: f32, ahead: f32| match back.total_cmp(&ahead) {
            std::cmp::Ordering::Less => wanted.abs() * ahead,
            std::cmp::Ordering::Equal => wanted * ahead,
            std::cmp::Ordering::Greater => -wanted.abs() * back,
        };
        let Self { back, ahead } = self;
        Vec3::new(along(wanted.x, back.x, ahead.x), 0.0, along(wanted.z, back.z, ahead.z))
    }

    /// A spin about x needs room along z, and one about z needs it along x.
    fn spin(self, wanted: Vec3) -> Vec3 {
        let open = self.back.max(self.ahead);
        let open = open.max(Vec3::splat(BLOCKED_SPIN * open.y));
        Vec3::new(wanted.x * open.z, 0.0, wanted.z * open.x)
    }
}
