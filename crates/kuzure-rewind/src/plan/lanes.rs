//! A past for a thin formation in the air, in which no two pieces ever touch.
//!
//! Pieces that are above one another pass through the formation at different speeds in depth,
//! which barely shows from the front. So each has a lane of its own by the time that it is on the
//! floor, and bouncing straight up and down in it is a past already. The search then trades that
//! for one that drifts and tumbles, wherever the other pieces leave room.

use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::progress::{Progress, report_progress};

use super::bounce::Bounce;
use super::search::{Route, Search, effort, flights};
use super::structure::{Seat, Structure};
use super::traffic::Traffic;
use crate::chance::Chance;
use crate::error::{Error, refuse};
use crate::flight::{FALL, State, time_to_fall};
use crate::model::{Model, Past};
use crate::tuning::{
    BOUNCIEST, EXIT_SPEED, GRACE, GRAVITY, LANE_HOPS, LANE_RESTITUTIONS, LANE_WIDTH, SKIN,
    WIDEST_FAN,
};

pub(crate) struct Lanes<'a> {
    model: &'a Model,
    chance: Chance,
    /// Each piece's seat on the floor, its state in the formation, and the time between the two.
    falls: Vec<(Seat, State, f64)>,
}

impl<'a> Lanes<'a> {
    /// Gives each piece a lane, if the formation is thin and high enough for that.
    pub fn find(model: &'a Model, seed: u64) -> Option<Self> {
        let mut chance = Chance::new(seed, model.planar);
        let placed = || model.solids.iter().zip(model.places.iter().copied());
        let bounds: Vec<Aabb> = placed().map(|(solid, place)| solid.bounds(place)).collect();
        let speeds = speeds(model, &bounds, &mut chance)?;
        let (floor, mut falls) = (Structure::none(model), Vec::new());
        for (((solid, place), bounds), speed) in placed().zip(bounds).zip(speeds) {
            let velocity = Vec3::new(0.0, 0.0, speed);
            let first = State { velocity, acceleration: FALL, ..State::at_rest(place) };
            let time = f64::from(time_to_fall(0.0, bounds.min.y).filter(|_| bounds.min.y > SKIN)?);
            let pose = first.at(solid, time).pose;
            let seat = floor.seat(solid, pose, |_| false);
            // A piece that lands on a corner cannot bounce without turning.
            if seat.footing.depth(pose.position) <= 0.0 {
                return None;
            }
            falls.push((seat, first, time));
        }
        Some(Self { model, chance, falls })
    }

    /// Finds the past. In a hasty one, each piece bounces only once.
    pub fn plan(mut self, hasty: bool, progress: &dyn Progress) -> Result<Past, Error> {
        let (model, total) = (self.model, self.falls.len());
        let mut traffic = Traffic::new(model, Structure::none(model));
        let mut counts = Vec::new();
        for piece in 0..total {
            report_progress(progress, "rewinding", piece, 2 * total)?;
            let hops =
                u32::from(!hasty && self.chance.between(0.0, 1.0) < LANE_HOPS * effort(model));
            let route = self.in_lane(piece, hops);
            let route = route.ok_or_else(|| refuse(piece, "cannot be thrown out of the view"))?;
            counts.push((hops, route.impacts, route.bent));
            traffic.settle(piece, route.path, 0.0, route.end);
        }
        for (piece, (seat, first, time)) in self.falls.iter().enumerate() {
            report_progress(progress, "rewinding", total + piece, 2 * total)?;
            let (hops, mut impacts, mut bent) = counts[piece];
            let mut search = Search {
                model,
                traffic: &traffic,
                chance: &mut self.chance,
                piece,
                deadlines: &[],
                restitutions: LANE_RESTITUTIONS,
                vigour: 1.0,
                flights: 2 * flights(model),
            };
            let mut route = Route::new(*first);
            if search.from(&mut route, &first.at(&model.solids[piece], *time), seat, hops) {
                (impacts, bent) = (route.impacts, route.bent);
                traffic.settle(piece, route.path, 0.0, route.end);
            }
            traffic.past.impacts += impacts;
            traffic.past.bent += bent;
        }
        Ok(traffic.past)
    }

    fn in_lane(&mut self, piece: usize, mut hops: u32) -> Option<Route> {
        let (solid, (seat, first, time)) = (&self.model.solids[piece], &self.falls[piece]);
        let (mut route, mut state) = (Route::new(*first), first.at(solid, *time));
        loop {
            let escape = self.model.escape_speed(solid, &state);
            let (fall, (least, most)) = (-state.velocity.y, LANE_RESTITUTIONS);
            let mut rise = fall / self.chance.between(least, most);
            let leaves = hops == 0 || rise > 0.9 * escape;
            if leaves {
                // One that is out of sight already must still be clear of the floor when it ends.
                let clearing = (solid.radius - state.pose.position.y) / GRACE + GRAVITY * GRACE;
                let is_hidden = self.model.view.hides(state.pose.position, 0.0);
                rise = (EXIT_SPEED.0 * escape).max(fall / BOUNCIEST);
                rise = if is_hidden { rise.max(clearing) } else { rise };
            }
            let bounce = Bounce::upright((solid, &state), seat, rise);
            route.path.branch(bounce.after);
            route.count(&bounce, seat, 0.0);
            if leaves {
                route.end = self.model.exit_time(solid, &bounce.after)?;
                return Some(route);
            }
            state = bounce.after.at(solid, state.time + f64::from(time_to_fall(rise, 0.0)?));
            hops -= 1;
        }
    }
}

/// Each piece's speed in depth, such that none is above another once the first is on the floor.
fn speeds(model: &Model, bounds: &[Aabb], chance: &mut Chance) -> Option<Vec<f32>> {
    let flattened = |bounds: &Aabb, keep: Vec3| Aabb {
        min: (bounds.min + Vec3::splat(0.25 * SKIN)).component_mul(keep),
        max: (bounds.max - Vec3::splat(0.25 * SKIN)).component_mul(keep),
    };
    let is_one_layer = |keep: Vec3| {
        let mut grid = model.grid();
        bounds.iter().map(|bounds| flattened(bounds, keep)).all(|shadow| {
            let is_free = grid.all(&shadow, |_| false);
            grid.insert(0, shadow);
            is_free
        })
    };
    let depth = if model.planar { 0.0 } else { 1.0 };
    if is_one_layer(Vec3::new(1.0, 0.0, depth)) {
        return Some(vec![0.0; bounds.len()]);
    } else if model.planar || !is_one_layer(Vec3::new(1.0, 1.0, 0.0)) {
        return None;
    }

    let pitch = LANE_WIDTH * model.bounds.size().z / time_to_fall(0.0, model.bounds.min.y)?;
    let fastest = WIDEST_FAN * (2.0 * model.escape).sqrt().max(GRAVITY);
    // From left to right, each piece takes any lane that is free there; so the fewest are needed.
    let mut order: Vec<usize> = (0..bounds.len()).collect();
    order.sort_by(|&a, &b| bounds[a].min.x.total_cmp(&bounds[b].min.x));
    let mut assign = |count: usize| {
        let (mut free_from, mut lanes) = (vec![f32::MIN; count], vec![0; bounds.len()]);
        for &piece in &order {
            let Aabb { min, max } = flattened(&bounds[piece], Vec3::splat(1.0));
            let free: Vec<usize> =
                (0..free_from.len()).filter(|&it| free_from[it] < min.x).collect();
            let drawn = free.get(chance.between(0.0, free.len() as f32) as usize);
            lanes[piece] = drawn.copied().unwrap_or(free_from.len());
            free_from.resize(free_from.len().max(lanes[piece] + 1), 0.0);
            free_from[lanes[piece]] = max.x;
        }
        (lanes, free_from.len())
    };
    let (_, count) = assign(0);
    let (lanes, count) = assign(count);
    let middle = 0.5 * (count - 1) as f32;
    (middle * pitch <= fastest)
        .then(|| lanes.iter().map(|&it| (it as f32 - middle) * pitch).collect())
}
