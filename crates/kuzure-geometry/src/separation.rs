//! A cheap lower bound on the distance between boxes and spheres, for conservative advancement.
//!
//! [`closest_points`](crate::query::closest_points) gives the exact distance of any convex shapes.
//! With it in place of this bound, solving the un-fall of 200 to 500 boxes takes 1.7 to 2.5 times
//! the instructions.

use kuzure_core::math::{Mat3, Pose, Vec3};
use kuzure_core::shape::Primitive;

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

/// A box or a sphere, and its pose.
#[derive(Clone, Copy, Debug)]
pub struct PosedPrimitive {
    /// The shape.
    pub shape: Primitive,
    /// Its pose.
    pub pose: Pose,
}

/// A lower bound on the distance between two shapes, negative for overlap, and its axis, which
/// points from `a` to `b`. Edge axes are skipped if a face axis shows a gap above `enough`.
#[inline]
pub fn separation(a: PosedPrimitive, b: PosedPrimitive, enough: f32) -> (f32, Vec3) {
    let core = |part| match part {
        Primitive::Cuboid(half) => (half, 0.0),
        Primitive::Sphere(radius) => (Vec3::ZERO, radius),
    };
    let ((half_a, radius_a), (half_b, radius_b)) = (core(a.shape), core(b.shape));
    if radius_a > 0.0 && radius_b == 0.0 {
        let (gap, axis) = separation(b, a, enough);
        return (gap, -axis);
    }
    let to_a = a.pose.rotation.inverse();
    let offset = to_a.rotate(b.pose.position - a.pose.position);
    let (gap, axis) = if radius_b > 0.0 {
        let outside = offset - offset.max(-half_a).min(half_a);
        (outside.length() - radius_a - radius_b, outside.normalized())
    } else {
        box_separation(half_a, half_b, offset, (to_a * b.pose.rotation).matrix(), enough)
    };
    (gap, a.pose.rotation.rotate(if axis.dot(offset) < 0.0 { -axis } else { axis }))
}

/// The widest gap along any separating axis, in the frame of the first box.
#[inline]
fn box_separation(
    half_a: Vec3,
    half_b: Vec3,
    offset: Vec3,
    axes: Mat3,
    enough: f32,
) -> (f32, Vec3) {
    let axes_a = [Vec3::new(1.0, 0.0, 0.0), UP, Vec3::new(0.0, 0.0, 1.0)];
    let (other, abs_axes) = ([axes.x, axes.y, axes.z], axes.abs());
    let gaps_a = (offset.abs() - half_a - abs_axes * half_b).to_array();
    let gaps_b =
        (axes.transpose_mul(offset).abs() - half_b - abs_axes.transpose_mul(half_a)).to_array();
    let mut best = (f32::NEG_INFINITY, UP);
    for face in 0..3 {
        for candidate in [(gaps_a[face], axes_a[face]), (gaps_b[face], other[face])] {
            best = if candidate.0 > best.0 { candidate } else { best };
        }
    }
    if best.0 > enough {
        return best;
    }
    for edge in axes_a {
        for axis in other.map(|other| edge.cross(other)) {
            let width = axis.abs().dot(half_a) + axes.transpose_mul(axis).abs().dot(half_b);
            let (gap, length) = (axis.dot(offset).abs() - width, axis.length());
            if length > 0.03 && gap > best.0 * length {
                best = (gap / length, axis * (1.0 / length));
            }
        }
    }
    best
}
