//! The keys of a joint.

use super::{BodySpec, shape};
use crate::document::{Field, ParseError, Value};

const KEYS: [&str; 14] = [
    "type",
    "bodies",
    "anchor",
    "anchors",
    "axis",
    "length",
    "limits",
    "cone",
    "motor",
    "spring",
    "breaking_force",
    "breaking_torque",
    "collide",
    "name",
];

const TYPES: [(&str, JointType); 7] = [
    ("fixed", JointType::Fixed),
    ("hinge", JointType::Hinge),
    ("ball", JointType::Ball),
    ("slider", JointType::Slider),
    ("distance", JointType::Distance),
    ("rope", JointType::Rope),
    ("spring", JointType::Distance),
];

/// A joint's type, described by the motion that it leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointType {
    /// None.
    Fixed,
    /// Rotation about an axis.
    Hinge,
    /// All rotation.
    Ball,
    /// Translation along an axis.
    Slider,
    /// All but the distance between two points.
    Distance,
    /// As `Distance`, but the distance may shrink.
    Rope,
}

/// One joint of a scene. Points and axes are in the world's frame at time 0.
#[derive(Clone, Debug, PartialEq)]
pub struct JointSpec {
    /// Its type.
    pub kind: JointType,
    /// The index of each body. `None` is the world.
    pub bodies: [Option<usize>; 2],
    /// The anchor on each body. `None` is the position of that body for a distance joint, and of
    /// the second body for any other.
    pub anchors: [Option<[f32; 3]>; 2],
    /// The axis of a hinge, slider or cone, of any length but 0.
    pub axis: [f32; 3],
    /// A rope's length, if not the distance between its anchors.
    pub length: Option<f32>,
    /// The range of its angle in radians, or of its translation or length in metres.
    pub limits: Option<[f32; 2]>,
    /// How far a ball joint may swing, in radians.
    pub cone: Option<f32>,
    /// The motor's target speed, and its largest force or torque.
    pub motor: Option<[f32; 2]>,
    /// A spring on its angle, translation or length.
    pub spring: Option<SpringSpec>,
    /// In newtons.
    pub breaking_force: Option<f32>,
    /// In newton metres.
    pub breaking_torque: Option<f32>,
    /// Whether its bodies collide with each other.
    pub collide: bool,
    /// Its name in outputs and overrides.
    pub name: Option<String>,
}

/// A joint's spring.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpringSpec {
    /// The rest position, if not the position at time 0.
    pub rest: Option<f32>,
    /// In N/m or N·m/rad.
    pub stiffness: f32,
    /// In N·s/m or N·m·s/rad.
    pub damping: f32,
}

impl JointSpec {
    /// A joint with every default.
    pub fn new(kind: JointType, bodies: [Option<usize>; 2]) -> Self {
        Self {
            kind,
            bodies,
            anchors: [None; 2],
            axis: [0.0, 1.0, 0.0],
            length: None,
            limits: None,
            cone: None,
            motor: None,
            spring: None,
            breaking_force: None,
            breaking_torque: None,
            collide: false,
            name: None,
        }
    }

    /// Whether it has a separate anchor on each body.
    pub fn is_distance(&self) -> bool {
        matches!(self.kind, JointType::Distance | JointType::Rope)
    }
}

/// A list replaces all joints. A table changes those that its keys select.
pub(super) fn apply_all(
    joints: &mut Vec<JointSpec>,
    bodies: &[BodySpec],
    field: &Field,
) -> Result<(), ParseError> {
    if let Value::Table(_) = field.value() {
        return super::change_each(
            joints,
            |joint| joint.name.as_deref(),
            field,
            "joint",
            |joint, change| apply(joint, bodies, change),
        );
    }
    *joints = field.items()?.map(|item| read(bodies, &item)).collect::<Result<_, _>>()?;
    Ok(())
}

fn read(bodies: &[BodySpec], table: &Field) -> Result<JointSpec, ParseError> {
    let mut joint = JointSpec::new(JointType::Fixed, [None; 2]);
    apply(&mut joint, bodies, table)?;
    let is_spring =
        table.get("type").is_some_and(|name| name.keyword("joint", &["spring"]).is_ok());
    let needs = [
        ("type", true),
        ("bodies", true),
        ("anchor", matches!(joint.kind, JointType::Hinge | JointType::Ball)),
        ("axis", matches!(joint.kind, JointType::Hinge | JointType::Slider)),
        ("anchors", joint.is_distance() && joint.bodies.contains(&None)),
        ("spring", is_spring),
    ];
    match needs.into_iter().find(|&(key, is_needed)| is_needed && table.get(key).is_none()) {
        Some((key, _)) => Err(table.error(format_args!("needs `{key}`"))),
        None => Ok(joint),
    }
}

fn apply(joint: &mut JointSpec, bodies: &[BodySpec], table: &Field) -> Result<(), ParseError> {
    let entries = table.table(&KEYS)?;
    if let Some(field) = table.get("type") {
        let name = field.keyword("joint", &TYPES.map(|(name, _)| name))?;
        joint.kind = TYPES
            .into_iter()
            .find(|(other, _)| *other == name)
            .map_or(joint.kind, |(_, kind)| kind);
    }
    for (key, field) in entries {
        match key {
            "bodies" => joint.bodies = joined_bodies(bodies, &field)?,
            "anchor" if joint.is_distance() => {
                return Err(field.error("is one point, and this joint has two `anchors`"));
            }
            "anchor" => joint.anchors = [Some(shape::point(&field)?); 2],
            "anchors" if !joint.is_distance() => {
                return Err(field.error("are two points, and this joint has one `anchor`"));
            }
            "anchors" => {
                let points: Vec<_> = field
                    .items()?
                    .map(|item| shape::point(&item).map(Some))
                    .collect::<Result<_, _>>()?;
                joint.anchors = points.try_into().map_err(|_| field.must_be("two points"))?;
            }
            "axis" => {
                joint.axis = Some(shape::point(&field)?)
                    .filter(|&axis| axis != [0.0; 3])
                    .ok_or_else(|| field.error("must not be zero"))?
            }
            "length" if joint.kind != JointType::Rope => {
                return Err(field.error("is for a rope; others have `limits`"));
            }
            "length" => joint.length = Some(field.not_negative()?),
            "limits" => {
                let limits = joint.limits.get_or_insert_default();
                field.vector(limits, Field::number)?;
                if limits[0] > limits[1] {
                    return Err(field.error("must have the lower one first"));
                }
            }
            "cone" => joint.cone = Some(field.not_negative()?),
            "motor" => motor(&mut joint.motor, &field)?,
            "spring" => spring(&mut joint.spring, &field)?,
            "breaking_force" => joint.breaking_force = Some(field.not_negative()?),
            "breaking_torque" => joint.breaking_torque = Some(field.not_negative()?),
            "collide" => joint.collide = field.boolean()?,
            "name" => joint.name = Some(field.text()?.into()),
            _ => {}
        }
    }
    Ok(())
}

/// One body, which is joined to the world, or two. Each is a name or an index.
fn joined_bodies(bodies: &[BodySpec], field: &Field) -> Result<[Option<usize>; 2], ParseError> {
    let find = |item: Field| {
        let Ok(name) = item.text() else {
            let index = item.unsigned(0, u32::MAX)? as usize;
            return Some(index).filter(|&index| index < bodies.len()).ok_or_else(|| {
                item.error(format_args!("is no body; there are {}, from 0", bodies.len()))
            });
        };
        let mut named =
            (0..bodies.len()).filter(|&index| bodies[index].name.as_deref() == Some(name));
        match (named.next(), named.next()) {
            (Some(index), None) => Ok(index),
            (None, _) => Err(item.error(format_args!("is {name:?}, which names no body"))),
            _ => Err(item.error(format_args!("is {name:?}, which names more than one body"))),
        }
    };
    match field.items()?.map(find).collect::<Result<Vec<_>, _>>()?[..] {
        [body] => Ok([None, Some(body)]),
        [a, b] if a != b => Ok([Some(a), Some(b)]),
        [_, _] => Err(field.error("must be two different ones")),
        _ => Err(field.must_be("two bodies, or one to join to the world")),
    }
}

fn motor(motor: &mut Option<[f32; 2]>, table: &Field) -> Result<(), ParseError> {
    let entries = table.table(&["speed", "strength"])?;
    if motor.is_none() && table.get("strength").is_none() {
        return Err(table.error("needs a `strength`, its highest force or torque"));
    }
    let [speed, strength] = motor.get_or_insert_default();
    for (key, field) in entries {
        if key == "speed" { *speed = field.number()? } else { *strength = field.not_negative()? }
    }
    Ok(())
}

fn spring(spring: &mut Option<SpringSpec>, table: &Field) -> Result<(), ParseError> {
    let spring = spring.get_or_insert_default();
    for (key, field) in table.table(&["rest", "stiffness", "damping"])? {
        match key {
            "rest" => spring.rest = Some(field.number()?),
            "stiffness" => spring.stiffness = field.not_negative()?,
            _ => spring.damping = field.not_negative()?,
        }
    }
    Ok(())
}
