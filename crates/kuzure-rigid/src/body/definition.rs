//! The description of a body that is not in a world yet.

use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Quat};
use kuzure_core::shape::{self, BodyKind, Shape};

use super::mass::{Distribution, thickness};
use super::state::{Mass, Place, Rest, State, Twist};
use super::store::Info;
use crate::error::{self, Error};
use crate::tuning::{DRIFT_SHARE, MASS_RANGE, MAX_DRIFT, MAX_MAGNITUDE, MIN_SIZE};

/// Compounds within compounds may go this deep, which bounds every walk over a shape.
const MAX_NESTING: u32 = 16;

/// A body to [add](crate::World::add) to a world.
///
/// It starts dynamic and at rest at the origin, with the density of water, friction 0.6, no bounce
/// and no damping. Its values are checked when it is added.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Body {
    shape: Shape,
    kind: BodyKind,
    position: [f32; 3],
    rotation: [f32; 4],
    velocity: [f32; 3],
    angular_velocity: [f32; 3],
    amount: Amount,
    surface: Surface,
    lock_rotation: bool,
    linear_damping: f32,
    angular_damping: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Amount {
    Density(f32),
    Mass(f32),
}

impl Body {
    /// A body of any shape.
    pub fn new(shape: Shape) -> Self {
        Self {
            shape,
            kind: BodyKind::Dynamic,
            position: [0.0; 3],
            rotation: Quat::IDENTITY.into(),
            velocity: [0.0; 3],
            angular_velocity: [0.0; 3],
            amount: Amount::Density(1000.0),
            surface: Surface::default(),
            lock_rotation: false,
            linear_damping: 0.0,
            angular_damping: 0.0,
        }
    }

    /// A box, from half of its length along each axis, in metres.
    pub fn cuboid(half_extents: impl Into<[f32; 3]>) -> Self {
        Self::new(Shape::cuboid(half_extents))
    }

    /// A ball, from its radius in metres.
    pub fn sphere(radius: f32) -> Self {
        Self::new(Shape::sphere(radius))
    }

    /// What moves the body.
    pub fn kind(self, kind: BodyKind) -> Self {
        Self { kind, ..self }
    }

    /// The place of the shape's origin, in metres.
    pub fn at(self, position: impl Into<[f32; 3]>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// The rotation, as a quaternion `[x, y, z, w]` that need not have unit length.
    pub fn rotated(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// The velocity of the centre of mass, in m/s. A static body has none.
    pub fn velocity(self, velocity: impl Into<[f32; 3]>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// The angular velocity about the world's axes, in rad/s.
    pub fn angular_velocity(self, angular_velocity: impl Into<[f32; 3]>) -> Self {
        Self { angular_velocity: angular_velocity.into(), ..self }
    }

    /// The density in kg/m³, in place of a mass.
    pub fn density(self, density: f32) -> Self {
        Self { amount: Amount::Density(density), ..self }
    }

    /// The mass in kilograms, spread evenly, in place of a density.
    pub fn mass(self, mass: f32) -> Self {
        Self { amount: Amount::Mass(mass), ..self }
    }

    /// The coefficient of friction. A pair of bodies uses the geometric mean of theirs.
    pub fn friction(self, friction: f32) -> Self {
        Self { surface: Surface { friction, ..self.surface }, ..self }
    }

    /// The coefficient of restitution, from 0 to 1. A pair of bodies uses the larger of theirs.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { surface: Surface { restitution, ..self.surface }, ..self }
    }

    /// Whether the body keeps its rotation, whatever acts on it.
    pub fn lock_rotation(self, lock_rotation: bool) -> Self {
        Self { lock_rotation, ..self }
    }

    /// The rate, per second, at which the velocity of a dynamic body decays.
    pub fn linear_damping(self, linear_damping: f32) -> Self {
        Self { linear_damping, ..self }
    }

    /// The rate, per second, at which the angular velocity of a dynamic body decays.
    pub fn angular_damping(self, angular_damping: f32) -> Self {
        Self { angular_damping, ..self }
    }

    /// Checks every value, and works out what the world stores.
    pub(crate) fn build(self, planar: bool) -> Result<(Info, State), Error> {
        check_shape(&self.shape, MAX_NESTING)?;
        check_surface(self.surface)?;
        let position = error::vector("position", self.position)?;
        let pose = Pose { position, rotation: error::rotation(self.rotation)? };
        let velocity = Twist::new(
            error::vector("velocity", self.velocity)?,
            error::vector("angular_velocity", self.angular_velocity)?,
        );
        let spread = Distribution::of(&self.shape);
        let (inverse, direct) = self.masses(&spread)?;

        let mut thinnest = f32::INFINITY;
        shape::for_each_primitive(&self.shape, &Pose::IDENTITY, &mut |part, _| {
            thinnest = thinnest.min(thickness(part));
        });
        let Self { shape, kind, surface, lock_rotation, .. } = self;
        let info = Info { shape, kind, surface, lock_rotation, centre: spread.centre, collider: 0 };
        let centre = pose.transform(spread.centre);
        let state = State {
            place: Place { position: centre, radius: spread.radius, rotation: pose.rotation },
            velocity: info.allowed(velocity, planar),
            rest: Rest::disturbed(centre, (DRIFT_SHARE * thinnest).min(MAX_DRIFT)),
            inverse,
            direct,
            ..State::default()
        };
        Ok((info, state))
    }

    /// The inverse and the direct mass and inertia. They are 0 for motion that contacts cannot change.
    fn masses(&self, spread: &Distribution) -> Result<(Mass, Mass), Error> {
        let linear = error::between("linear_damping", self.linear_damping, 0.0, MAX_MAGNITUDE)?;
        let angular = error::between("angular_damping", self.angular_damping, 0.0, MAX_MAGNITUDE)?;
        let (lightest, heaviest) = MASS_RANGE;
        let mass = match self.amount {
            Amount::Mass(mass) => error::between("mass", mass, lightest, heaviest)?,
            Amount::Density(density) => {
                error::between("density", density, lightest, heaviest)?;
                (f64::from(density) * spread.volume) as f32
            }
        };
        if self.kind != BodyKind::Dynamic {
            return Ok(Default::default());
        }
        error::between("mass", mass, lightest, heaviest)?;
        let inertia = spread.gyration.scaled(if self.lock_rotation { 0.0 } else { mass.into() });
        let inverse =
            Mass { inertia: inertia.inverse().narrow(), mass: 1.0 / mass, damping: linear };
        Ok((inverse, Mass { inertia: inertia.narrow(), mass, damping: angular }))
    }
}

pub(crate) fn check_surface(surface: Surface) -> Result<(), Error> {
    error::between("friction", surface.friction, 0.0, MAX_MAGNITUDE)?;
    error::between("restitution", surface.restitution, 0.0, 1.0).map(drop)
}

fn check_shape(shape: &Shape, nesting: u32) -> Result<(), Error> {
    let size = |name, value| error::between(name, value, MIN_SIZE, MAX_MAGNITUDE).map(drop);
    match shape {
        Shape::Cuboid { half_extents } => {
            half_extents.iter().try_for_each(|&half| size("half_extents", half))
        }
        Shape::Sphere { radius } => size("radius", *radius),
        Shape::Compound(parts) if parts.is_empty() => {
            Err(error::invalid("parts", "must hold at least one shape"))
        }
        Shape::Compound(_) if nesting == 0 => {
            Err(error::invalid("parts", format!("must not nest more than {MAX_NESTING} deep")))
        }
        Shape::Compound(parts) => parts.iter().try_for_each(|part| {
            error::vector("position", part.position())?;
            error::rotation(part.rotation())?;
            check_shape(part.shape(), nesting - 1)
        }),
        _ => Err(error::invalid("shape", "is of a kind that cannot collide")),
    }
}
