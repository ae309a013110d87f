//! Sunlight and soft shadows, from a map of what the sun sees.

use std::array::from_fn;

use kuzure_core::math::{Aabb, Mat3, Real, Vec3};

use super::lens::Lens;
use super::raster::{Raster, Samples, outline};
use super::surface::{PHASES, Surfel};
use crate::camera::View;
use crate::look::SUN_RADIUS;
use crate::shot::Shot;
use crate::solids::Solid;

/// The map has four texels to a pixel of its raster, in a square.
const PATTERN: [Samples; 2] = [[0.25, 0.75, 0.25, 0.75], [0.25, 0.25, 0.75, 0.75]];
/// The sun is this many times as far away as the picture is wide: its rays are nearly parallel.
const FAR: f32 = 25.0;
/// The map reaches this many picture widths to each side of the target.
const RANGE: f32 = 1.25;
/// The most texels for the width of the picture, which bounds the map's memory.
const MAX_TEXELS: f32 = 1600.0;
/// The radius of the softest shadow, in picture widths.
const SOFTEST: f32 = 0.014;
/// The radius of the sharpest shadow, in texels.
const SHARPEST: f32 = 0.9;
/// Texels that one pixel looks at to find what shades it, and again to measure the shade.
const TAPS: usize = 8;

/// Where the sun is. Its texels stay in place for the whole film, so that shadows do not crawl.
pub struct Sun {
    lens: Lens,
    /// A texel's width in metres.
    texel: f32,
    /// The radius of the softest shadow, in texels.
    softest: f32,
    /// Half of the greatest width of the map, in pixels of its raster.
    range: f32,
    /// The camera's frame, seen from the sun.
    camera: (Vec3, Mat3),
    /// For each phase, its share of the points of an evenly filled disc.
    discs: [[[f32; TAPS]; 2]; PHASES],
}

/// What the sun sees in one frame. It covers only the place where the solids are.
#[derive(Default)]
pub struct ShadowMap {
    raster: Option<Raster>,
    nearness: Vec<Samples>,
    /// For squares as wide as the softest shadow, whether any solid is in or next to them.
    busy: super::tiles::Tiles,
}

impl Sun {
    pub fn new(shot: &Shot, camera: &Lens) -> Self {
        let width = 2.0 * shot.view.reach() * shot.view.aspect.max(1.0);
        let texels = (shot.options.size[0].max(shot.options.size[1]) as f32).min(MAX_TEXELS);
        let (azimuth, elevation) = shot.sun_angles();
        let view = View { azimuth, elevation, distance: FAR * width, ..shot.view };
        let lens = Lens::new(&view, 0.5 * texels * FAR, [0.0; 2]);
        let Mat3 { x, y, z } = camera.axes;
        let [x, y, z] = [x, y, z].map(|axis| lens.axes.project(axis));
        let point = |index: usize| {
            let radius = ((index as f32 + 0.5) / (TAPS * PHASES) as f32).sqrt();
            let (sin, cos) = libm::sincosf(index as f32 * 2.399_963);
            [radius * cos, radius * sin]
        };
        // Each phase takes a point from every ring, and turns on by a different step each time.
        let pick = |phase: usize, tap: usize| point(tap * PHASES + (phase + 4 * tap) % PHASES);
        Self {
            lens,
            texel: width / texels,
            softest: (SOFTEST * texels).max(SHARPEST),
            range: 0.5 * RANGE * texels,
            camera: (lens.local(camera.eye), Mat3 { x, y, z }),
            discs: from_fn(|phase| from_fn(|axis| from_fn(|tap| pick(phase, tap)[axis]))),
        }
    }

    /// Draws the solids into the map.
    pub fn cast(&self, solids: &[Solid], map: &mut ShadowMap) {
        let seen: Vec<_> = solids.iter().map(|solid| self.lens.see(solid)).collect();
        let limit = Aabb::around(Vec3::ZERO, Vec3::new(self.range, self.range, f32::INFINITY));
        let outlines = seen.iter().map(|it| outline(it).map(|point| point * self.lens.focal));
        let inside = outlines.map(|[min, max]| Aabb { min, max }).filter(|it| limit.overlaps(it));
        let all = inside.fold(Aabb::EMPTY, Aabb::union);
        // The margin lets every tap of a point near a solid fall within the map.
        let margin = Vec3::splat(self.softest + 3.0);
        let (min, max) = (all.min.max(limit.min) - margin, all.max.min(limit.max) + margin);
        map.raster = (min.x < max.x).then(|| {
            let centre = [-min.x.floor(), -min.y.floor()];
            let (width, height) = ((max.x + centre[0]) as usize, (max.y + centre[1]) as usize);
            Raster { lens: Lens { centre, ..self.lens }, width, height, pattern: PATTERN }
        });
        let Some(raster) = &map.raster else { return };
        map.nearness.clear();
        map.nearness.resize(raster.width * raster.height, Samples::default());
        map.busy.reset(raster);
        for solid in &seen {
            map.busy.mark(raster.area(solid), (0.5 * self.softest) as usize + 2);
            raster.scan(solid, |pixel, near, _| {
                let kept = &mut map.nearness[pixel];
                *kept = from_fn(|s| near[s].greater(kept[s]));
            });
        }
    }

    /// The share of the sun's disc that a point sees, by one phase's taps.
    pub fn light(&self, map: &ShadowMap, surfel: &Surfel, phase: usize) -> f32 {
        let normal = self.camera.1 * surfel.normal;
        if normal.z > -0.02 {
            return 0.0;
        }
        let Some(raster) = &map.raster else { return 1.0 };
        // Lifting the point keeps its own face, and neighbours that are nearly flush, off it.
        let point = self.camera.0 + self.camera.1 * surfel.point + normal * (0.5 * self.texel);
        let scale = raster.lens.focal / point.z;
        let [x, y] = raster.lens.centre;
        let place = [point.x * scale + x, point.y * scale + y];
        let beyond = |place: f32, count: usize| !(0.0..count as f32).contains(&place);
        if beyond(place[0], raster.width)
            || beyond(place[1], raster.height)
            || !map.busy.has(place[0] as i32 as usize, place[1] as i32 as usize)
        {
            return 1.0;
        }
        // Each texel is compared with the surface's own plane, so wide discs need no more bias.
        let plane = raster.lens.plane(normal, normal.dot(point));
        let [disc_x, disc_y] = &self.discs[phase];
        let last = [2.0 * raster.width as f32 - 1.0, 2.0 * raster.height as f32 - 1.0];
        let shade = |radius: f32| {
            let (mut count, mut lead) = (0.0, 0.0);
            for tap in 0..TAPS {
                let texel = |axis: usize, by: f32| {
                    (2.0 * place[axis] + by * radius).greater(0.0).lesser(last[axis]) as i32
                };
                let (column, row) = (texel(0, disc_x[tap]), texel(1, disc_y[tap]));
                let own = plane.at(0.5 * column as f32 + 0.25 - x, 0.5 * row as f32 + 0.25 - y);
                let (column, row) = (column as usize, row as usize);
                let pixel = map.nearness[row / 2 * raster.width + column / 2];
                let near = pixel[row % 2 * 2 + column % 2];
                let blocks = f32::from(near > own.greater(0.0));
                (count, lead) = (count + blocks, lead + blocks * (near - own));
            }
            (count, lead)
        };
        let (wide, tight) = (shade(self.softest), shade(0.25 * self.softest));
        let (count, lead) = (wide.0 + tight.0, wide.1 + tight.1);
        if count == 0.0 || count == 2.0 * TAPS as f32 {
            return f32::from(count == 0.0);
        }
        let gap = lead / count * point.z * point.z;
        let radius = (gap * SUN_RADIUS / self.texel).greater(SHARPEST).lesser(self.softest);
        1.0 - shade(radius).0 / TAPS as f32
    }
}
