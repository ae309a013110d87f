//! A recording as a trajectory file.

use std::fmt;
use std::io::{self, Write};

use kuzure_core::frames::{Actor, Dolly, Recording, Track};
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::{self, BodyKind, Shape};

use super::ViewHints;

/// The smallest half extent of the ground's box, in metres.
pub(super) const MIN_GROUND_HALF_EXTENT: f32 = 100.0;

/// Writes a recording. The ground comes last, as a static box that is larger than all the motion.
pub fn write(
    recording: &Recording,
    hints: &ViewHints,
    out: &mut dyn Write,
    progress: &dyn Progress,
) -> io::Result<()> {
    let (header, tracks) = (recording.header(), recording.tracks());
    let ground = header.ground.map(|surface| {
        let half = (2.0 * max_extent(recording)).ceil().max(MIN_GROUND_HALF_EXTENT);
        let shape = Shape::cuboid([half; 3]);
        let actor = Actor {
            shape,
            kind: BodyKind::Static,
            mass: 0.0,
            surface,
            color: [128; 3],
            name: Some("ground".into()),
            skin: None,
        };
        (actor, Pose { position: Vec3::new(0.0, -half, 0.0), ..Pose::IDENTITY })
    });

    let (dt, gravity) = (header.dt, header.gravity.to_array());
    write!(out, r#"{{"format":"kuzure-trajectory","version":1,"dt":{dt},"gravity":{gravity:?},"#)?;
    for (key, _) in [("planar", header.planar), ("ruin", hints.ruin), ("printed", hints.is_printed)]
        .iter()
        .filter(|it| it.1)
    {
        write!(out, r#""{key}":true,"#)?;
    }
    if let Some(camera) = &hints.camera {
        write!(out, r#""camera":{},"#, serde_json::to_string(camera)?)?;
    }
    if let Some(Dolly { speed, reach: [ahead, behind] }) = hints.dolly {
        write!(out, r#""dolly":[{speed},{},{behind}],"#, -ahead)?;
    }
    super::skins::write(recording, out)?;
    write!(out, "\n\"bodies\":")?;
    let actors = tracks.iter().map(Track::actor).chain(ground.iter().map(|(actor, _)| actor));
    list(out, ",\n", actors, write_actor)?;
    write!(out, ",\n\"frames\":")?;
    list(out, ",\n", 0..recording.frame_count(), |out, frame| {
        report_progress(progress, "writing poses", frame, recording.frame_count())
            .map_err(io::Error::other)?;
        let poses = tracks.iter().map(|track| track.at(frame).map(|motion| motion.pose));
        list(out, ",", poses.chain(ground.iter().map(|&(_, pose)| Some(pose))), |out, pose| {
            let Some(pose) = pose else { return write!(out, "null") };
            Ok(serde_json::to_writer(out, &pose_numbers(&pose))?)
        })
    })?;
    writeln!(out, "}}")
}

/// A position, then a quaternion.
pub(crate) fn pose_numbers(pose: &Pose) -> [f32; 7] {
    let ([x, y, z], [qx, qy, qz, qw]) = (pose.position.to_array(), pose.rotation.into());
    [x, y, z, qx, qy, qz, qw]
}

/// A bound on every coordinate of every body, in metres.
fn max_extent(recording: &Recording) -> f32 {
    let of_track = |track: &Track| {
        let extent = shape::bounds(&track.actor().shape, &Pose::IDENTITY);
        let motions = (0..recording.frame_count()).filter_map(|frame| track.at(frame));
        let furthest =
            motions.map(|motion| motion.pose.position.abs().max_element()).fold(0.0, f32::max);
        furthest + extent.centre().length() + extent.size().length()
    };
    recording
        .tracks()
        .iter()
        .map(of_track)
        .filter(|max_extent| *max_extent < 1e30)
        .fold(0.0, f32::max)
}

pub(super) fn list<T>(
    out: &mut dyn Write,
    separator: &str,
    items: impl Iterator<Item = T>,
    write_item: impl Fn(&mut dyn Write, T) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, item) in items.enumerate() {
        out.write_all(if index == 0 { "" } else { separator }.as_bytes())?;
        write_item(out, item)?;
    }
    out.write_all(b"]")
}

fn unknown(what: impl fmt::Debug) -> io::Error {
    io::Error::other(format!("a trajectory cannot hold {what:?}"))
}

fn write_actor(out: &mut dyn Write, actor: &Actor) -> io::Result<()> {
    let kind = match actor.kind {
        BodyKind::Dynamic => "dynamic",
        BodyKind::Static => "static",
        BodyKind::Kinematic => "kinematic",
        other => return Err(unknown(other)),
    };
    write!(out, r#"{{"kind":"{kind}","shape":"#)?;
    write_shape(out, &actor.shape)?;
    let Actor { mass, surface, color, .. } = actor;
    write!(
        out,
        r#","mass":{mass},"friction":{},"restitution":{}"#,
        surface.friction, surface.restitution
    )?;
    write_color(out, *color)?;
    if let Some(name) = &actor.name {
        write!(out, r#","name":{}"#, serde_json::to_string(name)?)?;
    }
    write!(out, "}}")
}

fn write_color(out: &mut dyn Write, [r, g, b]: [u8; 3]) -> io::Result<()> {
    write!(out, r##","color":"#{r:02x}{g:02x}{b:02x}""##)
}

/// Writes a shape as a scene file would give it.
fn write_shape(out: &mut dyn Write, shape: &Shape) -> io::Result<()> {
    match shape {
        Shape::Cuboid { half_extents } => {
            write!(out, r#"{{"type":"box","half_extents":{half_extents:?}"#)?
        }
        Shape::Sphere { radius } => write!(out, r#"{{"type":"sphere","radius":{radius}"#)?,
        Shape::Capsule { half_height, radius } => {
            write!(out, r#"{{"type":"capsule","half_height":{half_height},"radius":{radius}"#)?
        }
        Shape::Cylinder { half_height, radius } => {
            write!(out, r#"{{"type":"cylinder","half_height":{half_height},"radius":{radius}"#)?
        }
        Shape::Hull(points) => write!(out, r#"{{"type":"hull","points":{points:?}"#)?,
        Shape::Mesh(mesh) => write!(
            out,
            r#"{{"type":"mesh","vertices":{:?},"triangles":{:?}"#,
            mesh.vertices(),
            mesh.triangles()
        )?,
        Shape::HeightField(field) => {
            let rows: Vec<_> = field.heights().chunks(field.columns().max(1)).collect();
            write!(
                out,
                r#"{{"type":"height_field","heights":{rows:?},"spacing":{:?}"#,
                field.spacing()
            )?
        }
        Shape::Voxels(voxels) => {
            write!(out, r#"{{"type":"voxels","size":{},"cells":"#, voxels.size())?;
            list(out, ",", voxels.cells(), |out, ([x, y, z], weight)| {
                write!(out, "[{x},{y},{z},{weight}]")
            })?;
        }
        Shape::Compound(parts) => {
            write!(out, r#"{{"type":"compound","parts":"#)?;
            list(out, ",", parts.iter(), |out, part| {
                write!(out, r#"{{"shape":"#)?;
                write_shape(out, part.shape())?;
                part.color().map_or(Ok(()), |color| write_color(out, color))?;
                write!(
                    out,
                    r#","position":{:?},"rotation":{:?}}}"#,
                    part.position(),
                    part.rotation()
                )
            })?;
        }
        other => return Err(unknown(other)),
    }
    write!(out, "}}")
}
