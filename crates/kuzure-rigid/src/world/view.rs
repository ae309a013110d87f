//! Looking at bodies and contacts.

use kuzure_core::math::Vec3;
use kuzure_core::shape::{BodyKind, Shape};

use super::World;
use crate::dynamics::body::{Body, BodyInfo, BodyState};
use crate::ids::BodyId;
use crate::settings::IslandSolver;
use kuzure_geometry::contact::ShapeContact;

/// A body in a world. Vectors are along the world's axes.
#[derive(Clone, Copy, Debug)]
pub struct BodyRef<'a> {
    pub(super) world: &'a World,
    id: BodyId,
    pub(super) index: u32,
}

impl<'a> BodyRef<'a> {
    pub(super) fn new(world: &'a World, id: BodyId, index: u32) -> Self {
        Self { world, id, index }
    }

    pub(super) fn state(&self) -> &'a BodyState {
        &self.world.bodies.states[self.index as usize]
    }

    fn info(&self) -> &'a BodyInfo {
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

    /// The position of its shape's origin, in metres.
    pub fn position(&self) -> [f32; 3] {
        self.info().pose(&self.state().pose).position.into()
    }

    /// The position of its centre of mass, in metres. For a box or a ball it is its position.
    pub fn center_of_mass(&self) -> [f32; 3] {
        self.state().pose.position.into()
    }

    /// Its rotation, as a unit quaternion `[x, y, z, w]`.
    pub fn rotation(&self) -> [f32; 4] {
        self.state().pose.rotation.into()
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
        let BodyState { pose, velocity, mass, .. } = self.state();
        (mass.inertia.rotated(pose.rotation.matrix()) * velocity.angular).into()
    }

    /// Its mass in kilograms; 0 unless it is dynamic.
    pub fn mass(&self) -> f32 {
        self.state().mass.mass
    }

    /// Its kinetic energy plus its potential energy above the origin, in joules.
    pub fn energy(&self) -> f32 {
        let BodyState { pose, velocity, external: load, .. } = self.state();
        let depth = pose.position.dot(self.world.settings.gravity.into()) * load.gravity_scale;
        let turning = velocity.angular.dot(self.angular_momentum().into());
        self.mass() * (0.5 * velocity.linear.dot(velocity.linear) - depth) + 0.5 * turning
    }

    /// Its coefficient of friction.
    pub fn friction(&self) -> f32 {
        self.info().properties.surface.friction
    }

    /// Its coefficient of restitution.
    pub fn restitution(&self) -> f32 {
        self.info().properties.surface.restitution
    }

    /// The velocity at which a face with this normal slides over it.
    pub(crate) fn surface_velocity_along(&self, normal: Vec3) -> Vec3 {
        self.info().surface_velocity(self.state(), normal)
    }

    /// See [`Body::user_data`].
    pub fn user_data(&self) -> u64 {
        self.info().properties.user_data
    }

    /// Whether it is a [sensor](Body::sensor).
    pub fn is_sensor(&self) -> bool {
        self.info().properties.is_sensor
    }

    /// All that it is now, from which a copy can be added.
    pub fn definition(&self) -> Body {
        Body::of(self.info(), self.state())
    }

    /// Whether it has come to rest and is no longer simulated. A static body never sleeps.
    pub fn is_asleep(&self) -> bool {
        self.kind() != BodyKind::Static && !self.world.bodies.is_awake(self.index)
    }

    /// The solver that its island had when it was last simulated. Only dynamic bodies have one.
    pub fn solver(&self) -> Option<IslandSolver> {
        let (bodies, index) = (&self.world.bodies, self.index as usize);
        if bodies.holds[index].state.is_held() {
            Some(IslandSolver::Exact)
        } else {
            bodies.solvers[index]
        }
    }
}

/// Two parts that touch, or are within a few millimetres of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "Manifold")]
pub struct Contact {
    bodies: [Option<BodyId>; 2],
    normal: [f32; 3],
    depth: f32,
    force: f32,
    points: [ContactPoint; 4],
    count: usize,
}

/// One of the up to four points of a [`Contact`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ContactPoint {
    position: Vec3,
    force: Vec3,
}

impl ContactPoint {
    /// Halfway between the two surfaces, in metres.
    pub fn position(&self) -> [f32; 3] {
        self.position.into()
    }

    /// The force on the second body at the end of the step, with friction, in newtons.
    pub fn force(&self) -> [f32; 3] {
        self.force.into()
    }
}

impl World {
    /// Where a contact's colliders touch at their bodies' current poses.
    pub(super) fn current_contact(&self, contact: usize) -> Option<ShapeContact> {
        self.colliders.current_contact(
            self.graph.edges[contact].colliders,
            self.graph.manifolds[contact].plane.normal,
            &self.bodies.states,
            self.settings.planar,
        )
    }
}

impl Contact {
    pub(super) fn new(world: &World, contact: usize) -> Option<Self> {
        let (edge, manifold, touch) = (
            &world.graph.edges[contact],
            &world.graph.manifolds[contact],
            world.current_contact(contact)?,
        );
        let mut points = [ContactPoint::default(); 4];
        points
            .iter_mut()
            .zip(touch.points())
            .for_each(|(point, touch)| point.position = touch.position);
        // The bodies have moved since the forces were found, so each goes to the nearest point.
        let (axes, centre) =
            (manifold.frame(), world.bodies.states[edge.bodies[1] as usize].pose.position);
        let frictions = manifold.point_frictions(&axes);
        for source in manifold.points() {
            let pose = centre + axes.arm_b + axes.offset(&manifold.offsets, source);
            let distance = |point: &ContactPoint| (point.position - pose).length();
            let nearest = points[..touch.points().len()]
                .iter_mut()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            nearest.force += axes.normal * manifold.forces.normal[source]
                + axes.tangent1 * frictions[source][0]
                + axes.tangent2 * frictions[source][1];
        }
        Some(Self {
            bodies: edge.bodies.map(|body| world.bodies.id(body)),
            normal: touch.normal.into(),
            depth: -touch.points().iter().fold(f32::INFINITY, |least, point| least.min(point.gap)),
            force: manifold.normal_force(),
            points,
            count: touch.points().len(),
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

    /// Where it touches, and with what force at each point.
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.count]
    }

    /// The deepest overlap in metres, or minus the gap.
    pub fn depth(&self) -> f32 {
        self.depth
    }

    /// The force along the normal at the end of the step, in newtons.
    pub fn force(&self) -> f32 {
        self.force
    }
}
