//! What would come down, in a structure where nothing does.

use kuzure_core::progress::{Cancelled, Progress, report_progress};
use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::sand::Reach;
use super::state::{DirtyFlags, above};
use super::{LiveStructure, Update};
use crate::frame::Status;
use crate::tuning;

impl LiveStructure {
    /// A copy in which things fall. Its next solve takes up the buildings and the sand in and
    /// around `cells`, and whatever their fall disturbs.
    pub fn released(&self, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut state = self.state();
        state.falls = true;
        for cell in cells {
            state.mark_dirty(cell, DirtyFlags { is_edited: true, is_charged: false });
            state.mark_load_dirty(above(cell, -1), false);
            state.wake_sand(cell, false);
            state.wake_sand_around(cell, false);
        }
        state.into()
    }

    /// Solves and cracks until it has caught up with every edit, or is cancelled. Sand stays put.
    pub fn catch_up(
        &mut self,
        progress: &dyn Progress,
        update: &mut Update,
    ) -> Result<(), Cancelled> {
        while self.status() == Status::Unfinished {
            // The total work is unknown, so the reported fraction only approaches 1.
            let reports = (update.work / tuning::WORK_PER_PROGRESS_REPORT) as usize;
            report_progress(progress, "cracking", reports, reports + 20)?;
            self.solve(tuning::WORK_PER_PROGRESS_REPORT, update);
        }
        Ok(())
    }

    /// Settles, and returns the cells whose voxels broke off or slumped, sorted. Sand counts once,
    /// at the cell where it began.
    pub fn collapse(&mut self, progress: &dyn Progress) -> Result<Vec<Cell>, Cancelled> {
        let (mut fallen, mut origins) = (Vec::new(), FxHashMap::default());
        while !self.is_still() {
            let mut update = Update::default();
            self.catch_up(progress, &mut update)?;
            report_progress(progress, "slumping", 0, 0)?;
            self.move_sand(Reach::Rest, &mut update);
            fallen.extend(update.pieces.iter().flat_map(|piece| &piece.voxels).map(|it| it.0));
            for (from, to) in update.moves {
                let origin = origins.remove(&from).unwrap_or_else(|| {
                    fallen.push(from);
                    from
                });
                origins.extend(to.map(|to| (to, origin)));
            }
        }
        fallen.sort_unstable();
        Ok(fallen)
    }
}
