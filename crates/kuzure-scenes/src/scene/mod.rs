//! From a scene file or a voxel model to a scene's description, and from that to a world.

mod bricks;
mod changes;
mod world;

use std::ops::RangeInclusive;

use kuzure_core::progress::Progress;
use kuzure_files::scene::SceneSpec;
use kuzure_files::{FileError, words};
use kuzure_voxel::Model;

use crate::Error;
pub use bricks::ModelReport;
pub use changes::BodyChanges;
pub use world::{build_joint, build_world};

/// The most pieces that may be asked for.
const MAX_PIECES: usize = 1_000_000;

/// The voxel sizes, in metres, that single precision and the contact tolerances support.
const VOXEL_SIZES: RangeInclusive<f64> = 0.001..=100.0;

/// The fields of `kuzure::SceneOptions`.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// The most dynamic bodies in a model or a built-in scene.
    pub pieces: Option<usize>,
    /// The edge of a voxel, in metres.
    pub voxel_size: Option<f64>,
    /// The seed of everything random.
    pub seed: u64,
    /// Dotted scene keys, and the values that replace theirs.
    pub overrides: Vec<(String, String)>,
}

impl BuildOptions {
    /// Checks the ranges.
    pub fn validate(&self) -> Result<(), Error> {
        if let Some(pieces) = self.pieces.filter(|pieces| !(1..=MAX_PIECES).contains(pieces)) {
            return Err(Error::Invalid(format!(
                "pieces must be from 1 to {MAX_PIECES}, not {pieces}"
            )));
        }
        if let Some(size) = self.voxel_size.filter(|size| !VOXEL_SIZES.contains(size)) {
            let (least, most) = VOXEL_SIZES.into_inner();
            return Err(Error::Invalid(format!(
                "the voxel size must be from {least} to {most} m, not {size}"
            )));
        }
        Ok(())
    }

    /// Applies the overrides whose keys pass `filter`.
    pub fn apply_overrides(
        &self,
        spec: &mut SceneSpec,
        filter: &dyn Fn(&str) -> bool,
    ) -> Result<(), FileError> {
        let mut overrides: Vec<_> = self.overrides.iter().filter(|(key, _)| filter(key)).collect();
        // The solver's type decides which other keys it has, so it goes first.
        overrides.sort_by_key(|(key, _)| !words::same(key, "solver.type"));
        overrides.into_iter().try_for_each(|(key, value)| spec.set(key, value))
    }
}

/// A scene before overrides are applied and the wrecking ball is added.
pub struct BaseScene {
    /// The bodies, joints and settings.
    pub spec: SceneSpec,
    /// How the bricks were made, if the scene came from voxels.
    pub model: Option<ModelReport>,
    /// Whether [`BuildOptions::pieces`] applies to this kind of scene.
    pub(crate) uses_piece_count: bool,
}

impl From<SceneSpec> for BaseScene {
    fn from(spec: SceneSpec) -> Self {
        Self { spec, model: None, uses_piece_count: false }
    }
}

impl BaseScene {
    /// A scene of shards. If they are `whole`, they hold together until something hits them.
    #[cfg(feature = "unfall")]
    pub fn from_shards(shards: Vec<kuzure_rewind::Piece>, whole: bool) -> Self {
        use kuzure_files::scene::BodySpec;

        let body = |kuzure_rewind::Piece { shape, pose, color, name, skin, .. }| BodySpec {
            rotation: pose.rotation.into(),
            color: Some(color),
            name,
            skin,
            asleep: whole,
            ..BodySpec::new(shape, pose.position.into())
        };
        let bodies = shards.into_iter().map(body).collect();
        Self { uses_piece_count: true, ..SceneSpec { bodies, ..SceneSpec::default() }.into() }
    }

    /// A voxel model as loose bricks on the ground.
    pub fn from_model(
        model: &Model,
        options: &BuildOptions,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (spec, report) = bricks::build(model, options.pieces, options.voxel_size, progress)?;
        Ok(Self { spec, model: Some(report), uses_piece_count: true })
    }

    /// A note to the user for each option that has no effect on this scene.
    pub fn ignored_options(&self, name: &str, options: &BuildOptions) -> Vec<String> {
        let mut notes = Vec::new();
        if options.pieces.is_some() && !self.uses_piece_count {
            notes.push(format!("{name} lists its own bodies, so the number of pieces is ignored"));
        }
        if options.voxel_size.is_some() && self.model.is_none() {
            notes.push(format!("{name} has no voxels, so the voxel size is ignored"));
        }
        notes
    }
}
