//! The points at which two boxes touch, given the normal.
//!
//! Each box has one side that faces the other. Seen along the normal, these are a rectangle and a
//! parallelogram, and the contact is their overlap. That holds for crossing edges too, so there is
//! no second case. Bepu Physics finds its contacts across lanes in a like way.
//!
//! Here a point's x and y are on the rectangle, and its z is the gap along the normal.

use kuzure_core::math::{Mat3, Real, Vec3};

use super::pair::{Axis, Relative};
use super::patch::Patch;
use crate::tuning::FAR;

/// Both ends of each edge of the parallelogram, and each corner of the rectangle.
const CANDIDATES: usize = 12;

/// A slope under which a side counts as level, so that the first point is a corner and not
/// whichever candidate rounding has made the deepest.
const LEVEL: f32 = 0.002;

/// Up to four points whose gap is under `reach`.
#[inline(always)]
pub(super) fn facing_sides<T: Real>(
    pair: &Relative<T>,
    axes: Mat3<T>,
    normal: Vec3<T>,
    reach: T,
    slop: T,
) -> Patch<T> {
    let (side_a, towards) = (Axis::of_largest(normal.abs()), axes.transpose_mul(normal));
    let side_b = Axis::of_largest(towards.abs());
    let (x, y, z) = (axes.x * pair.half_b.x, axes.y * pair.half_b.y, axes.z * pair.half_b.z);
    let centre = pair.offset - side_b.choose(x, y, z) * side_b.pick(towards).sign();

    let (half, n) = (side_a.put_last(pair.half_a), side_a.put_last(normal));
    let (top, per_height) = (half.z * n.z.sign(), n.z.splat(1.0) / n.z);
    let mut centre = side_a.put_last(centre);
    centre.z = centre.z - top;
    let centre = flatten(centre, n, per_height);
    let first = flatten(side_a.put_last(side_b.choose(y, z, x)), n, per_height);
    let second = flatten(side_a.put_last(side_b.choose(z, x, y)), n, per_height);

    let chosen = widest_four(&overlap(half, centre, [first, second], reach, slop), slop);
    let (gap, closing) = (chosen[0].z, -pair.sweep.dot(normal));
    let time = T::select(gap.simd_gt(slop) & gap.simd_lt(closing), gap / closing, gap.splat(0.0));
    let mut patch = Patch { normal, points: chosen, gaps: [slop; 4], time };
    for point in 0..4 {
        let Vec3 { x, y, z: gap } = chosen[point];
        let lift = T::select(gap.simd_lt(gap.splat(FAR)), gap, gap.splat(0.0));
        patch.points[point] = side_a.put_back(Vec3::new(x, y, top) + n * lift);
        patch.gaps[point] = gap;
    }
    patch
}

/// Slides a point along the normal onto the rectangle's plane, and puts the distance in z.
#[inline(always)]
fn flatten<T: Real>(v: Vec3<T>, normal: Vec3<T>, per_height: T) -> Vec3<T> {
    let gap = v.z * per_height;
    Vec3::new(v.x - normal.x * gap, v.y - normal.y * gap, gap)
}

/// The corners of the overlap. A candidate that is not one, or is out of reach, has z = [`FAR`].
#[inline(always)]
fn overlap<T: Real>(
    half: Vec3<T>,
    centre: Vec3<T>,
    spans: [Vec3<T>; 2],
    reach: T,
    slop: T,
) -> [Vec3<T>; CANDIDATES] {
    let (one, far) = (slop.splat(1.0), slop.splat(FAR));
    let mut found = [centre; CANDIDATES];

    // Edges of equal, aligned boxes lie on the rectangle's border, and must count as inside it.
    let (limit_x, limit_y) = (half.x + slop.times(0.01), half.y + slop.times(0.01));
    for edge in 0..4 {
        let (along, across) = (spans[edge / 2], spans[1 - edge / 2]);
        let middle = if edge % 2 == 0 { centre + across } else { centre - across };
        let (per_x, per_y) = (steep_inverse(along.x), steep_inverse(along.y));
        let (mid_x, mid_y) = (-(middle.x * per_x), -(middle.y * per_y));
        let (run_x, run_y) = (limit_x * per_x.abs(), limit_y * per_y.abs());
        let enter = (mid_x - run_x).simd_max(mid_y - run_y).simd_max(-one);
        let leave = (mid_x + run_x).simd_min(mid_y + run_y).simd_min(one);
        for end in 0..2 {
            let point = middle + along * [enter, leave][end].clamp_abs(one);
            let z = T::select(enter.simd_lt(leave) & point.z.simd_lt(reach), point.z, far);
            found[2 * edge + end] = Vec3 { z, ..point };
        }
    }

    let [first, second] = spans;
    let per_area = one / (first.x * second.y - first.y * second.x);
    for corner in 0..4 {
        let x = if corner % 2 == 0 { half.x } else { -half.x };
        let y = if corner / 2 == 0 { half.y } else { -half.y };
        let (dx, dy) = (x - centre.x, y - centre.y);
        let s = (dx * second.y - dy * second.x) * per_area;
        let t = (dy * first.x - dx * first.y) * per_area;
        let z = centre.z + (first.z * s + second.z * t);
        let inside = s.abs().simd_lt(one) & t.abs().simd_lt(one);
        found[8 + corner] = Vec3::new(x, y, T::select(inside & z.simd_lt(reach), z, far));
    }
    found
}

/// `1 / value`, kept finite.
#[inline(always)]
fn steep_inverse<T: Real>(value: T) -> T {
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
pub(super) fn widest_four<T: Real>(candidates: &[Vec3<T>], slop: T) -> [Vec3<T>; 4] {
    let zero = slop.splat(0.0);
    let mut best = Best::new(Vec3::splat(zero), slop.splat(-FAR));
    for &p in candidates {
        best.offer(p, p.x.times(LEVEL) + p.y.times(0.7 * LEVEL) - p.z);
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
        best.offer(p, turn(a, b, p).abs());
    }
    let c = best.point;

    let outward = -turn(a, b, c).sign();
    best = Best::new(a, least_area);
    for &p in candidates {
        let beyond_c = (turn(b, c, p) * outward).simd_max(turn(c, a, p) * outward);
        best.offer(p, (turn(a, b, p) * outward).simd_max(beyond_c));
    }
    [a, b, c, best.point]
}

/// Twice the signed area of a triangle.
#[inline(always)]
fn turn<T: Real>(a: Vec3<T>, b: Vec3<T>, p: Vec3<T>) -> T {
    (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x)
}
