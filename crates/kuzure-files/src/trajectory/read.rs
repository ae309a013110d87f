//! A trajectory file as a recording.

use std::path::Path;

use kuzure_core::frames::{Actor, FrameSink, Motion, Recording, StreamHeader, Surface};
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{BodyKind, Shape};

use super::Staging;
use crate::FileError;
use crate::document::{self, Fault, Field};
use crate::scene;

const KEYS: [&str; 9] =
    ["format", "version", "dt", "gravity", "planar", "ruin", "camera", "bodies", "frames"];
const BODY_KEYS: [&str; 7] = ["kind", "shape", "mass", "friction", "restitution", "color", "name"];

/// The largest file, in bytes. The longest recording that a job allows takes about half of it.
const MAX_SIZE: u64 = 16 << 30;

/// Reads a trajectory. It holds no velocities or energies, so those are 0.
pub fn read(path: &Path) -> Result<(Recording, Staging), FileError> {
    let bytes = crate::error::read_at_most(path, MAX_SIZE)?;
    let (text, undecodable) = document::decode(&bytes);
    let recording = undecodable.map_or_else(|| parse(&text), Err);
    recording.map_err(|fault| FileError::new(path.display(), fault.cause).at(&text, fault.at))
}

fn parse(text: &str) -> Result<(Recording, Staging), Fault> {
    let (root, frames) = document::parse_with_long_list(text, "frames")?;
    let root = Field::root(&root);
    let need = |key: &str| {
        let cause = format!("this is no trajectory: it has no `{key}`");
        root.get(key).ok_or(Fault { at: 0, cause })
    };
    need("format")?.word("format", &["kuzure-trajectory"])?;
    scene::check_version(&need("version")?, 1)?;
    root.table(&KEYS)?;
    let flag = |key: &str| root.get(key).map_or(Ok(false), |field| field.flag());
    let camera = root.get("camera").map(|field| field.text().map(String::from)).transpose()?;
    let (planar, staging) = (flag("planar")?, Staging { camera, ruin: flag("ruin")? });
    let mut gravity = [0.0; 3];
    need("gravity")?.vector(&mut gravity, Field::number)?;
    let (dt, bodies, listed) = (need("dt")?.positive()?, need("bodies")?, need("frames")?);
    let mut actors: Vec<_> = bodies.items()?.map(|body| actor(&body)).collect::<Result<_, _>>()?;
    let frames = frames.filter(|frames| frames.items().next().is_some());
    let frames = frames.ok_or_else(|| listed.must_be("a list of at least one frame"))?;

    let count = actors.len();
    let (mut recording, mut numbers) = (crate::recording(), vec![None; count]);
    let mut ranks = Vec::new();
    for (index, frame) in frames.items().enumerate() {
        let fault = |cause: String| Fault { at: frame.at(), cause };
        let wanted = format!("frame {index} must have a pose or null for each of {count} bodies");
        let poses = frame.read::<Vec<Option<[f32; 7]>>>().filter(|poses| poses.len() == count);
        let motions = poses.ok_or_else(|| fault(wanted))?.into_iter().map(|it| it.map(motion));
        let motions: Vec<_> = motions
            .map(|it| it.transpose())
            .collect::<Result<_, _>>()
            .map_err(|cause| fault(format!("frame {index} has {cause}")))?;
        let mut keep = || {
            if index == 0 {
                let last = motions.last().copied().flatten();
                let ground = actors.pop_if(|actor| last.is_some_and(|it| is_ground(actor, &it)));
                let ground = ground.map(|ground| ground.surface);
                recording.begin(&StreamHeader { dt, gravity: gravity.into(), planar, ground })?;
            }
            for (body, (actor, number)) in actors.iter().zip(&mut numbers).enumerate() {
                recording.set_motion(number, motions[body], || {
                    ranks.push(body);
                    actor.clone()
                })?;
            }
            recording.end_frame()
        };
        keep().map_err(|error| fault(error.to_string()))?;
    }
    recording.reorder(&ranks);
    Ok((recording, staging))
}

fn actor(body: &Field) -> Result<Actor, Fault> {
    let shape = body.get("shape").ok_or_else(|| body.fault("needs a `shape`"))?;
    let mut actor = Actor {
        shape: scene::shape::read(None, &shape)?,
        kind: BodyKind::Dynamic,
        mass: 0.0,
        surface: Surface::default(),
        color: [230, 120, 110],
        name: None,
    };
    for (key, field) in body.table(&BODY_KEYS)? {
        match key {
            "kind" => actor.kind = scene::body::kind(&field)?,
            "mass" => actor.mass = field.not_negative()?,
            "friction" | "restitution" => scene::body::surface(&mut actor.surface, key, &field)?,
            "color" => actor.color = field.color()?,
            "name" => actor.name = Some(field.text()?.into()),
            _ => {}
        }
    }
    Ok(actor)
}

fn motion([x, y, z, qx, qy, qz, qw]: [f32; 7]) -> Result<Motion, &'static str> {
    let length = (qx * qx + qy * qy + qz * qz + qw * qw).sqrt();
    if !(x + y + z + length).is_finite() {
        return Err("a number that is too large");
    } else if length == 0.0 {
        return Err("a zero quaternion");
    }
    // One that is a unit but for rounding keeps its bits.
    let length = if (length - 1.0).abs() < 1e-4 { 1.0 } else { length };
    let rotation = Quat::from([qx, qy, qz, qw].map(|part| part / length));
    let pose = Pose { position: Vec3::new(x, y, z), rotation };
    Ok(Motion { pose, velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, energy: 0.0 })
}

/// Whether it is a large static box whose top is at y = 0.
fn is_ground(actor: &Actor, motion: &Motion) -> bool {
    let Shape::Cuboid { half_extents: [x, y, z] } = actor.shape else { return false };
    let is_level = motion.pose.position.y == -y && motion.pose.rotation.v == Vec3::ZERO;
    actor.kind == BodyKind::Static && is_level && x.min(z) >= super::write::LEAST_GROUND
}
