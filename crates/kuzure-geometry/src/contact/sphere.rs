//! A sphere against a box or another sphere.

use kuzure_core::math::{Real, Vec3};

use super::ContactPoints;
use super::OpenFaces;
use super::pair::{Axis, RelativePair, signs};
use crate::tuning::{FAR, SPHERE_TOI_ITERATIONS};

/// The plane that separates the first shape from a point.
struct SeparatingPlane<T> {
    normal: Vec3<T>,
    /// A point of the first shape's box that lies in the plane.
    base: Vec3<T>,
}

/// The contact of a box, capsule or sphere with a sphere. The normal is that at the time of impact,
/// so spheres rebound at the right angle, and one that passes an edge or a seam is not deflected.
#[inline(always)]
pub fn collide<T: Real>(
    pair: &RelativePair<T>,
    slop: T,
    open_faces: Option<&[OpenFaces<T>; 2]>,
    planar: bool,
) -> ContactPoints<T> {
    let (zero, one, far) = (slop.splat(0.0), slop.splat(1.0), slop.splat(FAR));
    let radii = pair.radius_a + pair.radius_b;
    // A resting ball sinks a little into a floor, and must still clear the next tile's edge.
    let sink_allowance = T::select(pair.radius_a.simd_gt(zero), zero, slop.times(0.25));

    let mut plane = separating_plane(pair, pair.offset, planar);
    let gap_now = (pair.offset - plane.base).dot(plane.normal) - radii;
    let (mut time, mut gap) = (zero, gap_now);
    for _ in 0..SPHERE_TOI_ITERATIONS {
        let closing = -pair.sweep.dot(plane.normal);
        time = (time + (gap + sink_allowance).simd_max(zero) * closing.inverse_or_zero())
            .simd_min(one);
        let centre = pair.offset + pair.sweep * time;
        plane = separating_plane(pair, centre, planar);
        gap = (centre - plane.base).dot(plane.normal) - radii;
    }
    let SeparatingPlane { normal, base } = plane;
    // Being behind the separating plane of a later time is not overlap.
    let gap = ((pair.offset - base).dot(normal) - radii).simd_max(gap_now.simd_min(zero));
    let mut gap = T::select(
        gap.simd_max(gap_now).simd_lt(pair.margin + pair.angular_sweep + pair.sweep.length())
            & gap.simd_lt(pair.speculative_distance(normal)),
        gap,
        far,
    );
    if let Some([open, _]) = open_faces {
        // The box beyond a covered face is nearer to the sphere, and makes the contact.
        let hidden = normal - open.open_part(normal);
        gap = T::select(hidden.dot(hidden).simd_gt(slop.splat(1e-6)), far, gap);
    }
    ContactPoints {
        normal,
        points: [pair.offset - normal * pair.radius_b; 4],
        gaps: [gap, far, far, far],
        time,
    }
}

#[inline(always)]
fn separating_plane<T: Real>(
    pair: &RelativePair<T>,
    point: Vec3<T>,
    planar: bool,
) -> SeparatingPlane<T> {
    let (half, zero) = (pair.half_a, point.x.splat(0.0));
    let nearest = point.min(half).max(-half);
    let outward = (point - nearest).normalized();

    // From inside, the way out is through the nearest side that the sphere is free to move to.
    let mut gaps = point.abs() - half;
    if planar {
        let world_z = pair.frame.inverse().rotate(Vec3::new(zero, zero, zero.splat(1.0)));
        gaps -=
            world_z.component_mul(world_z) * half.max_element().simd_max(pair.radius_b).times(2.0);
    }
    let exit = Axis::of_largest(gaps).only(signs(point));
    let outside = outward.dot(outward).simd_gt(zero.splat(0.5));
    SeparatingPlane {
        normal: Vec3::select(outside, outward, exit),
        base: Vec3::select(outside, nearest, exit.component_mul(half)),
    }
}
