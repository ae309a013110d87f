//! Chooses among the admissible impulses, so that pieces leave soon, without wild speed or spin.

use kuzure_core::math::Vec3;

use crate::chance::Chance;
use crate::impulse::Impact;
use crate::model::{Model, median};
use crate::proximity::Placed;
use crate::tuning::{
    CALM_SPIN, COLUMN_RESTITUTIONS, CROWD, CROWD_RESTITUTION, DEADEST, EXIT_SPEED, FRICTION,
    GRAVITY, HOTTEST, JOSTLE, MOST_URGENCY, THRIFT,
};

pub(super) struct Governor<'a> {
    model: &'a Model,
    chance: Chance,
    /// Whether the pieces only ever meet squarely, each in its own column.
    in_columns: bool,
    usual_mass: f32,
}

impl<'a> Governor<'a> {
    pub fn new(model: &'a Model, chance: Chance, in_columns: bool) -> Self {
        let usual_mass = median(model.solids.iter().map(|solid| solid.mass));
        Self { model, chance, in_columns, usual_mass }
    }

    /// The impulse on `b`, which is near `crowd` others, and the restitution that it undoes.
    pub fn choose(
        &mut self,
        impact: &Impact,
        a: Option<Placed>,
        b: Placed,
        crowd: usize,
    ) -> (Vec3, f32) {
        if self.in_columns {
            // The floor's blow passes up the column without loss, and throws its top piece out.
            let drawn = self.chance.between(COLUMN_RESTITUTIONS.0, COLUMN_RESTITUTIONS.1);
            let restitution = if a.is_some() { 1.0 } else { self.launching(impact, b).max(drawn) };
            return (impact.straight(restitution), restitution);
        }
        // Only gentle impacts gain energy, and so a crowd swells without growing hot.
        let lighter = a.map_or(b.0.mass, |a| a.0.mass.min(b.0.mass));
        let jostle = JOSTLE * (self.usual_mass / lighter).min(1.0).sqrt();
        let mild = (impact.approach() / jostle).clamp(CROWD_RESTITUTION, 1.0);
        if a.is_some() || crowd > CROWD {
            let (_, impulse) =
                self.cheapest(impact, mild, |impulse| self.cost(impact, a, b, impulse));
            return (impulse, mild);
        }

        let urgency = (b.1.time * b.1.time) as f32;
        let cost = |impulse| {
            let stays =
                self.model.exit_time(b.0, &b.1.kicked(b.0, impact.point, impulse)).is_none();
            self.cost(impact, a, b, impulse)
                + if stays { (urgency * urgency).min(MOST_URGENCY) } else { 0.0 }
        };
        let launching = self.launching(impact, b);
        let mut best = (f32::INFINITY, Vec3::ZERO, 1.0);
        for restitution in [mild, 0.5 * (mild + launching), launching] {
            let (cost, impulse) = self.cheapest(impact, restitution, cost);
            if cost < best.0 {
                best = (cost, impulse, restitution);
            }
        }
        (best.1, best.2)
    }

    /// The admissible impulse of least cost, among a few that undo this restitution.
    fn cheapest(
        &self,
        impact: &Impact,
        restitution: f32,
        cost: impl Fn(Vec3) -> f32,
    ) -> (f32, Vec3) {
        let calmest = impact.calmest(restitution, self.model.planar);
        let rim = calmest.normalized() * (0.999 * FRICTION);
        // Friction may only speed a slip up, so the calmest slant is often admissible only aslant.
        let slip = impact.slip().normalized();
        let askew = |slant: Vec3| slant - slip * slant.dot(slip).min(0.0);
        let slants = [calmest, calmest * 0.5, rim, askew(calmest), askew(calmest) * 0.5];
        let straight = impact.straight(restitution);
        let others = slants.into_iter().filter_map(|slant| impact.undo(slant, restitution));
        others.fold((cost(straight), straight), |best, impulse| {
            let cost = cost(impulse);
            if cost < best.0 { (cost, impulse) } else { best }
        })
    }

    /// The restitution with which the floor would throw a piece out of the view.
    fn launching(&self, impact: &Impact, (solid, state): Placed) -> f32 {
        let gain = EXIT_SPEED.0 * self.model.escape_speed(solid, state) - state.velocity.y;
        (impact.approach() / (gain - impact.approach()).max(impact.approach())).max(DEADEST)
    }

    fn cost(&self, impact: &Impact, a: Option<Placed>, b: Placed, impulse: Vec3) -> f32 {
        let spins = impact.spins_after(impulse).map(|square| square / (CALM_SPIN * CALM_SPIN));
        // The fourth power takes over at three times the calm spin, and spares the few a whirl.
        let mut cost: f32 = spins.iter().map(|spin| spin * (1.0 + spin / 9.0)).sum();
        for (body, impulse) in [(a, -impulse), (Some(b), impulse)] {
            let Some((solid, state)) = body else { continue };
            let velocity = state.velocity + impulse * (1.0 / solid.mass);
            let energy = 0.5 * velocity.dot(velocity) + GRAVITY * state.pose.position.y.max(0.0);
            // One that skips away towards the horizon must climb higher, on top of its level speed.
            let climb = GRAVITY * self.model.view.ceiling(state.pose.position, solid.radius);
            let level = Vec3 { y: 0.0, ..state.velocity };
            let strays = a.is_none() && climb > self.model.escape;
            let escape = if strays { climb + 0.5 * level.dot(level) } else { self.model.escape };
            let excess = 10.0 * (energy / escape - HOTTEST).max(0.0);
            cost += excess * excess + THRIFT * energy;
        }
        cost
    }
}
