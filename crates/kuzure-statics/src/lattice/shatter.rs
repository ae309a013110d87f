//! How an impact breaks a piece that has come loose.

use kuzure_voxel::Cell;

use super::{Lattice, Patch, Reduction, ReductionPlan};
use crate::cracking::{BondFailure, ClusterMode, CrackModel, FrameFactory, Load};
use crate::frame::Status;
use crate::tuning;

/// What is left of a piece after an impact.
#[derive(Clone, Debug)]
pub struct Shattering {
    /// There may be only one, with more cuts than before.
    pub shards: Vec<Lattice>,
    /// The bonds that broke.
    pub cracked: usize,
    /// The fraction of the impact that the piece carried before the first bond broke.
    pub borne: f64,
}

impl Lattice {
    /// Breaks a piece under loads that its own inertia balances, or returns `None` if it carries
    /// them. The loads are along the axes of its cells. It makes at most about `max_shards`, of
    /// about `min_voxels` voxels or more, and adds its work to `work`.
    ///
    /// Cracks carry nothing here: between shards, rigid-body contacts take over.
    pub fn shatter(
        &self,
        factory: &FrameFactory,
        loads: &[(Cell, Load)],
        (max_shards, min_voxels): (usize, usize),
        work: &mut u64,
    ) -> Option<Shattering> {
        let mut reduction = Reduction::new(ReductionPlan {
            boxes: max_shards.min(tuning::IMPACT_BOXES),
            min_voxels,
            focus: loads.iter().map(|load| load.0).collect(),
            weak: Vec::new(),
            mode: ClusterMode::FreeBody,
            gravity: 0.0,
        });
        let mut model =
            std::iter::repeat_with(|| reduction.advance(self, factory, work)).flatten().next()?;
        model.add_loads(loads.iter().copied());
        let (clusters, mut broken, mut peak) = (&mut model.clusters, Vec::new(), None);
        for _ in 0..tuning::MAX_IMPACT_ROUNDS {
            let solved = clusters.solve(u64::MAX) == Status::Converged;
            let stressed = if solved { clusters.stressed(1.0) } else { Vec::new() };
            peak.get_or_insert(stressed.iter().fold(1.0, |peak, interface| interface.1.max(peak)));
            let cracked = clusters.crack_worst(stressed, tuning::IMPACT_CRACK_FRACTION);
            if cracked.is_empty() {
                break;
            }
            clusters.cut_cracks();
            broken.extend(cracked.into_iter().flat_map(Patch::links));
        }
        *work += clusters.work;
        let peak = peak.filter(|_| !broken.is_empty())?;
        let mut whole = self.clone();
        broken.iter().for_each(|&link| _ = whole.break_bond(link, BondFailure::Cut));
        *work += tuning::BREAK_WORK * broken.len() as u64
            + tuning::TILE_VISIT_WORK * self.tiles.len() as u64;
        Some(Shattering { shards: whole.into_pieces(), cracked: broken.len(), borne: 1.0 / peak })
    }
}
