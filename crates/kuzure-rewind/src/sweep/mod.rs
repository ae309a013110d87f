//! The sweep: all pieces go back in time together, from a formation in flight.

mod governor;
mod pairs;

use std::collections::VecDeque;

use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::Shape;
use kuzure_rigid::Touch;

use crate::chance::Chance;
use crate::error::{Error, refuse};
use crate::flight::{FALL, Path, State};
use crate::impulse::Impact;
use crate::model::{Model, Past};
use crate::proximity::{Placed, for_each_touch, time_aloft, time_apart, time_balls_apart};
use crate::tuning::{
    DRIFT, GRACE, KICKS_A_STEP, LONGEST_SWEEP, MOST_IMPACTS, RESTITUTION, RUNAWAY, SKIN, STEP,
    SWEEP_ATTEMPTS, WINDOW,
};
use governor::Governor;
use pairs::{FLOOR, Pairs};

const CURE: &str = "give the pieces wider gaps or masses that are more alike, or end at rest";

struct Sweep<'a> {
    model: &'a Model,
    governor: Governor<'a>,
    past: Past,
    /// Each piece's state when it was last looked at.
    states: Vec<State>,
    /// The pieces that have not left, and since when each has been out of sight.
    present: Vec<(usize, f64)>,
    /// When each piece last had an impact.
    struck: Vec<f64>,
    pairs: Pairs,
    /// The pairs to look at in this step.
    queue: VecDeque<usize>,
    /// The contacts found in this step.
    touches: Vec<Touch>,
    step: u32,
}

/// A sweep that jams or runs away may only have been unlucky, so it starts again with other chances.
pub(crate) fn sweep(model: &Model, seed: u64, progress: &dyn Progress) -> Result<Past, Error> {
    (1..SWEEP_ATTEMPTS).fold(attempt(model, seed, progress), |last, turn| match last {
        Err(Error::Piece { .. }) => attempt(model, seed ^ turn << 48, progress),
        done => done,
    })
}

fn attempt(model: &Model, seed: u64, progress: &dyn Progress) -> Result<Past, Error> {
    let mut sweep = Sweep::new(model, seed);
    while !sweep.present.is_empty() {
        sweep.run_window(progress)?;
    }
    Ok(sweep.past)
}

/// Whether all the pieces are upright, and those above one another have their centres in line.
fn is_in_columns(model: &Model) -> bool {
    let mut shadows = model.grid();
    model.solids.iter().zip(&model.places).enumerate().all(|(piece, (solid, &place))| {
        let level = |vector: Vec3| solid.lever(Vec3 { y: 0.0, ..vector });
        let Aabb { min, max } = solid.bounds(place);
        let shadow = Aabb { min: level(min), max: level(max) };
        let in_line = shadows.all(&shadow, |other| {
            level(model.places[other].position - place.position).length() < 0.05 * SKIN
        });
        let is_ball = matches!(solid.shape, Shape::Sphere { .. });
        let is_upright =
            (place.rotation.matrix().abs() * Vec3::splat(1.0)).max_element() < 1.0 + 1e-6;
        shadows.insert(piece, shadow);
        in_line && solid.parts.len() == 1 && (is_ball || is_upright)
    })
}

impl<'a> Sweep<'a> {
    fn new(model: &'a Model, seed: u64) -> Self {
        let mut chance = Chance::new(seed, model.planar);
        let in_columns = model.has_floor && is_in_columns(model);
        let (speed, spin) =
            if in_columns { (0.0, 0.0) } else { DRIFT[usize::from(model.has_floor)] };
        let states: Vec<State> = (model.solids.iter().zip(&model.places))
            .map(|(solid, &pose)| {
                let velocity = chance.offset() * speed;
                let spin = chance.turn() * (spin * solid.thickness / solid.radius);
                let momentum = solid.momentum(pose.rotation, spin);
                State { time: 0.0, pose, velocity, acceleration: FALL, momentum, spin }
            })
            .collect();
        let paths = states.iter().copied().map(Path::new).collect();
        Self {
            model,
            governor: Governor::new(model, chance, in_columns),
            past: Past {
                paths,
                ends: vec![0.0; states.len()],
                impacts: 0,
                bent: 0,
                rattles: in_columns,
            },
            present: (0..states.len()).map(|piece| (piece, f64::INFINITY)).collect(),
            struck: vec![0.0; states.len()],
            states,
            pairs: Pairs::new(model),
            queue: VecDeque::new(),
            touches: Vec::new(),
            step: 0,
        }
    }

    /// Impulses act in the middle of a step, so that none acts on the formation itself.
    fn time(&self) -> f64 {
        (f64::from(self.step) + 0.5) * f64::from(STEP)
    }

    /// Runs the steps for which one list of near pairs holds.
    fn run_window(&mut self, progress: &dyn Progress) -> Result<(), Error> {
        let total = self.states.len();
        self.pairs.restart(self.time() + f64::from(WINDOW as f32 * STEP));
        for &(piece, _) in &self.present {
            self.pairs.follow(self.model, piece, self.past.paths[piece].last(), self.time());
        }
        for _ in 0..WINDOW {
            report_progress(progress, "rewinding", total - self.present.len(), total)?;
            self.touches.clear();
            self.pairs.wake_due(self.step, &mut self.queue);
            while let Some(pair) = self.queue.pop_front() {
                self.look_at(pair)?;
            }
            self.retire();
            self.step += 1;
        }
        let is_jammed = self.time() > LONGEST_SWEEP || self.past.impacts > MOST_IMPACTS * total;
        match self.present.first().filter(|_| is_jammed) {
            Some(&(piece, _)) => {
                Err(refuse(piece, format!("cannot get free of the others; {CURE}")))
            }
            None => Ok(()),
        }
    }

    fn update(&mut self, piece: usize) {
        if self.states[piece].time != self.time() {
            let time = self.time();
            let (solid, path) = (&self.model.solids[piece], &mut self.past.paths[piece]);
            path.extend(solid, time);
            self.states[piece] = path.at(solid, time);
        }
    }

    /// Undoes the pair's impact if it has one, or else decides when to look again.
    fn look_at(&mut self, index: usize) -> Result<(), Error> {
        let (model, step) = (self.model, self.step);
        let pair = &mut self.pairs.list[index];
        pair.queued = false;
        let (first, second) = ((pair.first != FLOOR).then_some(pair.first), pair.second);
        let pieces = || first.into_iter().chain([second]);
        if pieces().any(|piece| self.past.ends[piece] > 0.0) {
            pair.due = u32::MAX;
            return Ok(());
        }
        pieces().for_each(|piece| self.update(piece));
        let placed = |piece: usize| (&model.solids[piece], &self.states[piece]);
        let (a, b, pair) = (first.map(placed), placed(second), &mut self.pairs.list[index]);

        if pair.touched != Some(step) {
            let apart = a.map_or_else(
                || time_aloft(b, SKIN),
                |a| time_balls_apart(a, b, b.1.time).unwrap_or_else(|| time_apart(a, b, SKIN)),
            );
            let steps = (apart / STEP + 0.5).min(WINDOW as f32) as u32;
            pair.due = step + steps.max(1);
            if steps > 0 {
                return Ok(());
            }
            let speed = |(solid, state): Placed| state.spin.length() * solid.radius;
            let relative = b.1.velocity - a.map_or(Default::default(), |a| a.1.velocity);
            let margin = SKIN + 0.5 * STEP * (relative.length() + speed(b) + a.map_or(0.0, speed));
            let (start, a) = (self.touches.len(), a.map(|(solid, state)| (solid, state.pose)));
            let keep = |touch| self.touches.push(touch);
            for_each_touch(a, (b.0, b.1.pose), margin, model.planar, keep);
            (pair.touched, pair.touches, pair.kicks) = (Some(step), start..self.touches.len(), 0);
        }
        // A blow that ran ahead of the contacts would cross the gaps of a whole column at once.
        let horizon = if self.past.rattles { 0.0 } else { 0.5 * STEP };
        let mut touches = self.touches[pair.touches.clone()].iter();
        let impact = touches.find_map(|touch| Impact::of(touch, a, b, horizon, SKIN));
        let Some(impact) = impact.filter(|_| pair.kicks < KICKS_A_STEP) else { return Ok(()) };
        pair.kicks += 1;

        let (impulse, restitution) = self.governor.choose(&impact, a, b, self.pairs.crowd(second));
        self.past.impacts += 1;
        self.past.bent += usize::from(restitution > RESTITUTION);
        for (piece, impulse) in first.map(|a| (a, -impulse)).into_iter().chain([(second, impulse)])
        {
            // Rounding would grow until columns that bounce on their own fell into each other.
            let point =
                if impact.is_square() { self.states[piece].pose.position } else { impact.point };
            let state = self.states[piece].kicked(&model.solids[piece], point, impulse);
            if state.velocity.length() > RUNAWAY {
                return Err(refuse(piece, format!("would have to come in far too fast; {CURE}")));
            }
            (self.states[piece], self.struck[piece]) = (state, state.time);
            self.past.paths[piece].branch(state);
            self.pairs.follow(model, piece, &state, state.time);
            self.pairs.wake_all_of(piece, &mut self.queue);
        }
        Ok(())
    }

    /// Ends the paths of the pieces that have flown freely, out of sight, for long enough. One that
    /// bounced between its first two frames would seem to gain speed.
    fn retire(&mut self) {
        let time = self.time();
        let Self { model, past, present, struck, .. } = self;
        present.retain_mut(|(piece, since)| {
            let (solid, path) = (&model.solids[*piece], &mut past.paths[*piece]);
            let hidden = model.view.hides(path.last().position_at(time), solid.radius + SKIN);
            *since = if hidden { since.min(time) } else { f64::INFINITY };
            let gone = time - since.max(struck[*piece]) >= f64::from(GRACE);
            if gone {
                path.extend(solid, time);
                past.ends[*piece] = time;
            }
            !gone
        });
    }
}
