//! Finds which samples of a grid a solid covers, and how near it is at each.
//!
//! There are no triangles. A ray is inside a box from the last front plane that it crosses to
//! the first back plane, so six slopes describe the box exactly and nothing needs clipping.

use std::array::from_fn;
use std::ops::Range;

use kuzure_core::math::{Aabb, Real, Vec3};
use kuzure_core::shape::Primitive;

use super::lens::{Lens, Seen, Slope};
use crate::solids::half_extents;

/// Samples in a pixel. They are worked on together, and fill the narrowest SIMD register.
pub const SAMPLES: usize = 4;
/// One value for each sample of a pixel.
pub type Samples<T = f32> = [T; SAMPLES];

/// Rows wider than this are first cut down to where the box can be.
const WIDE: usize = 20;

/// A grid of pixels behind a lens.
#[derive(Clone, Copy)]
pub struct Raster {
    pub lens: Lens,
    pub width: usize,
    pub height: usize,
    /// The x and the y of the samples within a pixel.
    pub pattern: [Samples; 2],
}

impl Raster {
    /// Calls `visit` for pixels that the solid may cover, with the pixel's index, and for each
    /// sample the nearness (0 or less for a miss) and the axis of the face that is hit.
    #[inline(always)]
    pub fn scan(&self, solid: &Seen, visit: impl FnMut(usize, Samples, Samples<u32>)) {
        let area = self.area(solid);
        if area.iter().any(Range::is_empty) {
            return;
        }
        match solid.primitive {
            Primitive::Sphere(radius) => self.scan_ball(solid.centre, radius, area, visit),
            Primitive::Cuboid(half) => match self.planes(solid, half) {
                (planes, axes, 1) => self.scan_box::<1>(planes, axes, area, visit),
                (planes, axes, 2) => self.scan_box::<2>(planes, axes, area, visit),
                (planes, axes, 3) => self.scan_box::<3>(planes, axes, area, visit),
                // The eye is inside.
                _ => {}
            },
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

    #[inline(always)]
    fn scan_box<const FRONTS: usize>(
        &self,
        planes: [Slope; 6],
        axes: [u32; 3],
        [columns, rows]: [Range<usize>; 2],
        mut visit: impl FnMut(usize, Samples, Samples<u32>),
    ) {
        let [centre_x, centre_y] = self.lens.centre;
        for row in rows {
            let y = row as f32 - centre_y;
            let starts: [Samples; 6] = from_fn(|plane| {
                from_fn(|s| planes[plane].at(self.pattern[0][s], y + self.pattern[1][s]))
            });
            let mut columns = columns.clone();
            if columns.len() > WIDE {
                let [low, high] = row_span(planes.split_at(FRONTS), y);
                columns.start = columns.start.max((low + centre_x - 1.0) as usize);
                columns.end = columns.end.min((high + centre_x + 2.0) as usize);
            }
            for column in columns {
                let x = column as i32 as f32 - centre_x;
                let at = |plane: usize| -> Samples {
                    from_fn(|s| starts[plane][s] + planes[plane].per_x * x)
                };
                let (mut enter, mut face, mut leave) = (at(0), [axes[0]; SAMPLES], at(5));
                for (plane, &axis) in axes.iter().enumerate().take(FRONTS).skip(1) {
                    let near = at(plane);
                    face = from_fn(|s| if near[s] < enter[s] { axis } else { face[s] });
                    enter = from_fn(|s| near[s].lesser(enter[s]));
                }
                for plane in FRONTS..5 {
                    let near = at(plane);
                    leave = from_fn(|s| near[s].greater(leave[s]));
                }
                let near = from_fn(|s| if enter[s] >= leave[s] { enter[s] } else { 0.0 });
                visit(row * self.width + column, near, face);
            }
        }
    }

    #[inline(always)]
    fn scan_ball(
        &self,
        centre: Vec3,
        radius: f32,
        [columns, rows]: [Range<usize>; 2],
        mut visit: impl FnMut(usize, Samples, Samples<u32>),
    ) {
        let [xs, ys] = self.pattern;
        for row in rows {
            for column in columns.clone() {
                let near = from_fn(|s| {
                    let ray = self.lens.ray(column as f32 + xs[s], row as f32 + ys[s]);
                    let (square, miss) = (ray.dot(ray), ray.cross(centre));
                    let chord = radius * radius * square - miss.dot(miss);
                    let reach = ray.dot(centre) - chord.greater(0.0).sqrt();
                    if (chord > 0.0) & (reach > 0.0) { square / reach } else { 0.0 }
                });
                visit(row * self.width + column, near, [0; SAMPLES]);
            }
        }
    }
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
    let Aabb { min, max } = Aabb::around(solid.centre, reach);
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
        let lead = |y| front.at(0.0, y) - back.at(0.0, y);
        let (lead, gain) = (lead(y).greater(lead(y + 1.0)), front.per_x - back.per_x);
        if gain > 0.0 {
            low = low.greater(-lead / gain);
        } else if gain < 0.0 {
            high = high.lesser(-lead / gain);
        }
    }
    [low, high]
}
