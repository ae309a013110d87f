//! Chooses among the admissible impulses, so that pieces leave soon, without high speed or spin.

use kuzure_core::math::Vec3;

use crate::impulse::Impact;
use crate::proximity::MovingBody;
use crate::sampler::Sampler;
use crate::scene::{ScaledScene, median};
use crate::tuning::{
    COLUMN_RESTITUTIONS, ELASTIC_SPEED, ENERGY_COST, EXIT_SAMPLES, EXIT_SPEED, EXIT_SPIN,
    EXIT_SPIN_GROWTH, FRICTION, GENTLE_RESTITUTION, GRAVITY, MAX_ENERGY_RATIO, MAX_EXIT_ENERGY,
    MAX_EXIT_NEIGHBOURS, MAX_RESTITUTION, MAX_STAY_COST, MIN_EXIT_RESTITUTION, MIN_RESTITUTION,
    REFERENCE_SPIN,
};

pub(super) struct ImpulseSelector<'a> {
    scene: &'a ScaledScene,
    sampler: Sampler,
    /// Whether all impacts are central, with each piece in its own column.
    in_columns: bool,
    median_mass: f32,
}

impl<'a> ImpulseSelector<'a> {
    pub fn new(scene: &'a ScaledScene, sampler: Sampler, in_columns: bool) -> Self {
        let median_mass = median(scene.bodies.iter().map(|body| body.mass));
        Self { scene, sampler, in_columns, median_mass }
    }

    /// The impulse on `b`, which has `neighbours` pieces near it, and the restitution that it
    /// reverses.
    pub fn choose(
        &mut self,
        impact: &Impact,
        a: Option<MovingBody>,
        b: MovingBody,
        neighbours: usize,
    ) -> (Vec3, f32) {
        if self.in_columns {
            // The floor's impulse passes up the column without loss, and throws its top piece out.
            let random = self.sampler.between(COLUMN_RESTITUTIONS.0, COLUMN_RESTITUTIONS.1);
            let restitution =
                if a.is_some() { 1.0 } else { self.exit_restitution(impact, b).max(random) };
            return (impact.frictionless(restitution), restitution);
        }
        // Only slow impacts gain energy, so a cluster expands while its speeds stay low.
        if a.is_none()
            && b.body.hull.is_some()
            && let Some(exit) =
                (0..EXIT_SAMPLES).find_map(|sample| self.exit(impact.point, b, sample))
        {
            return exit;
        }
        let lighter = a.map_or(b.body.mass, |a| a.body.mass.min(b.body.mass));
        let elastic_speed = ELASTIC_SPEED * (self.median_mass / lighter).min(1.0).sqrt();
        let gentle = (impact.approach() / elastic_speed).clamp(GENTLE_RESTITUTION, 1.0);
        if a.is_some() || neighbours > MAX_EXIT_NEIGHBOURS {
            let (_, impulse) =
                self.cheapest(impact, gentle, |impulse| self.cost(impact, a, b, impulse));
            return (impulse, gentle);
        }

        let time_squared = (b.state.time * b.state.time) as f32;
        let cost = |impulse| {
            let stays = self
                .scene
                .exit_time(b.body, &b.state.after_impulse(b.body, impact.point, impulse))
                .is_none();
            self.cost(impact, a, b, impulse)
                + if stays { (time_squared * time_squared).min(MAX_STAY_COST) } else { 0.0 }
        };
        let exit_restitution = self.exit_restitution(impact, b);
        let mut best = (f32::INFINITY, Vec3::ZERO, 1.0);
        for restitution in [gentle, 0.5 * (gentle + exit_restitution), exit_restitution] {
            let (cost, impulse) = self.cheapest(impact, restitution, cost);
            if cost < best.0 {
                best = (cost, impulse, restitution);
            }
        }
        (best.1, best.2)
    }

    /// An impulse from the floor that throws a piece out of the view with a sampled spin, and its
    /// restitution, if friction allows it. Later samples accept more spin.
    fn exit(&mut self, point: Vec3, piece: MovingBody, sample: u32) -> Option<(Vec3, f32)> {
        let MovingBody { body, state } = piece;
        let arm = body.in_plane(point - state.pose.position);
        let rate = EXIT_SPIN * (1.0 + EXIT_SPIN_GROWTH * sample as f32);
        let spin = self.sampler.rotation_vector().normalized() * rate;
        let turn = body.angular_momentum(state.pose.rotation, spin) - state.angular_momentum;
        // The part along the arm adds no spin, so it is free to set the rise.
        let across = turn.cross(arm) * (1.0 / arm.dot(arm));
        let change_for = |rise: f32| across + arm * ((rise - state.velocity.y - across.y) / arm.y);
        let margin = self.sampler.between(EXIT_SPEED.0, EXIT_SPEED.1);
        let mut after = *state;
        for _ in 0..3 {
            let rise = (margin * self.scene.escape_speed(body, &after))
                .max(-state.velocity.y / MAX_RESTITUTION);
            after = state.after_impulse(body, point, change_for(rise) * body.mass);
        }
        let change = after.velocity - state.velocity;
        let (incoming, outgoing) = (state.velocity_of(point), after.velocity_of(point));
        let (friction, restitution) = (Vec3 { y: 0.0, ..change }, -incoming.y / outgoing.y);
        let is_possible = friction.length() <= FRICTION * change.y
            && (MIN_EXIT_RESTITUTION..=1.0).contains(&restitution)
            && friction.dot(incoming + outgoing) >= 0.0;
        let leaves = after.energy() < MAX_EXIT_ENERGY * self.scene.escape
            && self.scene.exit_time(body, &after).is_some();
        (is_possible && leaves).then_some((change * body.mass, restitution))
    }

    /// The admissible impulse of least cost, among a few that undo this restitution.
    fn cheapest(
        &self,
        impact: &Impact,
        restitution: f32,
        cost: impl Fn(Vec3) -> f32,
    ) -> (f32, Vec3) {
        let min_spin_friction = impact.min_spin_friction(restitution, self.scene.planar);
        let on_cone = min_spin_friction.normalized() * (0.999 * FRICTION);
        // Reversed friction may only speed up a slip, so the part that would brake it is removed.
        let slip = impact.slip().normalized();
        let without_braking = |friction: Vec3| friction - slip * friction.dot(slip).min(0.0);
        let frictions = [
            min_spin_friction,
            min_spin_friction * 0.5,
            on_cone,
            without_braking(min_spin_friction),
            without_braking(min_spin_friction) * 0.5,
        ];
        let frictionless = impact.frictionless(restitution);
        let others =
            frictions.into_iter().filter_map(|friction| impact.undo(friction, restitution));
        others.fold((cost(frictionless), frictionless), |best, impulse| {
            let cost = cost(impulse);
            if cost < best.0 { (cost, impulse) } else { best }
        })
    }

    /// The restitution with which the floor would throw a piece out of the view.
    fn exit_restitution(&self, impact: &Impact, MovingBody { body, state }: MovingBody) -> f32 {
        let gain = EXIT_SPEED.0 * self.scene.escape_speed(body, state) - state.velocity.y;
        (impact.approach() / (gain - impact.approach()).max(impact.approach())).max(MIN_RESTITUTION)
    }

    fn cost(&self, impact: &Impact, a: Option<MovingBody>, b: MovingBody, impulse: Vec3) -> f32 {
        let spins =
            impact.spins_after(impulse).map(|square| square / (REFERENCE_SPIN * REFERENCE_SPIN));
        // The fourth power dominates from three times the reference spin, and prevents outliers.
        let mut cost: f32 = spins.iter().map(|spin| spin * (1.0 + spin / 9.0)).sum();
        for (piece, impulse) in [(a, -impulse), (Some(b), impulse)] {
            let Some(MovingBody { body, state }) = piece else { continue };
            let velocity = state.velocity + impulse * (1.0 / body.mass);
            let energy = 0.5 * velocity.dot(velocity) + GRAVITY * state.pose.position.y.max(0.0);
            // A piece that bounces toward the horizon must climb higher, on top of its horizontal
            // speed.
            let climb = GRAVITY * self.scene.view.ceiling(state.pose.position, body.radius);
            let horizontal = Vec3 { y: 0.0, ..state.velocity };
            let is_receding = a.is_none() && climb > self.scene.escape;
            let escape = if is_receding {
                climb + 0.5 * horizontal.dot(horizontal)
            } else {
                self.scene.escape
            };
            let excess = 10.0 * (energy / escape - MAX_ENERGY_RATIO).max(0.0);
            cost += excess * excess + ENERGY_COST * energy;
        }
        cost
    }
}
