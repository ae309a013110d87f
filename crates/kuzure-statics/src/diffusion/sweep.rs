//! One sweep, eight voxels at a time.
//!
//! The fields need double precision: a long span sums thousands of sweeps. The kernel is plain
//! arithmetic on arrays, which the compiler widens for each instruction set; lanes never mix.

use std::array;

use kuzure_core::with_lanes;

use super::lattice::{Sharing, Strip, WIDTH};
use super::{Field, Rule};

/// Strips in one thread's share of a sweep: about 30 µs of work.
const BAND: usize = 2048;

type Lanes = [f64; WIDTH];

/// For each slot, one of the equal parts into which it splits `g` and `m`. Keeping these, and not
/// the fields, makes the next sweep a plain sum.
#[derive(Clone, Debug)]
pub(super) struct Shares {
    pub g: Vec<f64>,
    pub m: Vec<f64>,
}

impl Shares {
    pub fn blank(strips: usize) -> Self {
        Self { g: vec![0.0; strips * WIDTH], m: vec![0.0; strips * WIDTH] }
    }
}

/// The largest values among the voxels that are no sinks, after a sweep.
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
    pub(super) fn with(self, other: Self) -> Self {
        let (g, gap) = (self.g.max(other.g), self.gap.max(other.gap));
        Self { g, gap, change: self.change.max(other.change) }
    }
}

struct Band<'a> {
    first: usize,
    strips: &'a [Strip],
    g: &'a mut [Lanes],
    m: &'a mut [Lanes],
    peaks: Peaks,
}

impl Field {
    /// Moves the energy once, and removes nothing.
    pub fn sweep(&mut self) -> Peaks {
        let Self { lattice, now, next, path, .. } = self;
        let gain = match self.params.rule {
            Rule::Finite => lattice.absorbed(&now.g) / lattice.free.max(1) as f64,
            _ => self.params.k,
        };
        let inner = 1..lattice.strips.len() - 1;
        let g = next.g.as_chunks_mut().0[inner.clone()].chunks_mut(BAND);
        let m = next.m.as_chunks_mut().0[inner.clone()].chunks_mut(BAND);
        let mut bands: Vec<Band> = (lattice.strips[inner].chunks(BAND).zip(g.zip(m)).enumerate())
            .map(|(at, (strips, (g, m)))| Band {
                first: (1 + at * BAND) * WIDTH,
                strips,
                g,
                m,
                peaks: Peaks::default(),
            })
            .collect();
        let (now, path, all_ways) = (&*now, *path, lattice.neighbours.is_some());
        let work = |_, band: &mut Band| match all_ways {
            true => with_lanes!(path, _lanes => sweep_band::<true>(band, now, gain)),
            false => with_lanes!(path, _lanes => sweep_band::<false>(band, now, gain)),
        };
        match &mut bands[..] {
            [band] => work(0, band),
            bands => self.executor.for_each(bands, work),
        }
        let peaks = bands.iter().fold(Peaks::default(), |peaks, band| peaks.with(band.peaks));
        std::mem::swap(&mut self.now, &mut self.next);
        self.sweeps += 1;
        peaks
    }
}

#[inline(always)]
fn each(value: impl FnMut(usize) -> f64) -> Lanes {
    array::from_fn(value)
}

#[inline(always)]
fn load(values: &[f64], first: usize) -> Lanes {
    let run = &values[first..first + WIDTH];
    each(|lane| run[lane])
}

#[inline(always)]
fn wide(bytes: [u8; WIDTH]) -> Lanes {
    each(|lane| i32::from(bytes[lane]).into())
}

#[inline(always)]
fn pair(values: &[f64], a: usize, b: usize) -> Lanes {
    let (a, b) = (load(values, a), load(values, b));
    each(|lane| a[lane] + b[lane])
}

/// What a strip keeps and gets from beside it. Opposite sides are summed first, so that a mirrored
/// model has the same bits.
#[inline(always)]
fn level(values: &[f64], first: usize, sharing: &Sharing, links: [usize; 4]) -> Lanes {
    let (x, z) = (pair(values, first - 1, first + 1), pair(values, links[0], links[1]));
    let (own, kept) = (load(values, first), wide(sharing.kept));
    each(|lane| x[lane] + z[lane] + own[lane] * kept[lane])
}

#[inline(always)]
fn raise(peaks: &mut Lanes, values: Lanes) {
    *peaks = each(|lane| if values[lane] > peaks[lane] { values[lane] } else { peaks[lane] });
}

#[inline(always)]
fn sweep_band<const ALL_WAYS: bool>(band: &mut Band, now: &Shares, gain: f64) {
    let [mut top_g, mut top_gap, mut top_change] = [[0.0; WIDTH]; 3];
    let outputs = band.g.iter_mut().zip(band.m.iter_mut());
    for (at, (strip, (g_shares, m_shares))) in band.strips.iter().zip(outputs).enumerate() {
        let first = band.first + at * WIDTH;
        let links @ [.., below, above] = strip.links.map(|link| link as usize);
        let (free, parts) = (wide(strip.g.holds), wide(strip.g.parts));
        let beside = level(&now.g, first, &strip.g, links);
        let upright = if ALL_WAYS { pair(&now.g, below, above) } else { load(&now.g, above) };
        let g = each(|lane| (beside[lane] + upright[lane] + gain) * free[lane]);
        let before = load(&now.g, first);
        let change = each(|lane| g[lane] - before[lane] * parts[lane]);
        *g_shares = each(|lane| g[lane] / parts[lane]);

        let (solid, parts) = (wide(strip.m.holds), wide(strip.m.parts));
        let mut inflow = level(&now.m, first, &strip.m, links);
        if ALL_WAYS {
            let upright = pair(&now.m, below, above);
            inflow = each(|lane| inflow[lane] + upright[lane]);
        }
        let m = each(|lane| (inflow[lane] + change[lane]) * solid[lane]);
        *m_shares = each(|lane| m[lane] / parts[lane]);

        raise(&mut top_g, g);
        raise(&mut top_gap, each(|lane| (g[lane] - m[lane]).abs() * free[lane]));
        raise(&mut top_change, each(|lane| change[lane].abs()));
    }
    let top = |lanes: Lanes| lanes.into_iter().fold(0.0, f64::max);
    band.peaks = Peaks { g: top(top_g), gap: top(top_gap), change: top(top_change) };
}
