//! Breaking what is overloaded, round by round.
//!
//! A round finds the forces, cracks the worst bonds of each structure, and deletes the cracks that
//! cannot hold. It runs on voxels where they are few, and on rigid grains of voxels elsewhere.

mod corners;
mod exact;
mod grains;
mod piece;
mod rules;
mod scars;
mod sets;

use kuzure_core::math::Vec3;
use rustc_hash::FxHashMap;

pub(crate) use exact::Exact;
pub(crate) use grains::{Grains, Plan};
pub use piece::{Piece, Shards, Voxel};
pub use rules::Rules;
pub use scars::{Link, Scar};
pub(crate) use scars::{Scars, link};
pub use sets::Sets;

use crate::frame::{Bond, Status, TIE};

/// A round cracks the bonds that reach this share of their structure's peak. Cracking all that
/// are overloaded would turn a roof to gravel.
pub(crate) const SHARE: f64 = 0.9;

/// A force in newtons on a voxel's centre, and a torque in newton metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Load {
    pub force: Vec3<f64>,
    pub torque: Vec3<f64>,
}

impl std::ops::AddAssign for Load {
    fn add_assign(&mut self, other: Self) {
        self.force += other.force;
        self.torque += other.torque;
    }
}

/// An elastic system whose bonds can crack.
pub(crate) trait Joints {
    /// The most solves that go into finding which corners are pressed.
    const CORNER_STEPS: u32;

    fn solve(&mut self, budget: u64) -> Status;

    /// Makes the pressed corners those of the last solve, and says whether any changed.
    fn shift_corners(&mut self) -> bool;

    /// Gives up the cracks that slide, crush or open. The caller cuts them in the frame.
    fn delete_failed(&mut self) -> Vec<Bond>;
}

/// Where a search for equilibrium has got to.
pub(crate) enum Balance {
    Searching,
    Failed,
    /// These cracks gave way, so the search starts again.
    Deleted(Vec<Bond>),
    Found,
}

/// Takes one step toward an equilibrium in which every crack holds. `steps` counts those so far.
pub(crate) fn balance<J: Joints>(joints: &mut J, steps: &mut u32, budget: u64) -> Balance {
    match joints.solve(budget) {
        Status::Converged => {}
        Status::Unfinished => return Balance::Searching,
        Status::Failed => return Balance::Failed,
    }
    *steps += 1;
    if *steps < J::CORNER_STEPS && joints.shift_corners() {
        return Balance::Searching;
    }
    *steps = 0;
    let deleted = joints.delete_failed();
    if deleted.is_empty() { Balance::Found } else { Balance::Deleted(deleted) }
}

/// Whether a utilisation is past 1 by more than rounding.
pub(crate) fn overloads(utilisation: f64) -> bool {
    utilisation > 1.0 + TIE
}

/// Of overloaded joints, those that reach `share` of the peak of their own structure.
fn worst<J: Copy>(
    overloaded: &[(J, f64)],
    share: f64,
    mut structure: impl FnMut(J) -> usize,
) -> Vec<J> {
    let mut peaks = FxHashMap::default();
    for &(joint, utilisation) in overloaded {
        let peak = peaks.entry(structure(joint)).or_insert(utilisation);
        *peak = utilisation.max(*peak);
    }
    let chosen = overloaded.iter().filter(|&&(joint, utilisation)| {
        utilisation >= share * (1.0 - TIE) * peaks[&structure(joint)]
    });
    chosen.map(|&(joint, _)| joint).collect()
}
