//! A surveyor as plain data.

use kuzure_voxel::Cell;
use serde::{Deserialize, Serialize};

use super::backlog::Backlog;
use super::job::{Building, Job, Solver};
use super::{Surveyor, edits};
use crate::cracking::{FrameFactory, Link, Load};
use crate::lattice::SavedLattice;
use crate::live::state::DirtyFlags;
use crate::live::{LiveStructure, REACH};
use crate::tuning;

/// A force and a torque on each of some cells.
type SavedLoads = Vec<(Cell, [[f64; 3]; 2])>;

/// What a structure that is being surveyed needs beside its state, to go on with the same bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedSurveyor {
    /// Each cell that is yet to be learnt of, whether it was edited and whether that is charged.
    dirty: Vec<(Cell, bool, bool)>,
    lattice: SavedLattice,
    loads: SavedLoads,
    shock: SavedLoads,
    weak: Vec<Link>,
    has_sand: bool,
    has_failed: bool,
    backlogs: [Backlog; 2],
    jobs: [Option<SavedJob>; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedJob {
    lattice: SavedLattice,
    loads: SavedLoads,
    shock: SavedLoads,
    weak: Vec<Link>,
    gravity: f64,
    min_cluster_voxels: usize,
    is_charged: bool,
    steps_taken: usize,
}

fn save_loads<'a>(loads: impl Iterator<Item = (&'a Cell, &'a Load)>) -> SavedLoads {
    loads.map(|(&cell, load)| (cell, (*load).into())).collect()
}

fn save_list(loads: &[(Cell, Load)]) -> SavedLoads {
    save_loads(loads.iter().map(|(cell, load)| (cell, load)))
}

fn load_loads<T: FromIterator<(Cell, Load)>>(loads: SavedLoads) -> Option<T> {
    let load = |(cell, [force, torque]): (Cell, [[f64; 3]; 2])| {
        let is_finite = force.iter().chain(&torque).all(|number| number.is_finite());
        is_finite.then_some((cell, Load::from([force, torque])))
    };
    loads.into_iter().map(load).collect()
}

impl SavedJob {
    fn new<S>(job: &Job<S>) -> Self {
        let building = &*job.building;
        Self {
            lattice: building.lattice.save(),
            loads: save_list(&building.loads),
            shock: save_list(&building.shock),
            weak: building.weak.clone(),
            gravity: building.gravity,
            min_cluster_voxels: building.min_cluster_voxels,
            is_charged: building.is_charged,
            steps_taken: job.steps_taken,
        }
    }

    fn load<S: Solver>(self, factory: &FrameFactory) -> Option<Job<S>> {
        let lattice = self.lattice.load(factory.setup().joins, factory.materials())?;
        // A job takes one connected building, whose size then bounds that of its solver.
        lattice.is_connected().then_some(())?;
        let mut job = Job::new(Building {
            lattice,
            loads: load_loads(self.loads)?,
            shock: load_loads(self.shock)?,
            weak: self.weak,
            gravity: Some(self.gravity).filter(|gravity| (0.0..f64::INFINITY).contains(gravity))?,
            clusters: tuning::SURVEY_CLUSTERS,
            min_cluster_voxels: self.min_cluster_voxels.min(1 << 30),
            is_charged: self.is_charged,
        });
        // Another release may take fewer steps. Its job then begins again.
        let is_replayed =
            (0..self.steps_taken).all(|_| job.next(factory).is_some_and(|it| !it.is_last));
        Some(if is_replayed { job } else { Job::new((*job.building).clone()) })
    }
}

impl LiveStructure {
    /// The state of its [survey](Self::survey), if one has begun.
    pub fn save_surveyor(&self) -> Option<SavedSurveyor> {
        let surveyor = self.surveyor.as_ref()?;
        let dirty = self.state.dirty.iter().map(|(&cell, it)| (cell, it.is_edited, it.is_charged));
        Some(SavedSurveyor {
            dirty: dirty.collect(),
            lattice: surveyor.lattice.save(),
            loads: save_loads(surveyor.loads.iter()),
            shock: save_list(&surveyor.shock),
            weak: surveyor.weak.clone(),
            has_sand: surveyor.has_sand,
            has_failed: surveyor.has_failed,
            backlogs: [surveyor.to_survey.clone(), surveyor.to_review.clone()],
            jobs: [
                surveyor.survey.as_ref().map(SavedJob::new),
                surveyor.review.as_ref().map(SavedJob::new),
            ],
        })
    }

    /// Takes up a saved survey of the same state. Returns `None` if the data make no sense.
    pub fn load_surveyor(&mut self, saved: SavedSurveyor) -> Option<()> {
        let factory = self.factory();
        let ([to_survey, to_review], [survey, review]) = (saved.backlogs, saved.jobs);
        let is_near = |cell: &Cell| cell.iter().all(|at| (-REACH - 1..=REACH + 1).contains(at));
        saved.dirty.iter().all(|dirty| is_near(&dirty.0)).then_some(())?;
        self.surveyor = Some(Box::new(Surveyor {
            lattice: saved.lattice.load(factory.setup().joins, factory.materials())?,
            anchors: edits::anchors_of(&self.state),
            loads: load_loads(saved.loads)?,
            shock: load_loads(saved.shock)?,
            weak: saved.weak,
            has_sand: saved.has_sand,
            has_failed: saved.has_failed,
            to_survey,
            to_review,
            survey: survey.map_or(Some(None), |job| job.load(factory).map(Some))?,
            review: review.map_or(Some(None), |job| job.load(factory).map(Some))?,
        }));
        let flags = |(cell, is_edited, is_charged)| (cell, DirtyFlags { is_edited, is_charged });
        self.state.dirty = saved.dirty.into_iter().map(flags).collect();
        Some(())
    }
}
