//! How a collapse starts, and how long it runs.

use kuzure_collapse::show::{Blast, DT, Damage};
use kuzure_voxel::{Grid, Region};

use crate::{Diffusion, JobError, Outputs, Settings};

/// The most steps: ten minutes.
const MAX_STEPS: u64 = 36_000;

/// The most bodies that may be asked for.
const MAX_PIECES: usize = 1_000_000;

/// How to [`collapse`](crate::collapse) a model. By default only its own weight acts on it, it runs
/// until all is still or for 12 s, and nothing is written.
///
/// Cells are the model's own, with y up.
#[derive(Clone, Debug)]
#[must_use]
pub struct CollapseOptions {
    pub(super) damage: Damage,
    seconds: Option<f64>,
    pub(super) pieces: usize,
    pub(super) settings: Settings,
    pub(super) outputs: Outputs,
    pub(super) diffusion: Option<Diffusion>,
}

impl Default for CollapseOptions {
    fn default() -> Self {
        let (damage, seconds, settings, outputs) = Default::default();
        Self { damage, seconds, pieces: 3000, settings, outputs, diffusion: None }
    }
}

impl CollapseOptions {
    /// Removes the voxels from one corner to another, both included.
    pub fn remove(mut self, from: [i32; 3], to: [i32; 3]) -> Self {
        let cell =
            |cell: [i32; 3]| Region::of(cell.map(|it| it.clamp(-2 * Grid::REACH, 2 * Grid::REACH)));
        self.damage.removals.push(cell(from).union(cell(to)));
        self
    }

    /// Removes the voxels whose cells lie within `radius` cells of `center`, and throws what that
    /// loosens nearby.
    pub fn blast(mut self, center: [f64; 3], radius: f64) -> Self {
        self.damage.blasts.push(Blast { centre: center, radius });
        self
    }

    /// Throws a wrecking ball, scaled to the model, at the foot of its tallest part.
    pub fn ball(mut self, ball: bool) -> Self {
        self.damage.ball = ball;
        self
    }

    /// Chooses another line for the ball.
    pub fn seed(mut self, seed: u64) -> Self {
        self.damage.seed = seed;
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

    /// About the most bodies that blows break the model into. The default is 3,000.
    pub fn pieces(self, pieces: usize) -> Self {
        Self { pieces, ..self }
    }

    /// Judges by the diffusion model: voxels over either of its thresholds vanish, and count as
    /// removed. Nothing cracks or falls, so there can be no ball.
    pub fn diffusion(self, diffusion: Diffusion) -> Self {
        Self { diffusion: Some(diffusion), ..self }
    }

    crate::machine::machine_options!();

    /// What to write. A path that ends in `.vox` or `.schem` gets what still stands.
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    /// The number of steps, if it is fixed, once all the options are known to be sound.
    pub(super) fn check(&self) -> Result<Option<u64>, JobError> {
        let refuse = |cause: String| Err(JobError::new(cause));
        if !(1..=MAX_PIECES).contains(&self.pieces) {
            return refuse(format!("pieces must be from 1 to {MAX_PIECES}, not {}", self.pieces));
        }
        if self.diffusion.is_some() && self.damage.ball {
            return refuse("the diffusion model has no blows, so it cannot take the ball".into());
        }
        for Blast { centre, radius } in &self.damage.blasts {
            if !centre.iter().chain([radius]).all(|it| it.abs() <= 1e9) || *radius < 0.0 {
                return refuse("a blast needs a finite centre, and a radius of 0 or more".into());
            }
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
