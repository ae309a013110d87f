//! How much of the sky a point sees, judged from the surfaces around it in the picture.

use std::array::from_fn;
use std::f32::consts::TAU;

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Real, Vec3};

use super::light::PHASES;
use super::raster::Raster;
use super::relief::{Layout, Surfels};
use super::wide::Triple;
use crate::shot::Shot;

/// Directions in which one pixel looks for its horizon.
const WAYS: usize = 5;
/// Taps in each direction, each about half as far as the last.
const STEPS: usize = 4;
/// The sine of the angle under which a neighbour counts as flush.
const FLUSH: f32 = 0.08;

/// A place to look, for the three phases in a row.
struct Tap {
    /// How far it is in a [`Layout`].
    offsets: [isize; 3],
    /// How far its ray is from the pixel's own.
    ray: [Triple; 2],
}

/// Where each pixel looks for what blocks its sky.
pub struct Occlusion {
    /// The border is as wide as the farthest tap.
    pub layout: Layout,
    /// The farthest tap, as a slope.
    reach: f32,
    phases: Triple,
    taps: [[[Tap; STEPS]; WAYS]; 3],
}

impl Occlusion {
    pub fn new(shot: &Shot, raster: &Raster) -> Self {
        let (side, focal) = (raster.width.min(raster.height) as f32, raster.lens.focal);
        let grain = shot.grain * focal / shot.view.distance;
        let farthest = (1.5 * grain).max(0.05 * side).min(0.1 * side).max(2.0);
        let layout = Layout::new(raster, farthest as usize + 1);
        let place = |phase: usize, way: usize, step: usize| {
            let turn = (way as f32 + phase as f32 / PHASES as f32) / WAYS as f32;
            let stagger = ((phase * 4 + way * 2) % PHASES) as f32 / PHASES as f32;
            let distance = farthest * libm::exp2f(-(step as f32 + stagger));
            let (sin, cos) = libm::sincosf(TAU * turn);
            [cos, sin].map(|part| (part * distance.max(1.0)).round())
        };
        let tap = |row: usize, way, step| {
            let places: [_; 3] = from_fn(|column| place(3 * row + column, way, step));
            Tap {
                offsets: places.map(|[x, y]| y as isize * layout.stride as isize + x as isize),
                ray: from_fn(|axis| Triple::new(|column| places[column][axis] / focal)),
            }
        };
        Self {
            layout,
            reach: farthest / focal,
            phases: Triple::new(|column| column as f32),
            taps: from_fn(|row| from_fn(|way| from_fn(|step| tap(row, way, step)))),
        }
    }

    /// The share of the sky that the surfaces from a place on see, each by its phase's taps.
    #[inline(always)]
    pub fn sky<L: Lanes>(
        &self,
        lanes: L,
        depths: &[f32],
        [x, y]: [usize; 2],
        at: &Surfels<L::F>,
    ) -> L::F {
        let (index, phase) = (self.layout.index([x, y]), self.phases.at(lanes, x));
        let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
        // Lengths are in units of the point's depth, which keeps them in range at any scale.
        let (scale, fade) = (one / at.depth, 0.25 / (self.reach * self.reach));
        let mut blocked = zero;
        for way in &self.taps[y % 3] {
            let mut horizon = zero;
            for Tap { offsets, ray } in way {
                let [a, b, c] = offsets.map(|by| &depths[index.wrapping_add_signed(by)..]);
                let rest = L::F::select(phase.simd_gt(one), lanes.load(c), lanes.load(b));
                let depth = L::F::select(phase.simd_lt(one), lanes.load(a), rest);
                let aside = Vec3::new(ray[0].at(lanes, x), ray[1].at(lanes, x), zero);
                let to = (at.ray + aside) * (depth * scale).simd_min(lanes.splat(4.0)) - at.ray;
                let square = to.dot(to);
                let rise = (at.normal.dot(to) / square.sqrt() - lanes.splat(FLUSH)).simd_max(zero);
                horizon = (rise * (one - square.times(fade))).simd_max(horizon);
            }
            blocked = blocked + horizon;
        }
        one - blocked.times(1.0 / WAYS as f32)
    }
}
