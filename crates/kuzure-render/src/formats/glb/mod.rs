//! Binary glTF 2.0. Node `i` is actor `i`; the camera and the ground come after them.
//!
//! An actor named `group/anything` is a child of a node `group`, and shares materials only
//! within that group, so that a group can be hidden or recoloured as one.

mod document;
mod skin;

use std::collections::BTreeMap;
use std::io::Write;

use kuzure_core::frames::{Actor, PaintTable, Track};
use kuzure_core::math::Pose;
use kuzure_core::progress::{Progress, report_progress};
use serde_json::{Value, json};

use self::document::Document;
use super::mesh::Mesh;
use crate::camera::View;
use crate::error::Error;
use crate::shot::Shot;
use crate::tuning::GLTF_TRANSLUCENT_OPACITY;
use kuzure_core::srgb;

struct Builder<'a, 'out> {
    shot: &'a Shot<'a>,
    document: &'a mut Document<'out>,
    paints: PaintTable<'a>,
    /// The material of each of the paints.
    materials: Vec<usize>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

pub fn write(out: &mut dyn Write, shot: &Shot, progress: &dyn Progress) -> Result<(), Error> {
    document::write(out, &shot.options.title, |document| build(document, shot, progress))
}

fn build(document: &mut Document, shot: &Shot, progress: &dyn Progress) -> Result<(), Error> {
    let paints = PaintTable::of(shot.recording);
    let materials = skin::add_materials(document, &paints)?;
    let mut builder =
        Builder { shot, document, paints, materials, samplers: Vec::new(), channels: Vec::new() };
    let tracks = shot.recording.tracks();
    for (actor, track) in tracks.iter().enumerate() {
        report_progress(progress, "writing glTF", actor, tracks.len())?;
        builder.add_body(actor, track);
    }
    builder.add_camera();
    if shot.has_ground() && !shot.options.transparent {
        builder.add_ground();
    }
    builder.add_groups();
    let Builder { document, samplers, channels, .. } = builder;
    if !channels.is_empty() {
        let animation = json!({"name": "motion", "samplers": samplers, "channels": channels});
        document.add("animations", animation);
    }
    Ok(())
}

fn varies<const N: usize>(frames: &[[f32; N]]) -> bool {
    frames.iter().any(|value| *value != frames[0])
}

fn group(actor: &Actor) -> Option<&str> {
    Some(actor.name.as_ref()?.split_once('/')?.0)
}

impl Builder<'_, '_> {
    fn add_groups(&mut self) {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (node, track) in self.shot.recording.tracks().iter().enumerate() {
            if let Some(name) = group(track.actor()) {
                groups.entry(name).or_default().push(node);
            }
        }
        for (name, children) in groups {
            self.document.add("nodes", json!({"name": name, "children": children}));
        }
    }

    fn add_body(&mut self, actor: usize, track: &Track) {
        let poses = self.shot.poses(track);
        // While it is absent, a body waits where it will appear or where it vanished.
        let mut held = poses.iter().find_map(|&pose| pose).unwrap_or(Pose::IDENTITY);
        let (mut translations, mut rotations, mut scales) = (Vec::new(), Vec::new(), Vec::new());
        for pose in poses {
            held = pose.unwrap_or(held);
            translations.push(held.position.to_array());
            rotations.push(<[f32; 4]>::from(held.rotation).map(|part| part.clamp(-1.0, 1.0)));
            scales.push([f32::from(pose.is_some()); 3]);
        }
        let name = track.actor().name.clone().unwrap_or_else(|| format!("body {actor}"));
        let poster_frame =
            (self.shot.options.poster / self.shot.options.speed * self.shot.options.fps - 1e-3)
                .ceil() as usize;
        let poster_frame = poster_frame.min(translations.len() - 1);
        let mut node = json!({"name": name, "translation": translations[poster_frame], "rotation": rotations[poster_frame], "scale": scales[poster_frame]});

        let mut meshes = BTreeMap::<_, Mesh>::new();
        for part in self.shot.drawables.of(actor).filter(|_| track.actor().skin.is_none()) {
            meshes
                .entry((self.shot.translucent.contains(&part.id), part.color))
                .or_default()
                .add(&part);
        }
        let mut primitives: Vec<_> = meshes
            .iter()
            .map(|(&(is_translucent, color), mesh)| {
                self.primitive(
                    mesh,
                    group(track.actor()),
                    color,
                    if is_translucent { GLTF_TRANSLUCENT_OPACITY } else { 1.0 },
                )
            })
            .collect();
        if let Some(skin) = &track.actor().skin {
            let materials = &self.materials[self.paints.first_paint(skin)..];
            primitives = skin::primitives(self.document, skin, materials);
        }
        if !primitives.is_empty() {
            node["mesh"] = self.document.share("meshes", json!({"primitives": primitives})).into();
        }
        let node = self.document.add("nodes", node);
        let is_scaled = varies(&scales);
        if varies(&translations) {
            self.animate(node, "translation", "LINEAR", &translations);
        }
        // Godot keeps poses as matrices, in which a scale of zero erases the rotation.
        if varies(&rotations) || is_scaled {
            self.animate(node, "rotation", "LINEAR", &rotations);
        }
        if is_scaled {
            self.animate(node, "scale", "STEP", &scales);
        }
    }

    /// Adds an animation channel from a value for each frame, without the keys inside constant
    /// stretches.
    fn animate<const N: usize>(
        &mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        frames: &[[f32; N]],
    ) {
        let needed = |&frame: &usize| {
            frame == 0
                || frames.get(frame + 1) != Some(&frames[frame])
                || frames[frame - 1] != frames[frame]
        };
        let key = |frame: usize| ([(frame as f64 / self.shot.options.fps) as f32], frames[frame]);
        let (times, values): (Vec<_>, Vec<_>) = (0..frames.len()).filter(needed).map(key).unzip();
        let (input, output) = (self.document.keys(&times), self.document.keys(&values));
        let sampler = self.samplers.len();
        self.channels.push(json!({"sampler": sampler, "target": {"node": node, "path": path}}));
        self.samplers
            .push(json!({"input": input, "output": output, "interpolation": interpolation}));
    }

    fn primitive(
        &mut self,
        mesh: &Mesh,
        group: Option<&str>,
        color: [u8; 3],
        opacity: f32,
    ) -> Value {
        let [r, g, b] = srgb::to_linear(color).to_array().map(|part| part.min(1.0));
        let hex = format!("#{:02x}{:02x}{:02x}", color[0], color[1], color[2]);
        let material = json!({
            "name": group.map(|group| format!("{group} {hex}")).unwrap_or(hex),
            "doubleSided": mesh.two_sided,
            "alphaMode": if opacity < 1.0 { "BLEND" } else { "OPAQUE" },
            "pbrMetallicRoughness":
                {"baseColorFactor": [r, g, b, opacity], "metallicFactor": 0, "roughnessFactor": 0.7},
        });
        let mut attributes = json!({
            "POSITION": self.document.attribute(&mesh.positions),
            "NORMAL": self.document.attribute(&mesh.normals),
        });
        if mesh.tints.iter().any(|&tint| tint != [1.0; 3]) {
            attributes["COLOR_0"] = self.document.attribute(&mesh.tints).into();
        }
        let indices = self.document.indices(&mesh.indices);
        let material = self.document.share("materials", material);
        json!({"attributes": attributes, "indices": indices, "material": material})
    }

    fn add_camera(&mut self) {
        let view = self.shot.view;
        let (near, far) = (0.01 * view.distance, 100.0 * view.distance);
        let perspective =
            json!({"yfov": view.fov(), "aspectRatio": view.aspect, "znear": near, "zfar": far});
        let camera = self
            .document
            .add("cameras", json!({"type": "perspective", "perspective": perspective}));
        let rotation = <[f32; 4]>::from(view.rotation());
        let node = json!({"name": "camera", "camera": camera, "translation": view.eye(), "rotation": rotation});
        let node = self.document.add("nodes", node);
        if self.shot.last_view.is_some() {
            // glTF cannot animate a field of view, so the camera keeps its first one.
            let pose = |frame| {
                let now = self.shot.view_at(frame as f64);
                let now = View { distance: now.half_height() / view.tan_half_fov, ..now };
                (now.eye(), <[f32; 4]>::from(now.rotation()))
            };
            let (eyes, rotations): (Vec<_>, Vec<_>) = (0..self.shot.frames).map(pose).unzip();
            self.animate(node, "translation", "LINEAR", &eyes);
            self.animate(node, "rotation", "LINEAR", &rotations);
        }
    }

    fn add_ground(&mut self) {
        let view = self.shot.view;
        let ground = self.primitive(
            &Mesh::ground_quad(40.0 * view.distance),
            Some("ground"),
            self.shot.options.backdrop.floor_color(),
            1.0,
        );
        let mesh = self.document.share("meshes", json!({"primitives": [ground]}));
        let centre = [view.target.x, 0.0, view.target.z];
        self.document.add("nodes", json!({"name": "ground", "mesh": mesh, "translation": centre}));
    }
}
