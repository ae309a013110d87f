//! The job of breaking what is overloaded and letting it fall.

#[cfg(feature = "unfall")]
mod demo;
mod erosion;
mod options;

use kuzure_collapse::show::{self, Collapse, DT, Damage, Film, holds};
use kuzure_core::executor::Executor;
use kuzure_core::frames::{FrameSink, Recording};
use kuzure_core::progress::{Progress, report_progress};

#[cfg(feature = "unfall")]
pub use demo::demo;
pub use options::CollapseOptions;

use crate::output::{Pending, Remains};
use crate::{JobError, Model, Solver, Surface, World};

/// The most steps of a collapse whose length is not given.
const LONGEST: u64 = 720;

/// Such a collapse ends once it has been still for this many steps.
const STILL_STEPS: u64 = 30;

/// What came of a [`collapse`]. `standing`, `fallen` and `removed` add up to `voxel_count`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CollapseReport {
    /// The model's voxels, without liquids.
    pub voxel_count: usize,
    /// The edge of one, in metres.
    pub voxel_size: f64,
    /// The voxels still in the grid. Sand is, wherever it has slumped to.
    pub standing: usize,
    /// Those that came loose.
    pub fallen: usize,
    /// Those that the damage took away.
    pub removed: usize,
    /// The rigid bodies that the fallen voxels ended as.
    pub pieces: usize,
    /// The bonds that cracked, in the ruin and in pieces.
    pub cracked_bonds: usize,
    /// The sum of all damage records, each times a voxel's volume in m³.
    pub penalty: f64,
    /// The steps of 1/60 s that were taken.
    pub steps: u64,
    /// The final [`World::state_hash`].
    pub state_hash: u64,
    /// What a user should be told, such as that a removal hit nothing.
    pub notes: Vec<String>,
}

fn failure(error: show::Error) -> JobError {
    match error {
        show::Error::Cancelled(cancelled) => JobError::cancelled(cancelled),
        show::Error::Rigid(error) => error.into(),
        show::Error::Unsolved => JobError::new(
            "the forces could not be found; bring the materials' moduli closer together",
        ),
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
    let steps = options.check()?;
    let mut outputs = options.outputs.clone();
    let remains = Remains::take(&mut outputs, model)?;
    let mut pictures = outputs.prepare_for(&model.name, model.inputs())?;
    pictures.look.ruin = true;

    let mut take = Take::new(&model.inner, options)?;
    if !outputs.is_empty() {
        let mut recording = kuzure_files::recording();
        recording.begin(&Film::stage()).map_err(JobError::new)?;
        take.film(recording);
    }
    take.frame()?;
    let steps = match &options.diffusion {
        Some(diffusion) => take.erode(diffusion, &options.damage, steps, progress)?,
        None => take.fall(&options.damage, steps, progress)?,
    };

    take.write(pictures, remains, progress)?;
    Ok(take.report(&model.inner, &options.damage, steps))
}

/// A collapse, and its recording if anyone wants one.
struct Take<'a> {
    pub collapse: Collapse<'a>,
    pub reel: Option<(Film, Recording)>,
}

impl<'a> Take<'a> {
    pub fn new(
        model: &'a kuzure_voxel::Model,
        options: &CollapseOptions,
    ) -> Result<Self, JobError> {
        let settings =
            options.settings.clone().gravity(Film::stage().gravity).planar(false).sleep(true);
        let world = World::new(settings.ground(Some(Surface::default())).solver(Solver::Soft))?;
        Ok(Self { collapse: Collapse::new(model, world, options.pieces), reel: None })
    }

    /// Records from now on, at the end of a recording.
    pub fn film(&mut self, recording: Recording) {
        self.reel = Some((Film::new(&self.collapse, recording.tracks().len()), recording));
    }

    pub fn frame(&mut self) -> Result<(), JobError> {
        let Some((film, recording)) = &mut self.reel else { return Ok(()) };
        film.frame(&mut self.collapse, recording).map_err(JobError::new)
    }

    /// Does the damage and simulates, and gives the number of steps.
    pub fn fall(
        &mut self,
        damage: &Damage,
        steps: Option<u64>,
        progress: &dyn Progress,
    ) -> Result<u64, JobError> {
        self.collapse.remove(damage);
        self.collapse.crack(progress).map_err(failure)?;
        self.collapse.launch(damage).map_err(failure)?;
        let (most, mut still, mut step) = (steps.unwrap_or(LONGEST), 0, 0);
        if most == 0 {
            self.collapse.finish().map_err(failure)?;
        }
        let mut last = most == 0;
        while !last {
            self.collapse.step().map_err(failure)?;
            (step, still) = (step + 1, if self.collapse.is_still() { still + 1 } else { 0 });
            last = step == most || steps.is_none() && still == STILL_STEPS;
            if last {
                self.collapse.finish().map_err(failure)?;
            }
            self.frame()?;
            report_progress(progress, "collapsing", step as usize, most as usize)
                .map_err(JobError::cancelled)?;
        }
        Ok(step)
    }

    /// Writes the outputs. None is put in its place until all have been made.
    pub fn write(
        &self,
        pictures: Pending,
        remains: Remains,
        progress: &dyn Progress,
    ) -> Result<(), JobError> {
        remains.draft(|| self.collapse.remains())?;
        if let Some((_, recording)) = &self.reel {
            pictures.write(recording, &Executor::new(self.collapse.world().threads()), progress)?;
        }
        remains.commit()
    }

    pub fn report(
        &self,
        model: &kuzure_voxel::Model,
        damage: &Damage,
        steps: u64,
    ) -> CollapseReport {
        let (voxels, tally) = (model.voxels(), self.collapse.tally());
        let cells = || voxels.iter().map(|voxel| voxel.0);
        let removals = damage.removals.iter().filter(|it| !cells().any(|cell| holds(it, cell)));
        let blasts = damage.blasts.iter().filter(|it| !cells().any(|cell| it.takes(cell)));
        let idle = (removals.map(|it| format!("the removal at {:?}", it.min)))
            .chain(blasts.map(|it| format!("the blast at {:?}", it.centre)));
        let note = |what| match model.solid_bounds() {
            Some(all) => format!(
                "{what} hits no voxel; the model spans {:?} to {:?}",
                all.min,
                all.max.map(|it| it - 1)
            ),
            None => format!("{what} hits no voxel"),
        };
        CollapseReport {
            voxel_count: voxels.len(),
            voxel_size: model.voxel_size,
            standing: tally.standing,
            fallen: tally.fallen,
            removed: tally.removed,
            pieces: tally.pieces,
            cracked_bonds: tally.cracked,
            penalty: tally.penalty,
            steps,
            state_hash: self.collapse.world().state_hash(),
            notes: idle.map(note).collect(),
        }
    }
}

impl CollapseReport {
    /// The time that was simulated, in seconds.
    pub fn seconds(&self) -> f64 {
        self.steps as f64 * f64::from(DT)
    }
}
