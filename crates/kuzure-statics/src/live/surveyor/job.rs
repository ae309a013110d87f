//! A computation that is spread over many frames, and that a snapshot need not copy.
//!
//! Its steps are a pure function of its input, so how many have been taken is all of its state.
//! Clones share the solver and a log of its steps: one that is rolled back reads the log again, and
//! one that is loaded from bytes first repeats the steps that it had taken.

use std::sync::{Arc, Mutex, PoisonError};

use kuzure_voxel::Cell;

use crate::cracking::{BondFailure, FrameFactory, Link, Load};
use crate::lattice::Lattice;

/// A building as it was when a job began.
#[derive(Clone, Debug)]
pub(super) struct Building {
    pub lattice: Lattice,
    pub loads: Vec<(Cell, Load)>,
    /// Impulses, in newton seconds.
    pub shock: Vec<(Cell, Load)>,
    /// The bonds that a full solve has found overloaded.
    pub weak: Vec<Link>,
    /// In m/s².
    pub gravity: f64,
    pub clusters: usize,
    pub min_cluster_voxels: usize,
    /// Whether its damage is added to the penalty.
    pub is_charged: bool,
}

/// What a step found.
#[derive(Clone, Debug)]
pub(super) enum Finding {
    Broken(Vec<Link>, BondFailure),
    /// The utilisation of the interface that some bonds belong to.
    Stressed(Vec<Link>, f64),
    /// The peak utilisation under a shock that has broken something off.
    Shocked(f64),
    Utilisations(Vec<(Cell, f64)>),
    Weak(Vec<Link>),
    /// The job has given way before it was done, and the building needs another.
    Unfinished,
    Failed,
}

#[derive(Debug, Default)]
pub(super) struct Step {
    pub work: u64,
    pub findings: Vec<Finding>,
    pub is_last: bool,
}

pub(super) trait Solver {
    const TAKES_SHOCK: bool;

    fn new(building: &Building) -> Self;

    fn advance(&mut self, building: &Building, factory: &FrameFactory, step: &mut Step);
}

struct Log<S> {
    /// `None` after the last step.
    solver: Option<S>,
    steps: Vec<Arc<Step>>,
}

pub(super) struct Job<S> {
    pub building: Arc<Building>,
    pub steps_taken: usize,
    log: Arc<Mutex<Log<S>>>,
}

impl<S> Clone for Job<S> {
    fn clone(&self) -> Self {
        Self { building: self.building.clone(), log: self.log.clone(), ..*self }
    }
}

impl<S: Solver> Job<S> {
    pub fn new(building: Building) -> Self {
        let log = Log { solver: Some(S::new(&building)), steps: Vec::new() };
        Self { building: Arc::new(building), steps_taken: 0, log: Arc::new(Mutex::new(log)) }
    }

    /// Takes the next step, unless the last has been taken.
    pub fn next(&mut self, factory: &FrameFactory) -> Option<Arc<Step>> {
        let mut log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        if log.steps.len() == self.steps_taken {
            let mut step = Step { work: 1, ..Step::default() };
            log.solver.as_mut()?.advance(&self.building, factory, &mut step);
            log.solver.take_if(|_| step.is_last);
            log.steps.push(Arc::new(step));
        }
        self.steps_taken += 1;
        Some(log.steps[self.steps_taken - 1].clone())
    }
}
