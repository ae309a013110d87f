//! The world's table of bodies.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{BodyKind, Shape};

use super::definition::BodyProperties;
use super::hold::Hold;
use super::state::{BodyState, MassMatrix, SpatialVec};
use crate::error::{self, Error};
use crate::ids::NONE;
use crate::ids::{BodyId, RETIRED, Slots};
use crate::settings::IslandSolver;
use crate::tuning::MASS_RANGE;
use kuzure_geometry::{contact::PackedPose, mass::MassProperties};

/// The index of the static body, and of its collider, that is the endless floor. The index is
/// reserved in a world without one too.
pub(crate) const GROUND: u32 = 0;

/// What steps seldom need of a body.
#[derive(Clone, Debug)]
pub(crate) struct BodyInfo {
    pub shape: Shape,
    pub kind: BodyKind,
    pub properties: BodyProperties,
    /// In kg/m³.
    pub density: f64,
    /// The centre of mass, in the shape's frame.
    pub centre: Vec3,
    /// The head of the body's linked list of colliders.
    pub first_collider: u32,
}

impl BodyInfo {
    /// Whether its surface slides.
    pub fn is_belt(&self) -> bool {
        self.properties.surface_velocity != [0.0; 3]
    }

    /// Whether it or its surface moves.
    pub fn moves(&self, state: &BodyState) -> bool {
        state.velocity != SpatialVec::default() || self.is_belt()
    }

    /// The velocity at which a face with this normal slides over the body, in world space.
    pub fn surface_velocity(&self, state: &BodyState, normal: Vec3) -> Vec3 {
        let velocity = state.pose.rotation.rotate(self.properties.surface_velocity.into());
        velocity - normal * velocity.dot(normal)
    }

    /// The part of a velocity that the body is free to have.
    pub fn allowed_velocity(&self, mut velocity: SpatialVec, planar: bool) -> SpatialVec {
        if planar {
            (velocity.linear.z, velocity.angular.x, velocity.angular.y) = (0.0, 0.0, 0.0);
        }
        if self.properties.lock_rotation {
            velocity.angular = Vec3::ZERO;
        }
        if self.kind == BodyKind::Static { SpatialVec::default() } else { velocity }
    }

    /// Gives a body the mass of its shape, and leaves the shape's pose and motion as they are.
    /// Inverse masses stay 0 for motion that contacts cannot change.
    pub fn update_mass(
        &mut self,
        state: &mut BodyState,
        mass_properties: &MassProperties,
    ) -> Result<(), Error> {
        if self.kind == BodyKind::Dynamic {
            let mass = (self.density * mass_properties.volume) as f32;
            error::between("mass", mass, MASS_RANGE.0, MASS_RANGE.1)?;
            let inertia = mass_properties.unit_inertia.scaled(if self.properties.lock_rotation {
                0.0
            } else {
                mass.into()
            });
            state.inv_mass = MassMatrix {
                inertia: inertia.inverse().to_f32(),
                mass: 1.0 / mass,
                ..state.inv_mass
            };
            state.mass = MassMatrix { inertia: inertia.to_f32(), mass, ..state.mass };
        }
        let shift = state.pose.rotation.rotate(mass_properties.centre - self.centre);
        (self.centre, state.pose.radius) = (mass_properties.centre, mass_properties.radius);
        state.extent.half = mass_properties.half;
        state.velocity.linear = state.velocity.at_point(shift);
        state.teleport(state.pose.position + shift, state.pose.rotation);
        Ok(())
    }

    /// The pose of the shape, given the pose of the centre of mass.
    pub fn pose(&self, pose: &PackedPose) -> Pose {
        let position = pose.position - pose.rotation.rotate(self.centre);
        Pose { position, rotation: pose.rotation }
    }
}

/// The bodies, as arrays that are indexed by body.
#[derive(Clone, Debug)]
pub(crate) struct Bodies {
    pub states: Vec<BodyState>,
    pub infos: Vec<BodyInfo>,
    /// A copy of each `BodyInfo::kind`, packed for the stages that need nothing else.
    pub kinds: Vec<BodyKind>,
    /// The solver that each body's island had when it last moved.
    pub solvers: Vec<Option<IslandSolver>>,
    pub holds: Vec<Hold>,
    /// The dynamic and kinematic bodies that are simulated.
    pub awake: FixedBitSet,
    pub slots: Slots,
    pub sensors: BTreeSet<u32>,
    /// How many report their contacts.
    pub reporting: usize,
    /// How many are sensors, or have layers or a mask that can filter out a pair.
    filtered: usize,
}

impl Bodies {
    pub fn new(surface: Surface) -> Self {
        let info = BodyInfo {
            shape: Shape::cuboid([0.0; 3]),
            kind: BodyKind::Static,
            properties: BodyProperties { surface, ..BodyProperties::default() },
            density: 0.0,
            centre: Vec3::ZERO,
            first_collider: GROUND,
        };
        let pose = PackedPose { rotation: Quat::IDENTITY, ..PackedPose::default() };
        Self {
            states: vec![BodyState { pose, ..BodyState::default() }],
            kinds: vec![info.kind],
            infos: vec![info],
            solvers: vec![None],
            holds: vec![Hold::default()],
            awake: FixedBitSet::with_capacity(1),
            slots: Slots::new(vec![RETIRED]),
            sensors: BTreeSet::new(),
            reporting: 0,
            filtered: 0,
        }
    }

    /// Sets the slots of a snapshot, whose bodies are still to be inserted.
    pub fn set_slots(&mut self, slots: Slots) {
        self.slots = slots;
        self.grow();
    }

    /// Stores a body, asleep, in a slot that is allocated and empty.
    pub fn insert(&mut self, body: u32, info: BodyInfo, state: BodyState) {
        self.grow();
        let index = body as usize;
        self.reporting += usize::from(info.properties.reports_contacts);
        self.filtered += usize::from(is_filtered(&info.properties));
        self.sensors.extend(info.properties.is_sensor.then_some(body));
        (self.states[index], self.kinds[index], self.solvers[index]) = (state, info.kind, None);
        (self.infos[index], self.holds[index]) = (info, Hold::default());
    }

    /// Empties a slot, whose colliders have gone, and leaves it allocated.
    pub fn clear(&mut self, body: u32) {
        let (index, vacant) = (body as usize, self.vacant());
        let properties = std::mem::replace(&mut self.infos[index], vacant).properties;
        self.reporting -= usize::from(properties.reports_contacts);
        self.filtered -= usize::from(is_filtered(&properties));
        self.sensors.remove(&body);
        self.awake.remove(index);
        self.kinds[index] = BodyKind::Static;
    }

    fn vacant(&self) -> BodyInfo {
        BodyInfo { first_collider: NONE, ..self.infos[GROUND as usize].clone() }
    }

    fn grow(&mut self) {
        let count = self.slots.generations().len();
        self.states.resize(count, self.states[GROUND as usize]);
        self.infos.resize(count, self.vacant());
        self.kinds.resize(count, BodyKind::Static);
        self.solvers.resize(count, None);
        self.holds.resize(count, Hold::default());
        self.awake.grow(count);
    }

    /// The index of a body that is still there.
    pub fn index(&self, id: BodyId) -> Result<u32, Error> {
        self.slots.index(id.0).ok_or(Error::NoSuchBody)
    }

    /// The id of the body in a slot. The ground and free slots have none.
    pub fn id(&self, index: u32) -> Option<BodyId> {
        self.slots.key(index).map(BodyId)
    }

    /// The pose of a body's shape.
    pub fn pose(&self, body: u32) -> Pose {
        self.infos[body as usize].pose(&self.states[body as usize].pose)
    }

    /// Whether layers and sensors let two bodies collide.
    #[inline]
    pub fn may_collide(&self, a: u32, b: u32) -> bool {
        let properties = |body: u32| &self.infos[body as usize].properties;
        self.filtered == 0
            || properties(a).layers_match(properties(b))
                && !properties(a).is_sensor
                && !properties(b).is_sensor
    }

    /// Whether a sensor notices a body.
    pub fn is_sensed(&self, sensor: u32, body: u32) -> bool {
        let BodyInfo { kind, properties, .. } = &self.infos[body as usize];
        *kind != BodyKind::Static
            && !properties.is_sensor
            && properties.layers_match(&self.infos[sensor as usize].properties)
    }

    /// Whether one of two bodies is dynamic and awake.
    pub fn has_awake_dynamic(&self, ends: [u32; 2]) -> bool {
        ends.into_iter().any(|body| self.is_dynamic(body) && self.is_awake(body))
    }

    /// Whether a body is not awake, and has never been simulated.
    pub fn has_never_woken(&self, body: u32) -> bool {
        !self.is_awake(body) && self.solvers[body as usize].is_none()
    }

    #[inline]
    pub fn is_dynamic(&self, body: u32) -> bool {
        self.kinds[body as usize] == BodyKind::Dynamic
    }

    #[inline]
    pub fn is_awake(&self, body: u32) -> bool {
        self.awake.contains(body as usize)
    }

    /// Whether a body or its surface moves.
    pub fn moves(&self, body: u32) -> bool {
        self.infos[body as usize].moves(&self.states[body as usize])
    }
}

fn is_filtered(properties: &BodyProperties) -> bool {
    properties.is_sensor || properties.layers & 1 == 0 || properties.mask & 1 == 0
}
