//! A past that ends at rest: the target is taken apart from the top.

use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};

use super::bounce::Bounce;
use super::graph::SupportGraph;
use super::planned::PlannedPaths;
use super::search::{CandidatePath, Search, flight_budget};
use super::stages::check_stability;
use crate::error::{Error, piece_error};
use crate::flight::{FlightState, GRAVITY_VECTOR, time_to_fall};
use crate::options::Options;
use crate::proximity::MovingBody;
use crate::sampler::Sampler;
use crate::scene::{Past, ScaledScene};
use crate::tuning::{
    BOUNCING_ATTEMPTS, COURSE_INTERVAL, DEFAULT_LANDING_SPAN, EXIT_SPEED, FLIGHT_TIME,
    HOP_RESTITUTIONS, LIFTOFF_SPEED, MAX_LIFTOFF_DELAY, ORDER_JITTER, REST_TIME, RETRY_DELAY,
};

/// How quickly the pieces follow each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pace {
    /// Seconds from the first landing to the last, where their order allows it.
    span: f64,
    has_hops: bool,
}

impl Pace {
    /// No piece waits longer than it must, and none drifts or spins much.
    pub const FASTEST: Self = Self { span: 0.0, has_hops: false };

    /// The pace that fills `seconds` of the scaled scene's time, or else the default.
    pub fn of(scene: &ScaledScene, seconds: Option<f64>, stagger: Option<f32>) -> Self {
        // In a plane, pieces can bounce only on each other, and that takes time.
        let count_factor =
            libm::cbrt(scene.targets.len() as f64 / 500.0) * if scene.planar { 2.0 } else { 1.0 };
        let span =
            seconds.map_or(DEFAULT_LANDING_SPAN * count_factor, |seconds| seconds - FLIGHT_TIME);
        let Some(stagger) = stagger else {
            return Self { span: span.max(0.0), has_hops: span > 0.0 };
        };
        Self { span: span.max(FLIGHT_TIME) * f64::from(stagger), has_hops: true }
    }
}

struct RestPlanner<'a> {
    scene: &'a ScaledScene,
    planned: PlannedPaths<'a>,
    sampler: Sampler,
    pace: Pace,
    /// The earliest time at which each piece may leave its place.
    starts: Vec<f64>,
    /// The time until which each piece may be bounced on.
    deadlines: Vec<f64>,
    /// How many pieces without a path rest on each.
    loads: Vec<u32>,
}

pub(crate) fn plan_rest(
    scene: &ScaledScene,
    options: &Options,
    pace: Pace,
    progress: &dyn Progress,
) -> Result<Past, Error> {
    let (mut sampler, total) = (Sampler::new(options.seed, scene.planar), scene.targets.len());
    // The edge of a course leaves first, which frees one side of the pieces within.
    let reach = scene.outward(scene.bounds.max).length();
    let priority =
        |position| scene.outward(position).length() / reach + sampler.between(0.0, ORDER_JITTER);
    let priorities: Vec<u32> =
        scene.targets.iter().map(|it| it.position).map(priority).map(f32::to_bits).collect();
    let (graph, mut waiting) = SupportGraph::of(scene, &priorities)?;
    let mut planner = RestPlanner::new(scene, graph, &waiting, sampler, pace);

    let mut done = 0;
    while !waiting.is_empty() {
        let mut blocked = Vec::new();
        for &piece in &waiting {
            report_progress(progress, "rewinding", done, total)?;
            if planner.loads[piece] == 0 && planner.remove(piece) {
                done += 1;
            } else {
                blocked.push(piece);
            }
        }
        if blocked.len() == waiting.len() {
            return Err(piece_error(blocked[0], "is locked in by the others, so it cannot land"));
        }
        waiting = blocked;
    }
    check_stability(scene, &planner.planned, &options.forward, progress)?;
    Ok(planner.planned.past)
}

impl<'a> RestPlanner<'a> {
    fn new(
        scene: &'a ScaledScene,
        graph: SupportGraph<'a>,
        order: &[usize],
        sampler: Sampler,
        pace: Pace,
    ) -> Self {
        let (mut starts, mut loads) = (vec![REST_TIME; order.len()], vec![0; order.len()]);
        for (rank, &piece) in order.iter().enumerate() {
            starts[piece] = starts[piece].max(pace.span * rank as f64 / order.len() as f64);
            for &below in &graph.supports[piece].below {
                starts[below] = starts[below].max(starts[piece] + COURSE_INTERVAL);
                loads[below] += 1;
            }
        }
        let deadlines = starts.iter().map(|start| start + MAX_LIFTOFF_DELAY * pace.span).collect();
        Self {
            scene,
            planned: PlannedPaths::new(scene, graph),
            sampler,
            pace,
            starts,
            deadlines,
            loads,
        }
    }

    /// Plans a piece's path out of the view, at the earliest lift-off that has one.
    fn remove(&mut self, piece: usize) -> bool {
        let (mut liftoff, mut last_motion) = (self.starts[piece], None);
        for attempt in 0.. {
            let found = self.find_path(piece, liftoff, attempt);
            if let Some(candidate) = found {
                self.commit(piece, liftoff, candidate);
                return true;
            }
            if attempt >= BOUNCING_ATTEMPTS
                && liftoff > *last_motion.get_or_insert_with(|| self.planned.past.duration())
            {
                break;
            }
            liftoff += RETRY_DELAY * f64::from(1 + attempt / BOUNCING_ATTEMPTS);
        }
        false
    }

    /// A low hop in place, which undoes the last landing, and whatever bounces follow it.
    fn find_path(&mut self, piece: usize, liftoff: f64, attempt: u32) -> Option<CandidatePath> {
        let Self { scene, planned, sampler, deadlines, .. } = self;
        let (body, support) = (&scene.bodies[piece], &planned.graph.supports[piece]);
        let (rest, speed) = (
            FlightState::at_rest(scene.targets[piece]),
            sampler.between(LIFTOFF_SPEED.0, LIFTOFF_SPEED.1),
        );
        let velocity = Vec3::new(0.0, speed, 0.0);
        let mut candidate = CandidatePath { impacts: 1, ..CandidatePath::new(rest) };
        candidate.path.replace_from(FlightState {
            time: liftoff,
            velocity,
            acceleration: GRAVITY_VECTOR,
            ..rest
        });
        let time = liftoff + f64::from(time_to_fall(speed, 0.0)?);
        if !planned.extend_if_clear(piece, &mut candidate.path, time) {
            return None;
        }

        let landing =
            FlightState { time, velocity: -velocity, acceleration: GRAVITY_VECTOR, ..rest };
        let is_fastest = !self.pace.has_hops;
        let (restitutions, intensity) = (HOP_RESTITUTIONS, if is_fastest { 0.5 } else { 1.0 });
        let hops = if is_fastest { 0 } else { 1 + u32::from(sampler.between(0.0, 1.0) < 0.3) };
        let mut search = Search {
            scene,
            planned,
            sampler,
            piece,
            deadlines,
            restitutions,
            intensity,
            flight_budget: 0,
        };
        // It is better to wait a little than to give up a hop at once.
        let fewest = u32::from(attempt == 0).min(hops);
        for hops in (fewest..=hops).rev().filter(|&hops| hops == 0 || attempt < BOUNCING_ATTEMPTS) {
            search.flight_budget = flight_budget(scene);
            if planned.graph.is_stable(piece)
                && search.complete(&mut candidate, &landing, support, hops)
            {
                return Some(candidate);
            }
        }
        if attempt < BOUNCING_ATTEMPTS && planned.graph.is_stable(piece) {
            return None;
        }
        let rise = (EXIT_SPEED.0 * scene.escape_speed(body, &landing)).max(2.0 * speed);
        let bounce = Bounce::vertical(MovingBody::new(body, &landing), support, rise);
        candidate.path.replace_from(bounce.after);
        candidate.end = scene.exit_time(body, &bounce.after)?;
        candidate.add_bounce(
            &bounce,
            support,
            if planned.graph.is_stable(piece) { 0.0 } else { f32::INFINITY },
        );
        planned.extend_if_clear(piece, &mut candidate.path, candidate.end).then_some(candidate)
    }

    fn commit(&mut self, piece: usize, liftoff: f64, candidate: CandidatePath) {
        for (below, time) in candidate.loads {
            self.starts[below] = self.starts[below].max(time + REST_TIME);
        }
        self.planned.graph.supports[piece].below.iter().for_each(|&below| self.loads[below] -= 1);
        self.deadlines[piece] = liftoff - REST_TIME;
        self.planned.past.impacts += candidate.impacts;
        self.planned.past.adjusted += candidate.adjusted;
        self.planned.commit(piece, candidate.path, liftoff, candidate.end);
    }
}
