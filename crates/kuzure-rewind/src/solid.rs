//! A piece as the solvers see it: primitives and inertia around its centre of mass.

use kuzure_core::math::{Aabb, Pose, Quat, Sym3, Vec3};
use kuzure_core::shape::{self, Part, Primitive, Shape};
use kuzure_rigid::{Body, Settings, World};

use crate::tuning::TURN_A_KEY;

#[derive(Clone, Debug)]
pub(crate) struct Solid {
    /// The shape around its own origin, which for a compound is not the centre of mass.
    pub shape: Shape,
    /// The centre of mass in the shape's frame.
    pub centre: Vec3,
    /// Each primitive, posed about the centre of mass.
    pub parts: Vec<(Primitive, Pose)>,
    pub mass: f32,
    /// The inverse inertia of one kilogram, in the shape's frame, in 1/m².
    agility: Sym3,
    /// The one value of that inverse, if free rotation is steady: a cube, a ball, a planar piece.
    steady: Option<f32>,
    /// Radians over which one step of free rotation is accurate.
    pub stride: f32,
    /// How far the piece reaches from its centre of mass.
    pub radius: f32,
    /// The smallest width of any part.
    pub thickness: f32,
    planar: bool,
}

/// Weighs shapes in a scratch world, so that the past and the future agree on their inertia.
pub(crate) struct Scales(World);

impl Scales {
    pub fn new() -> Result<Self, kuzure_rigid::Error> {
        World::new(Settings::default().ground(None).threads(1)).map(Self)
    }

    /// The mass of a body, once the engine has checked all its values.
    pub fn mass(&mut self, body: Body) -> Result<f32, kuzure_rigid::Error> {
        let id = self.0.add(body)?;
        let mass = self.0.body(id)?.mass();
        self.0.remove(id).map(|()| mass)
    }

    /// `upright` is the rotation in the target, which fixes the axis of a planar piece.
    pub fn solid(
        &mut self,
        shape: Shape,
        mass: f32,
        upright: Quat,
        planar: bool,
    ) -> Result<Solid, kuzure_rigid::Error> {
        let id = self.0.add(Body::new(shape.clone()).mass(1.0))?;
        let centre = Vec3::from(self.0.body(id)?.center_of_mass());
        let mut column = |axis: [f32; 3]| {
            self.0.body_mut(id)?.set_angular_velocity(axis)?;
            self.0.body(id).map(|body| Vec3::from(body.angular_momentum()))
        };
        let (x, y, z) = (column([1., 0., 0.])?, column([0., 1., 0.])?, column([0., 0., 1.])?);
        self.0.remove(id)?;
        let inertia =
            Sym3 { diagonal: Vec3::new(x.x, y.y, z.z), off_diagonal: Vec3::new(y.z, x.z, x.y) };

        let (mut parts, mut radius) = (Vec::new(), 0.0_f32);
        let about_centre = Pose { position: -centre, rotation: Quat::IDENTITY };
        shape::for_each_primitive(&shape, &about_centre, &mut |part, pose| {
            radius = radius.max(pose.position.length() + reach(part));
            parts.push((part, pose));
        });
        let largest = inertia.diagonal.max_element();
        let uneven =
            (largest - inertia.diagonal.min_element() + inertia.off_diagonal.length()) / largest;
        let axle = upright.inverse().rotate(Vec3::new(0.0, 0.0, 1.0));
        let steady = (planar || uneven < 1e-5).then(|| 1.0 / axle.dot(inertia * axle));
        let stride =
            if steady.is_some() { f32::INFINITY } else { TURN_A_KEY / uneven.sqrt().sqrt() };
        let (agility, thickness) = (inertia.inverse(), thickness(&shape));
        Ok(Solid { shape, centre, parts, mass, agility, steady, stride, radius, thickness, planar })
    }
}

impl Solid {
    /// The angular velocity that an angular momentum per kilogram gives.
    pub fn spin(&self, rotation: Quat, momentum: Vec3) -> Vec3 {
        match self.steady {
            Some(agility) => momentum * agility,
            None => rotation.rotate(self.agility * rotation.inverse().rotate(momentum)),
        }
    }

    /// The inverse inertia of one kilogram, along the world's axes.
    pub fn agility(&self, rotation: Quat) -> Sym3 {
        match self.steady {
            Some(agility) => Sym3::from_diagonal(Vec3::splat(agility)),
            None => self.agility.rotated(rotation.matrix()),
        }
    }

    /// The angular momentum per kilogram that gives an angular velocity.
    pub fn momentum(&self, rotation: Quat, spin: Vec3) -> Vec3 {
        self.agility(rotation).inverse() * spin
    }

    /// The part of a lever that can turn the piece. Depth has no meaning in a planar scene.
    pub fn lever(&self, arm: Vec3) -> Vec3 {
        if self.planar { Vec3 { z: 0.0, ..arm } } else { arm }
    }

    /// The part of a rotation vector that the scene allows.
    pub fn axle(&self, turn: Vec3) -> Vec3 {
        if self.planar { turn - self.lever(turn) } else { turn }
    }

    /// A box around the centre of mass that holds the piece however it turns, with room to spare.
    pub fn ball(&self, room: f32) -> Aabb {
        Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(self.radius + room))
    }

    /// The primitives of the piece when its centre of mass is at `pose`.
    pub fn posed(&self, pose: Pose) -> impl Iterator<Item = (Primitive, Pose)> {
        let plain = !matches!(self.shape, Shape::Compound(_));
        self.parts
            .iter()
            .map(move |(part, at)| (*part, if plain { pose } else { pose.compose(at) }))
    }

    pub fn bounds(&self, pose: Pose) -> Aabb {
        self.posed(pose).fold(Aabb::EMPTY, |all, (part, at)| all.union(part.bounds(&at)))
    }
}

fn reach(part: Primitive) -> f32 {
    match part {
        Primitive::Cuboid(half) => half.length(),
        Primitive::Sphere(radius) => radius,
    }
}

/// The smallest width of any part of a shape.
pub(crate) fn thickness(shape: &Shape) -> f32 {
    let mut least = f32::INFINITY;
    shape::for_each_primitive(shape, &Pose::IDENTITY, &mut |part, _| {
        least = least.min(match part {
            Primitive::Cuboid(half) => 2.0 * half.min_element(),
            Primitive::Sphere(radius) => 2.0 * radius,
        });
    });
    least
}

/// A shape at another scale, less `shave` metres on every side. With `up`, the shape's own axis
/// that points up, its height is kept, so that it still stands where it did.
pub(crate) fn resized(shape: &Shape, scale: f32, shave: f32, up: Option<Vec3>) -> Shape {
    let resize = |part: Primitive, up: Option<Vec3>| match part {
        Primitive::Cuboid(half) => {
            // A leaning box rests on its edges, so none of its sides can spare anything.
            let level = |along: f32| if along.abs() < 1e-3 { shave } else { 0.0 };
            let cut = up.map_or([shave; 3], |up| up.to_array().map(level));
            Shape::cuboid(half * scale - cut.into())
        }
        Primitive::Sphere(radius) => Shape::sphere(radius * scale - up.map_or(shave, |_| 0.0)),
    };
    let mut parts = Vec::new();
    shape::for_each_primitive(shape, &Pose::IDENTITY, &mut |part, pose| {
        let up = up.map(|up| pose.rotation.inverse().rotate(up));
        parts.push(Part::new(resize(part, up)).at(pose.position * scale).rotated(pose.rotation));
    });
    match shape {
        Shape::Compound(_) => Shape::compound(parts),
        _ => parts[0].shape().clone(),
    }
}
