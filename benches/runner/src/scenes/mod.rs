//! The scenes, made by code or read from files.

mod large;
mod model;
pub mod stacks;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use bench_harness::{Body, Joint, Scene};

/// A built-in scene by its name, or a scene or a model by its path, with a name for the table.
/// After `*` comes a number of copies, side by side.
pub fn load(source: &str) -> Result<(String, Scene)> {
    if let Some((one, copies)) = source.rsplit_once('*') {
        let copies = copies.parse().with_context(|| format!("{source}: no number after `*`"))?;
        let (name, scene) = load(one)?;
        return Ok((format!("{name} × {copies}"), side_by_side(&scene, copies)));
    }
    if let Some((name, recipe)) = large::ALL.iter().find(|(name, _)| *name == source) {
        return Ok(((*name).to_owned(), recipe()));
    }
    let path = Path::new(source);
    let scene = match path.extension() {
        Some(json) if json == "json" => Scene::from_json(&fs::read_to_string(path)?),
        None if source != "castle" => {
            let names = large::ALL.map(|(name, _)| name).join(", ");
            bail!("unknown scene `{source}`; give a .json file, a model, castle, or: {names}");
        }
        _ => model::wreck(source),
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok((name, scene.with_context(|| source.to_owned())?))
}

fn side_by_side(scene: &Scene, copies: u16) -> Scene {
    /// In m: room for whatever topples.
    const GAP: f32 = 10.0;

    let reach = scene.bodies.iter().map(|body| body.position[2].abs()).fold(0.0, f32::max);
    let mut all = Scene { bodies: Vec::new(), joints: Vec::new(), ..scene.clone() };
    for copy in 0..copies {
        let by = (2.0 * reach + GAP) * (f32::from(copy) - 0.5 * f32::from(copies - 1));
        let (moved, first) = (|[x, y, z]: [f32; 3]| [x, y, z + by], all.bodies.len());
        let body = |body: &Body| Body { position: moved(body.position), ..body.clone() };
        let joint = |&Joint::Ball { bodies, anchor }: &Joint| Joint::Ball {
            bodies: bodies.map(|index| first + index),
            anchor: moved(anchor),
        };
        all.bodies.extend(scene.bodies.iter().map(body));
        all.joints.extend(scene.joints.iter().map(joint));
    }
    all
}

/// The world of every built-in scene. Sleep is off, or a scene at rest would cost nothing.
pub fn on_the_ground(bodies: Vec<Body>) -> Scene {
    Scene { gravity: [0.0, -10.0, 0.0], sleep: false, bodies, ..Scene::default() }
}

/// A cube of 1 m.
fn cube(position: [f32; 3]) -> Body {
    Body::cuboid([0.5; 3], position)
}
