//! Sweeping until the fields converge, with or without removing the voxels that fail.

use kuzure_core::executor::ParallelScope;
use kuzure_core::progress::{Cancelled, Progress, report_progress};
use kuzure_voxel::Cell;

use super::lattice::HORIZONTAL;
use super::{Field, Peaks};
use crate::tuning;

/// How a run without removal ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Whether `g` has stopped changing.
    pub settled: bool,
    /// The first sweep after which a voxel was over a threshold.
    pub first_failure: Option<u64>,
    /// The voxels whose energy has no way to a sink.
    pub trapped: Vec<Cell>,
    /// Whether nothing failed or must fail, within the sweeps that were asked for or else ever.
    pub stands: bool,
}

/// How a run with removal ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Erosion {
    /// Whether what is left has stopped changing.
    pub settled: bool,
    /// Each voxel that vanished, with its sweep, in order.
    pub removed: Vec<(u64, Cell)>,
}

impl Field {
    /// Sweeps as often as [`Params::sweeps`](super::Params::sweeps) says, or else to convergence.
    /// Nothing is removed. `observe` is called after each sweep.
    pub fn settle(
        &mut self,
        progress: &dyn Progress,
        mut observe: impl FnMut(&Self) + Send,
    ) -> Result<Outcome, Cancelled> {
        self.with_scope(|field, scope| field.settle_in(scope, progress, &mut observe))
    }

    fn settle_in(
        &mut self,
        scope: &ParallelScope<'_>,
        progress: &dyn Progress,
        observe: &mut dyn FnMut(&Self),
    ) -> Result<Outcome, Cancelled> {
        let (trapped, requested) = (self.trapped(), self.params.sweeps);
        let affordable = if trapped.is_empty() {
            tuning::FAILED_MODEL_SLOTS / self.lattice.slots() as u64
        } else {
            0
        };
        let (mut settled, mut first_failure) = (false, None);
        let mut end = requested.unwrap_or(tuning::MAX_DIFFUSION_SWEEPS);
        while self.sweeps < end {
            let peaks = self.advance(scope, tuning::DIFFUSION_TOLERANCE, &mut settled, progress)?;
            if self.params.is_over(peaks.g, peaks.gap) {
                first_failure.get_or_insert(self.sweeps);
            }
            if requested.is_none() && settled {
                end = self.sweeps;
            } else if requested.is_none() && (first_failure.is_some() || !trapped.is_empty()) {
                end = end.min(affordable.max(tuning::FAILED_MODEL_SWEEPS));
            }
            observe(self);
        }
        let stands =
            first_failure.is_none() && trapped.is_empty() && (settled || requested.is_some());
        Ok(Outcome { settled, first_failure, trapped, stands })
    }

    /// Runs the author's program: after each sweep, the voxels over either threshold vanish.
    /// `observe` is then called with the fields and the voxels that vanished.
    pub fn erode(
        &mut self,
        progress: &dyn Progress,
        mut observe: impl FnMut(&Self, &[Cell]) + Send,
    ) -> Result<Erosion, Cancelled> {
        self.with_scope(|field, scope| field.erode_in(scope, progress, &mut observe))
    }

    fn erode_in(
        &mut self,
        scope: &ParallelScope<'_>,
        progress: &dyn Progress,
        observe: &mut dyn FnMut(&Self, &[Cell]),
    ) -> Result<Erosion, Cancelled> {
        let (mut settled, mut removed) = (false, Vec::new());
        let requested = self.params.sweeps;
        while self.sweeps < requested.unwrap_or(tuning::MAX_DIFFUSION_SWEEPS)
            && !(settled && requested.is_none())
        {
            let peaks = self.advance(scope, tuning::EROSION_TOLERANCE, &mut settled, progress)?;
            let over = self.params.is_over(peaks.g, peaks.gap);
            let vanished = if over { self.remove_overloaded() } else { Vec::new() };
            settled &= vanished.is_empty();
            removed.extend(vanished.iter().map(|&cell| (self.sweeps, cell)));
            observe(self, &vanished);
        }
        Ok(Erosion { settled, removed })
    }

    /// One sweep. If `g` has then converged, and no number of sweeps was requested, sets `m` to its
    /// limit.
    fn advance(
        &mut self,
        scope: &ParallelScope<'_>,
        tolerance: f64,
        settled: &mut bool,
        progress: &dyn Progress,
    ) -> Result<Peaks, Cancelled> {
        if self.sweeps.is_multiple_of((tuning::SLOTS_PER_PROGRESS_REPORT / self.lattice.slots()).max(1) as u64) {
            // The total is unknown, so the progress bar restarts at each power of four.
            let guess = 1024 << (self.sweeps / 256).max(1).ilog(4).saturating_mul(2);
            let total = self.params.sweeps.unwrap_or(guess);
            report_progress(progress, "sweeping", self.sweeps as usize, total as usize)?;
        }
        let peaks = self.sweep_in(scope);
        *settled = peaks.change <= (tolerance * self.params.k).max(64.0 * f64::EPSILON * peaks.g);
        if !*settled || self.params.sweeps.is_some() {
            return Ok(peaks);
        }
        self.set_correction_to_limit();
        let gaps = self.voxels().map(|(_, energy)| energy.gap());
        Ok(Peaks { gap: gaps.fold(peaks.gap, f64::max), ..peaks })
    }

    /// Sets `m` to its limit over an even number of sweeps after `g` has converged. Sweeping there
    /// would take the square of a floor's width.
    ///
    /// The sum of `m` over a connected group is conserved, and ends in equal shares. Under the
    /// pushing rules, all of `m` alternates between the two colours of a chessboard, so each colour
    /// has its own sum.
    fn set_correction_to_limit(&mut self) {
        let (lattice, shares) = (&self.lattice, &mut self.current.m);
        let (directions, colour_flip) =
            if lattice.fixed_divisor.is_some() { (6, 0) } else { (HORIZONTAL, 1) };
        let (mut seen, mut group) = (vec![false; lattice.slots()], Vec::new());
        for start in lattice.solid() {
            if std::mem::replace(&mut seen[start], true) {
                continue;
            }
            group.clear();
            group.push((start, 0));
            let (mut sums, mut divisors, mut done) = ([0.0; 2], [0.0; 2], 0);
            while let Some(&(slot, colour)) = group.get(done) {
                let [_, own] = lattice.divisors(slot);
                sums[colour] += shares[slot] * own;
                divisors[colour] += own;
                let neighbours = lattice.neighbours(slot).into_iter().take(directions).flatten();
                let unseen = neighbours.filter(|&other| !std::mem::replace(&mut seen[other], true));
                group.extend(unseen.map(|other| (other, colour ^ colour_flip)));
                done += 1;
            }
            group.iter().for_each(|&(slot, colour)| shares[slot] = sums[colour] / divisors[colour]);
        }
    }
}
