//! glTF files and web pages. The checks in `checks/` run them through a validator and a browser.

use std::collections::HashMap;

use kuzure_core::frames::Recording;
use kuzure_core::math::{Quat, Vec3};
use kuzure_render::{Options, Output, View, flip_book};
use serde_json::Value;

use crate::fixtures::*;

struct Glb {
    json: Value,
    buffer: Vec<u8>,
    view: View,
}

impl Glb {
    fn of(recording: &Recording, options: &Options) -> Self {
        let mut bytes = Vec::new();
        let view = run(recording, options, Output::Glb(&mut bytes)).view;
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&bytes[..4], word(8)), (&b"glTF"[..], bytes.len()));
        let json = serde_json::from_slice(&bytes[20..20 + word(12)]).unwrap();
        Self { json, buffer: bytes.get(28 + word(12)..).unwrap_or_default().into(), view }
    }

    fn entry(&self, table: &str, index: &Value) -> &Value {
        &self.json[table][index.as_u64().unwrap() as usize]
    }

    fn read<T>(&self, accessor: &Value, number: fn([u8; 4]) -> T) -> Vec<T> {
        let view = self.entry("bufferViews", &self.entry("accessors", accessor)["bufferView"]);
        let [start, length] =
            ["byteOffset", "byteLength"].map(|it| view[it].as_u64().unwrap() as usize);
        self.buffer[start..][..length].as_chunks().0.iter().copied().map(number).collect()
    }

    /// The times and values of a node's keys, if it has any.
    fn keys(&self, node: usize, path: &str) -> Option<[Vec<f32>; 2]> {
        let animation = &self.json["animations"][0];
        let mut channels = animation["channels"].as_array()?.iter();
        let channel =
            channels.find(|it| it["target"]["node"] == node && it["target"]["path"] == path)?;
        let sampler = &animation["samplers"][channel["sampler"].as_u64()? as usize];
        Some(["input", "output"].map(|end| self.read(&sampler[end], f32::from_le_bytes)))
    }
}

#[test]
fn a_node_follows_its_body_at_the_frame_rate() {
    let glb = Glb::of(&mixed_scene(1.0), &Options { fps: 24.0, ..Options::default() });
    let [times, places] = glb.keys(0, "translation").unwrap();
    assert_eq!(times.len(), 25);
    for (frame, (time, place)) in times.iter().zip(places.chunks(3)).enumerate() {
        assert!((time - frame as f32 / 24.0).abs() < 1e-6);
        assert!((place[0] - (3.0 * time - 2.0)).abs() < 1e-4);
    }
    assert!(glb.keys(1, "translation").is_none(), "what keeps still needs no keys");
}

#[test]
fn a_node_has_no_size_while_its_body_is_absent() {
    let glb = Glb::of(&mixed_scene(1.0), &Options { fps: 10.0, ..Options::default() });
    let [times, scales] = glb.keys(3, "scale").unwrap();
    let at = |time: f32| scales[3 * (times.partition_point(|&key| key <= time) - 1)];
    assert_eq!([0.0, 0.25, 0.35, 0.55, 0.65, 1.0].map(at), [0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_node_that_is_scaled_to_zero_has_rotation_keys_even_if_it_never_turns() {
    let glb = Glb::of(&mixed_scene(1.0), &Options::default());
    let [times, rotations] = glb.keys(3, "rotation").unwrap();
    assert_eq!((times, rotations), (vec![0.0, 1.0], [0.0, 0.0, 0.0, 1.0].repeat(2)));
    assert!(glb.keys(1, "rotation").is_none());
}

#[test]
fn meshes_are_closed_and_have_the_volume_of_their_shapes() {
    let glb = Glb::of(&mixed_scene(0.0), &Options::default());
    for (node, expected) in [(0, 1.0), (1, std::f32::consts::PI / 6.0)] {
        let mesh = &glb.entry("meshes", &glb.json["nodes"][node]["mesh"])["primitives"][0];
        let points = glb.read(&mesh["attributes"]["POSITION"], f32::from_le_bytes);
        let (mut volume, mut edges) = (0.0, HashMap::new());
        for corners in glb.read(&mesh["indices"], u32::from_le_bytes).as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|at| Vec3::from(points.as_chunks::<3>().0[at as usize]));
            volume += a.dot(b.cross(c)) / 6.0;
            for edge in [[a, b], [b, c], [c, a]] {
                let [from, to] = edge.map(|end| end.to_array().map(|it| (it * 1e4).round() as i32));
                *edges.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
            }
        }
        assert!((volume / expected - 1.0).abs() < 0.03, "{volume}");
        assert!(edges.values().all(|&balance| balance == 0));
    }
}

#[test]
fn the_gltf_camera_is_that_of_the_pictures() {
    let glb = Glb::of(&mixed_scene(0.0), &small("70,30"));
    let node = glb.json["nodes"].as_array().unwrap().iter().find(|it| it["camera"] == 0).unwrap();
    let rotation: [f32; 4] = serde_json::from_value(node["rotation"].clone()).unwrap();
    let eye: [f32; 3] = serde_json::from_value(node["translation"].clone()).unwrap();
    let up = (glb.json["cameras"][0]["perspective"]["yfov"].as_f64().unwrap() as f32 / 2.0).tan();
    let top = Vec3::from(eye) + Quat::from(rotation).rotate(Vec3::new(0.0, up, -1.0));
    let [x, y] = glb.view.project(top.into()).unwrap();
    assert!((x - 0.5).abs() < 1e-4 && y.abs() < 1e-4);
}

#[test]
fn names_stay_text() {
    let name = "</title></script><b x=\"{{clip}}\">崩れ\\";
    let mut named = cuboid_at([0.5; 3], [0.0; 3]);
    named.actor.name = Some(name.into());
    let (recording, options) =
        (record(0.0, &[named]), Options { title: name.into(), ..small("auto") });
    assert_eq!(Glb::of(&recording, &options).json["nodes"][0]["name"], name);

    let mut player = Vec::new();
    run(&recording, &options, Output::Html(&mut player));
    let book = flip_book(name, &[name, "a #1.png"], 12.0);
    assert!(book.contains("src=\"a%20%231.png\""));
    for page in [String::from_utf8(player).unwrap(), book] {
        assert!(!page.contains("<b x") && page.contains("&#34;{{clip}}&#34;&#62;崩れ"));
    }
}

#[test]
fn a_group_has_a_parent_node_and_a_material_of_its_own() {
    let actors = ["filler/0", "loose", "filler/2"].map(|name| {
        let mut scripted = cuboid_at([0.5; 3], [0.0; 3]);
        scripted.actor.name = Some(name.into());
        scripted
    });
    let glb = Glb::of(&record(0.0, &actors), &Options::default());
    let material = |node: usize| {
        let mesh = glb.entry("meshes", &glb.json["nodes"][node]["mesh"]);
        &glb.entry("materials", &mesh["primitives"][0]["material"])["name"]
    };
    assert_eq!([0, 1, 2].map(material), ["filler #dc2828", "#dc2828", "filler #dc2828"]);
    assert_eq!(glb.json["nodes"][5], serde_json::json!({"name": "filler", "children": [0, 2]}));
    assert_eq!(glb.json["scenes"][0]["nodes"], serde_json::json!([1, 3, 4, 5]));
}
