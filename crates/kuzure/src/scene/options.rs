//! How an input becomes a scene.

use crate::JobError;

/// The most pieces that may be asked for.
const MAX_PIECES: usize = 1_000_000;

/// The sizes of voxel, in metres, that single precision and the contact tolerances can serve.
const VOXEL_SIZES: std::ops::RangeInclusive<f64> = 0.001..=100.0;

/// How an input becomes a [`Scene`](crate::Scene).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SceneOptions {
    pub(super) pieces: Option<usize>,
    pub(super) voxel_size: Option<f64>,
    pub(super) seed: u64,
    pub(super) ball: bool,
    pub(super) overrides: Vec<(String, String)>,
}

impl SceneOptions {
    /// The most moving bodies in a model or a built-in scene. A model gets 3,000 by default.
    pub fn pieces(self, pieces: usize) -> Self {
        Self { pieces: Some(pieces), ..self }
    }

    /// The edge of a voxel in metres. The default is that of
    /// [`ModelOptions::voxel_size`](crate::ModelOptions::voxel_size).
    pub fn voxel_size(self, metres: f64) -> Self {
        Self { voxel_size: Some(metres), ..self }
    }

    /// Chooses another take of whatever is random: the pile, and the line of the ball.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Throws a wrecking ball at the bodies. It is the last body, and is named `ball`.
    pub fn ball(self, ball: bool) -> Self {
        Self { ball, ..self }
    }

    /// Overrides a dotted scene key, such as `solver.type` or `bodies.0.mass`. The value is TOML,
    /// JSON or a bare word.
    pub fn set(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.overrides.push((key.into(), value.into()));
        self
    }

    pub(super) fn check(&self) -> Result<(), JobError> {
        if let Some(pieces) = self.pieces.filter(|pieces| !(1..=MAX_PIECES).contains(pieces)) {
            return Err(JobError::new(format!(
                "pieces must be from 1 to {MAX_PIECES}, not {pieces}"
            )));
        }
        if let Some(size) = self.voxel_size.filter(|size| !VOXEL_SIZES.contains(size)) {
            let (least, most) = VOXEL_SIZES.into_inner();
            return Err(JobError::new(format!(
                "the voxel size must be from {least} to {most} m, not {size}"
            )));
        }
        Ok(())
    }
}
