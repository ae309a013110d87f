//! A model's collapse from its damage to its end, with an optional recording.

mod recorder;

use std::io;

use kuzure_collapse::simulation::{Collapse, CollapseError, DT, Damage};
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
    /// The point that the ball is aimed at, in cells.
    pub ball_at: Option<[f64; 3]>,
    /// In m/s.
    pub ball_speed: Option<f32>,
    /// When the damage is done and the ball arrives, in seconds.
    pub hit_at: f64,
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
        let step_at = |seconds: f64| (seconds / f64::from(DT)).round() as u64;
        let (hit, mut ball) = (step_at(trigger.hit_at), None);
        let cue = |collapse: &mut Collapse, step| {
            match step {
                _ if step == hit => collapse.hit(&trigger.damage, progress)?,
                0 => collapse.crack(progress)?,
                _ => {}
            }
            if step == 0 && trigger.ball {
                let Trigger { ball_at: at, ball_speed: speed, seed, .. } = *trigger;
                ball = ball::thrown_at_building(collapse, ball::BallThrow { at, speed, seed });
            }
            let thrown = ball.take_if(|(_, flight)| step + step_at(f64::from(*flight)) >= hit);
            thrown.map_or(Ok(()), |(body, _)| collapse.add_projectile(body))
        };
        collapse.simulate((steps, hit), progress, cue, |collapse| record_frame(recorder, collapse))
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
