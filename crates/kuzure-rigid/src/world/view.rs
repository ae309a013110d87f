//! Looking at bodies and contacts.

use kuzure_core::shape::{BodyKind, Shape};

use super::World;
use crate::body::{BodyId, Info, State};
use crate::solve::IslandSolver;

/// A body in a world. Vectors are along the world's axes.
#[derive(Clone, Copy, Debug)]
pub struct BodyRef<'a> {
    world: &'a World,
    id: BodyId,
    index: u32,
}

impl<'a> BodyRef<'a> {
    pub(super) fn new(world: &'a World, id: BodyId, index: u32) -> Self {
        Self { world, id, index }
    }

    pub(super) fn state(&self) -> &'a State {
        &self.world.bodies.states[self.index as usize]
    }

    fn info(&self) -> &'a Info {
        &self.world.bodies.infos[self.index as usize]
    }

    /// The body's id.
    pub fn id(&self) -> BodyId {
        self.id
    }

    /// What moves it.
    pub fn kind(&self) -> BodyKind {
        self.info().kind
    }

    /// Its shape.
    pub fn shape(&self) -> &'a Shape {
        &self.info().shape
    }

    /// The place of its shape's origin, in metres.
    pub fn position(&self) -> [f32; 3] {
        self.info().pose(&self.state().place).position.into()
    }

    /// The place of its centre of mass, in metres. For a box or a ball it is its position.
    pub fn center_of_mass(&self) -> [f32; 3] {
        self.state().place.position.into()
    }

    /// Its rotation, as a unit quaternion `[x, y, z, w]`.
    pub fn rotation(&self) -> [f32; 4] {
        self.state().place.rotation.into()
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> [f32; 3] {
        self.state().velocity.linear.into()
    }

    /// Its angular velocity, in rad/s.
    pub fn angular_velocity(&self) -> [f32; 3] {
        self.state().velocity.angular.into()
    }

    /// Its angular momentum about its centre of mass, in kg·m²/s.
    pub fn angular_momentum(&self) -> [f32; 3] {
        let State { place, velocity, direct, .. } = self.state();
        (direct.inertia.rotated(place.rotation.matrix()) * velocity.angular).into()
    }

    /// Its mass in kilograms; 0 unless it is dynamic.
    pub fn mass(&self) -> f32 {
        self.state().direct.mass
    }

    /// Its kinetic energy plus its potential energy above the origin, in joules.
    pub fn energy(&self) -> f32 {
        let State { place, velocity, .. } = self.state();
        let depth = place.position.dot(self.world.settings.gravity.into());
        let turning = velocity.angular.dot(self.angular_momentum().into());
        self.mass() * (0.5 * velocity.linear.dot(velocity.linear) - depth) + 0.5 * turning
    }

    /// Its coefficient of friction.
    pub fn friction(&self) -> f32 {
        self.info().surface.friction
    }

    /// Its coefficient of restitution.
    pub fn restitution(&self) -> f32 {
        self.info().surface.restitution
    }

    /// Whether it has come to rest and is no longer simulated. A static body never sleeps.
    pub fn is_asleep(&self) -> bool {
        self.kind() != BodyKind::Static && !self.world.bodies.is_awake(self.index)
    }

    /// The solver that its island had when it was last simulated. Only dynamic bodies have one.
    pub fn solver(&self) -> Option<IslandSolver> {
        self.world.bodies.solvers[self.index as usize]
    }
}

/// Two parts that touch, or are within a few millimetres of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    bodies: [Option<BodyId>; 2],
    normal: [f32; 3],
    depth: f32,
    force: f32,
}

impl Contact {
    pub(super) fn new(world: &World, contact: usize) -> Option<Self> {
        let edge = &world.graph.edges[contact];
        let touch = world.colliders.touch_now(
            edge.colliders,
            &world.bodies.states,
            world.settings.planar,
        )?;
        Some(Self {
            bodies: edge.bodies.map(|body| world.bodies.id(body)),
            normal: touch.normal.into(),
            depth: -touch.points().iter().fold(f32::INFINITY, |least, point| least.min(point.gap)),
            force: world.graph.manifolds[contact].load(),
        })
    }

    /// The two bodies. `None` is the ground.
    pub fn bodies(&self) -> [Option<BodyId>; 2] {
        self.bodies
    }

    /// The unit vector from the first body to the second.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }

    /// The deepest overlap in metres, or minus the gap.
    pub fn depth(&self) -> f32 {
        self.depth
    }

    /// The force along the normal at the end of the step, in newtons. The classic solver has none.
    pub fn force(&self) -> f32 {
        self.force
    }
}
