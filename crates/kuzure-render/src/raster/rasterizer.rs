//! Rasterises drawables: the samples that each covers, and its inverse depth there.
//!
//! A ray is inside a box from the last front plane that it crosses to the first back plane, so six
//! affine functions describe the box exactly and nothing needs clipping.

use std::ops::Range;

use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Aabb, Real, Vec3};
use kuzure_core::shape::Primitive;

use super::projection::{Projection, ScreenPlane, ViewDrawable};
use super::ray_cast::{Cylinder, RayCast, Sphere, Triangle};
use crate::drawable::{Geometry, half_extents};
use crate::tuning::MIN_CLIPPED_ROW;

/// Samples in a pixel.
pub const SAMPLES: usize = 4;
/// Pixels in a block of [`MAX_WIDTH`] samples. Every lane width works in the same blocks, so all
/// give the same picture.
const BLOCK_PIXELS: usize = MAX_WIDTH / SAMPLES;

/// A projection onto a grid of multisampled pixels.
#[derive(Clone, Copy)]
pub struct Rasterizer {
    pub projection: Projection,
    pub width: usize,
    pub height: usize,
    /// The x and the y of the samples within a pixel.
    pub pattern: [[f32; SAMPLES]; 2],
}

/// A render target.
pub trait RenderTarget {
    /// Depth-tests and writes the samples from `index` on. A miss has an inverse depth of 0 or
    /// less. The bits of a face id are the drawable's index times 4 plus the axis of the face.
    fn write<L: Lanes>(&mut self, lanes: L, index: usize, inverse_depth: L::F, face_id: L::F);
}

impl Rasterizer {
    /// Pixels from one row to the next. Rows are padded to whole blocks.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.width.next_multiple_of(BLOCK_PIXELS)
    }

    /// Rasterises the drawable that has this index in its frame.
    #[inline(always)]
    pub fn draw<L: Lanes>(
        &self,
        lanes: L,
        drawable: &ViewDrawable,
        index: usize,
        target: &mut impl RenderTarget,
    ) {
        let (area, face_id) = (self.area(drawable), (index as u32) << 2);
        if area.iter().any(Range::is_empty) {
            return;
        }
        let half = match (drawable.geometry, drawable.primitive) {
            (Geometry::Primitive, Primitive::Cuboid(half)) => half,
            (Geometry::Primitive, Primitive::Sphere(radius)) => {
                return self.draw_ray_cast(
                    lanes,
                    Sphere { centre: drawable.centre, radius },
                    face_id,
                    area,
                    target,
                );
            }
            (Geometry::Triangle(corners), _) => {
                return self.draw_ray_cast(
                    lanes,
                    Triangle::new(corners, drawable.axes[0]),
                    face_id,
                    area,
                    target,
                );
            }
            _ => return self.draw_ray_cast(lanes, Cylinder::new(drawable), face_id, area, target),
        };
        let (planes, axes, fronts) = self.planes(drawable, half);
        let face_ids = axes.map(|axis| f32::from_bits(face_id | axis));
        match fronts {
            1 => self.draw_box::<L, 1>(lanes, planes, face_ids, area, target),
            2 => self.draw_box::<L, 2>(lanes, planes, face_ids, area, target),
            3 => self.draw_box::<L, 3>(lanes, planes, face_ids, area, target),
            // The eye is inside.
            _ => {}
        }
    }

    /// The columns and rows that a drawable may cover.
    #[inline(never)]
    pub fn area(&self, drawable: &ViewDrawable) -> [Range<usize>; 2] {
        let [low, high] = screen_bounds(drawable).map(|point| point * self.projection.focal_length);
        let span = |low: f32, high: f32, centre: f32, count: usize| {
            (low + centre) as usize..((high + centre + 1.0) as usize).min(count)
        };
        let [x, y] = self.projection.centre;
        [span(low.x, high.x, x, self.width), span(low.y, high.y, y, self.height)]
    }

    /// The planes of a box with the front-facing ones first, the axes of those, and their count.
    #[inline(never)]
    fn planes(&self, drawable: &ViewDrawable, half: Vec3) -> ([ScreenPlane; 6], [u32; 3], usize) {
        let (mut planes, mut axes) = ([ScreenPlane::default(); 6], [0; 3]);
        let (mut fronts, mut backs) = (0, 6);
        // A plane through the eye has no finite inverse depth, so it is offset slightly.
        let epsilon = 1e-6 * drawable.centre.length() + 1e-12;
        for (axis, half) in half.to_array().into_iter().enumerate() {
            for normal in [drawable.axes[axis], -drawable.axes[axis]] {
                let offset = normal.dot(drawable.centre) + half;
                if offset < -epsilon {
                    (planes[fronts], axes[fronts]) =
                        (self.projection.plane(normal, offset), axis as u32);
                    fronts += 1;
                } else {
                    backs -= 1;
                    planes[backs] = self.projection.plane(normal, offset.max(epsilon));
                }
            }
        }
        (planes, axes, fronts)
    }

    /// The x and y of the samples of the first block, relative to the principal point.
    #[inline(always)]
    fn first_block(&self) -> [[f32; MAX_WIDTH]; 2] {
        let ([xs, ys], [x, y]) = (self.pattern, self.projection.centre);
        [
            std::array::from_fn(|at| (at / SAMPLES) as f32 + xs[at % SAMPLES] - x),
            std::array::from_fn(|at| ys[at % SAMPLES] - y),
        ]
    }

    #[inline(always)]
    fn draw_box<L: Lanes, const FRONTS: usize>(
        &self,
        lanes: L,
        planes: [ScreenPlane; 6],
        face_ids: [f32; 3],
        [columns, rows]: [Range<usize>; 2],
        target: &mut impl RenderTarget,
    ) {
        let ([xs, ys], [centre_x, centre_y]) = (self.first_block(), self.projection.centre);
        for row in rows {
            let mut columns = columns.clone();
            if columns.len() > MIN_CLIPPED_ROW {
                let (fronts, backs) = planes.split_at(FRONTS);
                let [low, high] = row_span(fronts, backs, row as f32 - centre_y);
                columns.start = columns.start.max((low + centre_x - 1.0) as usize);
                columns.end = columns.end.min((high + centre_x + 2.0) as usize);
            }
            for column in blocks(columns) {
                for lane in (0..MAX_WIDTH).step_by(L::WIDTH) {
                    let x = lanes.load(&xs[lane..]) + lanes.splat(column as i32 as f32);
                    let y = lanes.load(&ys[lane..]) + lanes.splat(row as i32 as f32);
                    let (mut enter, mut face_id) = (planes[0].at(x, y), lanes.splat(face_ids[0]));
                    for front in 1..FRONTS {
                        let inverse_depth = planes[front].at(x, y);
                        face_id = L::F::select(
                            inverse_depth.simd_lt(enter),
                            lanes.splat(face_ids[front]),
                            face_id,
                        );
                        enter = inverse_depth.simd_min(enter);
                    }
                    let mut exit = planes[5].at(x, y);
                    for back in &planes[FRONTS..5] {
                        exit = back.at(x, y).simd_max(exit);
                    }
                    let inverse_depth = L::F::select(enter.simd_lt(exit), lanes.splat(0.0), enter);
                    target.write(
                        lanes,
                        (row * self.stride() + column) * SAMPLES + lane,
                        inverse_depth,
                        face_id,
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn draw_ray_cast<L: Lanes>(
        &self,
        lanes: L,
        shape: impl RayCast,
        face_id: u32,
        [columns, rows]: [Range<usize>; 2],
        target: &mut impl RenderTarget,
    ) {
        let ([xs, ys], scale) = (self.first_block(), 1.0 / self.projection.focal_length);
        let face_ids =
            [lanes.splat(f32::from_bits(face_id)), lanes.splat(f32::from_bits(face_id | 1))];
        for row in rows {
            for column in blocks(columns.clone()) {
                for lane in (0..MAX_WIDTH).step_by(L::WIDTH) {
                    let x = lanes.load(&xs[lane..]) + lanes.splat(column as i32 as f32);
                    let y = lanes.load(&ys[lane..]) + lanes.splat(row as i32 as f32);
                    let ray = Vec3::new(x.times(scale), y.times(scale), lanes.splat(1.0));
                    let (inverse_depth, face_id) = shape.intersect(lanes, ray, face_ids);
                    target.write(
                        lanes,
                        (row * self.stride() + column) * SAMPLES + lane,
                        inverse_depth,
                        face_id,
                    );
                }
            }
        }
    }
}

/// The first column of each block that the columns overlap.
#[inline(always)]
fn blocks(columns: Range<usize>) -> impl Iterator<Item = usize> {
    (columns.start / BLOCK_PIXELS..columns.end.div_ceil(BLOCK_PIXELS))
        .map(|block| block * BLOCK_PIXELS)
}

/// The smallest and largest x/z and y/z of a drawable. They are infinite if it reaches behind the
/// eye, and reversed if all of it is behind.
pub fn screen_bounds(drawable: &ViewDrawable) -> [Vec3; 2] {
    let half = half_extents(drawable.primitive);
    let [x, y, z] = drawable.axes;
    let extent = match drawable.primitive {
        Primitive::Sphere(_) => half,
        Primitive::Cuboid(_) => x.abs() * half.x + y.abs() * half.y + z.abs() * half.z,
    };
    let Aabb { min, max } = match drawable.geometry {
        Geometry::Triangle([a, b, c]) => Aabb { min: a.min(b).min(c), max: a.max(b).max(c) },
        _ => Aabb::from_half_extents(drawable.centre, extent),
    };
    if max.z <= 0.0 {
        return [Aabb::EMPTY.min, Aabb::EMPTY.max];
    }
    if min.z <= 0.0 {
        return [Aabb::EMPTY.max, Aabb::EMPTY.min];
    }
    let (inverse_depth, far) = (1.0 / min.z, 1.0 / max.z);
    [(min * inverse_depth).min(min * far), (max * inverse_depth).max(max * far)]
}

/// The range of x in which each front plane is nearer than each back plane, somewhere in a row.
#[inline(never)]
fn row_span(fronts: &[ScreenPlane], backs: &[ScreenPlane], y: f32) -> [f32; 2] {
    let (mut low, mut high) = (f32::NEG_INFINITY, f32::INFINITY);
    for (front, back) in fronts.iter().flat_map(|front| backs.iter().map(move |it| (front, it))) {
        let difference = |y: f32| front.at(0.0, y) - back.at(0.0, y);
        let (difference, gradient) =
            (difference(y).simd_max(difference(y + 1.0)), front.per_x - back.per_x);
        if gradient > 0.0 {
            low = low.simd_max(-difference / gradient);
        } else if gradient < 0.0 {
            high = high.simd_min(-difference / gradient);
        }
    }
    [low, high]
}
