//! Sweeping until the fields settle, with or without removing what fails.

use kuzure_core::progress::{Cancelled, Progress, report_progress};
use kuzure_voxel::Cell;

use super::lattice::BESIDE;
use super::{Field, Peaks};

/// `g` has settled when a sweep changes it by less than this many times `k`. What is left to come
/// is then at most about `g` times as much.
const TOLERANCE: f64 = 1e-9;

/// The same while blocks are being removed, where only the thresholds matter.
const ROUGH_TOLERANCE: f64 = 1e-5;

/// The most sweeps, unless a number is asked for. A model that stands needs about 20 times its
/// highest `g / k`.
const MAX_SWEEPS: u64 = 1_000_000;

/// A model that has failed is swept on only to show its fields: for this many sweeps, and then,
/// if it has a limit, until this many slots have been swept, which takes a few seconds.
const FAILED_SWEEPS: u64 = 1000;
const FAILED_WORK: u64 = 1 << 31;

/// Slots that are swept between two reports of progress.
const WORK_PER_TICK: usize = 1 << 20;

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
    /// Sweeps as often as [`Params::sweeps`](super::Params::sweeps) says, or else to the limit.
    /// Nothing is removed. `watch` sees the fields after each sweep.
    pub fn settle(
        &mut self,
        progress: &dyn Progress,
        mut watch: impl FnMut(&Self),
    ) -> Result<Outcome, Cancelled> {
        let (trapped, asked) = (self.trapped(), self.params.sweeps);
        let affordable =
            if trapped.is_empty() { FAILED_WORK / self.lattice.slots() as u64 } else { 0 };
        let (mut settled, mut first_failure) = (false, None);
        let mut end = asked.unwrap_or(MAX_SWEEPS);
        while self.sweeps < end {
            let peaks = self.advance(TOLERANCE, &mut settled, progress)?;
            if self.params.is_over(peaks.g, peaks.gap) {
                first_failure.get_or_insert(self.sweeps);
            }
            if asked.is_none() && settled {
                end = self.sweeps;
            } else if asked.is_none() && (first_failure.is_some() || !trapped.is_empty()) {
                end = end.min(affordable.max(FAILED_SWEEPS));
            }
            watch(self);
        }
        let stands = first_failure.is_none() && trapped.is_empty() && (settled || asked.is_some());
        Ok(Outcome { settled, first_failure, trapped, stands })
    }

    /// Runs the author's program: after each sweep, the voxels over either threshold vanish.
    /// `watch` sees the fields then, and what vanished.
    pub fn erode(
        &mut self,
        progress: &dyn Progress,
        mut watch: impl FnMut(&Self, &[Cell]),
    ) -> Result<Erosion, Cancelled> {
        let (mut settled, mut removed) = (false, Vec::new());
        let asked = self.params.sweeps;
        while self.sweeps < asked.unwrap_or(MAX_SWEEPS) && !(settled && asked.is_none()) {
            let peaks = self.advance(ROUGH_TOLERANCE, &mut settled, progress)?;
            let over = self.params.is_over(peaks.g, peaks.gap);
            let gone = if over { self.remove_overloaded() } else { Vec::new() };
            settled &= gone.is_empty();
            removed.extend(gone.iter().map(|&cell| (self.sweeps, cell)));
            watch(self, &gone);
        }
        Ok(Erosion { settled, removed })
    }

    /// One sweep. If that settles `g`, and the limit is wanted, `m` goes straight to its own.
    fn advance(
        &mut self,
        tolerance: f64,
        settled: &mut bool,
        progress: &dyn Progress,
    ) -> Result<Peaks, Cancelled> {
        if self.sweeps.is_multiple_of((WORK_PER_TICK / self.lattice.slots()).max(1) as u64) {
            // With no end in sight, the bar fills anew at each power of four.
            let guess = 1024 << (self.sweeps / 256).max(1).ilog(4).saturating_mul(2);
            let total = self.params.sweeps.unwrap_or(guess);
            report_progress(progress, "sweeping", self.sweeps as usize, total as usize)?;
        }
        let peaks = self.sweep();
        *settled = peaks.change <= (tolerance * self.params.k).max(64.0 * f64::EPSILON * peaks.g);
        if !*settled || self.params.sweeps.is_some() {
            return Ok(peaks);
        }
        self.spread_correction();
        let gaps = self.voxels().map(|(_, energy)| energy.gap());
        Ok(Peaks { gap: gaps.fold(peaks.gap, f64::max), ..peaks })
    }

    /// Gives `m` the values that it has a great, even number of sweeps after `g` has settled.
    /// Sweeping there would take the square of a floor's width.
    ///
    /// Among voxels that pass `m` to each other its sum is fixed, and ends as equal shares. Under
    /// the pushing rules all of it hops between the two colours of a chessboard, so each colour
    /// has a sum of its own.
    fn spread_correction(&mut self) {
        let (lattice, shares) = (&self.lattice, &mut self.now.m);
        let (ways, hop) = if lattice.neighbours.is_some() { (6, 0) } else { (BESIDE, 1) };
        let (mut seen, mut group) = (vec![false; lattice.slots()], Vec::new());
        for start in lattice.solid() {
            if std::mem::replace(&mut seen[start], true) {
                continue;
            }
            group.clear();
            group.push((start, 0));
            let (mut sums, mut parts, mut done) = ([0.0; 2], [0.0; 2], 0);
            while let Some(&(at, colour)) = group.get(done) {
                let [_, own] = lattice.parts(at);
                sums[colour] += shares[at] * own;
                parts[colour] += own;
                let around = lattice.around(at).into_iter().take(ways).flatten();
                let fresh = around.filter(|&next| !std::mem::replace(&mut seen[next], true));
                group.extend(fresh.map(|next| (next, colour ^ hop)));
                done += 1;
            }
            group.iter().for_each(|&(at, colour)| shares[at] = sums[colour] / parts[colour]);
        }
    }
}
