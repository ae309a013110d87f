//! The scenes, made by code or read from files.

mod large;
mod model;
mod peers;
mod ragdolls;
pub mod stacks;

use std::fs;
use std::num::NonZeroU16;
use std::path::Path;

use anyhow::{Context, Result, bail};
use bench_harness::{Body, Joint, Scene};

/// A built-in scene's name, its default size, and the function that makes it at a size.
type Recipe = (&'static str, u16, fn(u16) -> Scene);

fn recipes() -> impl Iterator<Item = Recipe> {
    large::ALL.into_iter().chain(peers::ALL)
}

/// The names of the built-in scenes.
pub fn names() -> Vec<&'static str> {
    recipes().map(|(name, ..)| name).collect()
}

/// A built-in scene by its name, or a scene or a model by its path, with a name for the table.
/// After `:` comes a built-in scene's size. After `*` comes a number of copies, side by side.
pub fn load(source: &str) -> Result<(String, Scene)> {
    if let Some((one, copies)) = source.rsplit_once('*') {
        let copies = copies.parse().with_context(|| format!("{source}: no number after `*`"))?;
        let (name, scene) = load(one)?;
        return Ok((format!("{name} × {copies}"), side_by_side(&scene, copies)));
    }
    let (name, size) = source.split_once(':').unzip();
    if let Some((_, default, make)) = recipes().find(|it| it.0 == name.unwrap_or(source)) {
        let size = size.map(str::parse::<NonZeroU16>).transpose();
        let size = size.with_context(|| format!("{source}: no size after `:`"))?;
        return Ok((source.to_owned(), make(size.map_or(default, u16::from))));
    }
    let path = Path::new(source);
    let scene = match path.extension() {
        Some(json) if json == "json" => Scene::from_json(&fs::read_to_string(path)?),
        None if source != "castle" => {
            let names = names().join(", ");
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
        let joint = |joint: &Joint| Joint {
            bodies: joint.bodies.map(|index| first + index),
            anchor: moved(joint.anchor),
            ..*joint
        };
        all.bodies.extend(scene.bodies.iter().map(body));
        all.joints.extend(scene.joints.iter().map(joint));
    }
    all
}

/// The world of the built-in scenes. Sleep is off, or a scene at rest would cost nothing.
pub fn on_the_ground(bodies: Vec<Body>) -> Scene {
    Scene { gravity: [0.0, -10.0, 0.0], sleep: false, bodies, ..Scene::default() }
}

/// A cube of 1 m.
fn cube(position: [f32; 3]) -> Body {
    Body::cuboid([0.5; 3], position)
}
