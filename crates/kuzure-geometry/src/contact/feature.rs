//! The support feature of a shape in a direction, and the clipping of one against another.

use std::f32::consts::FRAC_1_SQRT_2;

use arrayvec::ArrayVec;
use kuzure_core::math::{Pose, Real, Vec3};

use crate::convex::{ConvexShape, Core};

/// A face with more corners than this is thinned out.
const MAX_CORNERS: usize = 12;

/// The most points of one feature clipped against another, and one more.
pub(super) const MAX_POINTS: usize = 2 * MAX_CORNERS + 4;

pub(super) type Points = ArrayVec<Vec3, MAX_POINTS>;

/// A vertex, an edge or a face of a core.
pub(super) struct SupportFeature {
    pub corners: Points,
    /// Outward. It is zero unless the feature is a face.
    pub normal: Vec3,
}

impl SupportFeature {
    pub fn of(shape: &ConvexShape, pose: &Pose, direction: Vec3) -> Self {
        let Self { mut corners, normal } =
            Self::local(shape, pose.rotation.inverse().rotate(direction));
        corners.iter_mut().for_each(|corner| *corner = pose.transform(*corner));
        Self { corners, normal: pose.rotation.rotate(normal) }
    }

    fn local(shape: &ConvexShape, direction: Vec3) -> Self {
        let (half, up) = (shape.half, Vec3::new(0.0, shape.half.y, 0.0));
        let new =
            |corners: &[Vec3], normal| Self { corners: corners.iter().copied().collect(), normal };
        match &shape.core {
            Core::Box if half == Vec3::ZERO => new(&[Vec3::ZERO], Vec3::ZERO),
            Core::Box if shape.radius > 0.0 => new(&[up, -up], Vec3::ZERO),
            Core::Box => {
                let sizes = direction.abs().to_array();
                let axis = (0..3)
                    .fold(0, |best, axis| if sizes[axis] > sizes[best] { axis } else { best });
                let unit = |shift: usize| {
                    Vec3::from([0, 1, 2].map(|i| f32::from(i == (axis + shift) % 3)))
                };
                let normal = unit(0) * direction.dot(unit(0)).sign();
                let (u, v) = (unit(1), unit(2));
                new(
                    &[u + v, v - u, -u - v, u - v]
                        .map(|corner| (corner + normal).component_mul(half)),
                    normal,
                )
            }
            Core::Cylinder => {
                // A cap is an octagon with one corner at the rim's furthest point.
                let level = Vec3 { y: 0.0, ..direction };
                let out = if level.length() > 1e-4 {
                    level.normalized()
                } else {
                    Vec3::new(1.0, 0.0, 0.0)
                } * half.x;
                if direction.y.abs() < FRAC_1_SQRT_2 {
                    return new(&[out + up, out - up], Vec3::ZERO);
                }
                let normal = Vec3::new(0.0, direction.y.sign(), 0.0);
                let across = normal.cross(out);
                let (left, right) =
                    ((out + across) * FRAC_1_SQRT_2, (out - across) * FRAC_1_SQRT_2);
                let rim = [out, left, across, -right, -out, -left, -across, right];
                new(&rim.map(|corner| corner + normal * half.y), normal)
            }
            Core::Hull(hull) => {
                let (normal, corners) = hull.face(direction);
                let stride = corners.len().div_ceil(MAX_CORNERS);
                Self { corners: corners.step_by(stride).collect(), normal }
            }
            Core::Triangle(triangle) => {
                new(&triangle.corners, triangle.normal * triangle.normal.dot(direction).sign())
            }
        }
    }

    /// Clips against the sides of the polygon `reference`, extruded along `direction` and widened
    /// by `margin`.
    pub fn clip_to_polygon(&self, reference: &Self, direction: Vec3, margin: f32) -> Points {
        let corners = &reference.corners;
        let centre = corners.iter().fold(Vec3::ZERO, |sum, &corner| sum + corner)
            * (1.0 / corners.len() as f32);
        let ends = corners.iter().zip(corners.iter().cycle().skip(1));
        ends.fold(self.corners.clone(), |points, (&from, &to)| {
            let across = direction.cross(to - from).normalized();
            let inward = across * across.dot(centre - from).sign();
            clip_to_plane(&points, from - inward * margin, inward)
        })
    }

    /// Clips this segment against the end planes of another.
    pub fn clip_to_segment(&self, [from, to]: [Vec3; 2]) -> Points {
        clip_to_plane(&clip_to_plane(&self.corners, from, to - from), to, from - to)
    }
}

/// The part of a point, segment or polygon on the side of a plane that `inward` points to.
fn clip_to_plane(points: &Points, origin: Vec3, inward: Vec3) -> Points {
    let mut kept = Points::new();
    for (index, &point) in points.iter().enumerate() {
        let next = points[(index + 1) % points.len()];
        let (height, next_height) = ((point - origin).dot(inward), (next - origin).dot(inward));
        // A line has one edge, where a polygon has as many as it has corners.
        let crosses = (height < 0.0) != (next_height < 0.0) && (points.len() > 2 || index == 0);
        let crossing = crosses.then(|| point + (next - point) * (height / (height - next_height)));
        let capacity = kept.remaining_capacity() - 1;
        kept.extend((height >= 0.0).then_some(point).into_iter().chain(crossing).take(capacity));
    }
    kept
}
