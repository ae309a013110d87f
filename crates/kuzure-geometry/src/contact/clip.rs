//! The points at which two boxes touch, given the normal.
//!
//! Each box has one face that is turned towards the other. Projected along the normal, these are a
//! rectangle and a parallelogram, and the contact is their intersection. That holds for crossing
//! edges too, so there is no second case. Bepu Physics generates contacts across lanes in a similar
//! way.
//!
//! Here a point's x and y are on the rectangle, and its z is the gap along the normal.

use kuzure_core::math::{Mat3, Real, Vec3};

use super::ContactPoints;
use super::pair::{Axis, RelativePair};
use crate::tuning::{FAR, LEVEL_SLOPE};

/// Both ends of each edge of the parallelogram, and each corner of the rectangle.
const CANDIDATES: usize = 12;

/// Up to four points whose gap is under `speculative_distance`.
#[inline(always)]
pub(super) fn clip_faces<T: Real>(
    pair: &RelativePair<T>,
    axes: Mat3<T>,
    normal: Vec3<T>,
    speculative_distance: T,
    slop: T,
) -> ContactPoints<T> {
    let (face_a, towards) = (Axis::of_largest(normal.abs()), axes.transpose_mul(normal));
    let face_b = Axis::of_largest(towards.abs());
    let (x, y, z) = (axes.x * pair.half_b.x, axes.y * pair.half_b.y, axes.z * pair.half_b.z);
    let centre = pair.offset - face_b.choose(x, y, z) * face_b.pick(towards).sign();

    let (half, n) = (face_a.axis_to_z(pair.half_a), face_a.axis_to_z(normal));
    let (top, inv_normal_z) = (half.z * n.z.sign(), n.z.splat(1.0) / n.z);
    let mut centre = face_a.axis_to_z(centre);
    centre.z = centre.z - top;
    let centre = project(centre, n, inv_normal_z);
    let first = project(face_a.axis_to_z(face_b.choose(y, z, x)), n, inv_normal_z);
    let second = project(face_a.axis_to_z(face_b.choose(z, x, y)), n, inv_normal_z);

    let chosen =
        reduce_to_four(&overlap(half, centre, [first, second], speculative_distance, slop), slop);
    let (gap, closing) = (chosen[0].z, -pair.sweep.dot(normal));
    let time = T::select(gap.simd_gt(slop) & gap.simd_lt(closing), gap / closing, gap.splat(0.0));
    let mut contact_points = ContactPoints { normal, points: chosen, gaps: [slop; 4], time };
    for point in 0..4 {
        let Vec3 { x, y, z: gap } = chosen[point];
        let height = T::select(gap.simd_lt(gap.splat(FAR)), gap, gap.splat(0.0));
        contact_points.points[point] = face_a.z_to_axis(Vec3::new(x, y, top) + n * height);
        contact_points.gaps[point] = gap;
    }
    contact_points
}

/// Projects a point along the normal onto the rectangle's plane, and puts the distance in z.
#[inline(always)]
fn project<T: Real>(v: Vec3<T>, normal: Vec3<T>, inv_normal_z: T) -> Vec3<T> {
    let gap = v.z * inv_normal_z;
    Vec3::new(v.x - normal.x * gap, v.y - normal.y * gap, gap)
}

/// The corners of the intersection. A candidate that is not one, or is too far away, has z =
/// [`FAR`].
#[inline(always)]
fn overlap<T: Real>(
    half: Vec3<T>,
    centre: Vec3<T>,
    spans: [Vec3<T>; 2],
    speculative_distance: T,
    slop: T,
) -> [Vec3<T>; CANDIDATES] {
    let (one, far) = (slop.splat(1.0), slop.splat(FAR));
    let mut found = [centre; CANDIDATES];

    // Edges of equal, aligned boxes lie on the rectangle's border, and must count as inside it.
    let (limit_x, limit_y) = (half.x + slop.times(0.01), half.y + slop.times(0.01));
    for edge in 0..4 {
        let (along, across) = (spans[edge / 2], spans[1 - edge / 2]);
        let middle = if edge % 2 == 0 { centre + across } else { centre - across };
        let (inv_x, inv_y) = (finite_inverse(along.x), finite_inverse(along.y));
        let (mid_x, mid_y) = (-(middle.x * inv_x), -(middle.y * inv_y));
        let (run_x, run_y) = (limit_x * inv_x.abs(), limit_y * inv_y.abs());
        let enter = (mid_x - run_x).simd_max(mid_y - run_y).simd_max(-one);
        let leave = (mid_x + run_x).simd_min(mid_y + run_y).simd_min(one);
        for end in 0..2 {
            let point = middle + along * [enter, leave][end].clamp_abs(one);
            let z = T::select(
                enter.simd_lt(leave) & point.z.simd_lt(speculative_distance),
                point.z,
                far,
            );
            found[2 * edge + end] = Vec3 { z, ..point };
        }
    }

    let [first, second] = spans;
    let inv_area = one / (first.x * second.y - first.y * second.x);
    for corner in 0..4 {
        let x = if corner % 2 == 0 { half.x } else { -half.x };
        let y = if corner / 2 == 0 { half.y } else { -half.y };
        let (dx, dy) = (x - centre.x, y - centre.y);
        let s = (dx * second.y - dy * second.x) * inv_area;
        let t = (dy * first.x - dx * first.y) * inv_area;
        let z = centre.z + (first.z * s + second.z * t);
        let inside = s.abs().simd_lt(one) & t.abs().simd_lt(one);
        found[8 + corner] =
            Vec3::new(x, y, T::select(inside & z.simd_lt(speculative_distance), z, far));
    }
    found
}

/// `1 / value`, kept finite.
#[inline(always)]
fn finite_inverse<T: Real>(value: T) -> T {
    let tiny = value.splat(1e-12);
    value.splat(1.0) / T::select(value.abs().simd_lt(tiny), tiny, value)
}

/// The candidate with the highest score so far.
struct Best<T> {
    point: Vec3<T>,
    score: T,
}

impl<T: Real> Best<T> {
    /// Starts with no point. A candidate must beat `score` to become one.
    #[inline(always)]
    fn new(near: Vec3<T>, score: T) -> Self {
        Self { point: Vec3 { z: score.splat(FAR), ..near }, score }
    }

    #[inline(always)]
    fn offer(&mut self, point: Vec3<T>, score: T) {
        let wins = score.simd_gt(self.score) & point.z.simd_lt(score.splat(FAR));
        self.point = Vec3::select(wins, point, self.point);
        self.score = T::select(wins, score, self.score);
    }
}

/// The deepest candidate, and the three that span the most area with it.
#[inline(always)]
pub(super) fn reduce_to_four<T: Real>(candidates: &[Vec3<T>], slop: T) -> [Vec3<T>; 4] {
    let zero = slop.splat(0.0);
    let mut best = Best::new(Vec3::splat(zero), slop.splat(-FAR));
    for &p in candidates {
        best.offer(p, p.x.times(LEVEL_SLOPE) + p.y.times(0.7 * LEVEL_SLOPE) - p.z);
    }
    let a = best.point;

    best = Best::new(a, slop * slop);
    for &p in candidates {
        let (dx, dy) = (p.x - a.x, p.y - a.y);
        best.offer(p, dx * dx + dy * dy);
    }
    let (b, least_area) = (best.point, best.score.sqrt() * slop);

    best = Best::new(a, least_area);
    for &p in candidates {
        best.offer(p, signed_area(a, b, p).abs());
    }
    let c = best.point;

    let outward = -signed_area(a, b, c).sign();
    best = Best::new(a, least_area);
    for &p in candidates {
        let beyond_c = (signed_area(b, c, p) * outward).simd_max(signed_area(c, a, p) * outward);
        best.offer(p, (signed_area(a, b, p) * outward).simd_max(beyond_c));
    }
    [a, b, c, best.point]
}

/// Twice the signed area of a triangle.
#[inline(always)]
fn signed_area<T: Real>(a: Vec3<T>, b: Vec3<T>, p: Vec3<T>) -> T {
    (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x)
}
