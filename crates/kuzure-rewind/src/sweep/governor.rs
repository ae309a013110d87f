//! Chooses among the admissible impulses, so that pieces leave soon, without wild speed or spin.

use kuzure_core::math::Vec3;

use crate::chance::Chance;
use crate::impulse::Impact;
use crate::model::Model;
use crate::proximity::Placed;
use crate::tuning::{CALM_SPIN, FRICTION, GRAVITY, OVERSHOOT, PAIR_RESTITUTION, RESTITUTION};

pub(super) struct Governor<'a> {
    model: &'a Model,
    chance: Chance,
}

impl<'a> Governor<'a> {
    pub fn new(model: &'a Model, chance: Chance) -> Self {
        Self { model, chance }
    }

    /// The impulse on `b`, and the restitution that it undoes.
    pub fn choose(&mut self, impact: &Impact, a: Option<Placed>, b: Placed) -> (Vec3, f32) {
        let restitution = match a {
            Some(a) => self.between(a, b),
            None => self.on_the_floor(impact, b),
        };
        let calmest = impact.calmest(restitution, self.model.planar);
        let rim = calmest.unit() * (0.999 * FRICTION);
        let drawn = [(); 2].map(|()| impact.any_slant(&mut self.chance));
        let mut best = (f32::INFINITY, Vec3::ZERO);
        for slant in [Vec3::ZERO, calmest, rim].into_iter().chain(drawn) {
            let Some(impulse) = impact.undo(slant, restitution) else { continue };
            let cost = self.cost(impact, a, b, impulse);
            if cost < best.0 {
                best = (cost, impulse);
            }
        }
        (best.1, restitution)
    }

    /// Pieces bounce off each other without loss once either has the energy to leave.
    fn between(&self, a: Placed, b: Placed) -> f32 {
        let heat = (a.1.energy().max(b.1.energy()) / self.model.escape - 0.6) / 0.4;
        PAIR_RESTITUTION + (1.0 - PAIR_RESTITUTION) * heat.clamp(0.0, 1.0)
    }

    /// The floor gives a piece the speed to leave, as far as the material allows.
    fn on_the_floor(&self, impact: &Impact, (solid, state): Placed) -> f32 {
        let ceiling = self.model.view.ceiling(state.pose.position, solid.radius);
        let wanted = (2.0 * GRAVITY * OVERSHOOT * ceiling).sqrt() - state.velocity.y;
        let plastic = impact.undo(Vec3::ZERO, 1.0).map_or(0.0, |push| 0.5 * push.y / solid.mass);
        (plastic / (wanted - plastic).max(plastic)).max(RESTITUTION)
    }

    fn cost(&self, impact: &Impact, a: Option<Placed>, b: Placed, impulse: Vec3) -> f32 {
        let spins = impact.spins_after(impulse).map(|square| square / (CALM_SPIN * CALM_SPIN));
        let mut cost = spins[0] * spins[0] + spins[1] * spins[1];
        for (body, impulse) in [(a, -impulse), (Some(b), impulse)] {
            let Some((solid, state)) = body else { continue };
            let velocity = state.velocity + impulse * (1.0 / solid.mass);
            let energy = 0.5 * velocity.dot(velocity) + GRAVITY * state.pose.position.y.max(0.0);
            let excess = (energy / self.model.escape - 1.5).max(0.0);
            cost += 50.0 * excess * excess;
        }
        cost
    }
}
