//! How a file becomes a model.

use std::path::PathBuf;

use kuzure_scenes::model::ModelOverrides;
use kuzure_voxel::Joins;

/// How a file becomes a [`Model`](crate::Model). What is not set is the file's own.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelOptions(pub(super) ModelOverrides);

impl ModelOptions {
    /// Makes every block of one material, such as `wood`.
    pub fn material(self, name: impl Into<String>) -> Self {
        Self(ModelOverrides { material: Some(name.into()), ..self.0 })
    }

    /// A TOML or JSON file that defines materials, and gives them to block names or palette
    /// indices. It takes precedence over [`ModelOptions::material`].
    pub fn materials(self, file: impl Into<PathBuf>) -> Self {
        Self(ModelOverrides { materials: Some(file.into()), ..self.0 })
    }

    /// The edge of a voxel in metres. A Minecraft block is 1 m. A `.vox` voxel is by default a
    /// round size that keeps the model within 32 m, and at most 1 m.
    pub fn voxel_size(self, metres: f64) -> Self {
        Self(ModelOverrides { voxel_size: Some(metres), ..self.0 })
    }

    /// The layer that stands on the ground. What is below it is ground. By default it is the
    /// lowest layer, and for a structure file y = 0.
    pub fn ground_level(self, y: i32) -> Self {
        Self(ModelOverrides { ground_level: Some(y), ..self.0 })
    }

    /// Which voxels are bonded. By default those of a structure file need to share a face, and
    /// those of other files only to touch.
    pub fn joins(self, joins: Joins) -> Self {
        Self(ModelOverrides { joins: Some(joins), ..self.0 })
    }

    /// Multiplies every strength of every material.
    pub fn strength(self, factor: f64) -> Self {
        Self(ModelOverrides { strength: Some(factor), ..self.0 })
    }
}
