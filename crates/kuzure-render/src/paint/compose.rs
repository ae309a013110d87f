//! Colours each surface in a pixel, blends them by their cover, and lays the glass over them.

use kuzure_core::math::Vec3;

use super::lens::Seen;
use super::light::Light;
use super::raster::SAMPLES;
use super::surface::{Face, Pixel};
use super::{Painter, floor};
use crate::look;

/// Steps of linear light in the table of sRGB levels. The darkest level is more than one step.
const LEVELS: usize = 4096;
/// Shadows on a transparent picture stay under half opacity, where a GIF cuts them off.
const DARKEST_SHADOW: f32 = 0.49;

/// A linear colour that has been multiplied by its opacity.
#[derive(Clone, Copy, Default)]
pub struct Ink {
    color: Vec3,
    opacity: f32,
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
    /// Fills `inks` with the colour of the backdrop and the opaque solids.
    pub(super) fn color(
        &self,
        cast: &Cast,
        pixels: &[Pixel],
        lights: &[Light],
        inks: &mut Vec<Ink>,
    ) {
        inks.clear();
        for y in 0..self.raster.height {
            inks.extend((0..self.raster.width).map(|x| {
                let index = y * self.raster.width + x;
                if pixels[index].faces == [Face::BACKDROP; SAMPLES] {
                    self.backdrop(index, lights[index])
                } else {
                    self.blend(cast, pixels, lights, [x, y])
                }
            }));
        }
    }

    /// Shades each face in a pixel once, in the middle of the samples that it covers.
    fn blend(&self, cast: &Cast, pixels: &[Pixel], lights: &[Light], [x, y]: [usize; 2]) -> Ink {
        let index = y * self.raster.width + x;
        let Pixel { faces, nearness } = pixels[index];
        let mut sum = Ink::default();
        for (first, &face) in faces.iter().enumerate() {
            if faces[..first].contains(&face) {
                continue;
            }
            let (mut ray, mut near, mut count) = (Vec3::ZERO, 0.0, 0.0);
            for sample in (first..SAMPLES).filter(|&sample| faces[sample] == face) {
                ray += self.sample_ray([x, y], sample);
                (near, count) = (near + nearness[sample], count + 1.0);
            }
            // Light is known only at first samples, so other faces borrow it from next door.
            let width = self.raster.width as isize;
            let nearby = [0, 1, width, width + 1, -1, -width, width - 1, 1 - width];
            let mut nearby = nearby.into_iter().map(|step| index.wrapping_add_signed(step));
            let shows = |&at: &usize| pixels.get(at).is_some_and(|it| it.faces[0] == face);
            let light = lights[nearby.find(shows).unwrap_or(index)];
            let ink = if face == Face::BACKDROP {
                self.backdrop(index, light)
            } else {
                let (solid, color) = (&cast.solids[face.solid()], cast.colors[face.solid()]);
                let color = self.lamps.shade(solid, face.axis(), ray * (1.0 / near), color, light);
                Ink { color, opacity: 1.0 }
            };
            let cover = count / SAMPLES as f32;
            sum = Ink {
                color: sum.color + ink.color * cover,
                opacity: sum.opacity + ink.opacity * cover,
            };
        }
        sum
    }

    #[inline(always)]
    fn backdrop(&self, index: usize, light: Light) -> Ink {
        let share = floor::lit(light) * self.lines[index];
        if self.shot.options.transparent {
            Ink { color: Vec3::ZERO, opacity: DARKEST_SHADOW * (1.0 - share) }
        } else {
            Ink { color: look::ground(self.backdrop, share), opacity: 1.0 }
        }
    }

    /// Lays solids of glass over the inks, wherever they are the nearest thing.
    pub(super) fn glaze(&self, glass: &Cast, pixels: &[Pixel], inks: &mut [Ink]) {
        for (solid, &color) in glass.solids.iter().zip(&glass.colors) {
            self.raster.scan(solid, |index, near, axes| {
                let mut front = (0..SAMPLES).filter(|&s| near[s] > pixels[index].nearness[s]);
                let Some(sample) = front.next() else { return };
                let place = [index % self.raster.width, index / self.raster.width];
                let point = self.sample_ray(place, sample) * (1.0 / near[sample]);
                let (color, opacity) = self.lamps.glass(solid, axes[sample] as usize, point, color);
                let cover = opacity * (1 + front.count()) as f32 / SAMPLES as f32;
                let under = &mut inks[index];
                under.color += (color - under.color) * cover;
                under.opacity += (1.0 - under.opacity) * cover;
            });
        }
    }

    /// The inks as sRGB with straight alpha.
    pub(super) fn develop(&self, inks: &[Ink]) -> Vec<[u8; 4]> {
        let pixel = |ink: &Ink| {
            let scale = LEVELS as f32 / ink.opacity.max(1e-6);
            let level =
                |light: f32| self.levels[usize::from((light * scale + 0.5) as u16).min(LEVELS)];
            let Vec3 { x, y, z } = ink.color;
            [level(x), level(y), level(z), (ink.opacity * 255.0 + 0.5) as u8]
        };
        inks.iter().map(pixel).collect()
    }
}
