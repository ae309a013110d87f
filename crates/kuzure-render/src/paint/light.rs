//! Gathers how much sun and sky reach each pixel.

use kuzure_core::math::Vec3;

use super::Painter;
use super::lens::Seen;
use super::shadow::ShadowMap;
use super::surface::{self, Face, Pixel, Surfel};
use super::tiles::Tiles;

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
    pub smooth: Vec<Light>,
    depths: Vec<f32>,
    near_solids: Tiles,
    surfels: Vec<Surfel>,
    grainy: Vec<Light>,
}

impl Lighting {
    /// The shadows must have been cast.
    pub fn gather(&mut self, painter: &Painter, solids: &[Seen], pixels: &[Pixel]) {
        let Painter { raster, occlusion, .. } = painter;
        occlusion.measure(raster, pixels, &mut self.depths);
        self.near_solids.reset(raster);
        for solid in solids {
            self.near_solids.mark(raster.area(solid), occlusion.radius);
        }
        self.surfels.resize(pixels.len(), Surfel::default());
        self.grainy.resize(pixels.len(), Light::FULL);
        for y in 0..raster.height {
            for x in 0..raster.width {
                let index = y * raster.width + x;
                (self.surfels[index], self.grainy[index]) =
                    self.sample(painter, solids, &pixels[index], [x, y]);
            }
        }
        self.smoothen(raster.width, raster.lens.focal);
    }

    #[inline(always)]
    fn sample(
        &self,
        painter: &Painter,
        solids: &[Seen],
        pixel: &Pixel,
        [x, y]: [usize; 2],
    ) -> (Surfel, Light) {
        let (near, face) = (pixel.nearness[0], pixel.faces[0]);
        if near <= 0.0 {
            return (Surfel { point: Vec3::ZERO, normal: Vec3::ZERO }, Light::FULL);
        }
        let point = painter.sample_ray([x, y], 0) * (1.0 / near);
        let normal = match face {
            Face::BACKDROP => painter.up,
            _ => surface::normal(&solids[face.solid()], face.axis(), point),
        };
        let (surfel, phase) = (Surfel { point, normal }, y % 3 * 3 + x % 3);
        let mut light = Light { sun: painter.sun.light(&self.shadows, &surfel, phase), sky: 1.0 };
        if self.near_solids.has(x, y) {
            light.sky = painter.occlusion.sky(&self.depths, [x, y], &surfel, phase);
        }
        (surfel, light)
    }

    /// Averages each 3×3 block, which holds every phase once, over the pixels on one surface.
    fn smoothen(&mut self, width: usize, focal: f32) {
        let height = self.grainy.len() / width;
        self.smooth.clear();
        self.smooth.resize(self.grainy.len(), Light::FULL);
        let around = |at: usize, count: usize| at.saturating_sub(1)..(at + 2).min(count);
        let mut shaded = vec![false; width];
        for y in 0..height {
            shaded.fill(false);
            for row in around(y, height) {
                for (shaded, light) in shaded.iter_mut().zip(&self.grainy[row * width..]) {
                    *shaded |= light.sun + light.sky < 2.0;
                }
            }
            for x in (0..width).filter(|&x| shaded[around(x, width)].iter().any(|&it| it)) {
                let Surfel { point, normal } = self.surfels[y * width + x];
                let (level, tolerance) = (normal.dot(point), 1.5 * point.z / focal);
                let (mut sun, mut sky, mut total) = (0.0, 0.0, 0.0);
                for row in around(y, height) {
                    let lights = &self.grainy[row * width..][around(x, width)];
                    let surfels = &self.surfels[row * width..][around(x, width)];
                    for (other, light) in surfels.iter().zip(lights) {
                        let flush = (normal.dot(other.point) - level).abs() < tolerance;
                        let weight = f32::from(flush & (normal.dot(other.normal) > 0.7));
                        sun += weight * light.sun;
                        sky += weight * light.sky;
                        total += weight;
                    }
                }
                if total > 0.0 {
                    self.smooth[y * width + x] = Light { sun: sun / total, sky: sky / total };
                }
            }
        }
    }
}
