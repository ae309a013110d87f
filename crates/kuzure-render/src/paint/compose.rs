//! Colours each surface in a pixel, blends them by their cover, and lays glass over them.

use kuzure_core::math::Vec3;

use super::lens::Seen;
use super::light::{Light, Lighting};
use super::raster::SAMPLES;
use super::surface::{Face, Surfaces};
use super::{Image, Painter, floor};
use crate::look;

/// Steps of linear light in the table of sRGB levels. The darkest level is more than one step.
const LEVELS: usize = 4096;
/// Shadows on a transparent picture stay under half opacity, where a GIF cuts them off.
const DARKEST_SHADOW: f32 = 125.0;

/// Pixels that are being mixed. They mix as sRGB levels: in linear light, a dark outline on a
/// bright backdrop would look like a rope.
#[derive(Default)]
struct Mix {
    levels: Vec3,
    alpha: f32,
}

impl Mix {
    #[inline(always)]
    fn add(&mut self, [r, g, b, alpha]: [u8; 4], share: f32) {
        let weight = f32::from(alpha) * share;
        self.levels += Vec3::from([r, g, b].map(f32::from)) * weight;
        self.alpha += weight;
    }

    #[inline(always)]
    fn pixel(self) -> [u8; 4] {
        let Vec3 { x, y, z } = self.levels * (1.0 / self.alpha.max(1e-6));
        [x, y, z, self.alpha].map(|level| (level + 0.5) as u8)
    }
}

/// Solids and their linear colours.
pub struct Cast {
    pub solids: Vec<Seen>,
    pub colors: Vec<Vec3>,
}

/// The sRGB level for each step of linear light.
pub fn levels() -> Vec<u8> {
    (0..=LEVELS).map(|step| look::srgb(step as f32 / LEVELS as f32)).collect()
}

impl Painter<'_> {
    /// The picture with no solids in it.
    pub(super) fn empty_stage(&self) -> Image {
        (0..self.lines.len()).map(|at| self.backdrop(at, Light::FULL)).collect()
    }

    /// The picture of the backdrop and the opaque solids.
    pub(super) fn color(&self, cast: &Cast, surfaces: &Surfaces, lighting: &Lighting) -> Image {
        let mut image = self.empty.clone();
        for (y, row) in image.chunks_mut(self.raster.width).enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                let light = lighting.at(self.layout.index([x, y]));
                if surfaces.faces(y * self.raster.stride() + x) != [Face::BACKDROP; SAMPLES] {
                    *pixel = self.blend(cast, surfaces, lighting, [x, y]);
                } else if light != Light::FULL {
                    *pixel = self.backdrop(y * self.raster.width + x, light);
                }
            }
        }
        image
    }

    /// Shades each face in a pixel once.
    fn blend(
        &self,
        cast: &Cast,
        surfaces: &Surfaces,
        lighting: &Lighting,
        [x, y]: [usize; 2],
    ) -> [u8; 4] {
        let faces = surfaces.faces(y * self.raster.stride() + x);
        let mut mix = Mix::default();
        for (first, &face) in faces.iter().enumerate() {
            if faces[..first].contains(&face) {
                continue;
            }
            let (point, cover) = self.covered(surfaces, [x, y], face);
            let lit = if first == 0 { [x, y] } else { self.lit_at(surfaces, [x, y], face) };
            let light = lighting.at(self.layout.index(lit));
            let pixel = if face == Face::BACKDROP {
                self.backdrop(y * self.raster.width + x, light)
            } else {
                let (solid, color) = (&cast.solids[face.solid()], cast.colors[face.solid()]);
                self.develop(self.lamps.shade(solid, face.axis(), point, color, light))
            };
            if cover == 1.0 {
                return pixel;
            }
            mix.add(pixel, cover);
        }
        mix.pixel()
    }

    /// The point of a face in the middle of the samples that it covers, and their share.
    #[inline(always)]
    fn covered(&self, surfaces: &Surfaces, [x, y]: [usize; 2], face: Face) -> (Vec3, f32) {
        let pixel = y * self.raster.stride() + x;
        let (faces, nearness) = (surfaces.faces(pixel), surfaces.nearness(pixel));
        let (mut ray, mut near) = (Vec3::ZERO, 0.0);
        for sample in 0..SAMPLES {
            let weight = f32::from(faces[sample] == face);
            ray += self.sample_ray([x, y], sample) * weight;
            near += nearness[sample] * weight;
        }
        (ray * (1.0 / near), ray.z / SAMPLES as f32)
    }

    /// Light is known only at first samples, so the other faces of a pixel borrow it next door.
    fn lit_at(&self, surfaces: &Surfaces, [x, y]: [usize; 2], face: Face) -> [usize; 2] {
        let (left, right) = (x.saturating_sub(1), (x + 1).min(self.raster.width - 1));
        let below = (y + 1).min(self.raster.height - 1);
        let nearby = [[x, below], [right, y], [left, y], [right, below], [left, below]];
        let shows = |&[x, y]: &[usize; 2]| surfaces.faces(y * self.raster.stride() + x)[0] == face;
        nearby.into_iter().find(shows).unwrap_or([x, y])
    }

    #[inline(always)]
    fn backdrop(&self, index: usize, light: Light) -> [u8; 4] {
        let share = floor::lit(light) * self.lines[index];
        if self.shot.options.transparent {
            [0, 0, 0, (DARKEST_SHADOW * (1.0 - share) + 0.5) as u8]
        } else {
            self.develop(look::ground(self.backdrop, share))
        }
    }

    /// Lays a solid of glass over the image, where it has just been drawn into the surfaces.
    pub(super) fn glaze(&self, cast: &Cast, number: usize, surfaces: &Surfaces, image: &mut Image) {
        let (solid, color) = (&cast.solids[number], cast.colors[number]);
        let [columns, rows] = self.raster.area(solid);
        for [x, y] in rows.flat_map(|y| columns.clone().map(move |x| [x, y])) {
            let faces = surfaces.faces(y * self.raster.stride() + x);
            let mut own = faces.into_iter().filter(|face| face.solid() == number);
            let Some(face) = own.next() else { continue };
            let (point, _) = self.covered(surfaces, [x, y], face);
            let (color, opacity) = self.lamps.glass(solid, face.axis(), point, color);
            let cover = opacity * (1 + own.count()) as f32 / SAMPLES as f32;
            let pixel = &mut image[y * self.raster.width + x];
            let mut mix = Mix::default();
            mix.add(*pixel, 1.0 - cover);
            mix.add(self.develop(color), cover);
            *pixel = mix.pixel();
        }
    }

    /// The opaque pixel for a linear colour.
    #[inline(always)]
    fn develop(&self, color: Vec3) -> [u8; 4] {
        let steps = (color * LEVELS as f32).to_array();
        let [r, g, b] = steps.map(|step| self.levels[usize::from((step + 0.5) as u16).min(LEVELS)]);
        [r, g, b, 255]
    }
}
