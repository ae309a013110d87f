//! From a scene's plain data to the engine's types.

use kuzure_core::math::Vec3;
use kuzure_files::FileError;
use kuzure_files::scene::{BodySpec, JointSpec, JointType, SolverSpec, Weight};

use super::Scene;
use crate::{Auto, Body, BodyId, Classic, JobError, Joint, Settings, Solver, World};

impl Scene {
    /// A world that holds the scene at time 0, and the id of each body, in order. Its
    /// [joints](World::joints) are in order too, and each has its index as its user data.
    ///
    /// `base` gives what a scene does not say: the threads and the SIMD path. Removing bodies at
    /// their `remove_at` is left to whoever steps the world.
    pub fn world(&self, base: Settings) -> Result<(World, Vec<BodyId>), JobError> {
        let spec = &self.spec;
        let settings = base
            .gravity(spec.gravity)
            .planar(spec.planar)
            .ground(spec.ground)
            .sleep(spec.sleep)
            .solver(solver(spec.solver));
        let mut world = World::new(settings)?;
        let add = |(index, spec)| {
            world.add(body(spec)).map_err(|error| {
                JobError::file(FileError::new(&self.name, format!("`bodies.{index}`: {error}")))
            })
        };
        let ids: Vec<_> = spec.bodies.iter().enumerate().map(add).collect::<Result<_, _>>()?;
        for (index, given) in spec.joints.iter().enumerate() {
            let fault = |cause: String| {
                JobError::file(FileError::new(&self.name, format!("`joints.{index}`: {cause}")))
            };
            let joint = joint(given, &spec.bodies, &ids)
                .ok_or_else(|| fault("one of its bodies has gone".into()))?;
            world
                .add_joint(joint.user_data(index as u64))
                .map_err(|error| fault(error.to_string()))?;
        }
        Ok((world, ids))
    }
}

fn solver(spec: SolverSpec) -> Solver {
    match spec {
        SolverSpec::Auto { budget } => {
            Solver::Auto(budget.into_iter().fold(Auto::default(), Auto::budget))
        }
        SolverSpec::Soft => Solver::Soft,
        SolverSpec::Exact => Solver::Exact,
        SolverSpec::Classic { iterations, slop, percent } => {
            let classic = iterations.into_iter().fold(Classic::default(), Classic::iterations);
            let classic = slop.into_iter().fold(classic, Classic::slop);
            Solver::Classic(percent.into_iter().fold(classic, Classic::percent))
        }
    }
}

fn body(spec: &BodySpec) -> Body {
    let body = Body::new(spec.shape.clone())
        .kind(spec.kind)
        .at(spec.position)
        .rotated(spec.rotation)
        .velocity(spec.velocity)
        .angular_velocity(spec.angular_velocity)
        .friction(spec.surface.friction)
        .restitution(spec.surface.restitution)
        .lock_rotation(spec.lock_rotation)
        .linear_damping(spec.linear_damping)
        .angular_damping(spec.angular_damping)
        .gravity_scale(spec.gravity_scale)
        .layers(spec.layers)
        .mask(spec.mask)
        .sensor(spec.sensor)
        .report_contacts(spec.report_contacts)
        .asleep(spec.asleep)
        .user_data(spec.user_data);
    match spec.weight {
        Weight::Density(density) => body.density(density),
        Weight::Mass(mass) => body.mass(mass),
    }
}

fn joint(spec: &JointSpec, bodies: &[BodySpec], ids: &[BodyId]) -> Option<Joint> {
    let [a, b] =
        spec.bodies.map(|end| end.map_or(Some(None), |index| ids.get(index).copied().map(Some)));
    let (a, b) = (a?, b?);
    let position = |side: usize| spec.bodies[side].map_or([0.0; 3], |index| bodies[index].position);
    let [from, to] = [0, 1].map(|side| spec.anchors[side].unwrap_or(position(side)));
    let apart = (Vec3::from(to) - from.into()).length();
    let joint = match spec.kind {
        JointType::Fixed => Joint::fixed(a, b, to),
        JointType::Hinge => Joint::hinge(a, b, to, spec.axis),
        JointType::Ball => Joint::ball(a, b, to).axis(spec.axis),
        JointType::Slider => Joint::slider(a, b, to, spec.axis),
        JointType::Distance => Joint::distance(a, b, from, to),
        JointType::Rope => Joint::rope(a, b, from, to, spec.length.unwrap_or(apart)),
    };
    let start = if spec.is_distance() { apart } else { 0.0 };
    let joint = spec.limits.into_iter().fold(joint, |joint, [low, high]| joint.limits(low, high));
    let joint = spec.cone.into_iter().fold(joint, Joint::cone);
    let joint =
        spec.motor.into_iter().fold(joint, |joint, [speed, strength]| joint.motor(speed, strength));
    let joint = spec.spring.into_iter().fold(joint, |joint, spring| {
        joint.spring(spring.rest.unwrap_or(start), spring.stiffness, spring.damping)
    });
    let joint = spec.breaking_force.into_iter().fold(joint, Joint::breaking_force);
    Some(spec.breaking_torque.into_iter().fold(joint, Joint::breaking_torque).collide(spec.collide))
}
