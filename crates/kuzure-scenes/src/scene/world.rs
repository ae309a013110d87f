//! Builds a world from a scene's description.

use kuzure_core::math::Vec3;
use kuzure_files::FileError;
use kuzure_files::scene::{BodySpec, JointSpec, JointType, SceneSpec, SolverSpec, Weight};
use kuzure_rigid::{Auto, Body, BodyId, Classic, Joint, Settings, Solver, World};

use crate::Error;

/// The scene's world at time 0, and the id of each body. Each joint's user data is its index.
///
/// `base` gives the settings that a scene lacks, such as threads. Errors start with `name`.
pub fn build_world(
    spec: &SceneSpec,
    name: &str,
    base: Settings,
) -> Result<(World, Vec<BodyId>), Error> {
    let settings = base
        .gravity(spec.gravity)
        .planar(spec.planar)
        .ground(spec.ground)
        .sleep(spec.sleep)
        .solver(solver(spec.solver));
    let mut world = World::new(settings)?;
    let mut ids = Vec::with_capacity(spec.bodies.len());
    for (index, body_spec) in spec.bodies.iter().enumerate() {
        let located = |error| FileError::new(name, format!("`bodies.{index}`: {error}"));
        ids.push(world.add(body(body_spec)).map_err(located)?);
    }
    for (index, joint_spec) in spec.joints.iter().enumerate() {
        let located = |cause: String| FileError::new(name, format!("`joints.{index}`: {cause}"));
        let joint = build_joint(joint_spec, &spec.bodies, &ids)
            .ok_or_else(|| located("one of its bodies has gone".into()))?;
        world
            .add_joint(joint.user_data(index as u64))
            .map_err(|error| located(error.to_string()))?;
    }
    Ok((world, ids))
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
        .surface_velocity(spec.surface_velocity)
        .sensor(spec.sensor)
        .report_contacts(spec.report_contacts)
        .asleep(spec.asleep)
        .user_data(spec.user_data);
    match spec.weight {
        Weight::Density(density) => body.density(density),
        Weight::Mass(mass) => body.mass(mass),
    }
}

/// A joint of a scene whose bodies have these ids, or `None` if one of its own has gone.
pub fn build_joint(spec: &JointSpec, bodies: &[BodySpec], ids: &[BodyId]) -> Option<Joint> {
    let [a, b] =
        spec.bodies.map(|end| end.map_or(Some(None), |index| ids.get(index).copied().map(Some)));
    let (a, b) = (a?, b?);
    let position = |side: usize| spec.bodies[side].map_or([0.0; 3], |index| bodies[index].position);
    let [from, to] = [0, 1].map(|side| spec.anchors[side].unwrap_or(position(side)));
    let distance = (Vec3::from(to) - from.into()).length();
    let joint = match spec.kind {
        JointType::Fixed => Joint::fixed(a, b, to),
        JointType::Hinge => Joint::hinge(a, b, to, spec.axis),
        JointType::Ball => Joint::ball(a, b, to).axis(spec.axis),
        JointType::Slider => Joint::slider(a, b, to, spec.axis),
        JointType::Distance => Joint::distance(a, b, from, to),
        JointType::Rope => Joint::rope(a, b, from, to, spec.length.unwrap_or(distance)),
    };
    let default_rest = if spec.is_distance() { distance } else { 0.0 };
    let joint = spec.limits.into_iter().fold(joint, |joint, [low, high]| joint.limits(low, high));
    let joint = spec.cone.into_iter().fold(joint, Joint::cone);
    let joint =
        spec.motor.into_iter().fold(joint, |joint, [speed, strength]| joint.motor(speed, strength));
    let joint = spec.spring.into_iter().fold(joint, |joint, spring| {
        joint.spring(spring.rest.unwrap_or(default_rest), spring.stiffness, spring.damping)
    });
    let joint = spec.breaking_force.into_iter().fold(joint, Joint::breaking_force);
    Some(spec.breaking_torque.into_iter().fold(joint, Joint::breaking_torque).collide(spec.collide))
}
