//! Progressive failure: breaking what is overloaded, round by round.
//!
//! A round solves for equilibrium, cracks the worst bonds of each connected component, and cuts the
//! cracks that cannot hold. It runs on voxels in a small building, and on rigid clusters of voxels
//! in a large one.

mod broken_bonds;
mod clusters;
mod contact;
mod cracked_frame;
mod factory;
mod piece;

use kuzure_core::math::Vec3;
use rustc_hash::FxHashMap;

pub use broken_bonds::{BondFailure, Link};
pub(crate) use broken_bonds::{BrokenBonds, cell_pair};
pub(crate) use clusters::{
    Cluster, ClusterMode, ClusterPlan, Clusters, Interface, InterfaceBond, cell_centre,
};
pub(crate) use cracked_frame::CrackedFrame;
pub use factory::FrameFactory;
pub use piece::{Piece, Voxel};

use crate::frame::{Status, TIE};

/// A force in newtons on a voxel's centre, and a torque in newton metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Load {
    pub force: Vec3<f64>,
    pub torque: Vec3<f64>,
}

impl From<Load> for [[f64; 3]; 2] {
    fn from(load: Load) -> Self {
        [load.force.to_array(), load.torque.to_array()]
    }
}

impl From<[[f64; 3]; 2]> for Load {
    fn from([force, torque]: [[f64; 3]; 2]) -> Self {
        Self { force: force.into(), torque: torque.into() }
    }
}

impl std::ops::AddAssign for Load {
    fn add_assign(&mut self, other: Self) {
        self.force += other.force;
        self.torque += other.torque;
    }
}

/// An elastic system whose bonds can crack.
pub(crate) trait CrackModel {
    type Bond;

    /// The most solves in the active-set search for the closed corners of cracks.
    const MAX_CONTACT_ITERATIONS: u32;

    fn solve(&mut self, budget: u64) -> Status;

    /// Sets the closed corners of all cracks from the last solve, and returns whether any changed.
    fn update_contacts(&mut self) -> bool;

    /// Removes and returns the cracks that slide, crush or open. The caller cuts them in the frame.
    fn cut_failed_cracks(&mut self) -> Vec<Self::Bond>;
}

/// The result of one step of the search for equilibrium.
pub(crate) enum EquilibriumStep<B> {
    Searching,
    Failed,
    /// These cracks failed, so the search starts again.
    CracksFailed(Vec<B>),
    Found,
}

/// Takes one step toward an equilibrium in which every crack holds. `iterations` counts the solves
/// so far.
pub(crate) fn step_equilibrium<M: CrackModel>(
    model: &mut M,
    iterations: &mut u32,
    budget: u64,
) -> EquilibriumStep<M::Bond> {
    match model.solve(budget) {
        Status::Converged => {}
        Status::Unfinished => return EquilibriumStep::Searching,
        Status::Failed => return EquilibriumStep::Failed,
    }
    *iterations += 1;
    if *iterations < M::MAX_CONTACT_ITERATIONS && model.update_contacts() {
        return EquilibriumStep::Searching;
    }
    *iterations = 0;
    let cut = model.cut_failed_cracks();
    if cut.is_empty() { EquilibriumStep::Found } else { EquilibriumStep::CracksFailed(cut) }
}

/// Whether a utilisation is past 1 by more than rounding.
pub(crate) fn is_overloaded(utilisation: f64) -> bool {
    utilisation > 1.0 + TIE
}

/// The overloaded bonds or interfaces that reach `fraction` of the peak in their connected
/// component.
fn select_worst<T: Copy>(
    overloaded: &[(T, f64)],
    fraction: f64,
    mut component_of: impl FnMut(T) -> usize,
) -> Vec<T> {
    let mut peaks = FxHashMap::default();
    for &(item, utilisation) in overloaded {
        let peak = peaks.entry(component_of(item)).or_insert(utilisation);
        *peak = utilisation.max(*peak);
    }
    let chosen = overloaded.iter().filter(|&&(item, utilisation)| {
        utilisation >= fraction * (1.0 - TIE) * peaks[&component_of(item)]
    });
    chosen.map(|&(item, _)| item).collect()
}
