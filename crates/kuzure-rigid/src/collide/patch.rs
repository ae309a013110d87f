//! From the points where two parts touch to a manifold that solvers can start from.

use kuzure_core::math::{Real, Vec3};

use super::collider::Trim;
use crate::body::Twist;
use crate::contact::{Arms, Axes, Forces, Manifold, Plane, Spots};
use crate::tuning::FAR;
use kuzure_geometry::contact::{ContactPoints, RelativePair};

/// The manifold of this patch, with the forces of `old` carried over.
#[inline(always)]
pub(super) fn build_manifold<T: Real>(
    found: &ContactPoints<T>,
    pair: &RelativePair<T>,
    [(trim_a, drift_a), (trim_b, drift_b)]: [(Trim<T>, Twist<T>); 2],
    old: &Manifold<T>,
) -> Manifold<T> {
    let (slop, frame) = (trim_a.slop.simd_min(trim_b.slop), pair.frame.matrix());
    let (middle, gap) = centre_of(found, slop);
    let (normal, from_a) = (frame * found.normal, frame * middle);
    let slide = (pair.sweep - found.normal * pair.sweep.dot(found.normal)) * found.time;
    // Across a gap, each arm ends on its own body, which is where they will meet.
    let arms = Arms {
        a: trim_a.arm + from_a + frame * slide - normal * gap.simd_max(gap.splat(0.0)),
        restitution: trim_a.restitution.simd_max(trim_b.restitution),
        b: trim_b.arm + (from_a - pair.world_offset),
        slop,
    };
    let axes = Axes::new(normal, arms);
    let (first, second) = (frame.transpose_mul(axes.first), frame.transpose_mul(axes.second));
    let drifted = axes.opening(drift_a, drift_b);

    let (mut spots, mut gaps) = (old.spots, found.gaps);
    for point in 0..4 {
        let offset = found.points[point] - middle;
        (spots.u[point], spots.v[point]) = (offset.dot(first), offset.dot(second));
        gaps[point] = gaps[point] - spots.along(point, drifted);
    }
    let plane = Plane { normal, friction: (trim_a.friction * trim_b.friction).sqrt(), gaps };
    Manifold { plane, arms, spots, forces: carry_forces(found, &axes, &spots, old) }
}

/// The middle of the points that are nearest to touching, where friction acts, and its gap.
#[inline(always)]
fn centre_of<T: Real>(found: &ContactPoints<T>, slop: T) -> (Vec3<T>, T) {
    let [a, b, c, d] = found.gaps;
    let (least, zero) = (a.simd_min(b).simd_min(c.simd_min(d)), slop.splat(0.0));
    let (mut sum, mut gap, mut total) = (Vec3::splat(zero), zero, zero);
    for point in 0..4 {
        let rise = (found.gaps[point] - least).simd_min(slop.times(1e3));
        let weight =
            T::select(found.exists(point), slop * slop / (slop * slop + rise * rise), zero);
        sum += (found.points[point] - found.points[0]) * weight;
        (gap, total) = (gap + rise * weight, total + weight);
    }
    let share = total.inverse_or_zero();
    (found.points[0] + sum * share, least + gap * share)
}

/// Hands each old point's force to the nearest new point. Unlike matching by feature, that
/// keeps the whole force whichever corners were picked.
#[inline(always)]
fn carry_forces<T: Real>(
    found: &ContactPoints<T>,
    axes: &Axes<T>,
    spots: &Spots<T>,
    old: &Manifold<T>,
) -> Forces<T> {
    let zero = spots.u[0].splat(0.0);
    let keep = T::select(
        old.plane.normal.dot(axes.normal).simd_gt(zero.splat(0.9)),
        zero.splat(1.0),
        zero,
    );
    let old_axes = Axes::new(old.plane.normal, old.arms);
    let mut normal = [zero; 4];
    for from in 0..4 {
        let place = old.arms.b - axes.arm_b + old_axes.offset(&old.spots, from);
        let (u, v) = (place.dot(axes.first), place.dot(axes.second));
        let (mut distances, mut least) = ([zero; 4], zero.splat(FAR));
        for to in 0..4 {
            let (du, dv) = (spots.u[to] - u, spots.v[to] - v);
            distances[to] = T::select(found.exists(to), du * du + dv * dv, zero.splat(2.0 * FAR));
            least = least.simd_min(distances[to]);
        }
        let mut force = old.forces.normal[from] * keep;
        for to in 0..4 {
            let given = T::select(distances[to].simd_gt(least), zero, force);
            (normal[to], force) = (normal[to] + given, force - given);
        }
    }
    Forces { normal, friction: old.forces.friction * keep, twist: old.forces.twist * keep }
}
