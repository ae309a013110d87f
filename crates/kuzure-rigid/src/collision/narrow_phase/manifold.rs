//! From contact points to a manifold, with the warm start of the manifold that it replaces.

use kuzure_core::math::{Real, Vec3};

use crate::dynamics::body::SpatialVec;
use crate::dynamics::collider::ColliderProperties;
use crate::dynamics::contact::{
    ContactFrame, ContactPlane, Forces, LeverArms, Manifold, PointOffsets,
};
use crate::tuning::{FAR, SAME_NORMAL_COSINE};
use kuzure_geometry::contact::{ContactPoints, RelativePair};

/// The manifold of some contact points, with the forces of `old` carried over.
#[inline(always)]
pub(super) fn build_manifold<T: Real>(
    found: &ContactPoints<T>,
    pair: &RelativePair<T>,
    [(collider_a, delta_a), (collider_b, delta_b)]: [(ColliderProperties<T>, SpatialVec<T>); 2],
    old: &Manifold<T>,
) -> Manifold<T> {
    let (slop, frame) = (collider_a.slop.simd_min(collider_b.slop), pair.frame.matrix());
    let (centre, gap) = centre_of(found, slop);
    let (normal, from_a) = (frame * found.normal, frame * centre);
    let slide = (pair.sweep - found.normal * pair.sweep.dot(found.normal)) * found.time;
    // Across a gap, each arm ends on its own body, which is where they will meet.
    let arms = LeverArms {
        a: collider_a.arm + from_a + frame * slide - normal * gap.simd_max(gap.splat(0.0)),
        restitution: collider_a.restitution.simd_max(collider_b.restitution),
        b: collider_b.arm + (from_a - pair.world_offset),
        slop,
    };
    let axes = ContactFrame::new(normal, arms);
    let (first, second) = (frame.transpose_mul(axes.tangent1), frame.transpose_mul(axes.tangent2));
    let delta_gap = axes.normal_motion(delta_a, delta_b);

    let (mut offsets, mut gaps) = (old.offsets, found.gaps);
    for point in 0..4 {
        let offset = found.points[point] - centre;
        (offsets.u[point], offsets.v[point]) = (offset.dot(first), offset.dot(second));
        gaps[point] = gaps[point] - offsets.at_point(point, delta_gap);
    }
    let plane =
        ContactPlane { normal, friction: (collider_a.friction * collider_b.friction).sqrt(), gaps };
    Manifold { plane, arms, offsets, forces: carry_forces(found, &axes, &offsets, old) }
}

/// The contact's centre, where friction acts, and its gap: a mean that favours the deepest points.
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
    let fraction = total.inverse_or_zero();
    (found.points[0] + sum * fraction, least + gap * fraction)
}

/// Gives each old point's force to the nearest new point. Unlike matching by feature id, that keeps
/// the whole force whichever corners were picked.
#[inline(always)]
fn carry_forces<T: Real>(
    found: &ContactPoints<T>,
    axes: &ContactFrame<T>,
    offsets: &PointOffsets<T>,
    old: &Manifold<T>,
) -> Forces<T> {
    let zero = offsets.u[0].splat(0.0);
    let keep = T::select(
        old.plane.normal.dot(axes.normal).simd_gt(zero.splat(SAME_NORMAL_COSINE)),
        zero.splat(1.0),
        zero,
    );
    let old_axes = ContactFrame::new(old.plane.normal, old.arms);
    let mut normal = [zero; 4];
    for from in 0..4 {
        let place = old.arms.b - axes.arm_b + old_axes.offset(&old.offsets, from);
        let (u, v) = (place.dot(axes.tangent1), place.dot(axes.tangent2));
        let (mut distances, mut least) = ([zero; 4], zero.splat(FAR));
        for to in 0..4 {
            let (du, dv) = (offsets.u[to] - u, offsets.v[to] - v);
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
