//! The backward stepper: steps all pieces back in time together, from a formation in flight.

mod pairs;
mod selector;

use std::collections::VecDeque;

use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::Shape;
use kuzure_geometry::contact::ShapeContact;

use crate::broad_phase::BroadPhase;
use crate::error::{Error, piece_error};
use crate::flight::{FlightPath, FlightState, GRAVITY_VECTOR, time_to_fall};
use crate::impulse::Impact;
use crate::proximity::{
    MovingBody, for_each_contact, time_above_floor, time_apart, time_spheres_apart,
};
use crate::sampler::Sampler;
use crate::scene::{Past, ScaledScene};
use crate::tuning::{
    BROAD_PHASE_STEPS, EXIT_TEST_STEPS, FORMATION_VELOCITIES, LAYER_SCATTER, LAYER_SPREAD,
    MAX_IMPACTS_PER_PIECE, MAX_IMPULSES_PER_STEP, OFF_SCREEN_TIME, RESTITUTION, RUNAWAY_SPEED,
    SHARD_RUNAWAY_ENERGY, SKIN, SOLID_SPREAD, SPECK_DISTANCE, STEP, STEPPER_ATTEMPTS,
    STEPPER_TIMEOUT,
};
use pairs::{FLOOR, Pairs};
use selector::ImpulseSelector;

const ADVICE: &str = "give the pieces wider gaps or masses that are more alike, or end at rest";

struct Stepper<'a> {
    scene: &'a ScaledScene,
    selector: ImpulseSelector<'a>,
    past: Past,
    /// Each piece's state when it was last tested.
    states: Vec<FlightState>,
    /// The pieces that have not left, and since when each has been out of sight.
    present: Vec<(usize, f64)>,
    /// When each piece last had an impact.
    last_impacts: Vec<f64>,
    pairs: Pairs,
    /// The pairs to test in this step.
    queue: VecDeque<usize>,
    /// The contacts found in this step.
    contacts: Vec<ShapeContact>,
    step: u32,
    runaway_speed: f32,
}

/// Steps back until every piece has left the view. A jam or a runaway is retried with another seed.
pub(crate) fn step_backward(
    scene: &ScaledScene,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Past, Error> {
    (1..STEPPER_ATTEMPTS).fold(attempt(scene, seed, progress), |last, retry| match last {
        Err(Error::Piece { .. }) => attempt(scene, seed ^ retry << 48, progress),
        done => done,
    })
}

fn attempt(scene: &ScaledScene, seed: u64, progress: &dyn Progress) -> Result<Past, Error> {
    let mut stepper = Stepper::new(scene, seed);
    while !stepper.present.is_empty() {
        stepper.run_window(progress)?;
    }
    Ok(stepper.past)
}

/// Whether all the pieces are upright, and those above one another have their centres in line.
fn is_in_columns(scene: &ScaledScene) -> bool {
    let mut footprints = BroadPhase::default();
    scene.bodies.iter().zip(&scene.targets).enumerate().all(|(piece, (body, &target))| {
        let horizontal = |vector: Vec3| body.in_plane(Vec3 { y: 0.0, ..vector });
        let Aabb { min, max } = body.bounds(target);
        let footprint = Aabb { min: horizontal(min), max: horizontal(max) };
        let in_line = footprints.all(&footprint, |other| {
            horizontal(scene.targets[other].position - target.position).length() < 0.05 * SKIN
        });
        let is_sphere = matches!(body.shape, Shape::Sphere { .. });
        let is_upright =
            (target.rotation.matrix().abs() * Vec3::splat(1.0)).max_element() < 1.0 + 1e-6;
        footprints.insert(piece, footprint);
        in_line && body.parts.len() == 1 && (is_sphere || is_upright)
    })
}

/// Thousands of shards make a scene so tall that any piece is fast.
fn runaway_speed(scene: &ScaledScene) -> f32 {
    let are_shards = scene.bodies.iter().all(|body| body.hull.is_some());
    let energy = if are_shards { SHARD_RUNAWAY_ENERGY * scene.escape } else { 0.0 };
    RUNAWAY_SPEED.max((2.0 * energy).sqrt())
}

/// Shards fit too closely to jostle. Convex pieces cannot meet while their centres spread from one
/// point, nor while those of a single layer move through its plane.
fn parting_velocity(scene: &ScaledScene, centre: Vec3, sampler: &mut Sampler) -> Vec3 {
    let (size, middle) = (scene.bounds.size(), scene.bounds.centre());
    let fall = time_to_fall(0.0, middle.y).unwrap_or(1.0);
    let is_layer = !scene.planar && size.z < scene.cell_size;
    let spread = if is_layer { LAYER_SPREAD * size.y / size.x.max(size.y) } else { SOLID_SPREAD };
    let across = if is_layer { LAYER_SCATTER * size.y * sampler.between(-1.0, 1.0) } else { 0.0 };
    let outward = scene.outward(centre) + Vec3::new(0.0, centre.y - middle.y, 0.0);
    (outward * spread + Vec3::new(0.0, 0.0, across)) * (1.0 / fall)
}

impl<'a> Stepper<'a> {
    fn new(scene: &'a ScaledScene, seed: u64) -> Self {
        let mut sampler = Sampler::new(seed, scene.planar);
        let in_columns = scene.has_floor && is_in_columns(scene);
        let (speed, spin) = if in_columns {
            (0.0, 0.0)
        } else {
            FORMATION_VELOCITIES[usize::from(scene.has_floor)]
        };
        let states: Vec<FlightState> = (scene.bodies.iter().zip(&scene.targets))
            .map(|(body, &pose)| {
                let mut velocity = sampler.in_unit_ball() * speed;
                if body.hull.is_some() {
                    velocity = parting_velocity(scene, pose.position, &mut sampler);
                }
                let spin = sampler.rotation_vector() * (spin * body.thickness / body.radius);
                let angular_momentum = body.angular_momentum(pose.rotation, spin);
                FlightState {
                    time: 0.0,
                    pose,
                    velocity,
                    acceleration: GRAVITY_VECTOR,
                    angular_momentum,
                    spin,
                }
            })
            .collect();
        let paths = states.iter().copied().map(FlightPath::new).collect();
        Self {
            scene,
            selector: ImpulseSelector::new(scene, sampler, in_columns),
            past: Past {
                paths,
                ends: vec![0.0; states.len()],
                impacts: 0,
                adjusted: 0,
                has_impact_chains: in_columns,
            },
            present: (0..states.len()).map(|piece| (piece, f64::INFINITY)).collect(),
            last_impacts: vec![0.0; states.len()],
            states,
            pairs: Pairs::new(scene),
            queue: VecDeque::new(),
            contacts: Vec::new(),
            step: 0,
            runaway_speed: runaway_speed(scene),
        }
    }

    /// Impulses act in the middle of a step, so that none acts on the formation itself.
    fn time(&self) -> f64 {
        (f64::from(self.step) + 0.5) * f64::from(STEP)
    }

    /// Rebuilds the broad phase, and runs the steps for which its pairs are valid.
    fn run_window(&mut self, progress: &dyn Progress) -> Result<(), Error> {
        let total = self.states.len();
        self.pairs.restart(self.time() + f64::from(BROAD_PHASE_STEPS as f32 * STEP));
        for &(piece, _) in &self.present {
            self.pairs.find_partners(self.scene, piece, self.past.paths[piece].last(), self.time());
        }
        for _ in 0..BROAD_PHASE_STEPS {
            report_progress(progress, "rewinding", total - self.present.len(), total)?;
            self.contacts.clear();
            self.pairs.queue_due(self.step, &mut self.queue);
            while let Some(pair) = self.queue.pop_front() {
                self.test_pair(pair)?;
            }
            if self.step.is_multiple_of(EXIT_TEST_STEPS) {
                self.end_hidden_paths();
            }
            self.step += 1;
        }
        let is_jammed =
            self.time() > STEPPER_TIMEOUT || self.past.impacts > MAX_IMPACTS_PER_PIECE * total;
        match self.present.first().filter(|_| is_jammed) {
            Some(&(piece, _)) => {
                Err(piece_error(piece, format!("cannot get free of the others; {ADVICE}")))
            }
            None => Ok(()),
        }
    }

    fn update(&mut self, piece: usize) {
        if self.states[piece].time != self.time() {
            let time = self.time();
            let (body, path) = (&self.scene.bodies[piece], &mut self.past.paths[piece]);
            path.extend(body, time);
            self.states[piece] = path.at(body, time);
        }
    }

    /// Reverses the pair's impact if it has one, or else decides when to test it again.
    fn test_pair(&mut self, index: usize) -> Result<(), Error> {
        let (scene, step) = (self.scene, self.step);
        let pair = &mut self.pairs.list[index];
        pair.queued = false;
        let (first, second) = ((pair.first != FLOOR).then_some(pair.first), pair.second);
        let pieces = || first.into_iter().chain([second]);
        if pieces().any(|piece| self.past.ends[piece] > 0.0) {
            pair.next_test_step = u32::MAX;
            return Ok(());
        }
        pieces().for_each(|piece| self.update(piece));
        let placed = |piece: usize| MovingBody::new(&scene.bodies[piece], &self.states[piece]);
        let (a, b, pair) = (first.map(placed), placed(second), &mut self.pairs.list[index]);

        if pair.contact_step != Some(step) {
            let apart = a.map_or_else(
                || time_above_floor(b, SKIN),
                |a| {
                    time_spheres_apart(a, b, b.state.time).unwrap_or_else(|| time_apart(a, b, SKIN))
                },
            );
            let steps = (apart / STEP + 0.5).min(BROAD_PHASE_STEPS as f32) as u32;
            pair.next_test_step = step + steps.max(1);
            if steps > 0 {
                return Ok(());
            }
            let speed = |MovingBody { body, state }: MovingBody| state.spin.length() * body.radius;
            let relative = b.state.velocity - a.map_or(Default::default(), |a| a.state.velocity);
            let margin = SKIN + 0.5 * STEP * (relative.length() + speed(b) + a.map_or(0.0, speed));
            let (start, a) = (self.contacts.len(), a.map(MovingBody::posed));
            let keep = |contact| self.contacts.push(contact);
            for_each_contact(a, b.posed(), margin, scene.planar, keep);
            (pair.contact_step, pair.contacts, pair.impulses) =
                (Some(step), start..self.contacts.len(), 0);
        }
        // With speculative contacts, one impact would cross the gaps of a whole column at once.
        let horizon = if self.past.has_impact_chains { 0.0 } else { 0.5 * STEP };
        let mut contacts = self.contacts[pair.contacts.clone()].iter();
        let impact = contacts.find_map(|contact| Impact::of(contact, a, b, horizon, SKIN));
        let Some(impact) = impact.filter(|_| pair.impulses < MAX_IMPULSES_PER_STEP) else {
            return Ok(());
        };
        pair.impulses += 1;

        let (impulse, restitution) =
            self.selector.choose(&impact, a, b, self.pairs.neighbour_count(second));
        self.past.impacts += 1;
        self.past.adjusted += usize::from(restitution > RESTITUTION);
        for (piece, impulse) in first.map(|a| (a, -impulse)).into_iter().chain([(second, impulse)])
        {
            // An off-centre error from rounding would grow until neighbouring columns fell into
            // each other.
            let point =
                if impact.is_central() { self.states[piece].pose.position } else { impact.point };
            let state = self.states[piece].after_impulse(&scene.bodies[piece], point, impulse);
            if state.velocity.length() > self.runaway_speed {
                return Err(piece_error(
                    piece,
                    format!("would have to come in far too fast; {ADVICE}"),
                ));
            }
            (self.states[piece], self.last_impacts[piece]) = (state, state.time);
            self.past.paths[piece].replace_from(state);
            self.pairs.find_partners(scene, piece, &state, state.time);
            self.pairs.queue_all_of(piece, &mut self.queue);
        }
        Ok(())
    }

    /// Ends the paths of the pieces that have flown freely, out of sight, for long enough. One that
    /// bounced between its first two frames would seem to gain speed.
    fn end_hidden_paths(&mut self) {
        let time = self.time();
        let Self { scene, past, present, last_impacts, .. } = self;
        present.retain_mut(|(piece, since)| {
            let (body, path) = (&scene.bodies[*piece], &mut past.paths[*piece]);
            let centre = path.last().position_at(time);
            let is_speck =
                scene.outward(centre).length() > SPECK_DISTANCE * scene.bounds.size().max_element();
            let hidden =
                (is_speck && scene.has_hulls()) || scene.view.hides(centre, body.radius + SKIN);
            *since = if hidden { since.min(time) } else { f64::INFINITY };
            let gone = time - since.max(last_impacts[*piece]) >= f64::from(OFF_SCREEN_TIME);
            if gone {
                path.extend(body, time);
                past.ends[*piece] = time;
            }
            !gone
        });
    }
}
