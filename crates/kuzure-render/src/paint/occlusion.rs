//! How much of the sky a point sees, judged from the surfaces around it in the picture.

use std::array::from_fn;
use std::f32::consts::TAU;

use kuzure_core::math::{Real, Vec3};

use super::raster::Raster;
use super::surface::{PHASES, Pixel, Surfel};
use crate::shot::Shot;

/// Directions in which one pixel looks for its horizon.
const WAYS: usize = 4;
/// Taps in each direction, each about twice as far as the last.
const STEPS: usize = 4;
/// The sine of the angle under which a neighbour counts as flush.
const FLUSH: f32 = 0.08;
/// A depth that stands for the sky. Its square is still finite.
const SKY: f32 = 1e15;

/// One step in every direction.
#[derive(Clone, Copy)]
struct Taps {
    /// How far each tap is along the rows of the padded depths.
    offsets: [isize; WAYS],
    /// How far each tap's ray is from the pixel's own.
    x: [f32; WAYS],
    y: [f32; WAYS],
}

/// Where each pixel looks for what blocks its sky.
pub struct Occlusion {
    /// The farthest tap, in pixels.
    pub radius: usize,
    /// The same as a slope.
    reach: f32,
    stride: usize,
    taps: [[Taps; STEPS]; PHASES],
}

impl Occlusion {
    pub fn new(shot: &Shot, raster: &Raster) -> Self {
        let (side, focal) = (raster.width.min(raster.height) as f32, raster.lens.focal);
        let grain = shot.grain * focal / shot.view.distance;
        let farthest = (1.5 * grain).max(0.05 * side).min(0.1 * side).max(2.0);
        let radius = farthest as usize + 1;
        let stride = raster.width + 2 * radius;
        let taps = |phase: usize, step: usize| {
            let places: [[f32; 2]; WAYS] = from_fn(|way| {
                let turn = (way as f32 + phase as f32 / PHASES as f32) / WAYS as f32;
                let stagger = ((phase * 4 + way * 2) % PHASES) as f32 / PHASES as f32;
                let distance = farthest * libm::exp2f(-(step as f32 + stagger));
                let (sin, cos) = libm::sincosf(TAU * turn);
                [cos, sin].map(|part| (part * distance.max(1.0)).round())
            });
            Taps {
                offsets: places.map(|[x, y]| y as isize * stride as isize + x as isize),
                x: places.map(|[x, _]| x / focal),
                y: places.map(|[_, y]| y / focal),
            }
        };
        let taps = from_fn(|phase| from_fn(|step| taps(phase, step)));
        Self { radius, reach: farthest / focal, stride, taps }
    }

    /// Fills `depths` with the z of each pixel's first sample, inside a border of sky.
    pub fn measure(&self, raster: &Raster, pixels: &[Pixel], depths: &mut Vec<f32>) {
        depths.resize(self.stride * (raster.height + 2 * self.radius), SKY);
        for (row, pixels) in pixels.chunks(raster.width).enumerate() {
            for (depth, pixel) in depths[self.index(0, row)..].iter_mut().zip(pixels) {
                *depth = (1.0 / pixel.nearness[0].abs()).lesser(SKY);
            }
        }
    }

    /// The share of the sky that the surface in a pixel sees, by one phase's taps.
    pub fn sky(&self, depths: &[f32], [x, y]: [usize; 2], surfel: &Surfel, phase: usize) -> f32 {
        let (Surfel { point, normal }, index) = (*surfel, self.index(x, y));
        // Lengths are in units of the point's depth, which keeps them in range at any scale.
        let scale = 1.0 / point.z;
        let (ray, fade) = (point * scale, 0.25 / (self.reach * self.reach));
        let mut horizon = [0f32; WAYS];
        for taps in &self.taps[phase] {
            let depth = taps.offsets.map(|offset| depths[index.wrapping_add_signed(offset)]);
            horizon = from_fn(|way| {
                let z = (depth[way] * scale).lesser(4.0);
                let to = Vec3::new(ray.x + taps.x[way], ray.y + taps.y[way], 1.0) * z - ray;
                let square = to.dot(to);
                let rise = (normal.dot(to) / square.sqrt() - FLUSH).greater(0.0);
                (rise * (1.0 - square * fade)).greater(horizon[way])
            });
        }
        1.0 - horizon.iter().sum::<f32>() / WAYS as f32
    }

    fn index(&self, column: usize, row: usize) -> usize {
        (row + self.radius) * self.stride + column + self.radius
    }
}
