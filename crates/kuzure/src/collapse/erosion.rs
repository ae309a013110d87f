//! A collapse by the diffusion model, in which blocks vanish and nothing falls.

use kuzure_collapse::show::Damage;
use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_statics::diffusion::Field;

use super::{STILL_STEPS, Take};
use crate::{Diffusion, JobError};

/// The most steps over which the blocks vanish, unless the length is given.
const STEPS: u64 = 240;

/// The steps for which each sweep shows, at most.
const SLOWEST: u64 = 6;

impl Take<'_> {
    /// Does the damage and runs the diffusion model to its end, and gives the number of steps.
    /// Those only pace the film.
    pub(super) fn erode(
        &mut self,
        diffusion: &Diffusion,
        damage: &Damage,
        steps: Option<u64>,
        progress: &dyn Progress,
    ) -> Result<u64, JobError> {
        self.collapse.remove(damage);
        let world = self.collapse.world();
        let (executor, path) = (Executor::new(world.threads()), SimdLevel::new(world.simd()));
        let field = Field::new(&self.collapse.remains(), diffusion.params()?);
        let erosion = field.on(executor, path.unwrap_or_default()).erode(progress, |_, _| ());
        let removed = erosion.map_err(JobError::cancelled)?.removed;

        // The sweeps before the first failure have nothing to show.
        let [first, last] = [removed.first(), removed.last()].map(|end| end.map_or(0, |it| it.0));
        let sweeps = last + 1 - first;
        let span = steps.unwrap_or(STEPS.min(SLOWEST * sweeps));
        let lead = if steps.is_some() { 0 } else { STILL_STEPS };
        let at_step = |&(sweep, cell)| (lead + 1 + (sweep - first) * span / sweeps, cell);
        self.collapse.doom(removed.iter().map(at_step));
        let total = span + 2 * lead;
        for step in 1..=total.max(1) {
            self.collapse.erode(step >= total);
            self.frame()?;
            report_progress(progress, "collapsing", step as usize, total.max(1) as usize)
                .map_err(JobError::cancelled)?;
        }
        Ok(total)
    }
}
