//! The world's table of bodies.

use fixedbitset::FixedBitSet;
use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{BodyKind, Shape};

use super::mass::Distribution;
use super::state::{Mass, Place, State, Twist};
use crate::error::{self, Error};
use crate::solve::IslandSolver;
use crate::tuning::MASS_RANGE;

/// The index of the static body, and of its collider, that is the endless floor. The slots are
/// taken in a world without one too.
pub(crate) const GROUND: u32 = 0;

/// Names a body in a world. Once the body is removed, it names nothing, not even a later body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BodyId {
    index: u32,
    generation: u32,
}

/// What steps seldom need of a body.
#[derive(Clone, Debug)]
pub(crate) struct Info {
    pub shape: Shape,
    pub kind: BodyKind,
    pub surface: Surface,
    pub lock_rotation: bool,
    pub reports_impulses: bool,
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
        if self.lock_rotation {
            velocity.angular = Vec3::ZERO;
        }
        if self.kind == BodyKind::Static { Twist::default() } else { velocity }
    }

    /// Gives a body the mass of its shape, and leaves the shape's pose and motion as they are.
    /// Inverse masses stay 0 for motion that contacts cannot change.
    pub fn reweigh(&mut self, state: &mut State, spread: &Distribution) -> Result<(), Error> {
        if self.kind == BodyKind::Dynamic {
            let mass = (self.density * spread.volume) as f32;
            error::between("mass", mass, MASS_RANGE.0, MASS_RANGE.1)?;
            let inertia =
                spread.gyration.scaled(if self.lock_rotation { 0.0 } else { mass.into() });
            state.inverse =
                Mass { inertia: inertia.inverse().narrow(), mass: 1.0 / mass, ..state.inverse };
            state.direct = Mass { inertia: inertia.narrow(), mass, ..state.direct };
        }
        let shift = state.place.rotation.rotate(spread.centre - self.centre);
        (self.centre, state.place.radius) = (spread.centre, spread.radius);
        state.velocity.linear = state.velocity.at(shift);
        state.relocate(state.place.position + shift, state.place.rotation);
        Ok(())
    }

    /// The pose of the shape, given the place of the centre of mass.
    pub fn pose(&self, place: &Place) -> Pose {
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
    /// How many report their impulses.
    pub reporters: usize,
    /// Odd while the slot holds a body.
    generations: Vec<u32>,
    free: Vec<u32>,
}

impl Bodies {
    pub fn new(ground: Surface) -> Self {
        let info = Info {
            shape: Shape::cuboid([0.0; 3]),
            kind: BodyKind::Static,
            surface: ground,
            lock_rotation: false,
            reports_impulses: false,
            density: 0.0,
            centre: Vec3::ZERO,
            collider: GROUND,
        };
        let place = Place { rotation: Quat::IDENTITY, ..Place::default() };
        Self {
            states: vec![State { place, ..State::default() }],
            kinds: vec![info.kind],
            infos: vec![info],
            solvers: vec![None],
            awake: FixedBitSet::with_capacity(1),
            reporters: 0,
            generations: vec![0],
            free: Vec::new(),
        }
    }

    /// Stores a body, asleep, and returns its index.
    pub fn insert(&mut self, info: Info, state: State) -> u32 {
        self.reporters += usize::from(info.reports_impulses);
        let Some(body) = self.free.pop() else {
            self.states.push(state);
            self.kinds.push(info.kind);
            self.infos.push(info);
            self.solvers.push(None);
            self.generations.push(1);
            self.awake.grow(self.states.len());
            return self.states.len() as u32 - 1;
        };
        let index = body as usize;
        (self.states[index], self.kinds[index], self.solvers[index]) = (state, info.kind, None);
        self.infos[index] = info;
        self.generations[index] += 1;
        body
    }

    pub fn remove(&mut self, body: u32) {
        let index = body as usize;
        self.awake.remove(index);
        self.reporters -= usize::from(self.infos[index].reports_impulses);
        self.infos[index] = self.infos[GROUND as usize].clone();
        self.kinds[index] = BodyKind::Static;
        self.generations[index] = self.generations[index].wrapping_add(1);
        // A slot whose generations have run out is retired, so that no id ever comes back.
        if self.generations[index] != 0 {
            self.free.push(body);
        }
    }

    /// The index of a body that is still there.
    pub fn index(&self, id: BodyId) -> Result<u32, Error> {
        let current = self.generations.get(id.index as usize) == Some(&id.generation);
        if current { Ok(id.index) } else { Err(Error::NoSuchBody) }
    }

    /// The id of the body in a slot. The ground and free slots have none.
    pub fn id(&self, index: u32) -> Option<BodyId> {
        let generation = self.generations[index as usize];
        (generation % 2 == 1).then_some(BodyId { index, generation })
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
