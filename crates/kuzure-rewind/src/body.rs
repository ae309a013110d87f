//! A piece as the solvers see it: primitives and inertia around its centre of mass.

use std::f32::consts::{FRAC_PI_2, PI};

use kuzure_core::math::{Aabb, Mat3, Pose, Quat, Sym3, Vec3};
use kuzure_core::shape::{self, Part, Primitive, Shape};
use kuzure_geometry::contact::PosedShape;
use kuzure_geometry::mass::MassProperties;
use kuzure_geometry::separation::PosedPrimitive;

use crate::hull::PieceHull;
use crate::tuning::MAX_KEYFRAME_ANGLE;

#[derive(Clone, Debug)]
pub(crate) struct PieceBody {
    /// The shape around its own origin, which for a compound is not the centre of mass.
    pub shape: Shape,
    /// The centre of mass in the shape's frame.
    pub centre: Vec3,
    /// Each primitive, posed about the centre of mass.
    pub parts: Vec<PosedPrimitive>,
    /// What it is instead, if it has no parts.
    pub hull: Option<PieceHull>,
    pub mass: f32,
    /// The inverse inertia of one kilogram, in the shape's frame, in 1/m².
    inverse_inertia: Sym3,
    /// The inverse inertia as a scalar, if the piece cannot precess: a cube, a sphere or a planar
    /// piece.
    scalar_inverse_inertia: Option<f32>,
    /// Radians over which one step of free rotation is accurate.
    pub max_keyframe_angle: f32,
    /// The radius of the bounding sphere about the centre of mass.
    pub radius: f32,
    /// The smallest width of any part.
    pub thickness: f32,
    planar: bool,
}

impl PieceBody {
    /// `target_rotation` is the rotation in the target, which fixes the axis of a planar piece.
    pub fn new(shape: Shape, mass: f32, target_rotation: Quat, planar: bool) -> Self {
        let MassProperties { centre, unit_inertia, .. } = mass_properties(&shape);
        let inertia = unit_inertia.to_f32();

        let (mut parts, mut radius) = (Vec::new(), 0.0_f32);
        let about_centre = Pose { position: -centre, rotation: Quat::IDENTITY };
        for_each_primitive(&shape, &about_centre, &mut |part, pose| {
            radius = radius.max(pose.position.length() + bounding_radius(part));
            parts.push(PosedPrimitive { shape: part, pose });
        });
        let hull = hull_of(&shape, centre);
        let corners = hull.iter().flat_map(|hull| &hull.vertices);
        let radius = corners.map(|corner| corner.length()).fold(radius, f32::max);
        let largest = inertia.diagonal.max_element();
        let anisotropy =
            (largest - inertia.diagonal.min_element() + inertia.off_diagonal.length()) / largest;
        let axis = target_rotation.inverse().rotate(Vec3::new(0.0, 0.0, 1.0));
        let scalar_inverse_inertia =
            (planar || anisotropy < 1e-5).then(|| 1.0 / axis.dot(inertia * axis));
        let max_keyframe_angle = if scalar_inverse_inertia.is_some() {
            f32::INFINITY
        } else {
            MAX_KEYFRAME_ANGLE / anisotropy.sqrt().sqrt()
        };
        let (inverse_inertia, thickness) = (inertia.inverse(), thickness(&shape));
        Self {
            shape,
            centre,
            parts,
            hull,
            mass,
            inverse_inertia,
            scalar_inverse_inertia,
            max_keyframe_angle,
            radius,
            thickness,
            planar,
        }
    }

    /// The angular velocity that an angular momentum per kilogram gives.
    pub fn spin(&self, rotation: Quat, angular_momentum: Vec3) -> Vec3 {
        match self.scalar_inverse_inertia {
            Some(inverse_inertia) => angular_momentum * inverse_inertia,
            None => {
                rotation.rotate(self.inverse_inertia * rotation.inverse().rotate(angular_momentum))
            }
        }
    }

    /// The inverse inertia of one kilogram, along the world's axes.
    pub fn inverse_inertia(&self, rotation: Quat) -> Sym3 {
        match self.scalar_inverse_inertia {
            Some(inverse_inertia) => Sym3::from_diagonal(Vec3::splat(inverse_inertia)),
            None => self.inverse_inertia.rotated(rotation.matrix()),
        }
    }

    /// The angular momentum per kilogram that gives an angular velocity.
    pub fn angular_momentum(&self, rotation: Quat, spin: Vec3) -> Vec3 {
        self.inverse_inertia(rotation).inverse() * spin
    }

    /// A vector projected onto the plane of a planar scene. Otherwise it is unchanged.
    pub fn in_plane(&self, arm: Vec3) -> Vec3 {
        if self.planar { Vec3 { z: 0.0, ..arm } } else { arm }
    }

    /// The part of a rotation vector that the scene allows.
    pub fn allowed_rotation(&self, turn: Vec3) -> Vec3 {
        if self.planar { turn - self.in_plane(turn) } else { turn }
    }

    /// A box about the centre of mass that contains the piece at any rotation, plus a margin.
    pub fn sphere_bounds(&self, margin: f32) -> Aabb {
        Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(self.radius + margin))
    }

    /// The primitives of the piece when its centre of mass is at `pose`.
    pub fn posed(&self, pose: Pose) -> impl Iterator<Item = PosedPrimitive> {
        let is_single_part = !matches!(self.shape, Shape::Compound(_));
        self.parts.iter().map(move |part| PosedPrimitive {
            pose: if is_single_part { pose } else { pose.compose(&part.pose) },
            ..*part
        })
    }

    /// What the piece collides as when its centre of mass is at `pose`.
    pub fn colliders(&self, pose: Pose) -> impl Iterator<Item = PosedShape> {
        let primitives = self.posed(pose).map(|part| PosedShape::new(part.shape, &part.pose));
        primitives.chain(self.hull.iter().map(move |hull| hull.posed(pose)))
    }

    /// The horizontal axes about which the piece can turn steadily and land flat again, and the
    /// least angle that does it.
    pub fn flips(&self, rotation: Quat) -> ([Option<Vec3>; 3], f32) {
        if self.hull.is_none() {
            let Mat3 { x, y, z } = rotation.matrix();
            return ([x, y, z].map(|axis| (axis.y.abs() < 1e-3).then_some(axis)), FRAC_PI_2);
        }
        let Mat3 { x, y, z } = self.inverse_inertia(rotation).matrix();
        let (sin, cos) = libm::sincosf(0.5 * libm::atan2f(2.0 * x.z, x.x - z.z));
        let is_slab = y.x.abs() + y.z.abs() < 1e-3 * y.y;
        let [first, second] = [Vec3::new(cos, 0.0, sin), Vec3::new(-sin, 0.0, cos)]
            .map(|axis| is_slab.then_some(axis));
        ([first, second, None], PI)
    }

    pub fn bounds(&self, pose: Pose) -> Aabb {
        if let Some(hull) = &self.hull {
            return hull.bounds(pose);
        }
        self.posed(pose).fold(Aabb::EMPTY, |all, part| all.union(part.shape.bounds(&part.pose)))
    }
}

/// Why a shape can be assumed to be a hull, or to consist of boxes and spheres.
const CHECKED: &str = "`Piece::check` refuses other shapes";

fn for_each_primitive(shape: &Shape, pose: &Pose, visit: &mut impl FnMut(Primitive, Pose)) {
    if !matches!(shape, Shape::Hull(_)) {
        shape::for_each_primitive(shape, pose, visit).expect(CHECKED);
    }
}

fn hull_of(shape: &Shape, centre_of_mass: Vec3) -> Option<PieceHull> {
    let Shape::Hull(points) = shape else { return None };
    PieceHull::new(points, centre_of_mass)
}

pub(crate) fn mass_properties(shape: &Shape) -> MassProperties {
    MassProperties::of_shape(shape).expect(CHECKED)
}

fn bounding_radius(part: Primitive) -> f32 {
    match part {
        Primitive::Cuboid(half) => half.length(),
        Primitive::Sphere(radius) => radius,
    }
}

/// The smallest width of any part of a shape.
pub(crate) fn thickness(shape: &Shape) -> f32 {
    if matches!(shape, Shape::Hull(_)) {
        return hull_of(shape, Vec3::ZERO).map_or(0.0, |hull| hull.thickness());
    }
    let mut min = f32::INFINITY;
    for_each_primitive(shape, &Pose::IDENTITY, &mut |part, _| {
        min = min.min(match part {
            Primitive::Cuboid(half) => 2.0 * half.min_element(),
            Primitive::Sphere(radius) => 2.0 * radius,
        });
    });
    min
}

/// A shape at another scale, less `inset` metres on every side. With `up`, the vertical in the
/// shape's frame, its height is kept, so that it still stands where it did.
pub(crate) fn resized(shape: &Shape, scale: f32, inset: f32, up: Option<Vec3>) -> Shape {
    if let Shape::Hull(points) = shape {
        let points = points.iter().map(|&point| Vec3::from(point) * scale);
        if inset == 0.0 {
            return Shape::hull(points.map(Vec3::to_array));
        }
        // Shrunk about its centre, a hull stays within itself.
        let (centre, share) = (mass_properties(shape).centre * scale, 2.0 * inset / scale);
        let (share, up) = (share / thickness(shape), up.unwrap_or(Vec3::ZERO));
        let inward = |from: Vec3| (up * up.dot(from) - from) * share;
        return Shape::hull(points.map(|point| (point + inward(point - centre)).to_array()));
    }
    let resize = |part: Primitive, up: Option<Vec3>| match part {
        Primitive::Cuboid(half) => {
            // A tilted box rests on its edges, so none of its sides may be inset.
            let level = |along: f32| if along.abs() < 1e-3 { inset } else { 0.0 };
            let cut = up.map_or([inset; 3], |up| up.to_array().map(level));
            Shape::cuboid(half * scale - cut.into())
        }
        Primitive::Sphere(radius) => Shape::sphere(radius * scale - up.map_or(inset, |_| 0.0)),
    };
    let mut parts = Vec::new();
    for_each_primitive(shape, &Pose::IDENTITY, &mut |part, pose| {
        let up = up.map(|up| pose.rotation.inverse().rotate(up));
        parts.push(Part::new(resize(part, up)).at(pose.position * scale).rotated(pose.rotation));
    });
    match shape {
        Shape::Compound(_) => Shape::compound(parts),
        _ => parts[0].shape().clone(),
    }
}
