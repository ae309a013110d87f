//! A recording as the player reads it.
//!
//! A clip is the keys of each body in turn, some JSON, and the length of that in four bytes. In this
//! order it is written as it is made. A key is a position and a quaternion in whole steps. Each number
//! is stored as its difference from a straight line through the two keys before, which is nearly 0 in
//! flight and at rest.

use std::collections::BTreeMap;
use std::io::Write;

use kuzure_core::frames::Track;
use kuzure_core::math::Pose;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::{Primitive, bounds};
use serde_json::{Value, json};

use crate::error::Error;
use crate::look;
use crate::shot::Shot;
use crate::solids::{Form, half_extents};

/// The least steps of position in a typical body's length, and in half of the picture's height.
const MOVE_STEPS: [f32; 2] = [128.0, 2048.0];
/// The least and most steps in a quaternion's part from 0 to 1. Larger bodies get more, and the
/// player takes quaternions of any length.
const TURN_STEPS: [f64; 2] = [256.0, 32768.0];

pub fn write(out: &mut dyn Write, shot: &Shot, progress: &dyn Progress) -> Result<(), Error> {
    let move_step = (shot.grain / MOVE_STEPS[0]).min(shot.view.reach() / MOVE_STEPS[1]);
    let move_step = f64::from(move_step).max(1e-6);
    let (tracks, mut bodies) = (shot.recording.tracks(), Vec::new());
    for (actor, track) in tracks.iter().enumerate() {
        report_progress(progress, "writing the player", actor, tracks.len())?;
        let poses = shot.poses(track);
        let first = poses.iter().take_while(|pose| pose.is_none()).count();
        let present = poses[first..].iter().map_while(|&pose| pose);
        let length = f64::from(bounds(&track.actor().shape, &Pose::IDENTITY).size().length());
        let turn_steps = (length / move_step).clamp(TURN_STEPS[0], TURN_STEPS[1]);
        let mut steps: Vec<_> = present.map(|pose| in_steps(pose, move_step, turn_steps)).collect();
        let end = first + steps.len();
        while matches!(steps[..], [.., before, last] if before == last) {
            steps.pop();
        }
        out.write_all(&pack(&steps))?;
        let (color, parts) = (track.actor().color, parts(shot, actor, track));
        bodies.push(
            json!({"color": color, "parts": parts, "from": first, "to": end, "keys": steps.len()}),
        );
    }
    let head = json!({
        "fps": shot.options.fps,
        "frames": shot.frames,
        "moveStep": move_step,
        "stage": stage(shot),
        "bodies": bodies,
    })
    .to_string();
    out.write_all(head.as_bytes())?;
    Ok(out.write_all(&(head.len() as u32).to_le_bytes())?)
}

fn stage(shot: &Shot) -> Value {
    let view = shot.view;
    json!({
        "camera": {
            "target": view.target(),
            "distance": view.distance,
            "azimuth": view.azimuth,
            "elevation": view.elevation,
            "fov": view.fov(),
            "aspect": view.aspect,
        },
        "ground": shot.has_ground(),
        "grid": shot.grid(),
        "transparent": shot.options.transparent,
        "backdrop": look::BACKDROP,
        "sun": shot.sun().to_array(),
    })
}

fn parts(shot: &Shot, actor: usize, track: &Track) -> Value {
    let entry = |form: &str, half: [f32; 3], (color, glass): ([u8; 3], bool)| {
        let mut entry = json!({"form": form, "half": half});
        if glass {
            entry["glass"] = true.into();
        }
        if color != track.actor().color {
            entry["color"] = json!(color);
        }
        entry
    };
    let (mut entries, mut sheets) = (Vec::new(), BTreeMap::<_, Vec<f32>>::new());
    for part in shot.parts.of(actor) {
        let finish = (part.color, shot.glass.contains(&part.id));
        let form = match (part.form, part.primitive) {
            (Form::Triangle(corners), _) => {
                let corners = corners.map(|corner| part.pose.transform(corner).to_array());
                sheets.entry(finish).or_default().extend(corners.as_flattened());
                continue;
            }
            (Form::Whole, Primitive::Cuboid(_)) => "box",
            (Form::Whole, Primitive::Sphere(_)) => "ball",
            (Form::Cylinder, _) => "cylinder",
            (Form::Capsule, _) => "capsule",
        };
        let mut entry = entry(form, half_extents(part.primitive).to_array(), finish);
        if part.pose != Pose::IDENTITY {
            entry["position"] = json!(part.pose.position.to_array());
            entry["rotation"] = json!(<[f32; 4]>::from(part.pose.rotation));
        }
        entries.push(entry);
    }
    for (finish, corners) in sheets {
        let mut entry = entry("mesh", [1.0; 3], finish);
        entry["corners"] = json!(corners);
        entries.push(entry);
    }
    entries.into()
}

fn in_steps(pose: Pose, move_step: f64, turn_steps: f64) -> [i64; 7] {
    let [x, y, z] = pose.position.to_f64().to_array().map(|part| part / move_step);
    let [a, b, c, d] = <[f32; 4]>::from(pose.rotation).map(|part| f64::from(part) * turn_steps);
    [x, y, z, a, b, c, d].map(|steps| steps.round() as i64)
}

/// All of the keys' first numbers, then all the second, and so on. Each difference has
/// its sign in its lowest bit and takes seven bits a byte, the lowest first.
fn pack(keys: &[[i64; 7]]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(8 * keys.len());
    for part in 0..7 {
        let (mut last, mut speed) = (0, 0);
        for (index, key) in keys.iter().enumerate() {
            let surprise = key[part] - (last + speed);
            (last, speed) = (key[part], if index == 0 { 0 } else { speed + surprise });
            let mut rest = ((surprise << 1) ^ (surprise >> 63)) as u64;
            while rest >= 128 {
                bytes.push(rest as u8 | 128);
                rest >>= 7;
            }
            bytes.push(rest as u8);
        }
    }
    bytes
}
