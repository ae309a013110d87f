//! Convex shapes, and the decomposition of any shape into them.

mod hull;
mod triangle;

use std::f64::consts::PI;
use std::sync::Arc;

use kuzure_core::math::{Aabb, Pose, Real, Sym3, Vec3};
use kuzure_core::shape::{self, Primitive, Shape};

pub use hull::{ConvexHull, FlatHull};
pub use triangle::Triangle;

/// The inner shape that a [`ConvexShape`] rounds by its radius.
#[derive(Clone, Debug, Default)]
pub enum Core {
    /// The whole bounding box. That is a point for a sphere, and a segment along y for a capsule.
    #[default]
    Box,
    /// A cylinder along y.
    Cylinder,
    /// A convex polyhedron.
    Hull(Arc<ConvexHull>),
    /// One triangle of a mesh or height field.
    Triangle(Arc<Triangle>),
}

/// All points within `radius` of a core, whose bounding box is centred on the origin. A clone
/// shares a hull's data.
#[derive(Clone, Debug, Default)]
pub struct ConvexShape {
    /// The core.
    pub core: Core,
    /// The half extents of the core's bounding box, in metres.
    pub half: Vec3,
    /// The rounding radius, in metres.
    pub radius: f32,
}

/// The moments of a convex shape's volume.
#[derive(Clone, Copy, Debug)]
pub struct VolumeMoments {
    /// In m³.
    pub volume: f64,
    /// The centroid.
    pub centre: Vec3,
    /// The mean of r rᵀ about the centroid, in m².
    pub covariance: Sym3<f64>,
}

/// The convex parts of a shape whose sizes have been checked, in order.
pub fn convex_parts(shape: &Shape) -> Result<Vec<(ConvexShape, Pose)>, FlatHull> {
    let (mut all, mut failure) = (Vec::new(), None);
    shape::for_each_leaf(shape, &Pose::IDENTITY, &mut |leaf, pose| {
        let mut add = |part: ConvexShape, local: Pose| all.push((part, pose.compose(&local)));
        match *leaf {
            Shape::Capsule { half_height, radius } => {
                add(
                    ConvexShape { core: Core::Box, half: Vec3::new(0.0, half_height, 0.0), radius },
                    Pose::IDENTITY,
                );
            }
            Shape::Cylinder { half_height, radius } => {
                let half = Vec3::new(radius, half_height, radius);
                add(ConvexShape { core: Core::Cylinder, half, radius: 0.0 }, Pose::IDENTITY);
            }
            Shape::Hull(ref points) => match ConvexHull::shape(points) {
                Ok((hull, position)) => add(hull, Pose { position, ..Pose::IDENTITY }),
                Err(error) => failure = Some(error),
            },
            Shape::Mesh(_) | Shape::HeightField(_) => triangle::for_each(leaf, add),
            _ => {
                let listed = shape::for_each_primitive(leaf, &pose, &mut |part, pose| {
                    all.push((part.into(), pose))
                });
                debug_assert!(listed.is_ok(), "every other kind of shape is made of primitives");
            }
        }
    });
    failure.map_or(Ok(all), Err)
}

impl From<Primitive> for ConvexShape {
    fn from(part: Primitive) -> Self {
        match part {
            Primitive::Cuboid(half) => Self { half, ..Self::default() },
            Primitive::Sphere(radius) => Self { radius, ..Self::default() },
        }
    }
}

impl ConvexShape {
    /// Whether it is a box with sharp edges.
    pub fn is_box(&self) -> bool {
        matches!(self.core, Core::Box) && self.radius == 0.0
    }

    /// Its smallest width, in metres. A triangle has none, and counts as being as thick as it is long.
    pub fn thickness(&self) -> f32 {
        match &self.core {
            Core::Box | Core::Cylinder => 2.0 * (self.half.min_element() + self.radius),
            Core::Hull(hull) => hull.thickness,
            Core::Triangle(_) => (2.0 * self.half.max_element()).min(1.0),
        }
    }

    /// An axis-aligned box around it.
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        Aabb::from_half_extents(
            pose.position,
            pose.rotation.matrix().abs() * self.half + Vec3::splat(self.radius),
        )
    }

    /// The support point: the point of the core that is furthest in a direction.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let furthest = |points: &mut dyn Iterator<Item = Vec3>| {
            points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap_or_default()
        };
        match &self.core {
            Core::Box => self.half.component_mul(direction.to_array().map(Real::sign).into()),
            Core::Cylinder => {
                let rim = Vec3 { y: 0.0, ..direction }.normalized() * self.half.x;
                Vec3 { y: self.half.y * direction.y.sign(), ..rim }
            }
            Core::Hull(hull) => hull.support(direction),
            Core::Triangle(triangle) => furthest(&mut triangle.corners.into_iter()),
        }
    }

    /// The support point of the core at a pose, in the outer frame.
    pub fn support_at(&self, pose: &Pose, direction: Vec3) -> Vec3 {
        pose.transform(self.support(pose.rotation.inverse().rotate(direction)))
    }

    /// Its volume, centroid and second moments.
    pub fn moments(&self) -> VolumeMoments {
        let (half, r) = (self.half.to_f64(), f64::from(self.radius));
        let (volume, covariance) = match &self.core {
            Core::Box if r == 0.0 => {
                (8.0 * half.x * half.y * half.z, half.component_mul(half) * (1.0 / 3.0))
            }
            Core::Box => {
                let (h, ends) = (half.y, 4.0 / 3.0 * PI * r * r * r);
                let rod = 2.0 * PI * r * r * h;
                let across = (rod * r * r / 4.0 + ends * r * r / 5.0) / (rod + ends);
                let along = (rod * h * h / 3.0 + ends * (h * h + 0.75 * h * r + r * r / 5.0))
                    / (rod + ends);
                (rod + ends, Vec3::new(across, along, across))
            }
            Core::Cylinder => {
                let square = half.component_mul(half);
                (
                    2.0 * PI * square.x * half.y,
                    square.component_mul(Vec3::new(0.25, 1.0 / 3.0, 0.25)),
                )
            }
            Core::Hull(hull) => return hull.moments,
            Core::Triangle(_) => (0.0, Vec3::splat(0.0)),
        };
        VolumeMoments { volume, centre: Vec3::ZERO, covariance: Sym3::from_diagonal(covariance) }
    }
}
