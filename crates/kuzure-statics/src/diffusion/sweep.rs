//! One Jacobi sweep, eight voxels at a time.

use kuzure_core::executor::ParallelScope;
use kuzure_core::lanes::DoubleLanes;
use kuzure_core::with_lanes;

use super::lattice::{Strip, WIDTH};
use super::{Field, Rule};
use crate::tuning;

/// For each slot, one of the equal shares into which it divides `g` and `m`. Storing these instead
/// of the fields makes the next sweep a plain sum.
#[derive(Clone, Debug)]
pub(super) struct Shares {
    pub g: Vec<f64>,
    pub m: Vec<f64>,
}

impl Shares {
    pub fn zeroed(strips: usize) -> Self {
        Self { g: vec![0.0; strips * WIDTH], m: vec![0.0; strips * WIDTH] }
    }
}

/// The largest values among the voxels that are not sinks, after a sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Peaks {
    /// Of `g`.
    pub g: f64,
    /// Of `|g − m|`.
    pub gap: f64,
    /// Of the change in `g`, in either direction.
    pub change: f64,
}

impl Peaks {
    pub(super) fn max(self, other: Self) -> Self {
        let (g, gap) = (self.g.max(other.g), self.gap.max(other.gap));
        Self { g, gap, change: self.change.max(other.change) }
    }
}

/// The strips of one task, and its part of the output.
struct Band<'a> {
    first: usize,
    strips: &'a [Strip],
    g: &'a mut [f64],
    m: &'a mut [f64],
    peaks: Peaks,
}

impl Field {
    /// Moves the energy once, and removes nothing.
    pub fn sweep(&mut self) -> Peaks {
        self.with_scope(Self::sweep_in)
    }

    /// Runs `job` with the other threads awake, if a sweep has more than one task.
    pub(super) fn with_scope<R: Send>(
        &mut self,
        job: impl FnOnce(&mut Self, &ParallelScope<'_>) -> R + Send,
    ) -> R {
        let is_parallel = self.lattice.strips.len() - 2 > tuning::STRIPS_PER_TASK;
        self.executor.clone().scope_if(is_parallel, |scope| job(self, scope))
    }

    pub(super) fn sweep_in(&mut self, scope: &ParallelScope<'_>) -> Peaks {
        let Self { lattice, current, next, simd_level, .. } = self;
        let gain = match self.params.rule {
            Rule::Finite => lattice.absorbed(&current.g) / lattice.free.max(1) as f64,
            _ => self.params.k,
        };
        let inner = 1..lattice.strips.len() - 1;
        let g = next.g[WIDTH..inner.end * WIDTH].chunks_mut(tuning::STRIPS_PER_TASK * WIDTH);
        let m = next.m[WIDTH..inner.end * WIDTH].chunks_mut(tuning::STRIPS_PER_TASK * WIDTH);
        let mut bands: Vec<Band> =
            (lattice.strips[inner].chunks(tuning::STRIPS_PER_TASK).zip(g.zip(m)).enumerate())
                .map(|(index, (strips, (g, m)))| Band {
                    first: (1 + index * tuning::STRIPS_PER_TASK) * WIDTH,
                    strips,
                    g,
                    m,
                    peaks: Peaks::default(),
                })
                .collect();
        let (current, simd_level, is_isotropic) =
            (&*current, *simd_level, lattice.fixed_divisor.is_some());
        let work = |band: &mut Band| match is_isotropic {
            true => {
                with_lanes!(simd_level, lanes => sweep_band::<_, true>(lanes, band, current, gain))
            }
            false => {
                with_lanes!(simd_level, lanes => sweep_band::<_, false>(lanes, band, current, gain))
            }
        };
        scope.for_chunks(&mut bands, 1, |_, bands| bands.iter_mut().for_each(work));
        let peaks = bands.iter().fold(Peaks::default(), |peaks, band| peaks.max(band.peaks));
        std::mem::swap(&mut self.current, &mut self.next);
        self.sweeps += 1;
        peaks
    }
}

/// Opposite sides are summed first, so that a mirrored model has the same bits.
#[inline(always)]
fn sum_opposite<L: DoubleLanes>(lanes: L, shares: &[f64], one: usize, other: usize) -> L::F64 {
    lanes.load_f64(shares, one) + lanes.load_f64(shares, other)
}

#[inline(always)]
fn sweep_band<L: DoubleLanes, const ISOTROPIC: bool>(
    lanes: L,
    band: &mut Band,
    current: &Shares,
    gain: f64,
) {
    let (g_shares, m_shares, gain) =
        (&current.g[..], &current.m[..current.g.len()], lanes.splat_f64(gain));
    let [mut max_g, mut max_gap, mut max_change] = [lanes.splat_f64(0.0); 3];
    for out in (0..band.strips.len() * WIDTH).step_by(L::F64_WIDTH) {
        let (strip, lane, slot) = (&band.strips[out / WIDTH], out % WIDTH, band.first + out);
        let (back, front) =
            (strip.neighbour_strips[0] as usize + lane, strip.neighbour_strips[1] as usize + lane);
        let (below, above) =
            (strip.neighbour_strips[2] as usize + lane, strip.neighbour_strips[3] as usize + lane);

        let (free, divisors) = (
            lanes.nibbles_to_f64(strip.g.mask, lane),
            lanes.nibbles_to_f64(strip.g.divisors, lane),
        );
        let share = lanes.load_f64(g_shares, slot);
        let horizontal = sum_opposite(lanes, g_shares, slot - 1, slot + 1)
            + sum_opposite(lanes, g_shares, back, front);
        let vertical = if ISOTROPIC {
            sum_opposite(lanes, g_shares, below, above)
        } else {
            lanes.load_f64(g_shares, above)
        };
        let g =
            (horizontal + vertical + (share * lanes.nibbles_to_f64(strip.g.retained, lane) + gain))
                * free;
        let change = g - share * divisors;
        lanes.store_f64(g / divisors, band.g, out);

        let horizontal = sum_opposite(lanes, m_shares, slot - 1, slot + 1)
            + sum_opposite(lanes, m_shares, back, front);
        let inflow = if ISOTROPIC {
            horizontal + sum_opposite(lanes, m_shares, below, above)
        } else {
            horizontal
        };
        let retained =
            lanes.load_f64(m_shares, slot) * lanes.nibbles_to_f64(strip.m.retained, lane);
        let m = (inflow + retained + change) * lanes.nibbles_to_f64(strip.m.mask, lane);
        lanes.store_f64(m / lanes.nibbles_to_f64(strip.m.divisors, lane), band.m, out);

        max_g = lanes.max_abs_f64(max_g, g);
        max_gap = lanes.max_abs_f64(max_gap, (g - m) * free);
        max_change = lanes.max_abs_f64(max_change, change);
    }
    let (g, gap) = (lanes.reduce_max_f64(max_g), lanes.reduce_max_f64(max_gap));
    band.peaks = Peaks { g, gap, change: lanes.reduce_max_f64(max_change) };
}
