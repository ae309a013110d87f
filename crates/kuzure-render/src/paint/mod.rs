//! Paints one frame on the CPU.
//!
//! A frame depends on nothing but its moment, so threads paint whole frames side by side, and
//! whatever keeps still keeps its pixels.

mod compose;
mod floor;
mod lens;
mod light;
mod material;
mod occlusion;
mod raster;
mod shadow;
mod surface;
mod tiles;

use std::sync::Mutex;

use kuzure_core::math::Vec3;

use self::compose::{Cast, Ink};
use self::lens::{Lens, Slope};
use self::light::Lighting;
use self::material::Lamps;
use self::occlusion::Occlusion;
use self::raster::{Raster, Samples};
use self::shadow::Sun;
use self::surface::Pixel;
use crate::look;
use crate::shot::Shot;
use crate::solids::{self, Solid};

/// A rotated grid, which gives edges that are nearly level or upright four steps and not two.
const PATTERN: [Samples; 2] = [[0.375, 0.875, 0.125, 0.625], [0.125, 0.375, 0.625, 0.875]];

/// Rows of sRGB pixels with straight alpha, from the top.
pub type Image = Vec<[u8; 4]>;

/// All that the frames of a shot share.
pub struct Painter<'a> {
    shot: &'a Shot<'a>,
    raster: Raster,
    /// Up, in the camera's frame.
    up: Vec3,
    ground: Slope,
    lines: Vec<f32>,
    sun: Sun,
    occlusion: Occlusion,
    lamps: Lamps,
    /// The linear colours of the actors and of the backdrop.
    colors: Vec<Vec3>,
    backdrop: Vec3,
    levels: Vec<u8>,
    /// Working memory that no thread is using.
    spare: Mutex<Vec<Canvas>>,
}

#[derive(Default)]
struct Canvas {
    pixels: Vec<Pixel>,
    lighting: Lighting,
    inks: Vec<Ink>,
}

impl<'a> Painter<'a> {
    pub fn new(shot: &'a Shot<'a>) -> Self {
        let centre = shot.options.size.map(|side| 0.5 * side as f32);
        let lens = Lens::new(&shot.view, centre[1] / shot.view.slope, centre);
        let [width, height] = shot.options.size.map(|side| side as usize);
        let raster = Raster { lens, width, height, pattern: PATTERN };
        let up = lens.axes.project(Vec3::new(0.0, 1.0, 0.0));
        let ground = floor::plane(shot, &raster, up);
        let tracks = shot.recording.tracks();
        Self {
            shot,
            raster,
            up,
            ground,
            lines: floor::lines(shot, &raster, ground),
            sun: Sun::new(shot, &lens),
            occlusion: Occlusion::new(shot, &raster),
            lamps: Lamps { sun: lens.axes.project(shot.sun()), up, pixel: 1.0 / lens.focal },
            colors: tracks.iter().map(|track| look::linear(track.actor().color)).collect(),
            backdrop: look::linear(look::BACKDROP),
            levels: compose::levels(),
            spare: Mutex::default(),
        }
    }

    /// Paints a frame of the shot.
    pub fn paint(&self, frame: usize) -> Image {
        let mut canvas = self.spare.lock().ok().and_then(|mut it| it.pop()).unwrap_or_default();
        let Canvas { pixels, lighting, inks } = &mut canvas;
        let mut opaque = solids::at(self.shot.recording, self.shot.moment(frame));
        let glass: Vec<_> = opaque.extract_if(.., |it| self.shot.glass.contains(&it.id)).collect();
        let cast = self.cast(&opaque);

        surface::draw(&self.raster, self.ground, &cast.solids, pixels);
        self.sun.cast(&opaque, &mut lighting.shadows);
        lighting.gather(self, &cast.solids, pixels);
        self.color(&cast, pixels, &lighting.smooth, inks);
        self.glaze(&self.cast(&glass), pixels, inks);
        let image = self.develop(inks);

        if let Ok(mut spare) = self.spare.lock() {
            spare.push(canvas);
        }
        image
    }

    fn cast(&self, solids: &[Solid]) -> Cast {
        Cast {
            solids: solids.iter().map(|solid| self.raster.lens.see(solid)).collect(),
            colors: solids.iter().map(|solid| self.colors[solid.id.0]).collect(),
        }
    }

    #[inline(always)]
    fn sample_ray(&self, [x, y]: [usize; 2], sample: usize) -> Vec3 {
        let (x, y) = (x as i32 as f32, y as i32 as f32);
        self.raster.lens.ray(x + PATTERN[0][sample], y + PATTERN[1][sample])
    }
}
