//! The description of a body that is not in a world yet.

use kuzure_core::frames::Surface;
use kuzure_core::math::Quat;
use kuzure_core::shape::{BodyKind, Shape};

/// The default density, in kg/m³.
pub(super) const WATER: f32 = 1000.0;

/// A body to [add](crate::World::add) to a world.
///
/// It starts dynamic and at rest at the origin, with the density of water, friction 0.6, no bounce
/// and no damping. Its values are checked when it is added.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias("RigidBody", "BodyDef", "RigidBodyBuilder"))]
pub struct Body {
    pub(crate) shape: Shape,
    pub(crate) kind: BodyKind,
    pub(crate) position: [f32; 3],
    pub(crate) rotation: [f32; 4],
    pub(crate) velocity: [f32; 3],
    pub(crate) angular_velocity: [f32; 3],
    pub(crate) mass_spec: MassSpec,
    pub(crate) properties: BodyProperties,
    pub(crate) is_asleep: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MassSpec {
    Density(f32),
    Mass(f32),
    /// The density that the body has had in a world.
    Known(f64),
}

/// The properties that a world stores unchanged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BodyProperties {
    pub surface: Surface,
    pub lock_rotation: bool,
    pub linear_damping: f32,
    pub angular_damping: f32,
    pub gravity_scale: f32,
    pub layers: u32,
    pub mask: u32,
    pub is_sensor: bool,
    pub reports_contacts: bool,
    pub user_data: u64,
    /// In the body's own frame.
    pub surface_velocity: [f32; 3],
}

impl Default for BodyProperties {
    fn default() -> Self {
        Self {
            surface: Surface::default(),
            lock_rotation: false,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            layers: 1,
            mask: u32::MAX,
            is_sensor: false,
            reports_contacts: false,
            user_data: 0,
            surface_velocity: [0.0; 3],
        }
    }
}

impl BodyProperties {
    /// Whether the layers of each are in the mask of the other.
    pub fn layers_match(&self, other: &Self) -> bool {
        self.layers & other.mask != 0 && other.layers & self.mask != 0
    }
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
            mass_spec: MassSpec::Density(WATER),
            properties: BodyProperties::default(),
            is_asleep: false,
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

    /// Another shape, for [`BodyMut::redefine`](crate::BodyMut::redefine).
    pub fn shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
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
        Self { mass_spec: MassSpec::Density(density), ..self }
    }

    /// The mass in kilograms, spread evenly, in place of a density.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass_spec: MassSpec::Mass(mass), ..self }
    }

    /// The coefficient of friction. A pair of bodies uses the geometric mean of theirs.
    pub fn friction(mut self, friction: f32) -> Self {
        self.properties.surface.friction = friction;
        self
    }

    /// The coefficient of restitution, from 0 to 1. A pair of bodies uses the larger of theirs.
    pub fn restitution(mut self, restitution: f32) -> Self {
        self.properties.surface.restitution = restitution;
        self
    }

    /// Whether the body keeps its rotation, whatever acts on it.
    pub fn lock_rotation(mut self, lock_rotation: bool) -> Self {
        self.properties.lock_rotation = lock_rotation;
        self
    }

    /// The rate, per second, at which the velocity of a dynamic body decays.
    pub fn linear_damping(mut self, linear_damping: f32) -> Self {
        self.properties.linear_damping = linear_damping;
        self
    }

    /// The rate, per second, at which the angular velocity of a dynamic body decays.
    pub fn angular_damping(mut self, angular_damping: f32) -> Self {
        self.properties.angular_damping = angular_damping;
        self
    }

    /// How many times the world's gravity acts on the body. The default is 1.
    pub fn gravity_scale(mut self, gravity_scale: f32) -> Self {
        self.properties.gravity_scale = gravity_scale;
        self
    }

    /// The layers that the body is in, one bit each. The default, which the ground has too, is 1.
    pub fn layers(mut self, layers: u32) -> Self {
        self.properties.layers = layers;
        self
    }

    /// The layers that it collides with, by default all. Two bodies collide if each is in the other's mask.
    pub fn mask(mut self, mask: u32) -> Self {
        self.properties.mask = mask;
        self
    }

    /// Whether it only reports what overlaps it, through [events](crate::World::events), and pushes
    /// nothing. Overlap is judged at the end of each step.
    pub fn sensor(mut self, sensor: bool) -> Self {
        self.properties.is_sensor = sensor;
        self
    }

    /// Whether its contacts make [events](crate::World::events) and [impulses](crate::World::impulses).
    /// While any body asks for that, steps take a little longer.
    pub fn report_contacts(mut self, report_contacts: bool) -> Self {
        self.properties.reports_contacts = report_contacts;
        self
    }

    /// Any number that the caller wants kept with it.
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.properties.user_data = user_data;
        self
    }

    /// Makes a kinematic body a conveyor belt: its surface slides at this velocity, in m/s and in the
    /// body's own frame, while the body stays where it is. Only the part along each face counts.
    #[doc(alias = "conveyor", alias = "tangent_velocity")]
    pub fn surface_velocity(mut self, velocity: impl Into<[f32; 3]>) -> Self {
        self.properties.surface_velocity = velocity.into();
        self
    }

    /// Whether it starts asleep, even in the air, until something disturbs it or what it touches. This
    /// needs a dynamic body with no velocity, in a world that has sleep.
    pub fn asleep(self, is_asleep: bool) -> Self {
        Self { is_asleep, ..self }
    }
}
