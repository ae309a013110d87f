//! Paints one frame on the CPU.
//!
//! A frame depends on nothing but its moment, so threads paint whole frames side by side, and
//! whatever keeps still keeps its pixels.

mod compose;
mod figures;
mod floor;
mod lens;
mod light;
mod material;
mod occlusion;
mod raster;
mod relief;
mod shadow;
mod surface;
mod tiles;
mod wide;

use std::ops::Range;
use std::sync::Mutex;

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Vec3;
use kuzure_core::with_lanes;

use self::compose::Cast;
use self::lens::{Lens, Slope};
use self::light::Lighting;
use self::material::Lamps;
use self::occlusion::Occlusion;
use self::raster::{Raster, SAMPLES};
use self::relief::Layout;
use self::shadow::Sun;
use self::surface::Surfaces;
use crate::look;
use crate::shot::Shot;
use crate::solids::Solid;

/// A rotated grid, which gives edges that are nearly level or upright four steps and not two.
const PATTERN: [[f32; SAMPLES]; 2] = [[0.375, 0.875, 0.125, 0.625], [0.125, 0.375, 0.625, 0.875]];

/// Rows of sRGB pixels with straight alpha, from the top.
pub type Image = Vec<[u8; 4]>;

/// All that the frames of a shot share.
pub struct Painter<'a> {
    shot: &'a Shot<'a>,
    raster: Raster,
    layout: Layout,
    ground: Slope,
    lines: Vec<f32>,
    /// The picture with no solids in it.
    empty: Image,
    sun: Sun,
    occlusion: Occlusion,
    lamps: Lamps,
    /// The linear light of each sRGB level, and the colour of the backdrop.
    linear: [f32; 256],
    backdrop: Vec3,
    levels: Vec<u8>,
    /// Working memory that no thread is using.
    spare: Mutex<Vec<Canvas>>,
}

#[derive(Default)]
struct Canvas {
    surfaces: Surfaces,
    lighting: Lighting,
}

impl<'a> Painter<'a> {
    pub fn new(shot: &'a Shot<'a>) -> Self {
        let centre = shot.options.size.map(|side| 0.5 * side as f32);
        let lens = Lens::new(&shot.view, centre[1] / shot.view.slope, centre);
        let [width, height] = shot.options.size.map(|side| side as usize);
        let raster = Raster { lens, width, height, pattern: PATTERN };
        let up = lens.axes.transpose_mul(Vec3::new(0.0, 1.0, 0.0));
        let ground = floor::plane(shot, &raster, up);
        let occlusion = Occlusion::new(shot, &raster);
        let painter = Self {
            shot,
            raster,
            layout: occlusion.layout,
            empty: Image::new(),
            ground,
            lines: floor::lines(shot, &raster, ground),
            sun: Sun::new(shot, &lens),
            occlusion,
            lamps: Lamps { sun: lens.axes.transpose_mul(shot.sun()), up, pixel: 1.0 / lens.focal },
            linear: std::array::from_fn(|level| look::linear([level as u8; 3]).x),
            backdrop: look::linear(look::BACKDROP),
            levels: compose::levels(),
            spare: Mutex::default(),
        };
        Self { empty: painter.empty_stage(), ..painter }
    }

    /// Paints a frame of the shot.
    pub fn paint(&self, frame: usize) -> Image {
        let path = SimdLevel::new(self.shot.options.simd).unwrap_or_default();
        let mut canvas = self.spare.lock().ok().and_then(|mut it| it.pop()).unwrap_or_default();
        let Canvas { surfaces, lighting } = &mut canvas;
        let (solids, opaque) = self.solids(frame);
        let cast = Cast {
            solids: solids.iter().map(|solid| self.raster.lens.see(solid)).collect(),
            colors: solids
                .iter()
                .map(|solid| solid.color.map(|it| self.linear[usize::from(it)]).into())
                .collect(),
        };

        surfaces.clear(&self.raster, self.ground);
        self.draw(path, &cast, 0..opaque, surfaces);
        lighting.relief.measure(self, &cast.solids, surfaces);
        with_lanes!(path, lanes => self.sun.cast(lanes, &solids[..opaque], &mut lighting.shadows));
        with_lanes!(path, lanes => lighting.gather(lanes, self, &cast.solids[..opaque]));
        let mut image = self.color(&cast, surfaces, lighting);
        for glass in opaque..solids.len() {
            self.draw(path, &cast, glass..glass + 1, surfaces);
            self.glaze(&cast, glass, surfaces, &mut image);
        }

        if let Ok(mut spare) = self.spare.lock() {
            spare.push(canvas);
        }
        image
    }

    /// The solids of a frame, and how many are opaque. The glass comes last, from far to near.
    fn solids(&self, frame: usize) -> (Vec<Solid>, usize) {
        let mut solids = self.shot.parts.at(self.shot.moment(frame));
        let mut glass: Vec<_> =
            solids.extract_if(.., |it| self.shot.glass.contains(&it.id)).collect();
        let depth = |solid: &Solid| self.raster.lens.local(solid.pose.position).z;
        glass.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        let opaque = solids.len();
        solids.append(&mut glass);
        (solids, opaque)
    }

    fn draw(&self, path: SimdLevel, cast: &Cast, numbers: Range<usize>, surfaces: &mut Surfaces) {
        with_lanes!(path, lanes => for number in numbers {
            self.raster.draw(lanes, &cast.solids[number], number, surfaces);
        });
    }

    #[inline(always)]
    fn sample_ray(&self, [x, y]: [usize; 2], sample: usize) -> Vec3 {
        let (x, y) = (x as i32 as f32, y as i32 as f32);
        self.raster.lens.ray(x + PATTERN[0][sample], y + PATTERN[1][sample])
    }
}
