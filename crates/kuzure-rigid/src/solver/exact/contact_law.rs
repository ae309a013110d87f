//! The contact law of `exact`: each point is a very stiff, implicit spring with Coulomb friction.

use kuzure_core::math::Vec3;

use crate::dynamics::body::BodyState;
use crate::solver::set::SolverSet;
use crate::step::StepContext;
use crate::tuning::{EXACT_BIAS, PATCH_STIFFNESS, RECYCLE_FRACTION};

/// The terms of the law for one island.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactLaw {
    /// The speed in m/s at which a point yields to an impulse of 1 N·s.
    pub compliance: f64,
    /// The most speed that any body gains from its load in a step.
    pub load_velocity: f64,
    /// The speed at which the springs push with four times the island's weight.
    spring_limit: f64,
    /// Whether each spring rests at its last impulse, so that the forces change as little as they can.
    is_preloaded: bool,
    dt: f64,
}

impl ContactLaw {
    pub fn new(states: impl Iterator<Item = BodyState>, step: &StepContext) -> Self {
        let (dt, down) = (f64::from(step.dt), step.gravity.normalized());
        let (mut total_mass, mut weight, mut load_velocity, mut count) =
            (0.0, 0.0, 0.0_f64, 0.0_f32);
        let (mut lightest, mut thinnest) = (f32::MAX, f32::MAX);
        let (mut top, mut bottom) = (f32::MAX, f32::MIN);
        for state @ BodyState { pose, activity, mass, .. } in states {
            let force = state.weight(step.gravity).to_f64().length();
            (total_mass, weight, count) =
                (total_mass + f64::from(mass.mass), weight + force, count + 1.0);
            load_velocity = load_velocity.max(force / f64::from(mass.mass) * dt);
            (lightest, thinnest) = (
                lightest.min(mass.mass),
                thinnest.min(activity.recycle_distance / RECYCLE_FRACTION),
            );
            let depth = Vec3::dot(pose.position, down);
            (top, bottom) = (top.min(depth), bottom.max(depth));
        }
        // A column's resistance to buckling falls with the cube of its levels. The cap leaves the
        // lightest body six digits of `f64`.
        let levels = f64::from(count.min(1.0 + (bottom - top) / thinnest));
        let stiffness = ((levels * levels * levels / 10.0).max(1e3) * total_mass)
            .min(1e10 * f64::from(lightest));
        Self {
            compliance: 1.0 / stiffness,
            load_velocity,
            spring_limit: 4.0 * weight * dt / stiffness,
            is_preloaded: false,
            dt,
        }
    }

    /// The law of contacts that hardly yield, for a set's bodies under its accelerations.
    pub fn rigid(set: &SolverSet, step: &StepContext) -> Self {
        let dt = f64::from(step.dt);
        let inv_lightest = set.inv_mass.iter().map(|it| it.mass).fold(0.0, f32::max);
        let acceleration = set
            .acceleration
            .iter()
            .map(|it| it.linear.length())
            .fold(step.gravity.length(), f32::max);
        Self {
            compliance: f64::from(inv_lightest) / PATCH_STIFFNESS,
            load_velocity: f64::from(acceleration) * dt,
            spring_limit: f64::INFINITY,
            is_preloaded: true,
            dt,
        }
    }

    /// How fast a point may close, or if negative, must separate. `impulse` is its impulse in the
    /// last step.
    ///
    /// An overlap that no load could have made is not pushed out: that would put a wedged body
    /// under enormous stress, and make a stack that `soft` had let sag leap. There the spring
    /// counts as compressed by just its last impulse.
    #[inline]
    pub fn max_closing(&self, gap: f32, impulse: f64) -> f64 {
        let closing = f64::from(gap) / self.dt;
        match EXACT_BIAS * closing {
            _ if gap > 0.0 => closing,
            spring if !self.is_preloaded && spring >= -self.spring_limit => spring,
            _ => -(self.compliance * impulse).min(self.spring_limit),
        }
    }
}
