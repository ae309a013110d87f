//! The description of a body that is not in a world yet.

use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{self, BodyKind, Shape};

use super::mass::{Distribution, thickness};
use super::state::{Place, Rest, State, Twist};
use super::store::Info;
use crate::contact::NONE;
use crate::error::{self, Error};
use crate::tuning::{DRIFT_SHARE, MASS_RANGE, MAX_CELL, MAX_DRIFT, MAX_MAGNITUDE, MIN_SIZE};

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
    reports_impulses: bool,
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
            reports_impulses: false,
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

    /// Whether [`World::impulses`](crate::World::impulses) lists the body's contacts. While any body
    /// asks for that, steps take a little longer.
    pub fn report_impulses(self, reports_impulses: bool) -> Self {
        Self { reports_impulses, ..self }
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
        let spread = Distribution::of(&self.shape, self.kind)?;
        let (lightest, heaviest) = MASS_RANGE;
        let density = match self.amount {
            Amount::Mass(mass) => {
                f64::from(error::between("mass", mass, lightest, heaviest)?) / spread.volume
            }
            Amount::Density(density) => {
                error::between("density", density, lightest, heaviest)?.into()
            }
        };
        let damping = |name, value| error::between(name, value, 0.0, MAX_MAGNITUDE);
        let linear = damping("linear_damping", self.linear_damping)?;
        let angular = damping("angular_damping", self.angular_damping)?;

        let tolerance = (DRIFT_SHARE * thinnest(&self.shape)).min(MAX_DRIFT);
        let Self { shape, kind, surface, lock_rotation, reports_impulses, .. } = self;
        let (centre, collider) = (Vec3::ZERO, NONE);
        let mut info = Info {
            shape,
            kind,
            surface,
            lock_rotation,
            reports_impulses,
            density,
            centre,
            collider,
        };
        let mut state = State {
            place: Place { position, radius: 0.0, rotation: pose.rotation },
            rest: Rest::disturbed(position, tolerance),
            ..State::default()
        };
        if kind == BodyKind::Dynamic {
            (state.inverse.damping, state.direct.damping) = (linear, angular);
        }
        info.reweigh(&mut state, &spread)?;
        state.velocity = info.allowed(velocity, planar);
        Ok((info, state))
    }
}

/// The smallest width of any part of a shape, in metres.
fn thinnest(shape: &Shape) -> f32 {
    if let Shape::Voxels(voxels) = shape {
        return voxels.size();
    }
    let mut least = f32::INFINITY;
    shape::for_each_primitive(shape, &Pose::IDENTITY, &mut |part, _| {
        least = least.min(thickness(part))
    });
    least
}

pub(crate) fn check_surface(surface: Surface) -> Result<(), Error> {
    error::between("friction", surface.friction, 0.0, MAX_MAGNITUDE)?;
    error::between("restitution", surface.restitution, 0.0, 1.0).map(drop)
}

pub(crate) fn check_cell(cell: [i32; 3], weight: f32) -> Result<(), Error> {
    if cell.iter().any(|part| !(-MAX_CELL..=MAX_CELL).contains(part)) {
        return Err(error::invalid(
            "cell",
            format!("must be within {MAX_CELL} of 0, not {cell:?}"),
        ));
    }
    error::between("weight", weight, 0.0, MAX_MAGNITUDE).map(drop)
}

fn check_shape(shape: &Shape, nesting: u32) -> Result<(), Error> {
    let size = |name, value| error::between(name, value, MIN_SIZE, MAX_MAGNITUDE).map(drop);
    match shape {
        Shape::Cuboid { half_extents } => {
            half_extents.iter().try_for_each(|&half| size("half_extents", half))
        }
        Shape::Sphere { radius } => size("radius", *radius),
        Shape::Voxels(_) if nesting < MAX_NESTING => {
            Err(error::invalid("parts", "must not hold voxels, which make a body of their own"))
        }
        Shape::Voxels(voxels) => {
            size("size", voxels.size())?;
            voxels.cells().try_for_each(|(cell, weight)| check_cell(cell, weight))
        }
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
