//! Horizon-based screen-space ambient occlusion.

use std::array::from_fn;
use std::f32::consts::TAU;

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Real, Vec3};

use super::gbuffer::{PaddedLayout, Surfels};
use super::interleave::{ColumnPattern, PHASES};
use super::rasterizer::Rasterizer;
use crate::shot::Shot;
use crate::tuning::{AO_ANGLE_BIAS, AO_DIRECTIONS, AO_STEPS};

/// One tap, for the three phases of a row.
struct Tap {
    /// The tap's index offset in a [`PaddedLayout`].
    offsets: [isize; 3],
    /// The x and y offsets of the tap's ray from the pixel's own.
    ray: [ColumnPattern; 2],
}

/// The sampling pattern of ambient occlusion.
pub struct AmbientOcclusion {
    /// The border is as wide as the farthest tap.
    pub layout: PaddedLayout,
    /// The distance of the farthest tap, at a depth of 1.
    radius: f32,
    phases: ColumnPattern,
    taps: [[[Tap; AO_STEPS]; AO_DIRECTIONS]; 3],
}

impl AmbientOcclusion {
    pub fn new(shot: &Shot, rasterizer: &Rasterizer) -> Self {
        let (side, focal_length) =
            (rasterizer.width.min(rasterizer.height) as f32, rasterizer.projection.focal_length);
        let body_pixels = shot.typical_size * focal_length / shot.view.distance;
        let farthest = (1.5 * body_pixels).max(0.05 * side).min(0.1 * side).max(2.0);
        let layout = PaddedLayout::new(rasterizer, farthest as usize + 1);
        let offset = |phase: usize, direction: usize, step: usize| {
            let turn = (direction as f32 + phase as f32 / PHASES as f32) / AO_DIRECTIONS as f32;
            let jitter = ((phase * 4 + direction * 2) % PHASES) as f32 / PHASES as f32;
            let distance = farthest * libm::exp2f(-(step as f32 + jitter));
            let (sin, cos) = libm::sincosf(TAU * turn);
            [cos, sin].map(|part| (part * distance.max(1.0)).round())
        };
        let tap = |row: usize, direction, step| {
            let pixel_offsets: [_; 3] = from_fn(|column| offset(3 * row + column, direction, step));
            Tap {
                offsets: pixel_offsets
                    .map(|[x, y]| y as isize * layout.stride as isize + x as isize),
                ray: from_fn(|axis| {
                    ColumnPattern::new(|column| pixel_offsets[column][axis] / focal_length)
                }),
            }
        };
        Self {
            layout,
            radius: farthest / focal_length,
            phases: ColumnPattern::new(|column| column as f32),
            taps: from_fn(|row| from_fn(|direction| from_fn(|step| tap(row, direction, step)))),
        }
    }

    /// The fraction of the sky visible from each lane's pixel, starting at `[x, y]`.
    #[inline(always)]
    pub fn visibility<L: Lanes>(
        &self,
        lanes: L,
        depths: &[f32],
        [x, y]: [usize; 2],
        surfels: &Surfels<L::F>,
    ) -> L::F {
        let (index, phase) = (self.layout.index([x, y]), self.phases.at(lanes, x));
        let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
        // Lengths are in units of the point's depth, which keeps them in range at any scale.
        let (scale, falloff) = (one / surfels.depth, 0.25 / (self.radius * self.radius));
        let mut occlusion = zero;
        for direction in &self.taps[y % 3] {
            let mut horizon = zero;
            for Tap { offsets, ray } in direction {
                let [a, b, c] = offsets.map(|by| &depths[index.wrapping_add_signed(by)..]);
                let rest = L::F::select(phase.simd_gt(one), lanes.load(c), lanes.load(b));
                let depth = L::F::select(phase.simd_lt(one), lanes.load(a), rest);
                let ray_offset = Vec3::new(ray[0].at(lanes, x), ray[1].at(lanes, x), zero);
                let to_tap = (surfels.ray + ray_offset)
                    * (depth * scale).simd_min(lanes.splat(4.0))
                    - surfels.ray;
                let distance_squared = to_tap.dot(to_tap);
                let sine = (surfels.normal.dot(to_tap) / distance_squared.sqrt()
                    - lanes.splat(AO_ANGLE_BIAS))
                .simd_max(zero);
                horizon = (sine * (one - distance_squared.times(falloff))).simd_max(horizon);
            }
            occlusion = occlusion + horizon;
        }
        one - occlusion.times(1.0 / AO_DIRECTIONS as f32)
    }
}
