//! How an input becomes a scene.

use kuzure_scenes::scene::BuildOptions;

/// How an input becomes a [`Scene`](crate::Scene).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SceneOptions {
    pub(super) build: BuildOptions,
    pub(super) ball: bool,
}

impl SceneOptions {
    /// The most moving bodies in a model or a built-in scene. A model gets 3,000 by default.
    pub fn pieces(self, pieces: usize) -> Self {
        Self { build: BuildOptions { pieces: Some(pieces), ..self.build }, ..self }
    }

    /// The edge of a voxel in metres. The default is that of
    /// [`ModelOptions::voxel_size`](crate::ModelOptions::voxel_size).
    pub fn voxel_size(self, metres: f64) -> Self {
        Self { build: BuildOptions { voxel_size: Some(metres), ..self.build }, ..self }
    }

    /// The seed of everything random, such as the pile and the direction of the ball.
    pub fn seed(self, seed: u64) -> Self {
        Self { build: BuildOptions { seed, ..self.build }, ..self }
    }

    /// Throws a wrecking ball at the bodies. It is the last body, and is named `ball`.
    pub fn ball(self, ball: bool) -> Self {
        Self { ball, ..self }
    }

    /// Overrides a dotted scene key, such as `solver.type` or `bodies.0.mass`. The value is TOML,
    /// JSON or a bare word.
    pub fn set(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.build.overrides.push((key.into(), value.into()));
        self
    }
}
