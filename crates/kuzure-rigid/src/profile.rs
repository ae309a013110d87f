//! Timers for the stages of a step. No result depends on them.

use std::time::Duration;

use kuzure_core::clock;

/// A stage of a step, in the order of [`NAMES`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stage {
    Colliders,
    BroadPhase,
    NarrowPhase,
    Islands,
    Sleep,
    Restitution,
    Plan,
    Solve,
    Continuous,
    Events,
}

const NAMES: [&str; 10] = [
    "colliders",
    "broad_phase",
    "narrow_phase",
    "islands",
    "sleep",
    "restitution",
    "plan",
    "solve",
    "continuous",
    "events",
];

/// Where the time of a world's steps went. See [`World::set_profiling`](crate::World::set_profiling).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    steps: u64,
    stages: [Duration; NAMES.len()],
    serial: Duration,
    slowest: Duration,
    /// The clock at the start of this step, and at the end of its last stage.
    step_start: Duration,
    stage_start: Duration,
}

impl Profile {
    /// How many steps were timed.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The name of each stage, in the order of a step, and its mean time a step in milliseconds.
    pub fn stage_ms(&self) -> impl Iterator<Item = (&'static str, f64)> {
        NAMES.into_iter().zip(self.stages.map(|sum| self.mean_ms(sum)))
    }

    /// The mean time a step, in milliseconds, in work that only one thread can do. It means the same
    /// at any number of threads.
    pub fn serial_ms(&self) -> f64 {
        self.mean_ms(self.serial)
    }

    /// The time of the longest step, in milliseconds.
    pub fn slowest_step_ms(&self) -> f64 {
        1e3 * self.slowest.as_secs_f64()
    }

    fn mean_ms(&self, sum: Duration) -> f64 {
        1e3 * sum.as_secs_f64() / self.steps.max(1) as f64
    }
}

/// A world's profile, while it is kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profiler(pub Option<Profile>);

impl Profiler {
    pub fn begin_step(&mut self) {
        if let Some(profile) = &mut self.0 {
            profile.step_start = clock::now();
            profile.stage_start = profile.step_start;
        }
    }

    /// Gives a stage the time since the last one ended.
    #[inline]
    pub fn end_stage(&mut self, stage: Stage) {
        if let Some(profile) = &mut self.0 {
            let start = std::mem::replace(&mut profile.stage_start, clock::now());
            profile.stages[stage as usize] += profile.stage_start - start;
        }
    }

    /// `parallel` is the part of the step that threads could share.
    pub fn end_step(&mut self, parallel: Duration) {
        if let Some(profile) = &mut self.0 {
            let whole = profile.stage_start - profile.step_start;
            profile.steps += 1;
            profile.serial += whole.saturating_sub(parallel);
            profile.slowest = profile.slowest.max(whole);
        }
    }
}
