//! The bricks of a voxel model, and the ball that hits them.

use anyhow::{Context, Result};
use bench_harness::{Scene, Shape};
use serde_json::json;

use crate::command::Kuzure;

/// What `kuzure run MODEL --pieces 5000 --ball` starts from, with sleep off.
pub fn wreck(model: &str) -> Result<Scene> {
    let job = ["run", model, "--pieces", "5000", "--ball", "--steps", "0"];
    let (report, trajectory) = Kuzure::build()?.record(&job)?;
    let mut bodies = Vec::new();
    for (index, state) in report["bodies"].as_array().context("no bodies")?.iter().enumerate() {
        let body = &trajectory["bodies"][index];
        let volume = match serde_json::from_value(body["shape"].clone())? {
            Shape::Box { half_extents: [x, y, z] } => 8.0 * x * y * z,
            Shape::Sphere { radius } => 4.0 / 3.0 * std::f32::consts::PI * radius.powi(3),
            _ => anyhow::bail!("body {index} is neither a brick nor a ball"),
        };
        bodies.push(json!({
            "shape": body["shape"],
            "density": body["mass"].as_f64().map(|mass| mass / f64::from(volume)),
            "friction": body["friction"],
            "restitution": body["restitution"],
            "position": state["position"],
            "rotation": state["rotation"],
            "velocity": state["velocity"],
        }));
    }
    let (gravity, dt) = (&trajectory["gravity"], &trajectory["dt"]);
    let scene = json!({"sleep": false, "gravity": gravity, "dt": dt, "bodies": bodies});
    Scene::from_json(&scene.to_string())
}
