//! The shapes of bodies.

mod slabs;
mod voxels;

use std::sync::Arc;

pub use slabs::Slab;
pub use voxels::{Voxels, chunks, chunks_around, for_each_slab};

use crate::math::{Aabb, Pose, Quat, Vec3};

/// The shape of a body, around the body's origin. Lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Cuboid {
        /// Half of its length along each axis.
        half_extents: [f32; 3],
    },
    /// A ball.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// Several shapes that move as one. Where parts overlap, their mass counts twice.
    Compound(Arc<[Part]>),
    /// Cubes on a grid, which can be edited while their body is in a world. Nothing catches on the
    /// seams between them.
    Voxels(Voxels),
}

/// One shape within a compound.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    shape: Shape,
    position: [f32; 3],
    rotation: [f32; 4],
    color: Option<[u8; 3]>,
}

impl Shape {
    /// A box, from half of its length along each axis.
    pub fn cuboid(half_extents: impl Into<[f32; 3]>) -> Self {
        Self::Cuboid { half_extents: half_extents.into() }
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// Several shapes that move as one.
    pub fn compound(parts: impl IntoIterator<Item = Part>) -> Self {
        Self::Compound(parts.into_iter().collect())
    }
}

impl Part {
    /// A part at the compound's origin.
    pub fn new(shape: Shape) -> Self {
        Self { shape, position: [0.0; 3], rotation: Quat::IDENTITY.into(), color: None }
    }

    /// Places the part's centre, in the compound's frame.
    #[must_use]
    pub fn at(self, position: impl Into<[f32; 3]>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Turns the part by a quaternion `[x, y, z, w]`, which need not have unit length.
    #[must_use]
    pub fn rotated(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// Gives the part a colour of its own in pictures, in sRGB.
    #[must_use]
    pub fn colored(self, color: [u8; 3]) -> Self {
        Self { color: Some(color), ..self }
    }

    /// The part's own colour, if it has one.
    pub fn color(&self) -> Option<[u8; 3]> {
        self.color
    }

    /// The part's shape.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The part's centre, in the compound's frame.
    pub fn position(&self) -> [f32; 3] {
        self.position
    }

    /// The part's rotation as it was given, `[x, y, z, w]`.
    pub fn rotation(&self) -> [f32; 4] {
        self.rotation
    }
}

/// A shape that has no parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    /// A box with these half extents.
    Cuboid(Vec3),
    /// A ball with this radius.
    Sphere(f32),
}

impl Primitive {
    /// The tightest axis-aligned box around the primitive at `pose`.
    pub fn bounds(self, pose: &Pose) -> Aabb {
        match self {
            Self::Cuboid(half) => Aabb::around(pose.position, pose.rotation.matrix().abs() * half),
            Self::Sphere(radius) => Aabb::around(pose.position, Vec3::splat(radius)),
        }
    }
}

/// Calls `visit` with each primitive of a shape at `pose`, in the order of its parts.
pub fn for_each_primitive(shape: &Shape, pose: &Pose, visit: &mut impl FnMut(Primitive, Pose)) {
    match shape {
        Shape::Cuboid { half_extents } => visit(Primitive::Cuboid((*half_extents).into()), *pose),
        Shape::Sphere { radius } => visit(Primitive::Sphere(*radius), *pose),
        Shape::Voxels(voxels) => {
            for chunk in chunks(voxels) {
                for_each_slab(voxels, chunk, |slab| {
                    let (part, local) = slab.primitive(voxels.size());
                    visit(part, pose.compose(&local));
                });
            }
        }
        Shape::Compound(parts) => {
            for part in parts.iter() {
                let rotation = Quat::from_unnormalised(part.rotation).unwrap_or(Quat::IDENTITY);
                let local = Pose { position: part.position.into(), rotation };
                for_each_primitive(&part.shape, &pose.compose(&local), visit);
            }
        }
    }
}

/// The tightest axis-aligned box around a shape at `pose`.
pub fn bounds(shape: &Shape, pose: &Pose) -> Aabb {
    let mut all = Aabb::EMPTY;
    for_each_primitive(shape, pose, &mut |part, pose| all = all.union(part.bounds(&pose)));
    all
}

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyKind {
    /// Gravity, forces and contacts move it.
    #[default]
    Dynamic,
    /// It never moves.
    Static,
    /// It moves at the velocity that it is given, and nothing stops it.
    Kinematic,
}
