//! A borrowed convex shape, and its support function.

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::{Aabb, Pose, Real, Vec3};

use super::{ConvexHull, Triangle};

/// The inner shape that a [`Convex`] rounds by its radius. See [`Core`](super::Core).
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum ConvexCore<'a> {
    Box,
    Cylinder,
    Hull(&'a ConvexHull),
    Triangle(&'a Triangle),
}

/// All points within `radius` of a convex core.
#[derive(Clone, Copy, Debug)]
pub struct Convex<'a> {
    /// The core.
    pub core: ConvexCore<'a>,
    /// The half extents of the core's bounding box, in metres. Only a triangle's is not centred on
    /// the origin.
    pub half: Vec3,
    /// The rounding radius, in metres.
    pub radius: f32,
}

impl Convex<'_> {
    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Self { core: ConvexCore::Box, half: Vec3::ZERO, radius }
    }

    /// Whether it is a box with sharp edges.
    #[inline]
    pub fn is_box(&self) -> bool {
        matches!(self.core, ConvexCore::Box) && self.radius == 0.0
    }

    /// Its smallest width, in metres.
    #[inline]
    pub fn thickness(&self) -> f32 {
        self.core_thickness() + 2.0 * self.radius
    }

    #[inline]
    pub(crate) fn core_thickness(&self) -> f32 {
        match self.core {
            ConvexCore::Box | ConvexCore::Cylinder => 2.0 * self.half.min_element(),
            ConvexCore::Hull(hull) => hull.thickness,
            ConvexCore::Triangle(_) => 0.0,
        }
    }

    /// A point inside it. The origin of a hull may be outside.
    pub fn centre(&self) -> Vec3 {
        if let ConvexCore::Hull(hull) = self.core { hull.moments.centre } else { Vec3::ZERO }
    }

    /// An axis-aligned box around it.
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        match self.core {
            ConvexCore::Triangle(triangle) => {
                Aabb::of_points(triangle.corners.map(|it| pose.transform(it)))
            }
            _ => Aabb::from_half_extents(
                pose.position,
                pose.rotation.matrix().abs() * self.half + Vec3::splat(self.radius),
            ),
        }
    }

    /// The support point of the core at a pose, in the outer frame: its furthest in a direction.
    pub fn support_at(&self, pose: &Pose, direction: Vec3, simd_level: SimdLevel) -> Vec3 {
        pose.transform(self.support(pose.rotation.inverse().rotate(direction), simd_level).1)
    }

    /// The index and position of the core's support point. A cylinder's points have no index.
    #[inline]
    pub(crate) fn support(&self, direction: Vec3, simd_level: SimdLevel) -> (u16, Vec3) {
        let index = match self.core {
            ConvexCore::Box => {
                let Vec3 { x, y, z } = direction;
                u16::from(x < 0.0) | u16::from(y < 0.0) << 1 | u16::from(z < 0.0) << 2
            }
            ConvexCore::Cylinder => {
                let rim = Vec3 { y: 0.0, ..direction }.normalized() * self.half.x;
                return (0, Vec3 { y: self.half.y * direction.y.sign(), ..rim });
            }
            ConvexCore::Hull(hull) => hull.vertices.furthest(direction, simd_level) as u16,
            ConvexCore::Triangle(triangle) => {
                let [a, b, c] = triangle.corners.map(|corner| corner.dot(direction));
                if c > a.simd_max(b) { 2 } else { u16::from(b > a) }
            }
        };
        (index, self.vertex(index))
    }

    /// The vertex that [`Convex::support`] gave this index. Any index gives some point of the core.
    #[inline]
    pub(crate) fn vertex(&self, index: u16) -> Vec3 {
        match self.core {
            ConvexCore::Box => {
                let sign = |bit: u16| 1.0 - 2.0 * f32::from(index >> bit & 1);
                self.half.component_mul(Vec3::new(sign(0), sign(1), sign(2)))
            }
            ConvexCore::Cylinder => Vec3::ZERO,
            ConvexCore::Hull(hull) => hull.vertices.get(index.into()),
            ConvexCore::Triangle(triangle) => triangle.corners[usize::from(index.min(2))],
        }
    }

    /// Calls `visit` with the outward normal of each flat face of the core.
    pub(crate) fn for_each_face_normal(&self, mut visit: impl FnMut(Vec3)) {
        let mut both_ways = |normal: Vec3| [normal, -normal].into_iter().for_each(&mut visit);
        match self.core {
            ConvexCore::Box if self.radius > 0.0 => {}
            ConvexCore::Box => (0..3).map(Vec3::unit).for_each(both_ways),
            ConvexCore::Cylinder => both_ways(Vec3::unit(1)),
            ConvexCore::Hull(hull) => hull.planes().for_each(|(normal, _)| visit(normal)),
            ConvexCore::Triangle(triangle) => both_ways(triangle.normal),
        }
    }

    /// Whether `normal` is that of a face of a box or a triangle, and a point projects into that face.
    #[inline]
    pub(crate) fn is_over_face(&self, normal: Vec3, point: Vec3) -> bool {
        match self.core {
            ConvexCore::Box => {
                let (along, lateral) = (normal.abs(), point - normal * point.dot(normal));
                along.max_element() == 1.0
                    && along.x + along.y + along.z == 1.0
                    && (lateral.abs() - self.half).max_element() <= 0.0
            }
            ConvexCore::Triangle(triangle) => {
                (normal == triangle.normal || normal == -triangle.normal)
                    && triangle.is_under(point)
            }
            _ => false,
        }
    }
}
