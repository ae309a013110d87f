//! The depth and normal at each pixel's first sample, laid out so that lanes can read neighbours.

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Real, Vec3};

use super::Painter;
use super::lens::Seen;
use super::raster::Raster;
use super::surface::{self, Face, Surfaces};
use super::wide::{self, RUN};

/// A depth that stands for the sky. Its square is still finite.
const SKY: f32 = 1e15;

/// Where pixels lie in planes that have a border, so that no tap needs a test.
#[derive(Clone, Copy)]
pub struct Layout {
    pub border: usize,
    pub stride: usize,
    pub len: usize,
}

impl Layout {
    pub fn new(raster: &Raster, border: usize) -> Self {
        let stride = raster.width.next_multiple_of(RUN) + 2 * border;
        Self { border, stride, len: stride * (raster.height + 2 * border) }
    }

    #[inline(always)]
    pub fn index(&self, [x, y]: [usize; 2]) -> usize {
        (y + self.border) * self.stride + x + self.border
    }
}

/// Points on surfaces, in the camera's frame. The sky has a normal of zero.
#[derive(Clone, Copy)]
pub struct Surfels<F> {
    /// The point, divided by its depth.
    pub ray: Vec3<F>,
    pub depth: F,
    pub normal: Vec3<F>,
}

#[derive(Default)]
pub struct Relief {
    pub depths: Vec<f32>,
    normals: [Vec<f32>; 3],
}

impl Relief {
    pub fn measure(&mut self, painter: &Painter, solids: &[Seen], surfaces: &Surfaces) {
        let Painter { raster, layout, .. } = painter;
        self.depths.resize(layout.len, SKY);
        self.normals.iter_mut().for_each(|plane| plane.resize(layout.len, 0.0));
        let centre = raster.lens.centre[1];
        let depth = |near: f32| if near * SKY > 1.0 { 1.0 / near } else { SKY };
        for y in 0..raster.height {
            let row = layout.index([0, y])..layout.index([raster.width, y]);
            let depths = &mut self.depths[row.clone()];
            let [xs, ys, zs] = self.normals.each_mut().map(|plane| &mut plane[row.clone()]);
            let far = depth(painter.ground.at(0.0, y as f32 - centre + raster.pattern[1][0]));
            let backdrop = (far, if far < SKY { painter.lamps.up } else { Vec3::ZERO });
            for x in 0..raster.width {
                let pixel = y * raster.stride() + x;
                let (depth, normal) = match surfaces.faces(pixel)[0] {
                    Face::BACKDROP => backdrop,
                    face => {
                        let depth = depth(surfaces.nearness(pixel)[0]);
                        let point = painter.sample_ray([x, y], 0) * depth;
                        (depth, surface::normal(&solids[face.solid()], face.axis(), point))
                    }
                };
                (depths[x], xs[x], ys[x], zs[x]) = (depth, normal.x, normal.y, normal.z);
            }
        }
    }

    /// The surfaces in a row of pixels from a place on.
    #[inline(always)]
    pub fn surfels<L: Lanes>(&self, lanes: L, painter: &Painter, at: [usize; 2]) -> Surfels<L::F> {
        let index = painter.layout.index(at);
        let mut ray = wide::splat(lanes, painter.sample_ray([0, at[1]], 0));
        ray.x = ray.x + wide::count_from(lanes, at[0]).times(painter.lamps.pixel);
        Surfels { ray, depth: lanes.load(&self.depths[index..]), normal: self.normal(lanes, index) }
    }

    #[inline(always)]
    pub fn normal<L: Lanes>(&self, lanes: L, index: usize) -> Vec3<L::F> {
        let [x, y, z] = &self.normals;
        Vec3::new(lanes.load(&x[index..]), lanes.load(&y[index..]), lanes.load(&z[index..]))
    }
}
