//! How a collapse starts, and how long it runs.

use kuzure_collapse::simulation::{Blast, DT};
use kuzure_scenes::collapse::Trigger;
use kuzure_voxel::{Grid, Region};

use crate::{Diffusion, JobError, Outputs, Settings};

/// The most steps: ten minutes.
const MAX_STEPS: u64 = 36_000;

/// The most bodies that may be asked for.
const MAX_PIECES: usize = 1_000_000;

/// How to [`collapse`](crate::collapse) a model. By default only its own weight acts on it, it runs
/// until everything is at rest or for 12 s, and nothing is written.
///
/// Cells are the model's own, with y up.
#[derive(Clone, Debug)]
#[must_use]
pub struct CollapseOptions {
    pub(super) trigger: Trigger,
    seconds: Option<f64>,
    pub(super) pieces: usize,
    pub(super) settings: Settings,
    pub(super) outputs: Outputs,
    pub(super) diffusion: Option<Diffusion>,
}

impl Default for CollapseOptions {
    fn default() -> Self {
        let (trigger, seconds, settings, outputs) = Default::default();
        Self {
            trigger,
            seconds,
            pieces: kuzure_collapse::simulation::DEFAULT_MAX_BODIES,
            settings,
            outputs,
            diffusion: None,
        }
    }
}

impl CollapseOptions {
    /// Removes the voxels from one corner to another, both included.
    pub fn remove(mut self, from: [i32; 3], to: [i32; 3]) -> Self {
        let cell = |cell: [i32; 3]| {
            Region::of(cell.map(|value| value.clamp(-2 * Grid::REACH, 2 * Grid::REACH)))
        };
        self.trigger.damage.removals.push(cell(from).union(cell(to)));
        self
    }

    /// Removes the voxels whose cells lie within `radius` cells of `center`, and throws the nearby
    /// pieces that detach.
    pub fn blast(mut self, center: [f64; 3], radius: f64) -> Self {
        self.trigger.damage.blasts.push(Blast { centre: center, radius });
        self
    }

    /// Throws a wrecking ball, scaled to the model, at the foot of its tallest part.
    pub fn ball(mut self, ball: bool) -> Self {
        self.trigger.ball = ball;
        self
    }

    /// Throws the ball, at a point in cells.
    pub fn ball_at(mut self, point: [f64; 3]) -> Self {
        self.trigger.ball_at = Some(point);
        self.ball(true)
    }

    /// Throws the ball, at a speed in m/s.
    pub fn ball_speed(mut self, speed: f32) -> Self {
        self.trigger.ball_speed = Some(speed);
        self.ball(true)
    }

    /// The second at which the damage is done and the ball arrives. The default is at once.
    pub fn hit_at(mut self, seconds: f64) -> Self {
        self.trigger.hit_at = seconds;
        self
    }

    /// Varies the ball's direction.
    pub fn seed(mut self, seed: u64) -> Self {
        self.trigger.seed = seed;
        self
    }

    /// Runs for this many steps of 1/60 s. With 0, it only cracks.
    pub fn steps(self, steps: u64) -> Self {
        self.seconds(steps as f64 * f64::from(DT))
    }

    /// Runs for the whole number of steps that is nearest to this time.
    pub fn seconds(self, seconds: f64) -> Self {
        Self { seconds: Some(seconds), ..self }
    }

    /// The approximate limit on the bodies that impacts break the model into. The default is 3,000.
    pub fn pieces(self, pieces: usize) -> Self {
        Self { pieces, ..self }
    }

    /// Uses the diffusion model: voxels over either of its thresholds vanish, and count as
    /// removed. Nothing cracks or falls, so there can be no ball.
    pub fn diffusion(self, diffusion: Diffusion) -> Self {
        Self { diffusion: Some(diffusion), ..self }
    }

    crate::machine::machine_options!();

    /// What to write. A path that ends in `.vox` or `.schem` gets what still stands.
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    /// Checks the options, and returns the number of steps if that is fixed.
    pub(super) fn validate(&self) -> Result<Option<u64>, JobError> {
        let refuse = |message: String| Err(JobError::new(message));
        if !(1..=MAX_PIECES).contains(&self.pieces) {
            return refuse(format!("pieces must be from 1 to {MAX_PIECES}, not {}", self.pieces));
        }
        if self.diffusion.is_some() && self.trigger.ball {
            return refuse("the diffusion model has no blows, so it cannot take the ball".into());
        }
        for Blast { centre, radius } in &self.trigger.damage.blasts {
            if !centre.iter().chain([radius]).all(|value| value.abs() <= 1e9) || *radius < 0.0 {
                return refuse("a blast needs a finite centre, and a radius of 0 or more".into());
            }
        }
        let Trigger { ball_at, ball_speed, hit_at, .. } = self.trigger;
        if !ball_at.iter().flatten().all(|value| value.abs() <= f64::from(Grid::REACH)) {
            return refuse("the ball must be aimed at a finite point".into());
        }
        if let Some(speed) = ball_speed.filter(|speed| !(1.0..=1000.0).contains(speed)) {
            return refuse(format!("the ball's speed must be from 1 to 1000 m/s, not {speed}"));
        }
        let end = self.seconds.unwrap_or(MAX_STEPS as f64 * f64::from(DT));
        if hit_at != 0.0 && !(0.0..=end).contains(&hit_at) {
            return refuse(format!("the hit must come from 0 to {end:.2} s, not at {hit_at}"));
        }
        if self.diffusion.is_some() && hit_at != 0.0 {
            return refuse("the diffusion model has no clock, so it cannot time a hit".into());
        }
        let Some(seconds) = self.seconds else { return Ok(None) };
        match (seconds / f64::from(DT)).round() as u64 {
            _ if seconds.is_nan() || seconds < 0.0 => {
                refuse(format!("seconds must be 0 or more, not {seconds}"))
            }
            steps @ ..=MAX_STEPS => Ok(Some(steps)),
            _ => refuse(format!("a collapse can last at most {MAX_STEPS} steps, or 600 s")),
        }
    }
}
