//! The job `collapse`: break what is overloaded, and let it fall.

#[cfg(feature = "unfall")]
mod demo;
mod options;

use kuzure_collapse::simulation::{Collapse, DT, stream_header};
use kuzure_core::frames::FrameSink;
use kuzure_core::progress::Progress;
use kuzure_rigid::executor_of;
use kuzure_scenes::collapse::CollapseRun;

#[cfg(feature = "unfall")]
pub use demo::demo;
pub use options::CollapseOptions;

use crate::output::{Pending, Remains};
use crate::{JobError, Model, Outputs};

/// The result of a [`collapse`]. `standing`, `fallen` and `removed` add up to `voxel_count`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollapseReport {
    /// The model's voxels, without liquids.
    pub voxel_count: usize,
    /// The edge of a voxel, in metres.
    pub voxel_size: f64,
    /// The voxels that are still in the grid, slumped sand included.
    pub standing: usize,
    /// The voxels that broke off.
    pub fallen: usize,
    /// The voxels that ended over a voxel's edge from where they began.
    pub displaced: usize,
    /// The voxels that the damage removed.
    pub removed: usize,
    /// The rigid bodies that the fallen voxels ended as.
    pub pieces: usize,
    /// The bonds that cracked, in the standing structure and in pieces.
    pub cracked_bonds: usize,
    /// The sum of all damage records, each times a voxel's volume in m³.
    pub penalty: f64,
    /// The steps of 1/60 s that were taken.
    pub steps: u64,
    /// The final [`World::state_hash`](crate::World::state_hash).
    pub state_hash: u64,
    /// What a user should be told, such as that a removal hit nothing.
    pub notes: Vec<String>,
}

impl CollapseReport {
    fn new(collapse: &Collapse, options: &CollapseOptions, steps: u64) -> Self {
        let (model, totals) = (collapse.model(), collapse.totals());
        Self {
            voxel_count: model.voxels().len(),
            voxel_size: model.voxel_size,
            standing: totals.standing,
            fallen: totals.fallen,
            displaced: collapse.displaced(),
            removed: totals.removed,
            pieces: totals.fragments,
            cracked_bonds: totals.cracked_bonds,
            penalty: totals.penalty,
            steps,
            state_hash: collapse.world().state_hash(),
            notes: options.trigger.damage.misses(model),
        }
    }

    /// The time that was simulated, in seconds.
    pub fn seconds(&self) -> f64 {
        self.steps as f64 * f64::from(DT)
    }
}

/// Damages a model, cracks what is then overloaded, and lets what comes loose fall.
///
/// ```
/// use kuzure::{CollapseOptions, Model, ModelOptions, collapse};
///
/// let file = br#"{"voxels": [[0, 0, 0, "wood"], [0, 1, 0, "wood"], [0, 2, 0, "wood"]]}"#;
/// let post = Model::parse("post.json", file, &ModelOptions::default())?;
/// let report = collapse(&post, &CollapseOptions::default().remove([0, 1, 0], [0, 1, 0]), &())?;
/// assert_eq!((report.standing, report.removed, report.fallen), (1, 1, 1));
/// # Ok::<(), kuzure::JobError>(())
/// ```
pub fn collapse(
    model: &Model,
    options: &CollapseOptions,
    progress: &dyn Progress,
) -> Result<CollapseReport, JobError> {
    let steps = options.validate()?;
    model.check_span()?;
    let outputs = CollapseOutputs::prepare(&options.outputs, model)?;
    let collapse = Collapse::new(&model.inner, options.settings.clone(), options.pieces);
    let mut run = CollapseRun::new(collapse.map_err(JobError::new)?);
    if outputs.needs_frames {
        let mut recording = kuzure_files::recording();
        recording.begin(&stream_header()).map_err(JobError::new)?;
        run.record(recording).map_err(JobError::new)?;
    }
    let steps = match &options.diffusion {
        Some(diffusion) => run.erode(&options.trigger.damage, diffusion.params()?, steps, progress),
        None => run.simulate(&options.trigger, steps, progress),
    };
    let steps = steps.map_err(JobError::new)?;
    outputs.write(&run, progress)?;
    Ok(CollapseReport::new(&run.collapse, options, steps))
}

/// The outputs of a collapse, checked before any work.
struct CollapseOutputs {
    pictures: Pending,
    remains: Remains,
    needs_frames: bool,
}

impl CollapseOutputs {
    fn prepare(outputs: &Outputs, model: &Model) -> Result<Self, JobError> {
        let mut outputs = outputs.clone();
        let remains = Remains::take(&mut outputs, model)?;
        let mut pictures = outputs.prepare_for(&model.name, model.inputs())?;
        pictures.look.ruin = true;
        Ok(Self { pictures, remains, needs_frames: !outputs.is_empty() })
    }

    /// Writes the files. None gets its final name until all have been made.
    fn write(self, run: &CollapseRun, progress: &dyn Progress) -> Result<(), JobError> {
        self.remains.draft(|| run.collapse.remains())?;
        if let Some(recording) = run.recording() {
            self.pictures.write(recording, executor_of(run.collapse.world()), progress)?;
        }
        self.remains.commit()
    }
}
