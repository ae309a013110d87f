//! What holds throughout one step.

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Vec3;

use crate::settings::Solver;
use crate::tuning::{MIN_SUBSTEPS, SUBSTEP_RATE};

#[derive(Clone, Copy, Debug)]
pub(crate) struct StepContext {
    /// In seconds.
    pub dt: f32,
    /// In m/s². It has no z in a planar world.
    pub gravity: Vec3,
    pub planar: bool,
    pub simd_level: SimdLevel,
    pub solver: Solver,
}

impl StepContext {
    /// The substeps of `soft`, unless an island is given more.
    pub fn base_substeps(&self) -> u16 {
        // A step that is a whole number of substeps but for rounding gets no extra one.
        ((self.dt * SUBSTEP_RATE - 0.05).ceil() as u32).max(MIN_SUBSTEPS) as u16
    }
}
