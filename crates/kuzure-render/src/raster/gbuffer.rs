//! The G-buffer: depth and normal at each pixel's first sample, in planes so that lanes can read
//! neighbours.

use kuzure_core::lanes::{Lanes, MAX_WIDTH, lane_indices, splat_vec3};
use kuzure_core::math::{Real, Vec3};

use super::Renderer;
use super::projection::ViewDrawable;
use super::rasterizer::Rasterizer;
use super::samples::{self, FaceId, SampleBuffer};

/// A depth that stands for the sky. Its square is still finite.
const SKY_DEPTH: f32 = 1e15;

/// The layout of image planes with a border, so that no tap needs a bounds test.
#[derive(Clone, Copy)]
pub struct PaddedLayout {
    pub border: usize,
    pub stride: usize,
    pub len: usize,
}

impl PaddedLayout {
    pub fn new(rasterizer: &Rasterizer, border: usize) -> Self {
        let stride = rasterizer.width.next_multiple_of(MAX_WIDTH) + 2 * border;
        Self { border, stride, len: stride * (rasterizer.height + 2 * border) }
    }

    #[inline(always)]
    pub fn index(&self, [x, y]: [usize; 2]) -> usize {
        (y + self.border) * self.stride + x + self.border
    }
}

/// Surface points in view space. The sky has a normal of zero.
#[derive(Clone, Copy)]
pub struct Surfels<F> {
    /// The point, divided by its depth.
    pub ray: Vec3<F>,
    pub depth: F,
    pub normal: Vec3<F>,
}

#[derive(Default)]
pub struct GBuffer {
    pub depths: Vec<f32>,
    normals: [Vec<f32>; 3],
}

impl GBuffer {
    pub fn fill(
        &mut self,
        renderer: &Renderer,
        drawables: &[ViewDrawable],
        samples: &SampleBuffer,
    ) {
        let Renderer { rasterizer, layout, .. } = renderer;
        self.depths.resize(layout.len, SKY_DEPTH);
        self.normals.iter_mut().for_each(|plane| plane.resize(layout.len, 0.0));
        let centre = rasterizer.projection.centre[1];
        let depth = |inverse_depth: f32| {
            if inverse_depth * SKY_DEPTH > 1.0 { 1.0 / inverse_depth } else { SKY_DEPTH }
        };
        for y in 0..rasterizer.height {
            let row = layout.index([0, y])..layout.index([rasterizer.width, y]);
            let depths = &mut self.depths[row.clone()];
            let [xs, ys, zs] = self.normals.each_mut().map(|plane| &mut plane[row.clone()]);
            let far = depth(renderer.ground.at(0.0, y as f32 - centre + rasterizer.pattern[1][0]));
            let backdrop = (far, if far < SKY_DEPTH { renderer.lights.up } else { Vec3::ZERO });
            for x in 0..rasterizer.width {
                let pixel = y * rasterizer.stride() + x;
                let (depth, normal) = match samples.faces(pixel)[0] {
                    FaceId::BACKDROP => backdrop,
                    face => {
                        let depth = depth(samples.inverse_depths(pixel)[0]);
                        let point = renderer.sample_ray([x, y], 0) * depth;
                        (depth, samples::normal(&drawables[face.drawable()], face.axis(), point))
                    }
                };
                (depths[x], xs[x], ys[x], zs[x]) = (depth, normal.x, normal.y, normal.z);
            }
        }
    }

    /// The surface point of each lane's pixel, starting at `at`.
    #[inline(always)]
    pub fn surfels<L: Lanes>(
        &self,
        lanes: L,
        renderer: &Renderer,
        at: [usize; 2],
    ) -> Surfels<L::F> {
        let index = renderer.layout.index(at);
        let mut ray = splat_vec3(lanes, renderer.sample_ray([0, at[1]], 0));
        ray.x = ray.x + lane_indices(lanes, at[0]).times(renderer.lights.pixel_size);
        Surfels { ray, depth: lanes.load(&self.depths[index..]), normal: self.normal(lanes, index) }
    }

    #[inline(always)]
    pub fn normal<L: Lanes>(&self, lanes: L, index: usize) -> Vec3<L::F> {
        let [x, y, z] = &self.normals;
        Vec3::new(lanes.load(&x[index..]), lanes.load(&y[index..]), lanes.load(&z[index..]))
    }
}
