//! Adds many bodies or joints at once. After an error, none has been added.

use kuzure::{Body, BodyId, BodyKind, Joint, JointId, World};
use pyo3::prelude::*;

use crate::support::value_error;

use super::shapes::Shapes;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct BodyOptions {
    kind: String,
    by_mass: bool,
    lock_rotation: bool,
    sensor: bool,
    report_contacts: bool,
    layers: u32,
    mask: u32,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct JointOptions {
    kind: String,
    limits: Option<[f32; 2]>,
    motor: Option<[f32; 2]>,
    spring: Option<[f32; 3]>,
    cone: Option<f32>,
    breaking_force: Option<f32>,
    breaking_torque: Option<f32>,
    collide: bool,
}

fn body_kind(name: &str) -> BodyKind {
    match name {
        "static" => BodyKind::Static,
        "kinematic" => BodyKind::Kinematic,
        _ => BodyKind::Dynamic,
    }
}

/// A row of `states` is position, rotation, velocity, angular velocity, density or mass, friction,
/// restitution, the two dampings, the gravity scale and the surface velocity.
pub fn bodies(
    world: &mut World,
    shapes: &Shapes,
    states: &[[f32; 22]],
    body_options: &BodyOptions,
) -> PyResult<Vec<u64>> {
    let kind = body_kind(&body_options.kind);
    let body = |(shape, state): (_, &[f32; 22])| {
        let vector = |first: usize| [state[first], state[first + 1], state[first + 2]];
        let [.., weight, friction, restitution, linear, angular, gravity_scale, _, _, _] = *state;
        let body = Body::new(shape).kind(kind);
        let body = if body_options.by_mass { body.mass(weight) } else { body.density(weight) };
        body.at(vector(0))
            .rotated([state[3], state[4], state[5], state[6]])
            .velocity(vector(7))
            .angular_velocity(vector(10))
            .friction(friction)
            .restitution(restitution)
            .linear_damping(linear)
            .angular_damping(angular)
            .gravity_scale(gravity_scale)
            .surface_velocity(vector(19))
            .lock_rotation(body_options.lock_rotation)
            .sensor(body_options.sensor)
            .report_contacts(body_options.report_contacts)
            .layers(body_options.layers)
            .mask(body_options.mask)
    };
    let bodies = shapes.each()?.zip(states).map(body);
    let undo = |world: &mut World, id| _ = world.remove(BodyId::from_bits(id));
    all_or_none(world, "body", bodies, |world, body| world.add(body).map(BodyId::to_bits), undo)
}

/// A row of `frames` is an anchor, and an axis or the second anchor.
pub fn joints(
    world: &mut World,
    bodies: &[[u64; 2]],
    frames: &[[f32; 6]],
    joint_options: &JointOptions,
) -> PyResult<Vec<u64>> {
    let joint = |(ends, &[x, y, z, u, v, w]): (&[u64; 2], &[f32; 6])| {
        let [a, b] = ends.map(|bits| (bits != 0).then(|| BodyId::from_bits(bits)));
        let (anchor, other) = ([x, y, z], [u, v, w]);
        let joint = match &*joint_options.kind {
            "fixed" => Joint::fixed(a, b, anchor),
            "hinge" => Joint::hinge(a, b, anchor, other),
            "ball" => Joint::ball(a, b, anchor).axis(other),
            "slider" => Joint::slider(a, b, anchor, other),
            _ => Joint::distance(a, b, anchor, other),
        };
        let joint =
            joint_options.limits.iter().fold(joint, |joint, &[low, high]| joint.limits(low, high));
        let joint = joint_options
            .motor
            .iter()
            .fold(joint, |joint, &[speed, strength]| joint.motor(speed, strength));
        let joint =
            joint_options.spring.iter().fold(joint, |joint, &[rest, stiffness, damping]| {
                joint.spring(rest, stiffness, damping)
            });
        let joint = joint_options.cone.into_iter().fold(joint, Joint::cone);
        let joint = joint_options.breaking_torque.into_iter().fold(joint, Joint::breaking_torque);
        joint_options
            .breaking_force
            .into_iter()
            .fold(joint, Joint::breaking_force)
            .collide(joint_options.collide)
    };
    let add = |world: &mut World, joint| world.add_joint(joint).map(JointId::to_bits);
    let undo = |world: &mut World, id| _ = world.remove_joint(JointId::from_bits(id));
    all_or_none(world, "joint", bodies.iter().zip(frames).map(joint), add, undo)
}

fn all_or_none<T>(
    world: &mut World,
    what: &str,
    items: impl Iterator<Item = T>,
    add: impl Fn(&mut World, T) -> Result<u64, kuzure::Error>,
    undo: impl Fn(&mut World, u64),
) -> PyResult<Vec<u64>> {
    let mut ids = Vec::new();
    for item in items {
        match add(world, item) {
            Ok(id) => ids.push(id),
            Err(error) => {
                ids.iter().for_each(|&id| undo(world, id));
                return Err(value_error(format!("{what} {}: {error}", ids.len())));
            }
        }
    }
    Ok(ids)
}
