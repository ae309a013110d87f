//! A model's collapse from its damage to its end, with an optional recording.

mod recorder;

use std::io;

use kuzure_collapse::simulation::{Collapse, CollapseError, Damage};
use kuzure_core::frames::Recording;
use kuzure_core::progress::Progress;
use kuzure_statics::diffusion::Params;

use crate::ball;
pub(crate) use recorder::Recorder;

/// What starts a collapse.
#[derive(Clone, Debug, Default)]
pub struct Trigger {
    /// The voxels to remove.
    pub damage: Damage,
    /// Whether to throw the wrecking ball.
    pub ball: bool,
    /// Chooses the ball's bearing.
    pub seed: u64,
}

/// A collapse, and its recording if an output needs one.
pub struct CollapseRun<'a> {
    /// The simulation.
    pub collapse: Collapse<'a>,
    pub(crate) recorder: Option<Recorder>,
}

impl<'a> CollapseRun<'a> {
    /// A run that records nothing.
    pub fn new(collapse: Collapse<'a>) -> Self {
        Self { collapse, recorder: None }
    }

    /// Appends the present state, and every later step, to a recording that has begun.
    pub fn record(&mut self, recording: Recording) -> io::Result<()> {
        self.recorder.insert(Recorder::new(&self.collapse, recording)).frame(&mut self.collapse)
    }

    /// The frames so far.
    pub fn recording(&self) -> Option<&Recording> {
        self.recorder.as_ref().map(|recorder| &recorder.recording)
    }

    /// Applies the trigger and simulates by the frame model. Returns the number of steps.
    pub fn simulate(
        &mut self,
        trigger: &Trigger,
        steps: Option<u64>,
        progress: &dyn Progress,
    ) -> Result<u64, CollapseError> {
        let Self { collapse, recorder } = self;
        collapse.remove(&trigger.damage);
        collapse.crack(progress)?;
        collapse.throw_fragments(&trigger.damage)?;
        if trigger.ball
            && let Some(ball) = ball::thrown_at_building(collapse, trigger.seed)
        {
            collapse.add_projectile(ball)?;
        }
        collapse.simulate(steps, progress, |collapse| record_frame(recorder, collapse))
    }

    /// Applies the damage and erodes by the diffusion model. Returns the number of steps.
    pub fn erode(
        &mut self,
        damage: &Damage,
        params: Params,
        steps: Option<u64>,
        progress: &dyn Progress,
    ) -> Result<u64, CollapseError> {
        let Self { collapse, recorder } = self;
        collapse.remove(damage);
        collapse.erode(params, steps, progress, |collapse| record_frame(recorder, collapse))
    }
}

fn record_frame(recorder: &mut Option<Recorder>, collapse: &mut Collapse) -> io::Result<()> {
    recorder.as_mut().map_or(Ok(()), |recorder| recorder.frame(collapse))
}
