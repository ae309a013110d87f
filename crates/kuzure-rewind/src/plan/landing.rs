//! A past that ends at rest: the target is taken apart from the top.

use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};

use super::bounce::Bounce;
use super::search::{Route, Search, flights};
use super::stages::refuse_falling;
use super::structure::Structure;
use super::traffic::Traffic;
use crate::chance::Chance;
use crate::error::{Error, refuse};
use crate::flight::{FALL, State, time_to_fall};
use crate::model::{Model, Past};
use crate::options::Options;
use crate::tuning::{
    COURSE, DELAY, EXIT_SPEED, HOP_RESTITUTIONS, LAST_FLIGHTS, LIFT_SPEED, LIVELY_TRIES, PATIENCE,
    RAGGEDNESS, SETTLING, USUAL_SPAN,
};

/// How quickly the pieces follow each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pace {
    /// Seconds from the first landing to the last, where their order allows it.
    span: f64,
}

impl Pace {
    /// No piece waits longer than it must, and none roams or spins much.
    pub const HASTY: Self = Self { span: 0.0 };

    /// The pace that fills `seconds` of the model's time, or else the usual one.
    pub fn of(model: &Model, seconds: Option<f64>) -> Self {
        // In a plane, pieces can bounce only on each other, and that takes time.
        let crowd =
            libm::cbrt(model.places.len() as f64 / 500.0) * if model.planar { 2.0 } else { 1.0 };
        let span = seconds.map_or(USUAL_SPAN * crowd, |seconds| seconds - LAST_FLIGHTS);
        Self { span: span.max(0.0) }
    }
}

struct Landing<'a> {
    model: &'a Model,
    traffic: Traffic<'a>,
    chance: Chance,
    pace: Pace,
    /// The earliest time at which each piece may leave its place.
    starts: Vec<f64>,
    /// The time until which each piece may be bounced on.
    deadlines: Vec<f64>,
    /// How many pieces without a path rest on each.
    loads: Vec<u32>,
}

pub(crate) fn land(
    model: &Model,
    options: &Options,
    pace: Pace,
    progress: &dyn Progress,
) -> Result<Past, Error> {
    let (mut chance, total) = (Chance::new(options.seed, model.planar), model.places.len());
    // The rim of a course goes first, which leaves room on one side for those within.
    let reach = model.outward(model.bounds.max).length();
    let lot = |position| model.outward(position).length() / reach + chance.between(0.0, RAGGEDNESS);
    let lots: Vec<u32> =
        model.places.iter().map(|it| it.position).map(lot).map(f32::to_bits).collect();
    let (structure, mut waiting) = Structure::of(model, &lots)?;
    let mut landing = Landing::new(model, structure, &waiting, chance, pace);

    let mut done = 0;
    while !waiting.is_empty() {
        let mut blocked = Vec::new();
        for &piece in &waiting {
            report_progress(progress, "rewinding", done, total)?;
            if landing.loads[piece] == 0 && landing.remove(piece) {
                done += 1;
            } else {
                blocked.push(piece);
            }
        }
        if blocked.len() == waiting.len() {
            return Err(refuse(blocked[0], "is locked in by the others, so it cannot land"));
        }
        waiting = blocked;
    }
    refuse_falling(model, &landing.traffic, &options.forward, progress)?;
    Ok(landing.traffic.past)
}

impl<'a> Landing<'a> {
    fn new(
        model: &'a Model,
        structure: Structure<'a>,
        order: &[usize],
        chance: Chance,
        pace: Pace,
    ) -> Self {
        let (mut starts, mut loads) = (vec![SETTLING; order.len()], vec![0; order.len()]);
        for (rank, &piece) in order.iter().enumerate() {
            starts[piece] = starts[piece].max(pace.span * rank as f64 / order.len() as f64);
            for &below in &structure.seats[piece].on {
                starts[below] = starts[below].max(starts[piece] + COURSE);
                loads[below] += 1;
            }
        }
        let deadlines = starts.iter().map(|start| start + PATIENCE * pace.span).collect();
        Self {
            model,
            traffic: Traffic::new(model, structure),
            chance,
            pace,
            starts,
            deadlines,
            loads,
        }
    }

    /// Finds a piece its way out, at the earliest time that has one.
    fn remove(&mut self, piece: usize) -> bool {
        let (mut lift, mut quiet) = (self.starts[piece], None);
        for attempt in 0.. {
            let found = self.route(piece, lift, attempt);
            if let Some(route) = found {
                self.commit(piece, lift, route);
                return true;
            }
            if attempt >= LIVELY_TRIES
                && lift > *quiet.get_or_insert_with(|| self.traffic.past.duration())
            {
                break;
            }
            lift += DELAY * f64::from(1 + attempt / LIVELY_TRIES);
        }
        false
    }

    /// A low hop in place, which undoes the last landing, and whatever bounces follow it.
    fn route(&mut self, piece: usize, lift: f64, attempt: u32) -> Option<Route> {
        let Self { model, traffic, chance, deadlines, .. } = self;
        let (solid, seat) = (&model.solids[piece], &traffic.structure.seats[piece]);
        let (rest, speed) =
            (State::at_rest(model.places[piece]), chance.between(LIFT_SPEED.0, LIFT_SPEED.1));
        let velocity = Vec3::new(0.0, speed, 0.0);
        let mut route = Route { impacts: 1, ..Route::new(rest) };
        route.path.branch(State { time: lift, velocity, acceleration: FALL, ..rest });
        let time = lift + f64::from(time_to_fall(speed, 0.0)?);
        if !traffic.admits(piece, &mut route.path, time) {
            return None;
        }

        let back = State { time, velocity: -velocity, acceleration: FALL, ..rest };
        let is_hasty = self.pace == Pace::HASTY;
        let (restitutions, vigour) = (HOP_RESTITUTIONS, if is_hasty { 0.5 } else { 1.0 });
        let hops = if is_hasty { 0 } else { 1 + u32::from(chance.between(0.0, 1.0) < 0.3) };
        let mut search =
            Search { model, traffic, chance, piece, deadlines, restitutions, vigour, flights: 0 };
        // It is better to wait a little than to give up a hop at once.
        let fewest = u32::from(attempt == 0).min(hops);
        for hops in (fewest..=hops).rev().filter(|&hops| hops == 0 || attempt < LIVELY_TRIES) {
            search.flights = flights(model);
            if traffic.structure.is_firm(piece) && search.from(&mut route, &back, seat, hops) {
                return Some(route);
            }
        }
        if attempt < LIVELY_TRIES && traffic.structure.is_firm(piece) {
            return None;
        }
        let rise = (EXIT_SPEED.0 * model.escape_speed(solid, &back)).max(2.0 * speed);
        let bounce = Bounce::upright((solid, &back), seat, rise);
        route.path.branch(bounce.after);
        route.end = model.exit_time(solid, &bounce.after)?;
        route.count(
            &bounce,
            seat,
            if traffic.structure.is_firm(piece) { 0.0 } else { f32::INFINITY },
        );
        traffic.admits(piece, &mut route.path, route.end).then_some(route)
    }

    fn commit(&mut self, piece: usize, lift: f64, route: Route) {
        for (below, time) in route.loads {
            self.starts[below] = self.starts[below].max(time + SETTLING);
        }
        self.traffic.structure.seats[piece].on.iter().for_each(|&below| self.loads[below] -= 1);
        self.deadlines[piece] = lift - SETTLING;
        self.traffic.past.impacts += route.impacts;
        self.traffic.past.bent += route.bent;
        self.traffic.settle(piece, route.path, lift, route.end);
    }
}
