//! A recording as the player reads it.
//!
//! A clip is the keyframes of each body in turn, a JSON header, and the header's length in four
//! bytes, so it can be streamed. A keyframe is a quantised position and quaternion. Each component
//! is stored as its residual from a linear prediction, which is nearly 0 in flight and at rest.

use std::collections::BTreeMap;
use std::io::Write;

use kuzure_core::frames::{PaintTable, Track};
use kuzure_core::math::Pose;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::{Primitive, bounds};
use serde_json::{Value, json};

use super::clip_skins;
use crate::camera::View;
use crate::drawable::{Geometry, half_extents};
use crate::error::Error;
use crate::shot::Shot;
use crate::tuning::{POSITION_STEPS, ROTATION_STEPS, SKIN_PRECISION};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Material {
    color: [u8; 3],
    translucent: bool,
}

pub fn write(out: &mut dyn Write, shot: &Shot, progress: &dyn Progress) -> Result<(), Error> {
    let position_step =
        (shot.typical_size / POSITION_STEPS[0]).min(shot.view.half_height() / POSITION_STEPS[1]);
    let position_step = f64::from(position_step).max(1e-6);
    let paints = PaintTable::of(shot.recording);
    let position_step = position_step / if paints.paints.is_empty() { 1.0 } else { SKIN_PRECISION };
    let (tracks, mut bodies) = (shot.recording.tracks(), Vec::new());
    for (actor, track) in tracks.iter().enumerate() {
        report_progress(progress, "writing the player", actor, tracks.len())?;
        let poses = shot.poses(track);
        let first = poses.iter().take_while(|pose| pose.is_none()).count();
        let present = poses[first..].iter().map_while(|&pose| pose);
        let length = f64::from(bounds(&track.actor().shape, &Pose::IDENTITY).size().length());
        let rotation_steps = (length / position_step).clamp(ROTATION_STEPS[0], ROTATION_STEPS[1]);
        let mut steps: Vec<_> =
            present.map(|pose| quantise(pose, position_step, rotation_steps)).collect();
        let end = first + steps.len();
        while matches!(steps[..], [.., before, last] if before == last) {
            steps.pop();
        }
        out.write_all(&encode_keys(&steps))?;
        let color = track.actor().color;
        let part_list = match &track.actor().skin {
            Some(skin) => clip_skins::parts_json(skin, &paints),
            None => parts_json(shot, actor, track),
        };
        bodies.push(
            json!({"color": color, "parts": part_list, "from": first, "to": end, "keys": steps.len()}),
        );
    }
    let header = json!({
        "fps": shot.options.fps,
        "frames": shot.frames,
        "moveStep": position_step,
        "stage": stage_json(shot, &paints),
        "bodies": bodies,
    })
    .to_string();
    out.write_all(header.as_bytes())?;
    Ok(out.write_all(&(header.len() as u32).to_le_bytes())?)
}

fn stage_json(shot: &Shot, paints: &PaintTable) -> Value {
    let camera = |view: View| {
        json!({
            "target": view.target(),
            "distance": view.distance,
            "azimuth": view.azimuth,
            "elevation": view.elevation,
            "fov": view.fov(),
            "aspect": view.aspect,
        })
    };
    let moving_frames = if shot.last_view.is_some() { shot.frames } else { 0 };
    let path = (0..moving_frames).map(|frame| camera(shot.view_at(frame as f64)));
    let backdrop = shot.options.backdrop;
    json!({
        "camera": camera(shot.view),
        "path": Vec::from_iter(path),
        "fog": shot.options.dolly.map(|dolly| dolly.reach),
        "ground": shot.has_ground(),
        "grid": if backdrop.has_grid() { shot.grid_spacing() } else { 0.0 },
        "transparent": shot.options.transparent,
        "backdrop": backdrop.color(),
        "floor": backdrop.floor_color(),
        "shadow": backdrop.shadow,
        "textures": clip_skins::textures_json(shot, paints),
        "sun": shot.sun().to_array(),
    })
}

fn parts_json(shot: &Shot, actor: usize, track: &Track) -> Value {
    let entry = |kind: &str, half: [f32; 3], material: Material| {
        let mut entry = json!({"form": kind, "half": half});
        if material.translucent {
            entry["glass"] = true.into();
        }
        if material.color != track.actor().color {
            entry["color"] = json!(material.color);
        }
        entry
    };
    let (mut entries, mut meshes) = (Vec::new(), BTreeMap::<_, Vec<f32>>::new());
    for part in shot.drawables.of(actor) {
        let material =
            Material { color: part.color, translucent: shot.translucent.contains(&part.id) };
        let kind = match (part.geometry, part.primitive) {
            (Geometry::Triangle(corners), _) => {
                let corners = corners.map(|corner| part.pose.transform(corner).to_array());
                meshes.entry(material).or_default().extend(corners.as_flattened());
                continue;
            }
            (Geometry::Primitive, Primitive::Cuboid(_)) => "box",
            (Geometry::Primitive, Primitive::Sphere(_)) => "ball",
            (Geometry::Skin, _) => continue,
            (Geometry::Cylinder, _) => "cylinder",
            (Geometry::Capsule, _) => "capsule",
        };
        let mut entry = entry(kind, half_extents(part.primitive).to_array(), material);
        if part.pose != Pose::IDENTITY {
            entry["position"] = json!(part.pose.position.to_array());
            entry["rotation"] = json!(<[f32; 4]>::from(part.pose.rotation));
        }
        entries.push(entry);
    }
    for (material, corners) in meshes {
        let mut entry = entry("mesh", [1.0; 3], material);
        entry["corners"] = json!(corners);
        entries.push(entry);
    }
    entries.into()
}

fn quantise(pose: Pose, position_step: f64, rotation_steps: f64) -> [i64; 7] {
    let [x, y, z] = pose.position.to_f64().to_array().map(|part| part / position_step);
    let [a, b, c, d] = <[f32; 4]>::from(pose.rotation).map(|part| f64::from(part) * rotation_steps);
    [x, y, z, a, b, c, d].map(|steps| steps.round() as i64)
}

/// Encodes keyframes component by component, each residual as a zigzag LEB128 varint.
fn encode_keys(keys: &[[i64; 7]]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(8 * keys.len());
    for component in 0..7 {
        let (mut last, mut slope) = (0, 0);
        for (index, key) in keys.iter().enumerate() {
            let residual = key[component] - (last + slope);
            (last, slope) = (key[component], if index == 0 { 0 } else { slope + residual });
            let mut zigzag = ((residual << 1) ^ (residual >> 63)) as u64;
            while zigzag >= 128 {
                bytes.push(zigzag as u8 | 128);
                zigzag >>= 7;
            }
            bytes.push(zigzag as u8);
        }
    }
    bytes
}
