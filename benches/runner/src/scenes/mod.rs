//! The scenes, made by code or read from files.

mod large;
pub mod stacks;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use bench_harness::{Body, Scene};

/// A built-in scene by its name or a scene file by its path, with a name for the table.
pub fn load(source: &str) -> Result<(String, Scene)> {
    if let Some((name, bodies)) = large::ALL.iter().find(|(name, _)| *name == source) {
        return Ok(((*name).to_owned(), on_the_ground(bodies())));
    }
    let path = Path::new(source);
    if path.extension().is_none_or(|extension| extension != "json") {
        let names = large::ALL.map(|(name, _)| name).join(", ");
        bail!("unknown scene `{source}`; give a .json file or one of: {names}");
    }
    let text = fs::read_to_string(path).with_context(|| source.to_owned())?;
    let scene = Scene::from_json(&text).with_context(|| source.to_owned())?;
    Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), scene))
}

/// The world of every built-in scene. Sleep is off, or a scene at rest would cost nothing.
pub fn on_the_ground(bodies: Vec<Body>) -> Scene {
    Scene { gravity: [0.0, -10.0, 0.0], sleep: false, bodies, ..Scene::default() }
}

/// A cube of 1 m.
fn cube(position: [f32; 3]) -> Body {
    Body::cuboid([0.5; 3], position)
}
