//! What holds throughout one step.

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Vec3;

use crate::settings::Solver;
use crate::tuning::{MIN_SUBSTEPS, SUBSTEP_RATE};

#[derive(Clone, Copy, Debug)]
pub(crate) struct StepContext {
    /// In seconds.
    pub dt: f32,
    /// The step before this one, in seconds, or 0.
    pub last_dt: f32,
    /// The longest base substep that the world has taken, with this step's, in seconds. It sets the
    /// stiffness of `soft`: a spring that stiffened in a short step would throw the load that it
    /// bears.
    pub longest_substep: f32,
    /// In m/s². It has no z in a planar world.
    pub gravity: Vec3,
    pub planar: bool,
    pub simd_level: SimdLevel,
    pub solver: Solver,
    /// The steps before this one.
    pub count: u64,
}

impl StepContext {
    /// The substeps of `soft`, unless an island is given more.
    pub fn base_substeps(&self) -> u16 {
        base_substeps(self.dt)
    }

    /// This step's substep as a fraction of the longest. It is 1 while the step does not vary.
    pub fn substep_fraction(&self) -> f32 {
        base_substep(self.dt) / self.longest_substep
    }
}

/// The base substeps of a step of `dt` seconds.
pub(crate) fn base_substeps(dt: f32) -> u16 {
    // A step that is a whole number of substeps but for rounding gets no extra one.
    ((dt * SUBSTEP_RATE - 0.05).ceil() as u32).max(MIN_SUBSTEPS) as u16
}

/// The length of each, in seconds.
pub(crate) fn base_substep(dt: f32) -> f32 {
    dt / f32::from(base_substeps(dt))
}
