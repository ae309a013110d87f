//! Solving a structure during play, in short steps that no edit sets back.
//!
//! What has lost its path to the ground comes off in the call that learns of it. Overloads are left
//! to two jobs, each on a copy of one building as it was when the job began: a survey cracks it on
//! rigid clusters within a few frames, and a review solves every voxel with the work that is left,
//! and tells the next survey where to look closely.

mod backlog;
mod edits;
mod job;
mod review;
mod saved;
mod survey;

use std::collections::BTreeMap;
use std::sync::Arc;

use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

pub use saved::SavedSurveyor;

use super::{LiveStructure, State, Update};
use crate::cracking::{BondFailure, Link, Load};
use crate::lattice::{Lattice, Part, mask, parts_of};
use crate::penalty::damage;
use crate::tuning;
use backlog::Backlog;
use job::{Building, Finding, Job, Solver};
use review::Review;
use survey::Survey;

/// How much a call of [`LiveStructure::survey`] may do.
#[derive(Clone, Copy, Debug)]
pub struct SurveyBudget {
    /// The work in all.
    pub work: u64,
    /// The part of it that may go to utilisations.
    pub review_work: u64,
    /// The approximate minimum of voxels in a cluster.
    pub min_cluster_voxels: usize,
}

#[derive(Clone)]
pub(super) struct Surveyor {
    /// The structure's solid voxels.
    lattice: Lattice,
    /// The anchors in each tile.
    anchors: Arc<FxHashMap<Cell, u64>>,
    /// The load on each solid voxel, with that of the sand on it.
    loads: BTreeMap<Cell, Load>,
    /// The hardest impulses of one step since their building's last survey began.
    shock: Vec<(Cell, Load)>,
    /// The bonds that reviews have found overloaded, the latest first.
    weak: Vec<Link>,
    /// Whether there has ever been sand.
    has_sand: bool,
    has_failed: bool,
    to_survey: Backlog,
    to_review: Backlog,
    survey: Option<Job<Survey>>,
    review: Option<Job<Review>>,
}

impl LiveStructure {
    /// Returns what has lost its support since the last call, and spends a budget on overloads.
    /// It takes over from [`LiveStructure::solve`], in a structure that [falls](Self::falls).
    pub fn survey(&mut self, budget: SurveyBudget, update: &mut Update) -> Vec<Lattice> {
        let (penalty, start) = (self.penalty(), update.work);
        let mut surveyor = self.surveyor.take().unwrap_or_else(|| {
            (self.state, self.components) = (self.state(), Default::default());
            Box::new(Surveyor::new(&self.state))
        });
        let mut pieces = surveyor.apply_edits(&mut self.state, update);
        let end = start.saturating_add(budget.work);
        let mut work = Work { state: &mut self.state, update, pieces: &mut pieces, budget };
        while work.update.work < end
            && surveyor.advance(|it| (&mut it.survey, &mut it.to_survey), &mut work)
        {}
        let end = end.min(work.update.work.saturating_add(budget.review_work));
        while work.update.work < end
            && surveyor.advance(|it| (&mut it.review, &mut it.to_review), &mut work)
        {}
        self.surveyor = Some(surveyor);
        update.penalty += self.penalty() - penalty;
        if let Some(changed_cells) = &mut self.changed_cells {
            changed_cells.extend(pieces.iter().flat_map(Lattice::voxels).map(|(cell, _)| cell));
        }
        pieces
    }

    /// Strikes voxels with the impulses of one step, in newton seconds. Of the shocks that come
    /// while a [survey](Self::survey) is under way, the next one takes the hardest.
    pub fn shock(&mut self, mut impulses: Vec<(Cell, Load)>) {
        let Some(surveyor) = &mut self.surveyor else { return };
        let total =
            |shock: &[(Cell, Load)]| shock.iter().map(|it| it.1.force.length()).sum::<f64>();
        impulses.retain(|&(cell, _)| surveyor.lattice.get(cell).is_some());
        surveyor.shock.retain(|&(cell, _)| surveyor.lattice.get(cell).is_some());
        if total(&impulses) > total(&surveyor.shock) {
            surveyor.shock = impulses;
        }
    }

    /// Calls for a survey of the shock that is waiting, if no edit has yet.
    pub fn release_shock(&mut self) {
        if let Some(surveyor) = &mut self.surveyor {
            surveyor.to_survey.add(&parts_of(surveyor.shock.iter().map(|&(cell, _)| cell)), true);
        }
    }
}

/// What a call of [`LiveStructure::survey`] works on.
struct Work<'a> {
    state: &'a mut State,
    update: &'a mut Update,
    pieces: &'a mut Vec<Lattice>,
    budget: SurveyBudget,
}

impl Surveyor {
    /// Whether something may yet break without a new edit, reviews aside.
    pub fn is_busy(&self) -> bool {
        self.survey.is_some() || !self.to_survey.is_empty()
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Cells of the buildings that must be solved again if the surveyor is dropped, and whether
    /// their damage is charged.
    pub fn unfinished(&self) -> impl Iterator<Item = (Cell, bool)> {
        let surveyed = self.survey.iter().map(|job| &job.building);
        let in_jobs = surveyed.chain(self.review.iter().map(|job| &job.building));
        let cells = in_jobs.flat_map(|building| {
            let parts = building.lattice.parts().into_iter();
            parts.map(|(key, cells)| (mask::first_cell(key, cells), building.is_charged))
        });
        cells.chain(self.to_survey.cells(&self.lattice)).chain(self.to_review.cells(&self.lattice))
    }

    /// Begins a job or takes a step of it. Returns whether there was anything to do.
    fn advance<S: Solver>(
        &mut self,
        slot: impl Fn(&mut Self) -> (&mut Option<Job<S>>, &mut Backlog),
        work: &mut Work,
    ) -> bool {
        let Some(mut job) = slot(self).0.take() else {
            let mut backlog = std::mem::take(slot(self).1);
            let next = backlog.take(&self.lattice);
            *slot(self).1 = backlog;
            let Some((parts, is_charged)) = next else { return false };
            work.update.work += tuning::TILE_VISIT_WORK * parts.len() as u64;
            *slot(self).0 = Some(Job::new(self.building::<S>(&parts, is_charged, work)));
            return true;
        };
        if let Some(step) = job.next(&work.state.factory) {
            work.update.work += step.work;
            step.findings.iter().for_each(|finding| self.apply(finding, &job.building, work));
            *slot(self).0 = Some(job).filter(|_| !step.is_last);
        }
        true
    }

    fn building<S: Solver>(&mut self, parts: &[Part], is_charged: bool, work: &Work) -> Building {
        let lattice = self.lattice.copy(parts);
        let holds = |cell: Cell| lattice.get(cell).is_some();
        self.has_failed = false;
        Building {
            loads: self
                .loads
                .iter()
                .map(|(&cell, &load)| (cell, load))
                .filter(|it| holds(it.0))
                .collect(),
            shock: self
                .shock
                .extract_if(.., |&mut (cell, _)| S::TAKES_SHOCK && holds(cell))
                .collect(),
            weak: self.weak.iter().copied().filter(|link| holds(link[0])).collect(),
            gravity: work.state.gravity,
            clusters: tuning::SURVEY_CLUSTERS,
            min_cluster_voxels: work.budget.min_cluster_voxels,
            is_charged,
            lattice,
        }
    }

    /// Acts on a finding, as far as its voxels are still there.
    fn apply(&mut self, finding: &Finding, building: &Building, work: &mut Work) {
        let Work { state, update, .. } = work;
        let is_charged = building.is_charged;
        let mut record = |cell: Cell, utilisation: f64| {
            update.peak = update.peak.max(utilisation);
            self.lattice.get(cell)?;
            state.raise_damage(cell, damage(utilisation), is_charged);
            Some(cell)
        };
        match finding {
            Finding::Broken(links, failure) => self.break_bonds(links, *failure, is_charged, work),
            Finding::Stressed(links, utilisation) => {
                links.iter().flatten().for_each(|&cell| _ = record(cell, *utilisation));
            }
            Finding::Shocked(peak) => update.peak = update.peak.max(*peak),
            Finding::Utilisations(utilisations) => {
                let is_there = |&&(cell, it): &&(Cell, f64)| record(cell, it).is_some();
                for &(cell, utilisation) in utilisations.iter().filter(is_there).collect::<Vec<_>>()
                {
                    state.records.get_mut(cell).utilisation = utilisation as f32;
                }
            }
            Finding::Weak(links) => {
                self.weak.retain(|link| building.lattice.get(link[0]).is_none());
                self.weak.splice(..0, links.iter().copied());
                self.weak.truncate(tuning::MAX_WEAK_BONDS);
                self.to_survey.add(&parts_of(links.iter().map(|link| link[0])), is_charged);
            }
            Finding::Unfinished => self.to_survey.add(&building.lattice.parts(), is_charged),
            Finding::Failed => self.has_failed = true,
        }
    }

    fn break_bonds(
        &mut self,
        links: &[Link],
        failure: BondFailure,
        is_charged: bool,
        work: &mut Work,
    ) {
        let mut ends = Vec::new();
        for &link in links.iter().filter(|&&link| self.lattice.break_bond(link, failure)) {
            let is_new = work.state.broken_bonds.get(link).is_none();
            work.update.cracked += usize::from(is_new);
            work.state.broken_bonds.set(link, failure);
            ends.extend(link);
        }
        work.update.work += tuning::BREAK_WORK * links.len() as u64;
        let ends = parts_of(ends);
        self.to_review.add(&ends, is_charged);
        if failure == BondFailure::Cut {
            work.pieces.extend(self.detach(&ends, is_charged, work.state, work.update));
        }
    }
}
