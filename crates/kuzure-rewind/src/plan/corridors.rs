//! A past for a thin formation in the air, in which no two pieces ever touch.
//!
//! Pieces that are above one another pass through the formation at different speeds in z, which
//! barely shows from the front. So each has a corridor of its own by the time that it reaches the
//! floor, and vertical bounces in it are already a valid past. The search then replaces that path
//! with one that drifts and tumbles, wherever the other pieces leave room.

use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::progress::{Progress, report_progress};

use super::bounce::Bounce;
use super::graph::{Support, SupportGraph};
use super::planned::PlannedPaths;
use super::search::{CandidatePath, Search, flight_budget, search_effort};
use crate::broad_phase::BroadPhase;
use crate::error::{Error, piece_error};
use crate::flight::{FlightState, GRAVITY_VECTOR, time_to_fall};
use crate::proximity::MovingBody;
use crate::sampler::Sampler;
use crate::scene::{Past, ScaledScene};
use crate::tuning::{
    CORRIDOR_HOP_FRACTION, CORRIDOR_RESTITUTIONS, CORRIDOR_WIDTH, EXIT_SPEED, GRAVITY,
    MAX_CORRIDOR_SPEED, MAX_RESTITUTION, OFF_SCREEN_TIME, SKIN,
};

pub(crate) struct Corridors<'a> {
    scene: &'a ScaledScene,
    sampler: Sampler,
    /// Each piece's support on the floor, its state in the formation, and the time between the two.
    falls: Vec<(Support, FlightState, f64)>,
}

impl<'a> Corridors<'a> {
    /// Gives each piece a corridor, if the formation is thin and high enough for that.
    pub fn find(scene: &'a ScaledScene, seed: u64) -> Option<Self> {
        let mut sampler = Sampler::new(seed, scene.planar);
        let placed = || scene.bodies.iter().zip(scene.targets.iter().copied());
        let bounds: Vec<Aabb> = placed().map(|(body, target)| body.bounds(target)).collect();
        let speeds = speeds(scene, &bounds, &mut sampler)?;
        let (floor, mut falls) = (SupportGraph::floor_only(scene), Vec::new());
        for (((body, target), bounds), speed) in placed().zip(bounds).zip(speeds) {
            let velocity = Vec3::new(0.0, 0.0, speed);
            let first = FlightState {
                velocity,
                acceleration: GRAVITY_VECTOR,
                ..FlightState::at_rest(target)
            };
            let time = f64::from(time_to_fall(0.0, bounds.min.y).filter(|_| bounds.min.y > SKIN)?);
            let pose = first.at(body, time).pose;
            let support = floor.support(body, pose, |_| false);
            // A piece that lands on a corner cannot bounce without turning.
            if support.polygon.depth(pose.position) <= 0.0 {
                return None;
            }
            falls.push((support, first, time));
        }
        Some(Self { scene, sampler, falls })
    }

    /// Finds the past. In the `fastest` one, each piece bounces only once.
    pub fn plan(mut self, fastest: bool, progress: &dyn Progress) -> Result<Past, Error> {
        let (scene, total) = (self.scene, self.falls.len());
        let mut planned = PlannedPaths::new(scene, SupportGraph::floor_only(scene));
        let mut counts = Vec::new();
        for piece in 0..total {
            report_progress(progress, "rewinding", piece, 2 * total)?;
            let hops = u32::from(
                !fastest
                    && self.sampler.between(0.0, 1.0)
                        < CORRIDOR_HOP_FRACTION * search_effort(scene),
            );
            let candidate = self.in_corridor(piece, hops);
            let candidate =
                candidate.ok_or_else(|| piece_error(piece, "cannot be thrown out of the view"))?;
            counts.push((hops, candidate.impacts, candidate.adjusted));
            planned.commit(piece, candidate.path, 0.0, candidate.end);
        }
        for (piece, (support, first, time)) in self.falls.iter().enumerate() {
            report_progress(progress, "rewinding", total + piece, 2 * total)?;
            let (hops, mut impacts, mut adjusted) = counts[piece];
            let mut search = Search {
                scene,
                planned: &planned,
                sampler: &mut self.sampler,
                piece,
                deadlines: &[],
                restitutions: CORRIDOR_RESTITUTIONS,
                intensity: 1.0,
                flight_budget: 2 * flight_budget(scene),
            };
            let mut candidate = CandidatePath::new(*first);
            if search.complete(
                &mut candidate,
                &first.at(&scene.bodies[piece], *time),
                support,
                hops,
            ) {
                (impacts, adjusted) = (candidate.impacts, candidate.adjusted);
                planned.commit(piece, candidate.path, 0.0, candidate.end);
            }
            planned.past.impacts += impacts;
            planned.past.adjusted += adjusted;
        }
        Ok(planned.past)
    }

    fn in_corridor(&mut self, piece: usize, mut hops: u32) -> Option<CandidatePath> {
        let (body, (support, first, time)) = (&self.scene.bodies[piece], &self.falls[piece]);
        let (mut candidate, mut state) = (CandidatePath::new(*first), first.at(body, *time));
        loop {
            let escape = self.scene.escape_speed(body, &state);
            let (fall, (min, max)) = (-state.velocity.y, CORRIDOR_RESTITUTIONS);
            let mut rise = fall / self.sampler.between(min, max);
            let leaves = hops == 0 || rise > 0.9 * escape;
            if leaves {
                // One that is out of sight already must still be clear of the floor when it ends.
                let clearing = (body.radius - state.pose.position.y) / OFF_SCREEN_TIME
                    + GRAVITY * OFF_SCREEN_TIME;
                let is_hidden = self.scene.view.hides(state.pose.position, 0.0);
                rise = (EXIT_SPEED.0 * escape).max(fall / MAX_RESTITUTION);
                rise = if is_hidden { rise.max(clearing) } else { rise };
            }
            let bounce = Bounce::vertical(MovingBody::new(body, &state), support, rise);
            candidate.path.replace_from(bounce.after);
            candidate.add_bounce(&bounce, support, 0.0);
            if leaves {
                candidate.end = self.scene.exit_time(body, &bounce.after)?;
                return Some(candidate);
            }
            state = bounce.after.at(body, state.time + f64::from(time_to_fall(rise, 0.0)?));
            hops -= 1;
        }
    }
}

/// Each piece's speed in z, such that none is above another once the first is on the floor.
fn speeds(scene: &ScaledScene, bounds: &[Aabb], sampler: &mut Sampler) -> Option<Vec<f32>> {
    let projected = |bounds: &Aabb, axes: Vec3| Aabb {
        min: (bounds.min + Vec3::splat(0.25 * SKIN)).component_mul(axes),
        max: (bounds.max - Vec3::splat(0.25 * SKIN)).component_mul(axes),
    };
    let is_one_layer = |axes: Vec3| {
        let mut tree = BroadPhase::default();
        bounds.iter().map(|bounds| projected(bounds, axes)).enumerate().all(
            |(piece, projection)| {
                let is_free = tree.all(&projection, |_| false);
                tree.insert(piece, projection);
                is_free
            },
        )
    };
    let depth = if scene.planar { 0.0 } else { 1.0 };
    if is_one_layer(Vec3::new(1.0, 0.0, depth)) {
        return Some(vec![0.0; bounds.len()]);
    } else if scene.planar || !is_one_layer(Vec3::new(1.0, 1.0, 0.0)) {
        return None;
    }

    let speed_step =
        CORRIDOR_WIDTH * scene.bounds.size().z / time_to_fall(0.0, scene.bounds.min.y)?;
    let max_speed = MAX_CORRIDOR_SPEED * (2.0 * scene.escape).sqrt().max(GRAVITY);
    // Greedy interval colouring from left to right, which needs the fewest corridors.
    let mut order: Vec<usize> = (0..bounds.len()).collect();
    order.sort_by(|&a, &b| bounds[a].min.x.total_cmp(&bounds[b].min.x));
    let mut assign = |count: usize| {
        let (mut free_from, mut corridors) = (vec![f32::MIN; count], vec![0; bounds.len()]);
        for &piece in &order {
            let Aabb { min, max } = projected(&bounds[piece], Vec3::splat(1.0));
            let free: Vec<usize> =
                (0..free_from.len()).filter(|&it| free_from[it] < min.x).collect();
            let chosen = free.get(sampler.between(0.0, free.len() as f32) as usize);
            corridors[piece] = chosen.copied().unwrap_or(free_from.len());
            free_from.resize(free_from.len().max(corridors[piece] + 1), 0.0);
            free_from[corridors[piece]] = max.x;
        }
        (corridors, free_from.len())
    };
    let (_, count) = assign(0);
    let (corridors, count) = assign(count);
    let middle = 0.5 * (count - 1) as f32;
    (middle * speed_step <= max_speed)
        .then(|| corridors.iter().map(|&it| (it as f32 - middle) * speed_step).collect())
}
