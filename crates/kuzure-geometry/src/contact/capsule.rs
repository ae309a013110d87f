//! A capsule against another.

use kuzure_core::math::{Real, Vec3};

use super::{ContactPoints, RelativePair};
use crate::tuning::{CONVEX_TOI_ITERATIONS, FAR, PARALLEL_SINE};

/// The closest points of two capsules' cores.
struct Closest<T> {
    normal: Vec3<T>,
    /// On the second, as a distance along it from its centre.
    along: T,
    /// Between the surfaces.
    gap: T,
}

/// The contact of two capsules, with the normal at their time of impact. It has two points if they
/// lie side by side.
#[inline(always)]
pub fn collide<T: Real>(pair: &RelativePair<T>, slop: T) -> ContactPoints<T> {
    let (zero, one, far) = (slop.splat(0.0), slop.splat(1.0), slop.splat(FAR));
    let axis = pair.rotation.rotate(Vec3::new(zero, one, zero));
    let mut closest = closest_points(pair, pair.offset, axis);
    let (gap_now, mut time) = (closest.gap, zero);
    let may_touch = gap_now.simd_lt(pair.speculative_distance(closest.normal));
    for _ in 0..CONVEX_TOI_ITERATIONS {
        let closing = -pair.sweep.dot(closest.normal);
        let is_fast = closest.gap.simd_gt(slop) & closing.simd_gt(pair.margin.simd_max(slop));
        if T::bitmask(is_fast & may_touch) == 0 {
            break;
        }
        let later = (time + (closest.gap - slop.times(0.5)) / closing).simd_min(one);
        time = T::select(is_fast & may_touch, later, time);
        closest = closest_points(pair, pair.offset + pair.sweep * time, axis);
    }
    let (Closest { normal, along, gap }, shift) = (closest, pair.sweep * time);
    let (half_a, half_b, height) = (pair.half_a.y, pair.half_b.y, pair.offset.y + shift.y);
    // The part of the second core that is level with the first.
    let per_height = axis.y.sign() * axis.y.abs().inverse_or_zero();
    let mut ends = [(-half_a - height) * per_height, (half_a - height) * per_height];
    ends = [ends[0].clamp_abs(half_b), ends[1].clamp_abs(half_b)];
    let is_beside = (one - axis.y * axis.y).simd_lt(slop.splat(PARALLEL_SINE * PARALLEL_SINE))
        & normal.y.abs().simd_lt(slop.splat(PARALLEL_SINE))
        & (ends[1] - ends[0]).abs().simd_gt(slop);
    let slope = axis.dot(normal) - axis.y * normal.y;
    let is_reversed = ((ends[1] - ends[0]) * slope).simd_lt(zero);
    let deeper = T::select(is_beside, T::select(is_reversed, ends[1], ends[0]), along);
    let places = [deeper, T::select(is_reversed, ends[0], ends[1])];
    // Being behind the separating plane of a later time is not overlap.
    let floor = T::select(time.simd_gt(zero), gap_now.simd_min(zero), -far);
    let (mut points, mut gaps) = ([pair.offset; 4], [far; 4]);
    for (point, is_real) in [may_touch, may_touch & is_beside].into_iter().enumerate() {
        let gap = (gap + (places[point] - along) * slope - shift.dot(normal)).simd_max(floor);
        points[point] += axis * places[point] - normal * pair.radius_b;
        gaps[point] = T::select(is_real & gap.simd_lt(pair.speculative_distance(normal)), gap, far);
    }
    ContactPoints { normal, points, gaps, time }
}

/// For the second capsule with its centre at `centre`.
#[inline(always)]
fn closest_points<T: Real>(pair: &RelativePair<T>, centre: Vec3<T>, axis: Vec3<T>) -> Closest<T> {
    let (half_a, half_b, zero) = (pair.half_a.y, pair.half_b.y, centre.x.splat(0.0));
    let squared_sine = axis.x * axis.x + axis.z * axis.z;
    let of_lines = -(centre.x * axis.x + centre.z * axis.z) * squared_sine.inverse_or_zero();
    let height = (centre.y + axis.y * of_lines.clamp_abs(half_b)).clamp_abs(half_a);
    let from_first = Vec3 { y: centre.y - height, ..centre };
    let along = (-from_first.dot(axis)).clamp_abs(half_b);
    let apart = from_first + axis * along;
    // Cores that cross part at right angles to both.
    let (radii, distance) = (pair.radius_a + pair.radius_b, apart.length());
    let across = Vec3::new(axis.z + zero.splat(1e-6), zero, -axis.x);
    let normal = Vec3::select(distance.simd_gt(radii.times(1e-4)), apart, across).normalized();
    Closest { normal, along, gap: distance - radii }
}
