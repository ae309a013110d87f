//! Sunlight and soft shadows, from a map of what the sun sees.

use std::array::from_fn;

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Aabb, Mat3, Real, Vec3};

use super::lens::Lens;
use super::light::PHASES;
use super::raster::{Raster, SAMPLES, Target, outline};
use super::relief::Surfels;
use super::wide::{self, MAX_TABLE, Triple};
use crate::camera::View;
use crate::look::SUN_RADIUS;
use crate::shot::Shot;
use crate::solids::Solid;

/// The map has four texels to a pixel of its raster, in a square.
const PATTERN: [[f32; SAMPLES]; 2] = [[0.25, 0.75, 0.25, 0.75], [0.25, 0.25, 0.75, 0.75]];
/// The sun is this many times as far away as the picture is wide: its rays are nearly parallel.
const FAR: f32 = 25.0;
/// The most texels for the width of the picture.
const MAX_TEXELS: f32 = 1440.0;
/// The most texels from the target to a side of the map, without its margin.
const RANGE: f32 = 1380.0;
/// The radius of the softest shadow, in picture widths.
const SOFTEST: f32 = 0.012;
/// The radius of the sharpest shadow, in texels.
const SHARPEST: f32 = 0.9;
/// Texels that one pixel looks at to find what shades it, and again to measure the shade.
const TAPS: usize = 8;
/// The side of a square that is known to be clear or not, in pixels of the raster.
const SQUARE: usize = 4;

const _: () = {
    let side = 2.0 * (RANGE + SOFTEST * MAX_TEXELS + 16.0);
    assert!(side * side < MAX_TABLE as f32);
};

/// For each row of phases, the x and y of its share of points in a disc.
type Disc = [[[Triple; 2]; TAPS]; 3];

/// Where the sun is. Its texels stay in place for the whole film, so that shadows do not crawl.
pub struct Sun {
    lens: Lens,
    /// A texel's width in metres.
    texel: f32,
    /// The radius of the softest shadow, in texels.
    softest: f32,
    /// The camera's frame, seen from the sun.
    camera: (Vec3, Mat3),
    /// Points that crowd toward the middle, where a thin thing close by would be.
    search: Disc,
    /// Points that are spread evenly.
    filter: Disc,
}

/// What the sun sees in one frame. It covers only the place where the solids are.
#[derive(Default)]
pub struct ShadowMap {
    raster: Option<Raster>,
    nearness: Vec<f32>,
    /// For each square, the nearness of the nearest thing within the softest shadow of it.
    peaks: Vec<f32>,
}

impl Target for Vec<f32> {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, lanes: L, index: usize, near: L::F, _: L::F) {
        lanes.store(near.simd_max(lanes.load(&self[index..])), &mut self[index..]);
    }
}

/// Points of surfaces as the sun sees them, in texels.
struct Receivers<F> {
    place: [F; 2],
    near: F,
    /// How the nearness of each point's own plane changes along x and y.
    slope: [F; 2],
}

impl Sun {
    pub fn new(shot: &Shot, camera: &Lens) -> Self {
        let width = 2.0 * shot.view.reach() * shot.view.aspect.max(1.0);
        let texels = (shot.options.size[0].max(shot.options.size[1]) as f32).min(MAX_TEXELS);
        let (azimuth, elevation) = shot.sun_angles();
        let view = View { azimuth, elevation, distance: FAR * width, ..shot.view };
        let lens = Lens::new(&view, 0.5 * texels * FAR, [0.0; 2]);
        let Mat3 { x, y, z } = camera.axes;
        let [x, y, z] = [x, y, z].map(|axis| lens.axes.transpose_mul(axis));
        Self {
            lens,
            texel: width / texels,
            softest: (SOFTEST * texels).max(SHARPEST),
            camera: (lens.local(camera.eye), Mat3 { x, y, z }),
            search: disc(|share| share),
            filter: disc(f32::sqrt),
        }
    }

    /// Draws the solids into the map.
    #[inline(always)]
    pub fn cast<L: Lanes>(&self, lanes: L, solids: &[Solid], map: &mut ShadowMap) {
        let seen: Vec<_> = solids.iter().map(|solid| self.lens.see(solid)).collect();
        let outlines = seen.iter().map(|it| outline(it).map(|point| point * self.lens.focal));
        map.raster = self.raster_around(outlines.map(|[min, max]| Aabb { min, max }));
        let Some(raster) = &map.raster else { return };
        map.nearness.clear();
        map.nearness.resize(raster.stride() * raster.height * SAMPLES, 0.0);
        for solid in &seen {
            raster.draw(lanes, solid, 0, &mut map.nearness);
        }
        map.peaks = peaks(raster, &map.nearness, (0.5 * self.softest + 1.0) as usize / SQUARE + 1);
    }

    fn raster_around(&self, outlines: impl Iterator<Item = Aabb>) -> Option<Raster> {
        let range = (0.5 * RANGE).min(1.5 * self.lens.focal / FAR);
        let limit = Aabb::from_half_extents(Vec3::ZERO, Vec3::new(range, range, f32::INFINITY));
        let all = outlines.filter(|it| limit.overlaps(it)).fold(Aabb::EMPTY, Aabb::union);
        let margin = Vec3::splat(0.5 * self.softest + 2.0);
        let (min, max) = (all.min.max(limit.min) - margin, all.max.min(limit.max) + margin);
        let centre = [-min.x.floor(), -min.y.floor()];
        (min.x < max.x).then(|| {
            let [width, height] = [max.x + centre[0], max.y + centre[1]]
                .map(|side| (side as usize).next_multiple_of(SQUARE));
            Raster { lens: Lens { centre, ..self.lens }, width, height, pattern: PATTERN }
        })
    }

    /// The share of the sun's disc that the surfaces from a place on see, each by its phase's taps.
    #[inline(always)]
    pub fn light<L: Lanes>(
        &self,
        lanes: L,
        map: &ShadowMap,
        [x, y]: [usize; 2],
        at: &Surfels<L::F>,
    ) -> L::F {
        let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
        let Some(raster) = &map.raster else { return one };
        let [right, down, ahead] = [self.camera.1.x, self.camera.1.y, self.camera.1.z];
        let (right, down) = (wide::splat(lanes, right), wide::splat(lanes, down));
        let turn = Mat3 { x: right, y: down, z: wide::splat(lanes, ahead) };
        let normal = turn * at.normal;
        // Lifting the point keeps its own face, and neighbours that are nearly flush, off it.
        let lifted = at.ray * at.depth + at.normal * lanes.splat(0.5 * self.texel);
        let point = wide::splat(lanes, self.camera.0) + turn * lifted;
        let (near, focal) = (one / point.z, 2.0 * raster.lens.focal);
        let place = [
            (point.x * near).times(focal) + lanes.splat(2.0 * raster.lens.centre[0]),
            (point.y * near).times(focal) + lanes.splat(2.0 * raster.lens.centre[1]),
        ];
        let inside = place[0].simd_gt(one) & place[0].simd_lt(one.times(2.0 * raster.width as f32));
        let inside = inside
            & place[1].simd_gt(one)
            & place[1].simd_lt(one.times(2.0 * raster.height as f32));
        let sunward = normal.z.simd_lt(one.times(-0.02));
        let open = wide::one_if(lanes, normal.z.simd_lt(one.times(1e-6)));
        if L::F::bitmask(inside & sunward) == 0 {
            return open;
        }
        let square = 0.5 / SQUARE as f32;
        let column = wide::whole(place[0].times(square).simd_max(one.times(0.5)));
        let row = wide::whole(place[1].times(square).simd_max(one.times(0.5)));
        let peak =
            wide::look_up(lanes, &map.peaks, row.times((raster.width / SQUARE) as f32) + column);
        let doubtful = inside & sunward & near.simd_gt(zero) & peak.simd_gt(near);
        if L::F::bitmask(doubtful) == 0 {
            return open;
        }

        let steep = one / normal.dot(point).times(focal);
        let to = Receivers { place, near, slope: [normal.x * steep, normal.y * steep] };
        let softest = lanes.splat(self.softest);
        let (found, lead) = shade(lanes, raster, map, &to, (&self.search[y % 3], x), softest);
        let mut blocked = found;
        let partly = found.simd_gt(zero) & found.simd_lt(one.times(TAPS as f32));
        if L::F::bitmask(doubtful & partly) != 0 {
            let gap = lead / found.simd_max(one) * point.z * point.z;
            let radius =
                gap.times(SUN_RADIUS / self.texel).simd_max(one.times(SHARPEST)).simd_min(softest);
            let (count, _) = shade(lanes, raster, map, &to, (&self.filter[y % 3], x), radius);
            blocked = L::F::select(partly, count, found);
        }
        L::F::select(doubtful, one - blocked.times(1.0 / TAPS as f32), open)
    }
}

/// How many taps are blocked, and by how much nearness in all. Each texel is compared with the
/// surface's own plane, so wide discs need no more bias than narrow ones.
#[inline(always)]
fn shade<L: Lanes>(
    lanes: L,
    raster: &Raster,
    map: &ShadowMap,
    to: &Receivers<L::F>,
    (taps, column): (&[[Triple; 2]; TAPS], usize),
    radius: L::F,
) -> (L::F, L::F) {
    let (zero, half) = (lanes.splat(0.0), lanes.splat(0.5));
    let (mut count, mut lead) = (zero, zero);
    for tap in taps {
        let (mut own, mut index) = (to.near, zero);
        let axes = [(raster.width, 1, SAMPLES), (raster.height, 2, SAMPLES * raster.stride())];
        for (axis, (pixels, per_texel, per_pixel)) in axes.into_iter().enumerate() {
            let place = to.place[axis] + tap[axis].at(lanes, column) * radius;
            let texel =
                wide::whole(place.simd_max(half).simd_min(half.times((4 * pixels - 1) as f32)));
            let pixel = wide::whole((texel + half).times(0.5).simd_max(half));
            index = index
                + pixel.times(per_pixel as f32)
                + (texel - pixel - pixel).times(per_texel as f32);
            own = own + to.slope[axis] * (texel + half - to.place[axis]);
        }
        // Past the surface's edge its plane means nothing, so a blocker must clear the point too.
        let ahead = wide::look_up(lanes, &map.nearness, index) - own.simd_max(to.near);
        count = count + wide::one_if(lanes, ahead.simd_gt(zero));
        lead = lead + ahead.simd_max(zero);
    }
    (count, lead)
}

/// A sunflower of points whose distance from the middle is `radius` of their place in order.
fn disc(radius: fn(f32) -> f32) -> Disc {
    // Each phase takes a point from every ring, and moves on by a different step each time.
    let point = |phase: usize, tap: usize| {
        let index = (tap * PHASES + (phase + 4 * tap) % PHASES) as f32;
        let (sin, cos) = libm::sincosf(index * 2.399_963);
        [cos, sin].map(|part| part * radius((index + 0.5) / (TAPS * PHASES) as f32))
    };
    let part =
        |row: usize, tap, axis: usize| Triple::new(|column| point(3 * row + column, tap)[axis]);
    from_fn(|row| from_fn(|tap| from_fn(|axis| part(row, tap, axis))))
}

/// The greatest nearness within `reach` squares of each square.
fn peaks(raster: &Raster, nearness: &[f32], reach: usize) -> Vec<f32> {
    let (across, row) = (raster.width / SQUARE, raster.stride() * SAMPLES);
    let raise = |peaks: &mut [f32], by: &[f32]| {
        peaks.iter_mut().zip(by).for_each(|(peak, &other)| *peak = other.simd_max(*peak));
    };
    let mut peaks = vec![0.0; across * (raster.height / SQUARE)];
    for (band, peaks) in nearness.chunks(row * SQUARE).zip(peaks.chunks_mut(across)) {
        let mut columns = vec![0.0; row];
        band.chunks(row).for_each(|texels| raise(&mut columns, texels));
        for (peak, square) in peaks.iter_mut().zip(columns.chunks(SQUARE * SAMPLES)) {
            *peak = square.iter().fold(0.0, |peak, &near| near.simd_max(peak));
        }
    }
    // A step along a row may wrap into the next, which only makes a square doubtful.
    for step in [1, across] {
        let before = peaks.clone();
        for shift in (1..=reach).map(|squares| (squares * step).min(before.len())) {
            raise(&mut peaks, &before[shift..]);
            raise(&mut peaks[shift..], &before);
        }
    }
    peaks
}
