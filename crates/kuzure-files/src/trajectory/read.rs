//! A trajectory file as a recording.

use std::path::Path;

use kuzure_core::frames::{Actor, Dolly, FrameSink, Motion, Recording, StreamHeader, Surface};
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{BodyKind, Shape};

use super::ViewHints;
use crate::FileError;
use crate::document::{self, Field, ParseError};
use crate::scene;

const KEYS: [&str; 12] = [
    "format", "version", "dt", "gravity", "planar", "ruin", "printed", "camera", "dolly", "skins",
    "bodies", "frames",
];
const BODY_KEYS: [&str; 7] = ["kind", "shape", "mass", "friction", "restitution", "color", "name"];

/// The largest file, in bytes. The longest recording that a job allows takes about half of it.
const MAX_SIZE: u64 = 16 << 30;

/// Reads a trajectory. It holds no velocities or energies, so those are 0.
pub fn read(path: &Path) -> Result<(Recording, ViewHints), FileError> {
    let bytes = crate::error::read_at_most(path, MAX_SIZE)?;
    let (text, decode_error) = document::decode(&bytes);
    let recording = decode_error.map_or_else(|| parse(&text), Err);
    recording.map_err(|error| FileError::new(path.display(), error.cause).at(&text, error.offset))
}

fn dolly(field: &Field) -> Result<Dolly, ParseError> {
    let mut numbers = [0.0; 3];
    field.vector(&mut numbers, Field::positive)?;
    let [speed, ahead, behind] = numbers;
    Ok(Dolly { speed, reach: [-ahead, behind] })
}

fn parse(text: &str) -> Result<(Recording, ViewHints), ParseError> {
    let (root, frames) = document::parse_with_lazy_list(text, "frames")?;
    let root = Field::root(&root);
    let required = |key: &str| {
        let cause = format!("this is no trajectory: it has no `{key}`");
        root.get(key).ok_or(ParseError { offset: 0, cause })
    };
    required("format")?.keyword("format", &["kuzure-trajectory"])?;
    scene::check_version(&required("version")?, 1)?;
    root.table(&KEYS)?;
    let flag = |key: &str| root.get(key).map_or(Ok(false), |field| field.boolean());
    let camera = root.get("camera").map(|field| field.text().map(String::from)).transpose()?;
    let dolly = root.get("dolly").map(|field| dolly(&field)).transpose()?;
    let hints = ViewHints { camera, ruin: flag("ruin")?, is_printed: flag("printed")?, dolly };
    let planar = flag("planar")?;
    let mut gravity = [0.0; 3];
    required("gravity")?.vector(&mut gravity, Field::number)?;
    let (dt, bodies, listed) =
        (required("dt")?.positive()?, required("bodies")?, required("frames")?);
    let mut actors: Vec<_> = bodies.items()?.map(|body| actor(&body)).collect::<Result<_, _>>()?;
    root.get("skins").map_or(Ok(()), |skins| super::skins::read(&skins, &mut actors))?;
    let frames = frames.filter(|frames| frames.items().next().is_some());
    let frames = frames.ok_or_else(|| listed.must_be("a list of at least one frame"))?;

    let count = actors.len();
    let (mut recording, mut actor_indices) = (crate::recording(), vec![None; count]);
    let mut file_order = Vec::new();
    for (index, frame) in frames.items().enumerate() {
        let error = |cause: String| ParseError { offset: frame.offset(), cause };
        let expected = format!("frame {index} must have a pose or null for each of {count} bodies");
        let poses = frame.read::<Vec<Option<[f32; 7]>>>().filter(|poses| poses.len() == count);
        let motions = poses.ok_or_else(|| error(expected))?.into_iter().map(|it| it.map(motion));
        let motions: Vec<_> = motions
            .map(|it| it.transpose())
            .collect::<Result<_, _>>()
            .map_err(|cause| error(format!("frame {index} has {cause}")))?;
        let mut record = || {
            if index == 0 {
                let last = motions.last().copied().flatten();
                let ground = actors.pop_if(|actor| last.is_some_and(|it| is_ground(actor, &it)));
                let ground = ground.map(|ground| ground.surface);
                recording.begin(&StreamHeader { dt, gravity: gravity.into(), planar, ground })?;
            }
            for (body, (actor, actor_index)) in actors.iter().zip(&mut actor_indices).enumerate() {
                recording.set_motion(actor_index, motions[body], || {
                    file_order.push(body);
                    actor.clone()
                })?;
            }
            recording.end_frame()
        };
        record().map_err(|cause| error(cause.to_string()))?;
    }
    recording.reorder(&file_order);
    Ok((recording, hints))
}

fn actor(body: &Field) -> Result<Actor, ParseError> {
    let shape = body.get("shape").ok_or_else(|| body.error("needs a `shape`"))?;
    let mut actor = Actor {
        shape: scene::shape::read(None, &shape)?,
        kind: BodyKind::Dynamic,
        mass: 0.0,
        surface: Surface::default(),
        color: [230, 120, 110],
        name: None,
        skin: None,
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
    // A quaternion that is normalised but for rounding keeps its bits.
    let length = if (length - 1.0).abs() < 1e-4 { 1.0 } else { length };
    let rotation = Quat::from([qx, qy, qz, qw].map(|part| part / length));
    let pose = Pose { position: Vec3::new(x, y, z), rotation };
    Ok(Motion { pose, velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO, energy: 0.0 })
}

/// Whether the actor is a large static box whose top is at y = 0.
fn is_ground(actor: &Actor, motion: &Motion) -> bool {
    let Shape::Cuboid { half_extents: [x, y, z] } = actor.shape else { return false };
    let is_level = motion.pose.position.y == -y && motion.pose.rotation.v == Vec3::ZERO;
    actor.kind == BodyKind::Static && is_level && x.min(z) >= super::write::MIN_GROUND_HALF_EXTENT
}
