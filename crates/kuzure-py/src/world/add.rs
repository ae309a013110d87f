//! Adds many bodies or joints at once. After an error, none has been added.

use kuzure::{Body, BodyId, BodyKind, HeightField, Joint, JointId, Mesh, Shape, World};
use pyo3::prelude::*;

use crate::support::{Table, rows, value_error};

/// A kind of shape; three sizes for each body; and the numbers and triangles that they all share.
pub type Shapes<'py> = (String, Table<'py, f32>, Table<'py, f32>, Table<'py, u32>);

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

/// A row of `states` is position, rotation, velocity, angular velocity, density or mass, friction,
/// restitution, the two dampings and the gravity scale.
pub fn bodies(
    world: &mut World,
    (shape_kind, sizes, shared, triangles): &Shapes,
    states: &[[f32; 19]],
    body_options: &BodyOptions,
) -> PyResult<Vec<u64>> {
    let common = match &**shape_kind {
        "hull" => Some(Shape::hull(rows::<_, 3>(shared)?.iter().copied())),
        "mesh" => Some(Shape::Mesh(Mesh::new(rows(shared)?, rows(triangles)?))),
        _ => None,
    };
    let (heights, columns) = (shared.as_slice()?, shared.as_array().ncols());
    let shape = |[a, b, c]: [f32; 3]| match &**shape_kind {
        "box" => Shape::cuboid([a, b, c]),
        "sphere" => Shape::sphere(a),
        "capsule" => Shape::capsule(a, b),
        "cylinder" => Shape::cylinder(a, b),
        _ => Shape::HeightField(HeightField::new(heights, columns, [a, b])),
    };
    let kind = match &*body_options.kind {
        "static" => BodyKind::Static,
        "kinematic" => BodyKind::Kinematic,
        _ => BodyKind::Dynamic,
    };
    let body = |(&size, state): (&[f32; 3], &[f32; 19])| {
        let vector = |first: usize| [state[first], state[first + 1], state[first + 2]];
        let [.., weight, friction, restitution, linear, angular, gravity_scale] = *state;
        let body = Body::new(common.clone().unwrap_or_else(|| shape(size))).kind(kind);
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
            .lock_rotation(body_options.lock_rotation)
            .sensor(body_options.sensor)
            .report_contacts(body_options.report_contacts)
            .layers(body_options.layers)
            .mask(body_options.mask)
    };
    let bodies = rows(sizes)?.iter().zip(states).map(body);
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
