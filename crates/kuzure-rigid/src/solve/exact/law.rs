//! The contact law of `exact`: each point is a very stiff, implicit spring with Coulomb friction.

use kuzure_core::math::Vec3;

use crate::body::State;
use crate::solve::Step;
use crate::tuning::{DRIFT_SHARE, EXACT_RECOVERY};

/// The terms of the law for one island.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Law {
    /// The speed in m/s at which a point gives way to an impulse of 1 N·s.
    pub compliance: f64,
    /// The most speed that any body gains from its load in a step.
    pub kick: f64,
    /// The speed at which the springs push with four times the island's weight.
    spring_limit: f64,
    dt: f64,
}

impl Law {
    pub fn new(states: impl Iterator<Item = State>, step: &Step) -> Self {
        let (dt, down) = (f64::from(step.dt), step.gravity.normalized());
        let (mut mass, mut weight, mut kick, mut count) = (0.0, 0.0, 0.0_f64, 0.0_f32);
        let (mut lightest, mut thinnest) = (f32::MAX, f32::MAX);
        let (mut top, mut bottom) = (f32::MAX, f32::MIN);
        for state @ State { place, rest, direct, .. } in states {
            let force = state.weight(step.gravity).to_f64().length();
            (mass, weight, count) = (mass + f64::from(direct.mass), weight + force, count + 1.0);
            kick = kick.max(force / f64::from(direct.mass) * dt);
            (lightest, thinnest) =
                (lightest.min(direct.mass), thinnest.min(rest.tolerance / DRIFT_SHARE));
            let depth = Vec3::dot(place.position, down);
            (top, bottom) = (top.min(depth), bottom.max(depth));
        }
        // A column's resistance to buckling falls with the cube of its levels. The cap leaves the
        // lightest body six digits of `f64`.
        let levels = f64::from(count.min(1.0 + (bottom - top) / thinnest));
        let stiffness =
            ((levels * levels * levels / 10.0).max(1e3) * mass).min(1e10 * f64::from(lightest));
        Self { compliance: 1.0 / stiffness, kick, spring_limit: 4.0 * weight * dt / stiffness, dt }
    }

    /// How fast a point may close, or if negative, must open. `impulse` is what it bore last.
    ///
    /// An overlap that no load could have made is not pushed out: that would put a wedged body under
    /// enormous stress, and make a stack that `soft` had let sag leap. There the spring counts as
    /// compressed by just what it bore.
    #[inline]
    pub fn allowance(&self, gap: f32, impulse: f64) -> f64 {
        let closing = f64::from(gap) / self.dt;
        match EXACT_RECOVERY * closing {
            _ if gap > 0.0 => closing,
            spring if spring >= -self.spring_limit => spring,
            _ => -(self.compliance * impulse).min(self.spring_limit),
        }
    }
}
