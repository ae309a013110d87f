//! Gathers how much sun and sky reach each pixel.

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Real, Vec3};

use super::Painter;
use super::lens::Seen;
use super::relief::Relief;
use super::shadow::ShadowMap;
use super::tiles::Tiles;
use super::wide::{self, RUN};

/// Each pixel of a 3×3 block takes different taps of the light, and the block shares them.
pub const PHASES: usize = 9;

/// The shares of the sun and of the sky that a surface sees.
#[derive(Clone, Copy, PartialEq)]
pub struct Light {
    pub sun: f32,
    pub sky: f32,
}

impl Light {
    pub const FULL: Self = Self { sun: 1.0, sky: 1.0 };
}

/// The light at each pixel's first sample, and the memory for finding it.
#[derive(Default)]
pub struct Lighting {
    pub shadows: ShadowMap,
    pub relief: Relief,
    near_solids: Tiles,
    /// Planes of sun and of sky, by each pixel's own taps and by those of its block.
    grainy: [Vec<f32>; 2],
    smooth: [Vec<f32>; 2],
}

impl Lighting {
    /// The light at an index of the painter's layout.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Light {
        Light { sun: self.smooth[0][index], sky: self.smooth[1][index] }
    }

    /// The shadows must have been cast and the relief measured.
    #[inline(always)]
    pub fn gather<L: Lanes>(&mut self, lanes: L, painter: &Painter, solids: &[Seen]) {
        let Painter { raster, layout, .. } = painter;
        self.near_solids.reset(raster);
        for solid in solids {
            self.near_solids.mark(raster.area(solid), layout.border);
        }
        for plane in self.grainy.iter_mut().chain(&mut self.smooth) {
            plane.resize(layout.len, 1.0);
        }
        let columns = (0..raster.width.next_multiple_of(RUN)).step_by(L::WIDTH);
        // Smoothing runs a row behind, while its rows are still in the cache.
        for y in 0..=raster.height {
            for x in columns.clone() {
                if y < raster.height {
                    self.sample(lanes, painter, [x, y]);
                }
            }
            for x in columns.clone() {
                if y > 0 {
                    self.smoothen(lanes, painter, [x, y - 1]);
                }
            }
        }
    }

    #[inline(always)]
    fn sample<L: Lanes>(&mut self, lanes: L, painter: &Painter, at: [usize; 2]) {
        let (surfels, index) = (self.relief.surfels(lanes, painter, at), painter.layout.index(at));
        let sun = painter.sun.light(lanes, &self.shadows, at, &surfels);
        let sky = if self.near_solids.has(at) {
            painter.occlusion.sky(lanes, &self.relief.depths, at, &surfels)
        } else {
            lanes.splat(1.0)
        };
        lanes.store(sun, &mut self.grainy[0][index..]);
        lanes.store(sky, &mut self.grainy[1][index..]);
    }

    /// Averages each 3×3 block, which holds every phase once, over the pixels on one surface.
    #[inline(always)]
    fn smoothen<L: Lanes>(&mut self, lanes: L, painter: &Painter, at: [usize; 2]) {
        let (index, stride) = (painter.layout.index(at), painter.layout.stride);
        let block: [_; PHASES] =
            std::array::from_fn(|n| index + n / 3 * stride + n % 3 - stride - 1);
        let [suns, skies] = &self.grainy;
        let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
        let (mut darkest, mut sun, mut sky) = (one, one, one);
        for other in block {
            darkest = darkest.simd_min(lanes.load(&suns[other..]) * lanes.load(&skies[other..]));
        }
        if L::F::bitmask(darkest.simd_lt(one)) != 0 {
            let (here, pixel) = (self.relief.surfels(lanes, painter, at), painter.lamps.pixel);
            let level = here.normal.dot(here.ray) * here.depth;
            // A hair of full light keeps the sky, which matches nothing, from dividing by zero.
            let mut total = lanes.splat(1e-20);
            (sun, sky) = (total, total);
            for (n, other) in block.into_iter().enumerate() {
                let aside = Vec3::new((n % 3) as f32 - 1.0, (n / 3) as f32 - 1.0, 0.0) * pixel;
                let ray = here.ray + wide::splat(lanes, aside);
                let off = here.normal.dot(ray) * lanes.load(&self.relief.depths[other..]) - level;
                let flush = off.abs().simd_lt(here.depth.times(1.5 * pixel));
                let alike =
                    here.normal.dot(self.relief.normal(lanes, other)).simd_gt(one.times(0.7));
                let weight = L::F::select(flush & alike, one, zero);
                sun = sun + weight * lanes.load(&suns[other..]);
                sky = sky + weight * lanes.load(&skies[other..]);
                total = total + weight;
            }
            (sun, sky) = (sun / total, sky / total);
        }
        lanes.store(sun, &mut self.smooth[0][index..]);
        lanes.store(sky, &mut self.smooth[1][index..]);
    }
}
