//! A small shape over one face of a large hull, as debris is on a ramp. That needs no search.

use kuzure_core::math::Vec3;

use super::{ClosestPoints, DistanceQuery};
use crate::shape::{ConvexCore, ConvexHull, nearest_plane};

/// How many times as large as the other shape a hull must be for the test to pass often.
const MIN_SIZE_RATIO: f32 = 3.0;

/// The most faces of a hull for which the test is cheaper than a search.
const MAX_FACES: usize = 16;

impl DistanceQuery<'_> {
    /// Which shape is a large hull, if one is.
    #[inline]
    pub(super) fn large_hull(&self) -> Option<(usize, &ConvexHull)> {
        let [a, b] = &self.shapes;
        let sizes = [a.half.max_element() + a.radius, b.half.max_element() + b.radius];
        let side = usize::from(sizes[1] > sizes[0]);
        match (self.shapes[side].core, self.shapes[1 - side].core) {
            (_, ConvexCore::Triangle(_)) => None,
            (ConvexCore::Hull(hull), _) => (sizes[side] > MIN_SIZE_RATIO * sizes[1 - side]
                && hull.planes().len() <= MAX_FACES)
                .then_some((side, hull)),
            _ => None,
        }
    }

    /// The closest points, if the other shape's is over a face of the hull on `side`, and no more than
    /// `shallow` behind it.
    #[inline]
    pub(super) fn over_face(
        &self,
        (side, hull): (usize, &ConvexHull),
        shallow: f32,
    ) -> Option<ClosestPoints> {
        let small = &self.shapes[1 - side];
        // The small shape's pose in the hull's frame.
        let (axes, offset) = match side {
            0 => (self.axes, self.offset),
            _ => (self.axes.transposed(), -self.axes.transpose_mul(self.offset)),
        };
        let (face, (normal, distance)) = nearest_plane(hull.planes(), offset);
        let own = small.support(-axes.transpose_mul(normal), self.simd_level).1;
        let lowest = offset + axes * own;
        let height = normal.dot(lowest) - distance;
        let foot = lowest - normal * height;
        let is_inside = |(other, (normal, distance)): (usize, (Vec3, f32))| {
            other == face || normal.dot(foot) <= distance
        };
        if height < -shallow || !hull.planes().enumerate().all(is_inside) {
            return None;
        }
        let (normal, on_core) = match side {
            0 => (normal, lowest),
            _ => (-(self.axes * normal), own + self.axes * normal * -height),
        };
        let [a, b] = &self.shapes;
        let gap = height - (a.radius + b.radius);
        Some(ClosestPoints { normal, point: on_core - normal * b.radius, gap })
    }
}
