//! Contact generation: from two posed convex shapes to one normal and up to four points.
//!
//! The box, capsule and sphere kernels take one pair a lane. Contacts are speculative: they are made as far
//! ahead as the shapes can close within the step.

pub mod box_box;
pub mod capsule;
mod clip;
mod convex;
mod feature;
mod mesh;
mod open_faces;
mod pair;
mod single;
mod smooth;
pub mod sphere;

use kuzure_core::math::{Real, Vec3};

pub use convex::ConvexPair;
pub use mesh::{MAX_MESH_MANIFOLDS, MeshContacts};
pub use open_faces::OpenFaces;
pub use pair::{PackedPose, RelativePair, SweptBox, corner_motion};
pub use single::{PosedShape, ShapeContact, ShapeContactPoint, collide, collide_ordered};

use crate::shape::{ColliderShape, Core};
use crate::tuning::FAR;

/// Where two shapes touch, in the frame of the first.
#[derive(Clone, Copy, Debug)]
pub struct ContactPoints<T> {
    /// The unit vector from the first shape to the second.
    pub normal: Vec3<T>,
    /// On the surface of the second shape.
    pub points: [Vec3<T>; 4],
    /// In metres; [`FAR`] for a point that does not exist. If the first does not, none does.
    pub gaps: [T; 4],
    /// The time of impact, as a fraction of the step.
    pub time: T,
}

impl<T: Real> ContactPoints<T> {
    /// The lanes in which a point exists.
    #[inline(always)]
    pub fn exists(&self, point: usize) -> T::Mask {
        self.gaps[point].simd_lt(self.normal.x.splat(0.5 * FAR))
    }
}

/// What decides the kernel that a pair needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeClass {
    /// A box with sharp edges.
    Box,
    /// A sphere.
    Ball,
    /// Against a sphere, a capsule is a box with a radius.
    Capsule,
    /// A cylinder or a hull.
    Other,
    /// A mesh or a height field.
    Mesh,
}

impl ShapeClass {
    /// The class of a shape.
    pub fn of(shape: &ColliderShape) -> Self {
        match shape.core {
            Core::Box if shape.radius == 0.0 => Self::Box,
            Core::Box if shape.half == Vec3::ZERO => Self::Ball,
            Core::Box => Self::Capsule,
            Core::Mesh(_) => Self::Mesh,
            _ => Self::Other,
        }
    }
}

/// The sort key of a shape within a pair: the higher comes first. Shapes with internal edges come
/// before those that may cross them. Within a class the smaller comes second, because contact points
/// are kept in its frame, where they move least.
pub fn pair_order(shape: &ColliderShape) -> (u8, f32) {
    let tier = match ShapeClass::of(shape) {
        ShapeClass::Mesh => 4,
        ShapeClass::Box => 3,
        _ if matches!(shape.core, Core::Hull(_)) => 2,
        ShapeClass::Capsule | ShapeClass::Other => 1,
        ShapeClass::Ball => 0,
    };
    (tier, shape.half.dot(shape.half) + shape.radius * shape.radius)
}
