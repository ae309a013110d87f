//! Finds which samples of a grid a solid covers, and how near it is at each.
//!
//! A ray is inside a box from the last front plane that it crosses to the first back plane, so
//! six slopes describe the box exactly and nothing needs clipping.

use std::ops::Range;

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Aabb, Real, Vec3};
use kuzure_core::shape::Primitive;

use super::figures::{Ball, Figure, Rod, Triangle};
use super::lens::{Lens, Seen, Slope};
use super::wide::RUN;
use crate::solids::{Form, half_extents};

/// Samples in a pixel.
pub const SAMPLES: usize = 4;
/// Pixels in a run of samples.
const RUN_PIXELS: usize = RUN / SAMPLES;
/// Rows wider than this are first cut down to where the box can be.
const WIDE: usize = 48;

/// A grid of pixels behind a lens.
#[derive(Clone, Copy)]
pub struct Raster {
    pub lens: Lens,
    pub width: usize,
    pub height: usize,
    /// The x and the y of the samples within a pixel.
    pub pattern: [[f32; SAMPLES]; 2],
}

/// What solids are drawn into.
pub trait Target {
    /// Takes the samples from `index` on: their nearness, which is 0 or less for a miss, and a
    /// tag whose bits are the solid's number times 4 plus the axis of the face.
    fn put<L: Lanes>(&mut self, lanes: L, index: usize, near: L::F, tag: L::F);
}

impl Raster {
    /// Pixels from one row to the next. Rows are padded to whole runs.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.width.next_multiple_of(RUN_PIXELS)
    }

    /// Draws a solid that has a number.
    #[inline(always)]
    pub fn draw<L: Lanes>(&self, lanes: L, solid: &Seen, number: usize, to: &mut impl Target) {
        let (area, tag) = (self.area(solid), (number as u32) << 2);
        if area.iter().any(Range::is_empty) {
            return;
        }
        let half = match (solid.form, solid.primitive) {
            (Form::Whole, Primitive::Cuboid(half)) => half,
            (Form::Whole, Primitive::Sphere(radius)) => {
                return self.draw_figure(
                    lanes,
                    Ball { centre: solid.centre, radius },
                    tag,
                    area,
                    to,
                );
            }
            (Form::Triangle(corners), _) => {
                return self.draw_figure(
                    lanes,
                    Triangle::new(corners, solid.axes[0]),
                    tag,
                    area,
                    to,
                );
            }
            _ => return self.draw_figure(lanes, Rod::new(solid), tag, area, to),
        };
        let (planes, axes, fronts) = self.planes(solid, half);
        let tags = axes.map(|axis| f32::from_bits(tag | axis));
        match fronts {
            1 => self.draw_box::<L, 1>(lanes, planes, tags, area, to),
            2 => self.draw_box::<L, 2>(lanes, planes, tags, area, to),
            3 => self.draw_box::<L, 3>(lanes, planes, tags, area, to),
            // The eye is inside.
            _ => {}
        }
    }

    /// The columns and rows that a solid may cover.
    pub fn area(&self, solid: &Seen) -> [Range<usize>; 2] {
        let [low, high] = outline(solid).map(|point| point * self.lens.focal);
        let span = |low: f32, high: f32, centre: f32, count: usize| {
            (low + centre) as usize..((high + centre + 1.0) as usize).min(count)
        };
        let [x, y] = self.lens.centre;
        [span(low.x, high.x, x, self.width), span(low.y, high.y, y, self.height)]
    }

    /// The planes of a box with those that face the eye first, their axes, and their number.
    fn planes(&self, solid: &Seen, half: Vec3) -> ([Slope; 6], [u32; 3], usize) {
        let (mut planes, mut axes) = ([Slope::default(); 6], [0; 3]);
        let (mut fronts, mut backs) = (0, 6);
        // A plane through the eye has no slope, so it is moved aside by a hair.
        let hair = 1e-6 * solid.centre.length() + 1e-12;
        for (axis, half) in half.to_array().into_iter().enumerate() {
            for normal in [solid.axes[axis], -solid.axes[axis]] {
                let offset = normal.dot(solid.centre) + half;
                if offset < -hair {
                    (planes[fronts], axes[fronts]) = (self.lens.plane(normal, offset), axis as u32);
                    fronts += 1;
                } else {
                    backs -= 1;
                    planes[backs] = self.lens.plane(normal, offset.max(hair));
                }
            }
        }
        (planes, axes, fronts)
    }

    /// The x and y of the samples of the grid's first run, from straight ahead.
    #[inline(always)]
    fn first_run(&self) -> [[f32; RUN]; 2] {
        let ([xs, ys], [x, y]) = (self.pattern, self.lens.centre);
        [
            std::array::from_fn(|at| (at / SAMPLES) as f32 + xs[at % SAMPLES] - x),
            std::array::from_fn(|at| ys[at % SAMPLES] - y),
        ]
    }

    #[inline(always)]
    fn draw_box<L: Lanes, const FRONTS: usize>(
        &self,
        lanes: L,
        planes: [Slope; 6],
        tags: [f32; 3],
        [columns, rows]: [Range<usize>; 2],
        to: &mut impl Target,
    ) {
        let ([xs, ys], [centre_x, centre_y]) = (self.first_run(), self.lens.centre);
        for row in rows {
            let mut columns = columns.clone();
            if columns.len() > WIDE {
                let [low, high] = row_span(planes.split_at(FRONTS), row as f32 - centre_y);
                columns.start = columns.start.max((low + centre_x - 1.0) as usize);
                columns.end = columns.end.min((high + centre_x + 2.0) as usize);
            }
            for column in runs(columns) {
                for lane in (0..RUN).step_by(L::WIDTH) {
                    let x = lanes.load(&xs[lane..]) + lanes.splat(column as i32 as f32);
                    let y = lanes.load(&ys[lane..]) + lanes.splat(row as i32 as f32);
                    let (mut enter, mut tag) = (planes[0].at(x, y), lanes.splat(tags[0]));
                    for front in 1..FRONTS {
                        let near = planes[front].at(x, y);
                        tag = L::F::select(near.simd_lt(enter), lanes.splat(tags[front]), tag);
                        enter = near.simd_min(enter);
                    }
                    let mut leave = planes[5].at(x, y);
                    for back in &planes[FRONTS..5] {
                        leave = back.at(x, y).simd_max(leave);
                    }
                    let near = L::F::select(enter.simd_lt(leave), lanes.splat(0.0), enter);
                    to.put(lanes, (row * self.stride() + column) * SAMPLES + lane, near, tag);
                }
            }
        }
    }

    #[inline(always)]
    fn draw_figure<L: Lanes>(
        &self,
        lanes: L,
        figure: impl Figure,
        tag: u32,
        [columns, rows]: [Range<usize>; 2],
        to: &mut impl Target,
    ) {
        let ([xs, ys], scale) = (self.first_run(), 1.0 / self.lens.focal);
        let tags = [lanes.splat(f32::from_bits(tag)), lanes.splat(f32::from_bits(tag | 1))];
        for row in rows {
            for column in runs(columns.clone()) {
                for lane in (0..RUN).step_by(L::WIDTH) {
                    let x = lanes.load(&xs[lane..]) + lanes.splat(column as i32 as f32);
                    let y = lanes.load(&ys[lane..]) + lanes.splat(row as i32 as f32);
                    let ray = Vec3::new(x.times(scale), y.times(scale), lanes.splat(1.0));
                    let (near, tag) = figure.meet(lanes, ray, tags);
                    to.put(lanes, (row * self.stride() + column) * SAMPLES + lane, near, tag);
                }
            }
        }
    }
}

/// The first column of each run that some columns lie in.
#[inline(always)]
fn runs(columns: Range<usize>) -> impl Iterator<Item = usize> {
    (columns.start / RUN_PIXELS..columns.end.div_ceil(RUN_PIXELS)).map(|run| run * RUN_PIXELS)
}

/// The least and greatest x/z and y/z of a solid. They are endless if it reaches behind the eye,
/// and the wrong way round if all of it is behind.
pub fn outline(solid: &Seen) -> [Vec3; 2] {
    let half = half_extents(solid.primitive);
    let [x, y, z] = solid.axes;
    let reach = match solid.primitive {
        Primitive::Sphere(_) => half,
        Primitive::Cuboid(_) => x.abs() * half.x + y.abs() * half.y + z.abs() * half.z,
    };
    let Aabb { min, max } = match solid.form {
        Form::Triangle([a, b, c]) => Aabb { min: a.min(b).min(c), max: a.max(b).max(c) },
        _ => Aabb::from_half_extents(solid.centre, reach),
    };
    if max.z <= 0.0 {
        return [Aabb::EMPTY.min, Aabb::EMPTY.max];
    }
    if min.z <= 0.0 {
        return [Aabb::EMPTY.max, Aabb::EMPTY.min];
    }
    let (near, far) = (1.0 / min.z, 1.0 / max.z);
    [(min * near).min(min * far), (max * near).max(max * far)]
}

/// The x between which each front plane is nearer than each back plane, somewhere in a row.
fn row_span((fronts, backs): (&[Slope], &[Slope]), y: f32) -> [f32; 2] {
    let (mut low, mut high) = (f32::NEG_INFINITY, f32::INFINITY);
    for (front, back) in fronts.iter().flat_map(|front| backs.iter().map(move |it| (front, it))) {
        let lead = |y: f32| front.at(0.0, y) - back.at(0.0, y);
        let (lead, gain) = (lead(y).simd_max(lead(y + 1.0)), front.per_x - back.per_x);
        if gain > 0.0 {
            low = low.simd_max(-lead / gain);
        } else if gain < 0.0 {
            high = high.simd_min(-lead / gain);
        }
    }
    [low, high]
}
