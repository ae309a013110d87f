//! The shapes of colliders, and the decomposition of any shape into them.

mod convex;
mod hull;
mod mesh;
mod point_set;
mod triangle;
mod wireframe;

use std::f64::consts::PI;
use std::sync::Arc;

use kuzure_core::math::{Aabb, Pose, Sym3, Vec3};
use kuzure_core::shape::{self, Primitive, Shape};

pub use convex::{Convex, ConvexCore};
pub use hull::{ConvexHull, FlatHull};
pub(crate) use hull::{Plane, nearest_plane};
pub(crate) use mesh::TriangleBlock;
pub use mesh::TriangleMesh;
pub(crate) use point_set::from_block;
pub use triangle::Triangle;
pub(crate) use wireframe::{EdgeBlock, Wireframe};

/// The inner shape that a [`ColliderShape`] rounds by its radius.
#[derive(Clone, Debug, Default)]
pub enum Core {
    /// The whole bounding box. That is a point for a sphere, and a segment along y for a capsule.
    #[default]
    Box,
    /// A cylinder along y.
    Cylinder,
    /// A convex polyhedron.
    Hull(Arc<ConvexHull>),
    /// A mesh or a height field. It is the only core that is not convex.
    Mesh(Arc<TriangleMesh>),
}

/// All points within `radius` of a core, whose bounding box is centred on the origin. A clone
/// shares the data of a hull or a mesh.
#[derive(Clone, Debug, Default)]
pub struct ColliderShape {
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

/// The colliders of a shape whose sizes have been checked, in order.
pub fn collider_shapes(shape: &Shape) -> Result<Vec<(ColliderShape, Pose)>, FlatHull> {
    let (mut all, mut failure) = (Vec::new(), None);
    shape::for_each_leaf(shape, &Pose::IDENTITY, &mut |leaf, pose| {
        let mut add = |part: ColliderShape, local: Pose| all.push((part, pose.compose(&local)));
        match *leaf {
            Shape::Capsule { half_height, radius } => {
                add(
                    ColliderShape {
                        core: Core::Box,
                        half: Vec3::new(0.0, half_height, 0.0),
                        radius,
                    },
                    Pose::IDENTITY,
                );
            }
            Shape::Cylinder { half_height, radius } => {
                let half = Vec3::new(radius, half_height, radius);
                add(ColliderShape { core: Core::Cylinder, half, radius: 0.0 }, Pose::IDENTITY);
            }
            Shape::Hull(ref points) => match ConvexHull::shape(points) {
                Ok((hull, position)) => add(hull, Pose { position, ..Pose::IDENTITY }),
                Err(error) => failure = Some(error),
            },
            Shape::Mesh(_) | Shape::HeightField(_) => {
                if let Some((mesh, position)) = TriangleMesh::shape(leaf) {
                    add(mesh, Pose { position, ..Pose::IDENTITY });
                }
            }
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

impl From<Primitive> for ColliderShape {
    fn from(part: Primitive) -> Self {
        match part {
            Primitive::Cuboid(half) => Self { half, ..Self::default() },
            Primitive::Sphere(radius) => Self { radius, ..Self::default() },
        }
    }
}

impl Core {
    /// The shape that it makes with these sizes. A mesh gives its bounding box.
    #[inline]
    pub fn convex(&self, half: Vec3, radius: f32) -> Convex<'_> {
        let core = match self {
            Self::Box | Self::Mesh(_) => ConvexCore::Box,
            Self::Cylinder => ConvexCore::Cylinder,
            Self::Hull(hull) => ConvexCore::Hull(hull),
        };
        Convex { core, half, radius }
    }
}

impl ColliderShape {
    /// The shape itself, or a mesh's bounding box.
    pub fn convex(&self) -> Convex<'_> {
        self.core.convex(self.half, self.radius)
    }

    /// Calls `visit` with the shape, or with each triangle of a mesh whose bounds pass a test. Any box
    /// that contains one that passes must pass too.
    pub fn for_each_convex(
        &self,
        test: &impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(Convex<'_>),
    ) {
        match &self.core {
            Core::Mesh(mesh) => mesh.visit(test, |triangle| visit(triangle.convex())),
            _ => visit(self.convex()),
        }
    }

    /// Its smallest width, in metres. A mesh has none, and counts as being as thick as its triangles are
    /// long.
    pub fn thickness(&self) -> f32 {
        match &self.core {
            Core::Mesh(mesh) => mesh.thickness,
            _ => self.convex().thickness(),
        }
    }

    /// An axis-aligned box around it.
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        Aabb::from_half_extents(
            pose.position,
            pose.rotation.matrix().abs() * self.half + Vec3::splat(self.radius),
        )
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
            Core::Mesh(_) => (0.0, Vec3::splat(0.0)),
        };
        VolumeMoments { volume, centre: Vec3::ZERO, covariance: Sym3::from_diagonal(covariance) }
    }
}
