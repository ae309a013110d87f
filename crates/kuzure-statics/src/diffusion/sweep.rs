//! One sweep, eight voxels at a time.

use kuzure_core::with_lanes;

use super::doubles::Doubles;
use super::lattice::{Strip, WIDTH};
use super::{Field, Rule};

/// Strips in one thread's share of a sweep: about 30 µs of work.
const BAND: usize = 2048;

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
    g: &'a mut [f64],
    m: &'a mut [f64],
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
        let g = next.g[WIDTH..inner.end * WIDTH].chunks_mut(BAND * WIDTH);
        let m = next.m[WIDTH..inner.end * WIDTH].chunks_mut(BAND * WIDTH);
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
            true => with_lanes!(path, lanes => sweep_band::<_, true>(lanes, band, now, gain)),
            false => with_lanes!(path, lanes => sweep_band::<_, false>(lanes, band, now, gain)),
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

/// Opposite sides are summed first, so that a mirrored model has the same bits.
#[inline(always)]
fn pair<L: Doubles>(lanes: L, shares: &[f64], one: usize, other: usize) -> L::D {
    lanes.read(shares, one) + lanes.read(shares, other)
}

#[inline(always)]
fn sweep_band<L: Doubles, const ALL_WAYS: bool>(
    lanes: L,
    band: &mut Band,
    now: &Shares,
    gain: f64,
) {
    let (gs, ms, gain) = (&now.g[..], &now.m[..now.g.len()], lanes.all(gain));
    let [mut top_g, mut top_gap, mut top_change] = [lanes.all(0.0); 3];
    for out in (0..band.strips.len() * WIDTH).step_by(L::LANES) {
        let (strip, lane, at) = (&band.strips[out / WIDTH], out % WIDTH, band.first + out);
        let (back, front) = (strip.links[0] as usize + lane, strip.links[1] as usize + lane);
        let (below, above) = (strip.links[2] as usize + lane, strip.links[3] as usize + lane);

        let (free, parts) = (lanes.unpack(strip.g.holds, lane), lanes.unpack(strip.g.parts, lane));
        let share = lanes.read(gs, at);
        let beside = pair(lanes, gs, at - 1, at + 1) + pair(lanes, gs, back, front);
        let upright = if ALL_WAYS { pair(lanes, gs, below, above) } else { lanes.read(gs, above) };
        let g = (beside + upright + (share * lanes.unpack(strip.g.kept, lane) + gain)) * free;
        let change = g - share * parts;
        lanes.write(g / parts, band.g, out);

        let beside = pair(lanes, ms, at - 1, at + 1) + pair(lanes, ms, back, front);
        let inflow = if ALL_WAYS { beside + pair(lanes, ms, below, above) } else { beside };
        let kept = lanes.read(ms, at) * lanes.unpack(strip.m.kept, lane);
        let m = (inflow + kept + change) * lanes.unpack(strip.m.holds, lane);
        lanes.write(m / lanes.unpack(strip.m.parts, lane), band.m, out);

        top_g = lanes.raise(top_g, g);
        top_gap = lanes.raise(top_gap, (g - m) * free);
        top_change = lanes.raise(top_change, change);
    }
    let (g, gap) = (lanes.highest(top_g), lanes.highest(top_gap));
    band.peaks = Peaks { g, gap, change: lanes.highest(top_change) };
}
