//! The support feature of a shape in a direction, and the clipping of one against another.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::{Mat3, Real, Vec3};

use crate::shape::{Convex, ConvexCore};

/// A face with more corners than this is thinned out.
const MAX_CORNERS: usize = 12;

/// The most points of one feature clipped against another, and one more.
pub(super) const MAX_POINTS: usize = 2 * MAX_CORNERS + 4;

pub(super) type Points = ArrayVec<Vec3, MAX_POINTS>;

/// A vertex, an edge or a face of a core.
#[derive(Default)]
pub(super) struct SupportFeature {
    /// A face's are anticlockwise about its normal.
    pub corners: Points,
    /// Outward. It is zero unless the feature is a face.
    pub normal: Vec3,
}

impl SupportFeature {
    /// Becomes the feature of a shape whose frame has these axes and this origin.
    #[inline]
    pub fn find_posed(
        &mut self,
        shape: &Convex<'_>,
        (axes, origin): (Mat3, Vec3),
        direction: Vec3,
        simd_level: SimdLevel,
    ) {
        self.find(shape, axes.transpose_mul(direction), simd_level);
        self.corners.iter_mut().for_each(|corner| *corner = origin + axes * *corner);
        self.normal = axes * self.normal;
    }

    /// Becomes the feature of a shape, in its own frame.
    pub fn find(&mut self, shape: &Convex<'_>, direction: Vec3, simd_level: SimdLevel) {
        let (half, up) = (shape.half, Vec3::new(0.0, shape.half.y, 0.0));
        match shape.core {
            ConvexCore::Box if half == Vec3::ZERO => self.set(&[Vec3::ZERO], Vec3::ZERO),
            ConvexCore::Box if shape.radius > 0.0 => self.set(&[up, -up], Vec3::ZERO),
            ConvexCore::Box => {
                let sizes = direction.abs().to_array();
                let axis = (0..3)
                    .fold(0, |best, axis| if sizes[axis] > sizes[best] { axis } else { best });
                let sign = direction.to_array()[axis].sign();
                let (normal, u, v) = (
                    Vec3::unit(axis) * sign,
                    Vec3::unit((axis + 1) % 3) * sign,
                    Vec3::unit((axis + 2) % 3),
                );
                self.set(
                    &[u + v, v - u, -u - v, u - v]
                        .map(|corner| (corner + normal).component_mul(half)),
                    normal,
                );
            }
            ConvexCore::Cylinder => {
                // A cap is an octagon with one corner at the rim's furthest point.
                let level = Vec3 { y: 0.0, ..direction };
                let out =
                    if level.length() > 1e-4 { level.normalized() } else { Vec3::unit(0) } * half.x;
                if direction.y.abs() < FRAC_1_SQRT_2 {
                    return self.set(&[out + up, out - up], Vec3::ZERO);
                }
                let normal = Vec3::new(0.0, direction.y.sign(), 0.0);
                let across = normal.cross(out);
                let (left, right) =
                    ((out + across) * FRAC_1_SQRT_2, (out - across) * FRAC_1_SQRT_2);
                let rim = [out, left, across, -right, -out, -left, -across, right];
                self.set(&rim.map(|corner| corner + normal * half.y), normal);
            }
            ConvexCore::Hull(hull) => match hull.face(direction, simd_level) {
                (normal, corners) if corners.len() <= MAX_CORNERS => self.set(corners, normal),
                (normal, corners) => {
                    self.set(&[], normal);
                    self.corners.extend(
                        corners.iter().copied().step_by(corners.len().div_ceil(MAX_CORNERS)),
                    );
                }
            },
            ConvexCore::Triangle(triangle) => match triangle.corners {
                [a, b, c] if triangle.normal.dot(direction) < 0.0 => {
                    self.set(&[a, c, b], -triangle.normal)
                }
                corners => self.set(&corners, triangle.normal),
            },
        }
    }

    #[inline]
    fn set(&mut self, corners: &[Vec3], normal: Vec3) {
        self.corners.clear();
        corners.iter().for_each(|&corner| self.corners.push(corner));
        self.normal = normal;
    }

    /// Clips against the sides of the face `reference`, extruded along `direction` and widened by
    /// `margin`.
    pub fn clip_to_face(&mut self, reference: &Self, direction: Vec3, margin: f32) {
        let outward = direction * direction.dot(reference.normal).sign();
        let mut from = reference.corners[reference.corners.len() - 1];
        for &to in &reference.corners {
            let inward = outward.cross(to - from).normalized();
            self.clip_to_plane(from - inward * margin, inward);
            from = to;
        }
    }

    /// Clips this segment against the end planes of another.
    pub fn clip_to_segment(&mut self, [from, to]: [Vec3; 2]) {
        self.clip_to_plane(from, to - from);
        self.clip_to_plane(to, from - to);
    }

    /// Keeps the part on the side of a plane that `inward` points to.
    #[inline]
    fn clip_to_plane(&mut self, origin: Vec3, inward: Vec3) {
        let (count, mut heights, mut outside) = (self.corners.len(), [0.0; MAX_POINTS], 0);
        for (height, &point) in heights.iter_mut().zip(&self.corners) {
            *height = (point - origin).dot(inward);
            outside += usize::from(*height < 0.0);
        }
        if outside == 0 {
            return;
        } else if outside == count {
            return self.corners.clear();
        }
        let mut kept = Points::new();
        for index in 0..count {
            let next = if index + 1 == count { 0 } else { index + 1 };
            let (point, height) = (self.corners[index], heights[index]);
            if kept.remaining_capacity() < 3 {
                break;
            } else if height >= 0.0 {
                kept.push(point);
            }
            // A segment has one edge, where a polygon has as many as it has corners.
            if (height < 0.0) != (heights[next] < 0.0) && (count > 2 || index == 0) {
                kept.push(
                    point + (self.corners[next] - point) * (height / (height - heights[next])),
                );
            }
        }
        self.corners.clear();
        kept.iter().for_each(|&point| self.corners.push(point));
    }
}
