//! The world's table of bodies.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{BodyKind, Shape};

use super::definition::Traits;
use super::state::{Mass, State, Twist};
use crate::contact::NONE;
use crate::error::{self, Error};
use crate::slots::{Key, RETIRED, Slots};
use crate::solve::IslandSolver;
use crate::tuning::MASS_RANGE;
use kuzure_geometry::{contact::PackedPose, mass::MassProperties};

/// The index of the static body, and of its collider, that is the endless floor. The slots are
/// taken in a world without one too.
pub(crate) const GROUND: u32 = 0;

/// Names a body in a world. Once the body is removed, it names nothing, not even a later body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BodyId(Key);

impl BodyId {
    /// The id as a number, to store beside a snapshot or to pass to another language.
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// Undoes [`BodyId::to_bits`].
    pub fn from_bits(bits: u64) -> Self {
        Self(Key::from_bits(bits))
    }
}

/// What steps seldom need of a body.
#[derive(Clone, Debug)]
pub(crate) struct Info {
    pub shape: Shape,
    pub kind: BodyKind,
    pub traits: Traits,
    /// In kg/m³.
    pub density: f64,
    /// The centre of mass, in the shape's frame.
    pub centre: Vec3,
    /// The first of the body's chain of colliders.
    pub collider: u32,
}

impl Info {
    /// The part of a velocity that the body is free to have.
    pub fn allowed(&self, mut velocity: Twist, planar: bool) -> Twist {
        if planar {
            (velocity.linear.z, velocity.angular.x, velocity.angular.y) = (0.0, 0.0, 0.0);
        }
        if self.traits.lock_rotation {
            velocity.angular = Vec3::ZERO;
        }
        if self.kind == BodyKind::Static { Twist::default() } else { velocity }
    }

    /// Gives a body the mass of its shape, and leaves the shape's pose and motion as they are.
    /// Inverse masses stay 0 for motion that contacts cannot change.
    pub fn reweigh(&mut self, state: &mut State, spread: &MassProperties) -> Result<(), Error> {
        if self.kind == BodyKind::Dynamic {
            let mass = (self.density * spread.volume) as f32;
            error::between("mass", mass, MASS_RANGE.0, MASS_RANGE.1)?;
            let inertia = spread.unit_inertia.scaled(if self.traits.lock_rotation {
                0.0
            } else {
                mass.into()
            });
            state.inverse =
                Mass { inertia: inertia.inverse().to_f32(), mass: 1.0 / mass, ..state.inverse };
            state.direct = Mass { inertia: inertia.to_f32(), mass, ..state.direct };
        }
        let shift = state.place.rotation.rotate(spread.centre - self.centre);
        (self.centre, state.place.radius) = (spread.centre, spread.radius);
        state.velocity.linear = state.velocity.at(shift);
        state.relocate(state.place.position + shift, state.place.rotation);
        Ok(())
    }

    /// The pose of the shape, given the place of the centre of mass.
    pub fn pose(&self, place: &PackedPose) -> Pose {
        let position = place.position - place.rotation.rotate(self.centre);
        Pose { position, rotation: place.rotation }
    }
}

/// Columns that are indexed by body.
#[derive(Clone, Debug)]
pub(crate) struct Bodies {
    pub states: Vec<State>,
    pub infos: Vec<Info>,
    /// A copy of each `Info::kind`, packed for the stages that need nothing else.
    pub kinds: Vec<BodyKind>,
    /// The solver that each body's island had when it last moved.
    pub solvers: Vec<Option<IslandSolver>>,
    /// The dynamic and kinematic bodies that are simulated.
    pub awake: FixedBitSet,
    pub slots: Slots,
    pub sensors: BTreeSet<u32>,
    /// How many report their contacts.
    pub reporters: usize,
    /// How many do not collide with everything.
    fussy: usize,
}

impl Bodies {
    pub fn new(surface: Surface) -> Self {
        let info = Info {
            shape: Shape::cuboid([0.0; 3]),
            kind: BodyKind::Static,
            traits: Traits { surface, ..Traits::default() },
            density: 0.0,
            centre: Vec3::ZERO,
            collider: GROUND,
        };
        let place = PackedPose { rotation: Quat::IDENTITY, ..PackedPose::default() };
        Self {
            states: vec![State { place, ..State::default() }],
            kinds: vec![info.kind],
            infos: vec![info],
            solvers: vec![None],
            awake: FixedBitSet::with_capacity(1),
            slots: Slots::new(vec![RETIRED]),
            sensors: BTreeSet::new(),
            reporters: 0,
            fussy: 0,
        }
    }

    /// Takes over a numbering, whose bodies are still to be put.
    pub fn adopt(&mut self, slots: Slots) {
        self.slots = slots;
        self.grow();
    }

    /// Stores a body, asleep, in a slot that is taken and empty.
    pub fn put(&mut self, body: u32, info: Info, state: State) {
        self.grow();
        let index = body as usize;
        self.reporters += usize::from(info.traits.reports_contacts);
        self.fussy += usize::from(is_fussy(&info.traits));
        self.sensors.extend(info.traits.is_sensor.then_some(body));
        (self.states[index], self.kinds[index], self.solvers[index]) = (state, info.kind, None);
        self.infos[index] = info;
    }

    /// Empties a slot, whose colliders have gone, and leaves it taken.
    pub fn clear(&mut self, body: u32) {
        let (index, vacant) = (body as usize, self.vacant());
        let traits = std::mem::replace(&mut self.infos[index], vacant).traits;
        self.reporters -= usize::from(traits.reports_contacts);
        self.fussy -= usize::from(is_fussy(&traits));
        self.sensors.remove(&body);
        self.awake.remove(index);
        self.kinds[index] = BodyKind::Static;
    }

    fn vacant(&self) -> Info {
        Info { collider: NONE, ..self.infos[GROUND as usize].clone() }
    }

    fn grow(&mut self) {
        let count = self.slots.generations().len();
        self.states.resize(count, self.states[GROUND as usize]);
        self.infos.resize(count, self.vacant());
        self.kinds.resize(count, BodyKind::Static);
        self.solvers.resize(count, None);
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
        self.infos[body as usize].pose(&self.states[body as usize].place)
    }

    /// Whether layers and sensors let two bodies collide.
    #[inline]
    pub fn may_collide(&self, a: u32, b: u32) -> bool {
        let traits = |body: u32| &self.infos[body as usize].traits;
        self.fussy == 0 || traits(a).meet(traits(b)) && !traits(a).is_sensor && !traits(b).is_sensor
    }

    /// Whether a sensor notices a body.
    pub fn is_sensed(&self, sensor: u32, body: u32) -> bool {
        let Info { kind, traits, .. } = &self.infos[body as usize];
        *kind != BodyKind::Static
            && !traits.is_sensor
            && traits.meet(&self.infos[sensor as usize].traits)
    }

    /// Whether one of two bodies is dynamic and awake.
    pub fn is_astir(&self, ends: [u32; 2]) -> bool {
        ends.into_iter().any(|body| self.is_dynamic(body) && self.is_awake(body))
    }

    /// Whether a body is not awake, and has never been simulated.
    pub fn is_dormant(&self, body: u32) -> bool {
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
}

fn is_fussy(traits: &Traits) -> bool {
    traits.is_sensor || traits.layers & 1 == 0 || traits.mask & 1 == 0
}
