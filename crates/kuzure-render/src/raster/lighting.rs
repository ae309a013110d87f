//! Computes the visibility of the sun and of the sky at each pixel.

use kuzure_core::lanes::{Lanes, MAX_WIDTH, splat_vec3};
use kuzure_core::math::{Real, Vec3};

use super::Renderer;
use super::gbuffer::GBuffer;
use super::interleave::PHASES;
use super::projection::ViewDrawable;
use super::shadow::ShadowMap;
use super::tiles::TileMask;

/// The fractions of the sun and of the sky that are visible from a surface point.
#[derive(Clone, Copy, PartialEq)]
pub struct Visibility {
    pub sun: f32,
    pub sky: f32,
}

impl Visibility {
    pub const FULL: Self = Self { sun: 1.0, sky: 1.0 };
}

/// The visibility at each pixel's first sample, and the buffers that it is computed from.
#[derive(Default)]
pub struct Lighting {
    pub shadows: ShadowMap,
    pub gbuffer: GBuffer,
    occupied_tiles: TileMask,
    /// Sun and sky visibility, from each pixel's own taps and after the 3×3 filter.
    noisy: [Vec<f32>; 2],
    filtered: [Vec<f32>; 2],
}

impl Lighting {
    /// The visibility at an index of the renderer's padded layout.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Visibility {
        Visibility { sun: self.filtered[0][index], sky: self.filtered[1][index] }
    }

    /// Sizes the buffers, and marks the tiles that need ambient occlusion.
    pub fn reset(&mut self, renderer: &Renderer, drawables: &[ViewDrawable]) {
        let Renderer { rasterizer, layout, .. } = renderer;
        self.occupied_tiles.reset(rasterizer);
        for drawable in drawables {
            self.occupied_tiles.mark(rasterizer.area(drawable), layout.border);
        }
        for plane in self.noisy.iter_mut().chain(&mut self.filtered) {
            plane.resize(layout.len, 1.0);
        }
    }

    /// The shadow map and the G-buffer must be up to date.
    #[inline(always)]
    pub fn compute<L: Lanes>(&mut self, lanes: L, renderer: &Renderer) {
        let rasterizer = &renderer.rasterizer;
        let columns = (0..rasterizer.width.next_multiple_of(MAX_WIDTH)).step_by(L::WIDTH);
        // Filtering runs one row behind, while its rows are still in the cache.
        for y in 0..=rasterizer.height {
            for x in columns.clone() {
                if y < rasterizer.height {
                    self.sample(lanes, renderer, [x, y]);
                }
            }
            for x in columns.clone() {
                if y > 0 {
                    self.filter(lanes, renderer, [x, y - 1]);
                }
            }
        }
    }

    #[inline(always)]
    fn sample<L: Lanes>(&mut self, lanes: L, renderer: &Renderer, at: [usize; 2]) {
        let (surfels, index) =
            (self.gbuffer.surfels(lanes, renderer, at), renderer.layout.index(at));
        let sun = renderer.sun.visibility(lanes, &self.shadows, at, &surfels);
        let sky = if self.occupied_tiles.has(at) {
            renderer.occlusion.visibility(lanes, &self.gbuffer.depths, at, &surfels)
        } else {
            lanes.splat(1.0)
        };
        lanes.store(sun, &mut self.noisy[0][index..]);
        lanes.store(sky, &mut self.noisy[1][index..]);
    }

    /// A bilateral filter: averages each 3×3 block, which has every phase once, over the pixels of
    /// the same surface.
    #[inline(always)]
    fn filter<L: Lanes>(&mut self, lanes: L, renderer: &Renderer, at: [usize; 2]) {
        let (index, stride) = (renderer.layout.index(at), renderer.layout.stride);
        let block: [_; PHASES] =
            std::array::from_fn(|n| index + n / 3 * stride + n % 3 - stride - 1);
        let [suns, skies] = &self.noisy;
        let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
        let (mut darkest, mut sun, mut sky) = (one, one, one);
        for other in block {
            darkest = darkest.simd_min(lanes.load(&suns[other..]) * lanes.load(&skies[other..]));
        }
        if L::F::bitmask(darkest.simd_lt(one)) != 0 {
            let (centre, pixel) =
                (self.gbuffer.surfels(lanes, renderer, at), renderer.lights.pixel_size);
            let plane_offset = centre.normal.dot(centre.ray) * centre.depth;
            // A tiny weight of full light keeps the sky, which matches no neighbour, from dividing
            // by zero.
            let mut total = lanes.splat(1e-20);
            (sun, sky) = (total, total);
            for (n, other) in block.into_iter().enumerate() {
                let ray_offset = Vec3::new((n % 3) as f32 - 1.0, (n / 3) as f32 - 1.0, 0.0) * pixel;
                let ray = centre.ray + splat_vec3(lanes, ray_offset);
                let plane_distance = centre.normal.dot(ray)
                    * lanes.load(&self.gbuffer.depths[other..])
                    - plane_offset;
                let is_coplanar = plane_distance.abs().simd_lt(centre.depth.times(1.5 * pixel));
                let is_parallel =
                    centre.normal.dot(self.gbuffer.normal(lanes, other)).simd_gt(one.times(0.7));
                let weight = L::F::select(is_coplanar & is_parallel, one, zero);
                sun = sun + weight * lanes.load(&suns[other..]);
                sky = sky + weight * lanes.load(&skies[other..]);
                total = total + weight;
            }
            (sun, sky) = (sun / total, sky / total);
        }
        lanes.store(sun, &mut self.filtered[0][index..]);
        lanes.store(sky, &mut self.filtered[1][index..]);
    }
}
