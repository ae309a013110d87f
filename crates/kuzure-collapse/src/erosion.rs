//! Collapse by the diffusion model, in which overloaded voxels vanish and nothing falls.

use std::collections::VecDeque;

use kuzure_core::lanes::SimdLevel;
use kuzure_core::progress::{Cancelled, Progress};
use kuzure_rigid::{World, executor_of};
use kuzure_statics::diffusion::{Field, Params};
use kuzure_voxel::{Cell, Model};

use crate::tuning::{MAX_EROSION_STEPS, MAX_STEPS_PER_SWEEP, REST_STEPS};

/// The voxels that the diffusion model removes, spread over the steps of an animation.
#[derive(Clone, Debug)]
pub struct ErosionSchedule {
    /// Each cell that is still to be removed, with its step, in order.
    removals: VecDeque<(u64, Cell)>,
    steps: u64,
}

impl ErosionSchedule {
    /// Runs the diffusion model to its end, with the threads and SIMD level of `world`. Without
    /// `steps`, the length follows from the number of sweeps, with a pause at each end.
    pub fn new(
        model: &Model,
        params: Params,
        world: &World,
        steps: Option<u64>,
        progress: &dyn Progress,
    ) -> Result<Self, Cancelled> {
        let simd = SimdLevel::new(world.simd()).unwrap_or_default();
        let mut field = Field::new(model, params).on(executor_of(world).clone(), simd);
        let removed = field.erode(progress, |_, _| ())?.removed;

        // The sweeps before the first failure have nothing to show.
        let [first, last] =
            [removed.first(), removed.last()].map(|end| end.map_or(0, |&(sweep, _)| sweep));
        let sweeps = last + 1 - first;
        let span = steps.unwrap_or(MAX_EROSION_STEPS.min(MAX_STEPS_PER_SWEEP * sweeps));
        let pause = if steps.is_some() { 0 } else { REST_STEPS };
        let removals = (removed.into_iter())
            .map(|(sweep, cell)| (pause + 1 + (sweep - first) * span / sweeps, cell));
        Ok(Self { removals: removals.collect(), steps: span + 2 * pause })
    }

    /// The length of the animation, in steps.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The step of the next removal, if any is left.
    pub fn next_step(&self) -> Option<u64> {
        self.removals.front().map(|&(step, _)| step)
    }

    /// Takes the cells that are due by a step, counted from 1. By the last step, all are.
    pub fn take_due(&mut self, step: u64) -> impl Iterator<Item = Cell> {
        let count = self.removals.partition_point(|&(due, _)| due.min(self.steps) <= step);
        self.removals.drain(..count).map(|(_, cell)| cell)
    }
}
