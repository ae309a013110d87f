//! A sphere against a box or another sphere.

use kuzure_core::math::{Real, Vec3};

use super::cover::Cover;
use super::pair::{Axis, Relative, signs};
use super::patch::Patch;
use crate::tuning::FAR;

/// Newton steps towards the moment of first touch. At a graze, each halves the distance left.
const ADVANCES: usize = 5;

/// The plane of the first part that faces a point.
struct Facing<T> {
    normal: Vec3<T>,
    /// A point of the first part's box that lies in the plane.
    base: Vec3<T>,
}

/// The normal is the one at which the sphere will first touch, not the one that it has now. So
/// balls part at the right angle, and one that passes an edge or a seam is not turned by it.
#[inline(always)]
pub(super) fn collide<T: Real>(
    pair: &Relative<T>,
    slop: T,
    covers: Option<&[Cover<T>; 2]>,
    planar: bool,
) -> Patch<T> {
    let (zero, one, far) = (slop.splat(0.0), slop.splat(1.0), slop.splat(FAR));
    let radii = pair.radius_a + pair.radius_b;
    // A resting ball sinks a little into a floor, and must still clear the next tile's edge.
    let sunk = T::select(pair.radius_a.simd_gt(zero), zero, slop.times(0.25));

    let mut plane = facing(pair, pair.offset, planar);
    let gap_now = (pair.offset - plane.base).dot(plane.normal) - radii;
    let (mut time, mut gap) = (zero, gap_now);
    for _ in 0..ADVANCES {
        let closing = -pair.sweep.dot(plane.normal);
        time = (time + (gap + sunk).simd_max(zero) * closing.inverse_or_zero()).simd_min(one);
        let centre = pair.offset + pair.sweep * time;
        plane = facing(pair, centre, planar);
        gap = (centre - plane.base).dot(plane.normal) - radii;
    }
    let Facing { normal, base } = plane;
    // A sphere that is now behind the plane of a later moment does not overlap for that.
    let gap = ((pair.offset - base).dot(normal) - radii).simd_max(gap_now.simd_min(zero));
    let mut gap = T::select(
        gap.simd_max(gap_now).simd_lt(pair.margin + pair.whirl + pair.sweep.length())
            & gap.simd_lt(pair.reach(normal)),
        gap,
        far,
    );
    if let Some([cover, _]) = covers {
        // The box beyond a covered face is nearer to the sphere, and makes the contact.
        let hidden = normal - cover.open_part(normal);
        gap = T::select(hidden.dot(hidden).simd_gt(slop.splat(1e-6)), far, gap);
    }
    Patch {
        normal,
        points: [pair.offset - normal * pair.radius_b; 4],
        gaps: [gap, far, far, far],
        time,
    }
}

#[inline(always)]
fn facing<T: Real>(pair: &Relative<T>, point: Vec3<T>, planar: bool) -> Facing<T> {
    let (half, zero) = (pair.half_a, point.x.splat(0.0));
    let nearest = point.min(half).max(-half);
    let outward = (point - nearest).normalized();

    // From inside, the way out is through the nearest side that the sphere is free to move to.
    let mut gaps = point.abs() - half;
    if planar {
        let depth = pair.frame.inverse().rotate(Vec3::new(zero, zero, zero.splat(1.0)));
        gaps -= depth.component_mul(depth) * half.max_element().simd_max(pair.radius_b).times(2.0);
    }
    let exit = Axis::of_largest(gaps).only(signs(point));
    let outside = outward.dot(outward).simd_gt(zero.splat(0.5));
    Facing {
        normal: Vec3::select(outside, outward, exit),
        base: Vec3::select(outside, nearest, exit.component_mul(half)),
    }
}
