//! Shades each face in a pixel, resolves the samples by coverage, and blends translucent drawables
//! on top.

use kuzure_core::math::Vec3;

use super::lighting::{Lighting, Visibility};
use super::projection::ViewDrawable;
use super::rasterizer::SAMPLES;
use super::samples::{FaceId, SampleBuffer};
use super::skin::FacetShader;
use super::{Image, Renderer, ground};
use crate::tuning::MAX_SHADOW_ALPHA;
use kuzure_core::srgb;

/// Entries in the table from linear to sRGB. The darkest sRGB value spans more than one.
const SRGB_TABLE_STEPS: usize = 4096;

/// A weighted sum of pixels, in sRGB. Summed in linear light, a dark outline on a bright backdrop
/// shows roping.
#[derive(Default)]
struct Accumulator {
    sum: Vec3,
    alpha: f32,
}

impl Accumulator {
    #[inline(always)]
    fn add(&mut self, [r, g, b, alpha]: [u8; 4], coverage: f32) {
        let weight = f32::from(alpha) * coverage;
        self.sum += Vec3::from([r, g, b].map(f32::from)) * weight;
        self.alpha += weight;
    }

    #[inline(always)]
    fn pixel(self) -> [u8; 4] {
        let Vec3 { x, y, z } = self.sum * (1.0 / self.alpha.max(1e-6));
        [x, y, z, self.alpha].map(|level| (level + 0.5) as u8)
    }
}

/// The drawables of a frame in view space, and their linear colours.
#[derive(Default)]
pub struct DrawList<'a> {
    pub drawables: Vec<ViewDrawable>,
    /// One for each drawable.
    pub materials: Vec<Material>,
    pub facets: Vec<FacetShader<'a>>,
}

#[derive(Clone, Copy)]
pub enum Material {
    /// A colour in linear light.
    Plain(Vec3),
    /// The same, and the share of it that comes through the fog.
    Fogged(Vec3, f32),
    /// An index into the list's facets.
    Facet(usize),
}

/// The 8-bit sRGB value for each step of linear light.
pub fn srgb_table() -> Vec<u8> {
    (0..=SRGB_TABLE_STEPS)
        .map(|step| srgb::to_srgb(step as f32 / SRGB_TABLE_STEPS as f32))
        .collect()
}

impl Renderer<'_> {
    fn shade(&self, draw_list: &DrawList, face: FaceId, point: Vec3, light: Visibility) -> Vec3 {
        let drawable = &draw_list.drawables[face.drawable()];
        match draw_list.materials[face.drawable()] {
            Material::Plain(color) | Material::Fogged(color, _) => {
                self.lights.shade(drawable, face.axis(), point, color, light)
            }
            Material::Facet(facet) => {
                let facet = &draw_list.facets[facet];
                let (normal, color) = facet.at(self, point);
                self.lights.illumination(normal, facet.is_print, light).component_mul(color)
            }
        }
    }

    fn fogged(&self, pixel: [u8; 4], material: &Material, [x, y]: [usize; 2]) -> [u8; 4] {
        let &Material::Fogged(_, visibility) = material else { return pixel };
        let mut accumulator = Accumulator::default();
        accumulator.add(pixel, visibility);
        accumulator.add(self.background[y * self.rasterizer.width + x], 1.0 - visibility);
        accumulator.pixel()
    }

    /// The light, with shadows only as dark as was asked.
    fn softened(&self, light: Visibility) -> Visibility {
        let lifted = |share: f32| share + (1.0 - share) * (1.0 - self.shot.options.backdrop.shadow);
        Visibility { sun: lifted(light.sun), sky: lifted(light.sky) }
    }

    /// The picture with no drawables in it.
    pub(super) fn render_background(&self) -> Image {
        (0..self.grid_lines.len()).map(|at| self.backdrop(at, Visibility::FULL)).collect()
    }

    /// The picture of the backdrop and the opaque drawables.
    pub(super) fn resolve(
        &self,
        draw_list: &DrawList,
        samples: &SampleBuffer,
        lighting: &Lighting,
    ) -> Image {
        let mut image = self.background.clone();
        for (y, row) in image.chunks_mut(self.rasterizer.width).enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                let light = lighting.at(self.layout.index([x, y]));
                if samples.faces(y * self.rasterizer.stride() + x) != [FaceId::BACKDROP; SAMPLES] {
                    *pixel = self.resolve_pixel(draw_list, samples, lighting, [x, y]);
                } else if light != Visibility::FULL {
                    *pixel = self.backdrop(y * self.rasterizer.width + x, light);
                }
            }
        }
        image
    }

    /// Shades each face in a pixel once.
    fn resolve_pixel(
        &self,
        draw_list: &DrawList,
        samples: &SampleBuffer,
        lighting: &Lighting,
        [x, y]: [usize; 2],
    ) -> [u8; 4] {
        let faces = samples.faces(y * self.rasterizer.stride() + x);
        let mut accumulator = Accumulator::default();
        for (first, &face) in faces.iter().enumerate() {
            if faces[..first].contains(&face) {
                continue;
            }
            let (point, coverage) = self.centroid(samples, [x, y], face);
            let source =
                if first == 0 { [x, y] } else { self.lighting_pixel(samples, [x, y], face) };
            let light = lighting.at(self.layout.index(source));
            let pixel = if face == FaceId::BACKDROP {
                self.backdrop(y * self.rasterizer.width + x, light)
            } else {
                let lit = self.shade(draw_list, face, point, self.softened(light));
                self.fogged(self.encode_pixel(lit), &draw_list.materials[face.drawable()], [x, y])
            };
            if coverage == 1.0 {
                return pixel;
            }
            accumulator.add(pixel, coverage);
        }
        accumulator.pixel()
    }

    /// The centroid of the samples that a face covers, in view space, and the fraction covered.
    #[inline(always)]
    fn centroid(&self, samples: &SampleBuffer, [x, y]: [usize; 2], face: FaceId) -> (Vec3, f32) {
        let pixel = y * self.rasterizer.stride() + x;
        let (faces, inverse_depths) = (samples.faces(pixel), samples.inverse_depths(pixel));
        let (mut ray, mut inverse_depth) = (Vec3::ZERO, 0.0);
        for sample in 0..SAMPLES {
            let weight = f32::from(faces[sample] == face);
            ray += self.sample_ray([x, y], sample) * weight;
            inverse_depth += inverse_depths[sample] * weight;
        }
        (ray * (1.0 / inverse_depth), ray.z / SAMPLES as f32)
    }

    /// Visibility of the lights is known only at each pixel's first sample, so a pixel's other
    /// faces take it from a neighbour.
    fn lighting_pixel(
        &self,
        samples: &SampleBuffer,
        [x, y]: [usize; 2],
        face: FaceId,
    ) -> [usize; 2] {
        let (left, right) = (x.saturating_sub(1), (x + 1).min(self.rasterizer.width - 1));
        let below = (y + 1).min(self.rasterizer.height - 1);
        let nearby = [[x, below], [right, y], [left, y], [right, below], [left, below]];
        let shows =
            |&[x, y]: &[usize; 2]| samples.faces(y * self.rasterizer.stride() + x)[0] == face;
        nearby.into_iter().find(shows).unwrap_or([x, y])
    }

    #[inline(always)]
    fn backdrop(&self, index: usize, light: Visibility) -> [u8; 4] {
        let light_fraction = ground::light_fraction(self.softened(light)) * self.grid_lines[index];
        if self.shot.options.transparent {
            [0, 0, 0, (MAX_SHADOW_ALPHA * (1.0 - light_fraction) + 0.5) as u8]
        } else {
            let y =
                (index / self.rasterizer.width) as f32 + 0.5 - self.rasterizer.projection.centre[1];
            let color = self.backdrop[usize::from(self.ground.at(0.0, y) > 0.0)];
            self.encode_pixel(ground::shaded(color, light_fraction))
        }
    }

    /// Blends a translucent drawable over the image. It must be the last one drawn into `samples`.
    pub(super) fn blend_translucent(
        &self,
        draw_list: &DrawList,
        index: usize,
        samples: &SampleBuffer,
        image: &mut Image,
    ) {
        let Material::Plain(color) = draw_list.materials[index] else { return };
        let drawable = &draw_list.drawables[index];
        let [columns, rows] = self.rasterizer.area(drawable);
        for [x, y] in rows.flat_map(|y| columns.clone().map(move |x| [x, y])) {
            let faces = samples.faces(y * self.rasterizer.stride() + x);
            let mut own = faces.into_iter().filter(|face| face.drawable() == index);
            let Some(face) = own.next() else { continue };
            let (point, _) = self.centroid(samples, [x, y], face);
            let (color, opacity) =
                self.lights.shade_translucent(drawable, face.axis(), point, color);
            let coverage = opacity * (1 + own.count()) as f32 / SAMPLES as f32;
            let pixel = &mut image[y * self.rasterizer.width + x];
            let mut accumulator = Accumulator::default();
            accumulator.add(*pixel, 1.0 - coverage);
            accumulator.add(self.encode_pixel(color), coverage);
            *pixel = accumulator.pixel();
        }
    }

    /// The opaque pixel for a linear colour.
    #[inline(always)]
    pub(super) fn encode_pixel(&self, color: Vec3) -> [u8; 4] {
        let steps = (color * SRGB_TABLE_STEPS as f32).to_array();
        let [r, g, b] =
            steps.map(|step| self.to_srgb[usize::from((step + 0.5) as u16).min(SRGB_TABLE_STEPS)]);
        [r, g, b, 255]
    }
}
