//! The shapes of bodies.

mod terrain;
mod voxel_boxes;
mod voxels;

use std::sync::Arc;

pub use terrain::{HeightField, Mesh};
pub use voxel_boxes::{BoxMerger, VoxelBox};
pub use voxels::{Voxels, chunks, chunks_around, for_each_voxel_box};

use crate::frames::Surface;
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
    /// A rod along y with round ends.
    Capsule {
        /// Half of its length between the centres of its ends.
        half_height: f32,
        /// Its radius.
        radius: f32,
    },
    /// A rod along y with flat ends.
    Cylinder {
        /// Half of its length.
        half_height: f32,
        /// Its radius.
        radius: f32,
    },
    /// The smallest convex solid that holds these points.
    Hull(Arc<[[f32; 3]]>),
    /// Triangles, for a static or kinematic body.
    Mesh(Mesh),
    /// Terrain, for a static or kinematic body.
    HeightField(HeightField),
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
    surface: Option<Surface>,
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

    /// A rod along y with round ends, from half of its length between their centres.
    pub fn capsule(half_height: f32, radius: f32) -> Self {
        Self::Capsule { half_height, radius }
    }

    /// A rod along y with flat ends, from half of its length.
    pub fn cylinder(half_height: f32, radius: f32) -> Self {
        Self::Cylinder { half_height, radius }
    }

    /// The smallest convex solid that holds some points, which must not all lie in one plane.
    pub fn hull(points: impl IntoIterator<Item = impl Into<[f32; 3]>>) -> Self {
        Self::Hull(points.into_iter().map(Into::into).collect())
    }

    /// Several shapes that move as one.
    pub fn compound(parts: impl IntoIterator<Item = Part>) -> Self {
        Self::Compound(parts.into_iter().collect())
    }
}

impl Part {
    /// A part at the compound's origin.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            position: [0.0; 3],
            rotation: Quat::IDENTITY.into(),
            color: None,
            surface: None,
        }
    }

    /// Gives it a friction and a restitution of its own, in place of its body's.
    pub fn with_surface(self, surface: Surface) -> Self {
        Self { surface: Some(surface), ..self }
    }

    /// Its own friction and restitution, if it has them.
    pub fn surface(&self) -> Option<Surface> {
        self.surface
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

/// A box or a ball.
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
            Self::Cuboid(half) => {
                Aabb::from_half_extents(pose.position, pose.rotation.matrix().abs() * half)
            }
            Self::Sphere(radius) => Aabb::from_half_extents(pose.position, Vec3::splat(radius)),
        }
    }
}

/// Calls `visit` with each shape within a shape at `pose` that is not a compound, in order.
pub fn for_each_leaf(shape: &Shape, pose: &Pose, visit: &mut impl FnMut(&Shape, Pose)) {
    let Shape::Compound(parts) = shape else { return visit(shape, *pose) };
    for part in parts.iter() {
        let rotation = Quat::from_unnormalised(part.rotation).unwrap_or(Quat::IDENTITY);
        let local = Pose { position: part.position.into(), rotation };
        for_each_leaf(&part.shape, &pose.compose(&local), visit);
    }
}

/// Calls `visit` with each triangle of a mesh or a height field. Other shapes have none.
pub fn for_each_triangle(leaf: &Shape, visit: impl FnMut([Vec3; 3])) {
    match leaf {
        Shape::Mesh(mesh) => mesh.for_each(visit),
        Shape::HeightField(field) => field.for_each(visit),
        _ => {}
    }
}

/// A kind of shape that is not made of boxes and spheres, by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a {0} is not made of boxes and spheres")]
pub struct NotPrimitive(pub &'static str);

/// Calls `visit` with each box and sphere of a shape at `pose`, in order. Parts of any other kind are
/// skipped, and the first is the error.
pub fn for_each_primitive(
    shape: &Shape,
    pose: &Pose,
    visit: &mut impl FnMut(Primitive, Pose),
) -> Result<(), NotPrimitive> {
    let mut result = Ok(());
    for_each_leaf(shape, pose, &mut |leaf, pose| {
        let name = match *leaf {
            Shape::Cuboid { half_extents } => {
                return visit(Primitive::Cuboid(half_extents.into()), pose);
            }
            Shape::Sphere { radius } => return visit(Primitive::Sphere(radius), pose),
            Shape::Voxels(ref voxels) => {
                return chunks(voxels).for_each(|chunk| {
                    for_each_voxel_box(voxels, chunk, |merged| {
                        let (part, local) = merged.primitive(voxels.size());
                        visit(part, pose.compose(&local));
                    });
                });
            }
            Shape::Capsule { .. } => "capsule",
            Shape::Cylinder { .. } => "cylinder",
            Shape::Hull(_) => "hull",
            Shape::Mesh(_) => "mesh",
            Shape::HeightField(_) => "height field",
            Shape::Compound(_) => "compound",
        };
        result = result.and(Err(NotPrimitive(name)));
    });
    result
}

/// Calls `visit` with a box or sphere around each part of a shape at `pose`, in order. Boxes,
/// spheres and voxels come as they are.
pub fn for_each_bounding_primitive(
    shape: &Shape,
    pose: &Pose,
    visit: &mut impl FnMut(Primitive, Pose),
) {
    for_each_leaf(shape, pose, &mut |leaf, pose| {
        if for_each_primitive(leaf, &pose, visit).is_ok() {
            return;
        }
        let mut local = Aabb::EMPTY;
        let mut include =
            |centre: Vec3, half: Vec3| local = local.union(Aabb::from_half_extents(centre, half));
        match *leaf {
            Shape::Capsule { half_height, radius } => {
                include(Vec3::ZERO, Vec3::new(radius, half_height + radius, radius));
            }
            Shape::Cylinder { half_height, radius } => {
                include(Vec3::ZERO, Vec3::new(radius, half_height, radius));
            }
            Shape::Hull(ref points) => {
                points.iter().for_each(|&point| include(point.into(), Vec3::ZERO))
            }
            _ => for_each_triangle(leaf, |corners| {
                corners.into_iter().for_each(|corner| include(corner, Vec3::ZERO))
            }),
        }
        let centred = Pose { position: pose.transform(local.centre()), ..pose };
        visit(Primitive::Cuboid(local.size() * 0.5), centred);
    });
}

/// An axis-aligned box around a shape at `pose`. For boxes and spheres it is the tightest.
pub fn bounds(shape: &Shape, pose: &Pose) -> Aabb {
    let mut all = Aabb::EMPTY;
    for_each_bounding_primitive(shape, pose, &mut |part, pose| all = all.union(part.bounds(&pose)));
    all
}

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("BodyType", "MotionType"))]
pub enum BodyKind {
    /// Gravity, forces and contacts move it.
    #[default]
    Dynamic,
    /// It never moves.
    Static,
    /// It moves at the velocity that it is given, and nothing stops it.
    Kinematic,
}
