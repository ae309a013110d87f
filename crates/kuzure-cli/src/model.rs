//! The flags of commands that take a voxel model.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use kuzure::{JobError, Joins, Model, ModelOptions};

use crate::flags::given;
use crate::watcher::Watcher;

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
    /// Whether blocks also hold at edges and corners [default: touching; faces for JSON]
    #[arg(long, value_name = "HOW", ignore_case = true)]
    joins: Option<JoinsFlag>,
    /// Multiply all strengths [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    strength: Option<f64>,
}

impl ModelFlags {
    /// Opens a model, and passes its notes on to the user.
    pub fn open(&self, input: &Path, watcher: &Watcher) -> Result<Model, JobError> {
        let joins = self.joins.map(|joins| match joins {
            JoinsFlag::Faces => Joins::Faces,
            JoinsFlag::Touching => Joins::Touching,
        });
        let options = given(ModelOptions::default(), joins, ModelOptions::joins);
        let options = given(options, self.material.as_ref(), ModelOptions::material);
        let options = given(options, self.materials.as_ref(), ModelOptions::materials);
        let options = given(options, self.voxel_size, ModelOptions::voxel_size);
        let options = given(options, self.ground_level, ModelOptions::ground_level);
        let options = given(options, self.strength, ModelOptions::strength);
        let model = Model::open(input, &options, watcher)?;
        model.notes().iter().for_each(|note| watcher.note(note));
        Ok(model)
    }
}
