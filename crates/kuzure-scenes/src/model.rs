//! Applies a user's options to a voxel model.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use kuzure_files::model::{VOXEL_SIZES, apply_materials, find_material};
use kuzure_voxel::{Joins, Model, Role};

use crate::Error;

/// The allowed factors on strength.
const STRENGTHS: RangeInclusive<f64> = 1e-6..=1e9;

/// The most names that a warning lists. The rest are only counted.
const NAMES_SHOWN: usize = 8;

/// The fields of `kuzure::ModelOptions`. `None` keeps the file's own value.
#[derive(Clone, Debug, Default)]
pub struct ModelOverrides {
    /// One material for every block.
    pub material: Option<String>,
    /// A file that defines materials and assigns them to blocks.
    pub materials: Option<PathBuf>,
    /// The edge of a voxel, in metres.
    pub voxel_size: Option<f64>,
    /// The layer that stands on the ground.
    pub ground_level: Option<i32>,
    /// Which voxels are bonded.
    pub joins: Option<Joins>,
    /// A factor on every strength.
    pub strength: Option<f64>,
}

impl ModelOverrides {
    /// Checks the ranges.
    pub fn validate(&self) -> Result<(), Error> {
        let limits = [
            ("voxel size", self.voxel_size, VOXEL_SIZES, " m"),
            ("strength factor", self.strength, STRENGTHS, ""),
        ];
        for (name, value, range, unit) in limits {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                let (min, max) = range.into_inner();
                return Err(Error::Invalid(format!(
                    "the {name} must be from {min} to {max}{unit}, not {value}"
                )));
            }
        }
        Ok(())
    }

    /// Changes a model, and returns warnings for the user.
    pub fn apply(&self, model: &mut Model) -> Result<Vec<String>, Error> {
        let (old_palette, old_materials) = (model.grid.palette().to_vec(), model.materials.clone());
        let unused_keys = self.assign_materials(model)?;
        // Blocks of a structure file have no colour but their material's.
        for (block, old) in model.grid.palette_mut().iter_mut().zip(&old_palette) {
            if old.name == old_materials[old.material].name {
                block.color = model.materials[block.material].color;
            }
        }
        model.materials.strengthen(self.strength.unwrap_or(1.0));
        model.voxel_size = self.voxel_size.unwrap_or(model.voxel_size);
        model.joins = self.joins.unwrap_or(model.joins);

        self.update_supports(model)?;

        let notes = [
            ("unknown blocks are guessed at by their names", &model.unknown),
            ("these keys of the materials file name no block of the model", &unused_keys),
        ];
        let notes = notes.into_iter().filter(|(_, names)| !names.is_empty());
        Ok(notes.map(|(text, names)| format!("{text}: {}", list_names(names))).collect())
    }

    /// Drops the anchors that carry no load, and sets the ground level.
    fn update_supports(&self, model: &mut Model) -> Result<(), Error> {
        let grid = &model.grid;
        let is_structural = |id| grid.block(id).role == Role::Structural;
        model.anchors.retain(|&cell| grid.get(cell).is_some_and(is_structural));
        if self.ground_level.is_none() && (self.materials.is_none() || model.order.is_some()) {
            return Ok(());
        }
        // A materials file may have changed which blocks carry load, and so the lowest of them.
        let layers = || grid.voxels().filter(|&(_, id)| is_structural(id)).map(|([_, y, _], _)| y);
        let (low, high) = (layers().min().unwrap_or(0), layers().max().unwrap_or(0));
        model.ground_level = match self.ground_level {
            Some(level) if !(low.min(0)..=high).contains(&level) => {
                return Err(Error::Invalid(format!(
                    "the ground level {level} is outside the model, whose layers are {low} to {high}"
                )));
            }
            level => level.unwrap_or(low),
        };
        Ok(())
    }

    /// Returns the keys of the materials file that name no block.
    fn assign_materials(&self, model: &mut Model) -> Result<Vec<String>, Error> {
        let read = |path: &PathBuf| {
            kuzure_files::read(path).map(|bytes| (path.display().to_string(), bytes))
        };
        let file = self.materials.as_ref().map(read).transpose()?;
        let apply_file = |model: &mut Model| match &file {
            Some((name, bytes)) => apply_materials(name, bytes, model),
            None => Ok(Vec::new()),
        };
        // The file is applied twice: it may define `material`, and it takes precedence over it.
        if let Some(name) = &self.material {
            apply_file(model)?;
            let id = find_material(&model.materials, name).map_err(Error::Invalid)?;
            model.grid.palette_mut().iter_mut().for_each(|block| block.material = id);
        }
        Ok(apply_file(model)?)
    }
}

fn list_names(names: &[String]) -> String {
    let shown: Vec<_> =
        names.iter().take(NAMES_SHOWN).map(|name| name.escape_debug().to_string()).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{}, and {more} more", shown.join(", ")),
    }
}
