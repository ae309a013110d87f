//! How a file becomes a model.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use kuzure_files::model::{VOXEL_SIZES, apply_materials, find_material};
use kuzure_voxel::{Joins, Model, Role};

use crate::JobError;

const STRENGTHS: RangeInclusive<f64> = 1e-6..=1e9;

/// How a file becomes a [`Model`](crate::Model). What is not set is the file's own.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelOptions {
    material: Option<String>,
    pub(super) materials: Option<PathBuf>,
    voxel_size: Option<f64>,
    ground_level: Option<i32>,
    joins: Option<Joins>,
    strength: Option<f64>,
}

impl ModelOptions {
    /// Makes every block of one material, such as `wood`.
    pub fn material(self, name: impl Into<String>) -> Self {
        Self { material: Some(name.into()), ..self }
    }

    /// A TOML or JSON file that defines materials, and gives them to block names or palette
    /// indices. It wins over [`ModelOptions::material`].
    pub fn materials(self, file: impl Into<PathBuf>) -> Self {
        Self { materials: Some(file.into()), ..self }
    }

    /// The edge of a voxel in metres. A Minecraft block is 1 m. A `.vox` voxel is by default a
    /// round size that keeps the model within 32 m, and at most 1 m.
    pub fn voxel_size(self, metres: f64) -> Self {
        Self { voxel_size: Some(metres), ..self }
    }

    /// The layer that stands on the ground. What is below it is ground. By default it is the
    /// lowest layer, and for a structure file y = 0.
    pub fn ground_level(self, y: i32) -> Self {
        Self { ground_level: Some(y), ..self }
    }

    /// Which voxels are bonded. By default those of a structure file need to share a face, and
    /// those of other files only to touch.
    pub fn joins(self, joins: Joins) -> Self {
        Self { joins: Some(joins), ..self }
    }

    /// Multiplies every strength of every material.
    pub fn strength(self, factor: f64) -> Self {
        Self { strength: Some(factor), ..self }
    }

    pub(super) fn check(&self) -> Result<(), JobError> {
        let limits = [
            ("voxel size", self.voxel_size, VOXEL_SIZES, " m"),
            ("strength factor", self.strength, STRENGTHS, ""),
        ];
        for (what, value, range, unit) in limits {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                let (least, most) = range.into_inner();
                return Err(JobError::new(format!(
                    "the {what} must be from {least} to {most}{unit}, not {value}"
                )));
            }
        }
        Ok(())
    }

    /// Changes a model, and gives the keys of the materials file that named no block.
    pub(super) fn apply(&self, model: &mut Model) -> Result<Vec<String>, JobError> {
        let before = (model.grid.palette().to_vec(), model.materials.clone());
        let idle = self.assign(model)?;
        // Blocks of a structure file have no colour but their material's.
        for (block, old) in model.grid.palette_mut().iter_mut().zip(&before.0) {
            if old.name == before.1[old.material].name {
                block.color = model.materials[block.material].color;
            }
        }
        model.materials.strengthen(self.strength.unwrap_or(1.0));
        model.voxel_size = self.voxel_size.unwrap_or(model.voxel_size);
        model.joins = self.joins.unwrap_or(model.joins);

        let grid = &model.grid;
        let carries = |id| grid.block(id).role == Role::Structural;
        model.anchors.retain(|&cell| grid.get(cell).is_some_and(carries));
        if self.ground_level.is_none() && (self.materials.is_none() || model.order.is_some()) {
            return Ok(idle);
        }
        // A materials file may have changed which blocks carry load, and so the lowest of them.
        let layers = || grid.voxels().filter(|&(_, id)| carries(id)).map(|([_, y, _], _)| y);
        let (low, high) = (layers().min().unwrap_or(0), layers().max().unwrap_or(0));
        model.ground_level = match self.ground_level {
            Some(level) if !(low.min(0)..=high).contains(&level) => {
                return Err(JobError::new(format!(
                    "the ground level {level} is outside the model, whose layers are {low} to {high}"
                )));
            }
            level => level.unwrap_or(low),
        };
        Ok(idle)
    }

    fn assign(&self, model: &mut Model) -> Result<Vec<String>, JobError> {
        let read = |path: &PathBuf| Ok((path.display().to_string(), kuzure_files::read(path)?));
        let file = self.materials.as_ref().map(read).transpose().map_err(JobError::file)?;
        let apply_file = |model: &mut Model| match &file {
            Some((name, bytes)) => apply_materials(name, bytes, model).map_err(JobError::file),
            None => Ok(Vec::new()),
        };
        // The file goes both first and last: it may define the one material, and it overrides it.
        if let Some(name) = &self.material {
            apply_file(model)?;
            let id = find_material(&model.materials, name).map_err(JobError::new)?;
            model.grid.palette_mut().iter_mut().for_each(|block| block.material = id);
        }
        apply_file(model)
    }
}
