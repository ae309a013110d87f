//! The flags of commands that take a voxel model.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use kuzure::{JobError, Joins, Model, ModelOptions};

use crate::flags::apply_flag;
use crate::progress::TerminalProgress;

#[derive(Clone, Copy, ValueEnum)]
enum JoinsFlag {
    Faces,
    Touching,
}

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// One material for all blocks: stone, brick, wood, concrete, steel, glass, dirt, sand, ...
    #[arg(long, value_name = "NAME")]
    material: Option<String>,
    /// A TOML or JSON file that gives materials to block names or palette indices
    #[arg(long, value_name = "FILE")]
    materials: Option<PathBuf>,
    /// The edge of a voxel [default: 1, or for .vox what keeps the model within 32 m]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    voxel_size: Option<f64>,
    /// The layer that stands on the ground; all below is ground [default: the lowest; 0 for JSON]
    #[arg(long, value_name = "Y", allow_negative_numbers = true)]
    ground_level: Option<i32>,
    /// Whether blocks bond only at faces, or also at edges and corners [default: touching; faces for JSON]
    #[arg(long, value_name = "HOW", ignore_case = true)]
    joins: Option<JoinsFlag>,
    /// Multiply all strengths [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    strength: Option<f64>,
}

impl ModelFlags {
    /// Opens a model, and prints its warnings.
    pub fn open(&self, input: &Path, progress: &TerminalProgress) -> Result<Model, JobError> {
        let joins = self.joins.map(|joins| match joins {
            JoinsFlag::Faces => Joins::Faces,
            JoinsFlag::Touching => Joins::Touching,
        });
        let options = apply_flag(ModelOptions::default(), joins, ModelOptions::joins);
        let options = apply_flag(options, self.material.as_ref(), ModelOptions::material);
        let options = apply_flag(options, self.materials.as_ref(), ModelOptions::materials);
        let options = apply_flag(options, self.voxel_size, ModelOptions::voxel_size);
        let options = apply_flag(options, self.ground_level, ModelOptions::ground_level);
        let options = apply_flag(options, self.strength, ModelOptions::strength);
        let model = Model::open(input, &options, progress)?;
        model.notes().iter().for_each(|note| progress.note(note));
        Ok(model)
    }
}

/// Prints what the outputs that are models could not keep.
pub fn note_losses(model: &Model, outputs: &[impl AsRef<Path>], progress: &TerminalProgress) {
    outputs.iter().flat_map(|path| model.losses(path)).for_each(|note| progress.note(&note));
}
