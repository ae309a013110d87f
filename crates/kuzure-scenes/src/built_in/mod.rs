//! The built-in scenes.
//!
//! They draw from `fastrand` directly: its `f32` keeps more bits than core's `Rng`, and a seed must
//! go on giving the same scene.

mod castle;
mod machines;
mod motion;
mod stacks;

use kuzure_core::progress::Progress;
use kuzure_core::shape::{BodyKind, Shape};
use kuzure_files::scene::{BodySpec, SceneSpec};
use kuzure_files::{FileError, words};
use kuzure_voxel::Model;

use crate::Error;
use crate::scene::{BaseScene, BuildOptions};

/// An entry in the catalogue of built-in scenes.
pub struct BuiltIn {
    /// The name that users give.
    pub name: &'static str,
    /// One line for the command's help.
    pub description: &'static str,
    generator: Generator,
}

enum Generator {
    /// The default number of pieces, and a function of the number of pieces and the seed.
    Bodies(usize, fn(usize, u64) -> SceneSpec),
    Castle,
}

const fn entry(name: &'static str, description: &'static str, generator: Generator) -> BuiltIn {
    BuiltIn { name, description, generator }
}

/// Every built-in scene.
pub static ALL: [BuiltIn; 12] = [
    entry("tower", "20 cubes, one on another", Generator::Bodies(20, stacks::tower)),
    entry(
        "pyramid",
        "a wall of 210 cubes, 20 at the base",
        Generator::Bodies(210, stacks::pyramid),
    ),
    entry("pile", "200 boxes tumble into a heap", Generator::Bodies(200, motion::pile)),
    entry(
        "dominoes",
        "a spiral of 80, the first one falling",
        Generator::Bodies(80, motion::dominoes),
    ),
    entry("castle", "3,000 loose bricks, made for the ball", Generator::Castle),
    entry("jenga", "54 wooden blocks at real size", Generator::Bodies(54, stacks::jenga)),
    entry("arch", "a dry stone arch on two piers", Generator::Bodies(17, stacks::arch)),
    entry(
        "overhang",
        "10 planks jut out by the harmonic series",
        Generator::Bodies(10, stacks::overhang),
    ),
    entry(
        "cradle",
        "Newton's cradle: 5 elastic balls on a rail",
        Generator::Bodies(5, motion::cradle),
    ),
    entry(
        "wrecker",
        "a ball on a chain swings into a tower of 144 bricks",
        Generator::Bodies(144, machines::wrecker),
    ),
    entry(
        "bridge",
        "a rope bridge of 20 planks breaks under a boulder",
        Generator::Bodies(20, machines::bridge),
    ),
    entry(
        "cart",
        "a sprung cart takes 12 stones over a height field",
        Generator::Bodies(12, machines::cart),
    ),
];

/// The scene of a name, ignoring case. The error suggests a similar name.
pub fn find(name: &str) -> Result<&'static BuiltIn, FileError> {
    ALL.iter().find(|entry| words::same(name, entry.name)).ok_or_else(|| {
        let advice = words::advice(name, &ALL.each_ref().map(|entry| entry.name));
        FileError::new(name, format!("there is no such file or built-in scene; {advice}"))
    })
}

impl BuiltIn {
    /// Generates the scene.
    pub fn build(
        &self,
        options: &BuildOptions,
        progress: &dyn Progress,
    ) -> Result<BaseScene, Error> {
        match self.generator {
            Generator::Bodies(default_pieces, generate) => {
                let spec = generate(options.pieces.unwrap_or(default_pieces), options.seed);
                Ok(BaseScene { uses_piece_count: true, ..spec.into() })
            }
            Generator::Castle => {
                let mut scene = BaseScene::from_model(&castle(), options, progress)?;
                vary_brightness(&mut scene.spec.bodies, options.seed);
                Ok(scene)
            }
        }
    }
}

/// The castle as a voxel model.
pub fn castle() -> Model {
    Model { format: "built-in".into(), ..Model::unscaled(castle::grid()) }
}

fn scene(seconds: f32, bodies: impl IntoIterator<Item = BodySpec>) -> SceneSpec {
    SceneSpec { seconds, bodies: bodies.into_iter().collect(), ..SceneSpec::default() }
}

fn block(half_extents: [f32; 3], position: [f32; 3], color: [u8; 3]) -> BodySpec {
    BodySpec { color: Some(color), ..BodySpec::new(Shape::cuboid(half_extents), position) }
}

/// A static grey block.
fn static_block(half_extents: [f32; 3], position: [f32; 3]) -> BodySpec {
    BodySpec { kind: BodyKind::Static, ..block(half_extents, position, [132, 138, 150]) }
}

/// Colour `index` of `count` on a gradient from coral through yellow, green and blue to violet.
fn gradient(index: usize, count: usize) -> [u8; 3] {
    const STOPS: [[u8; 3]; 5] =
        [[232, 96, 84], [242, 184, 72], [116, 196, 104], [76, 160, 224], [156, 112, 216]];
    let position = index as f32 / (count.max(2) - 1) as f32 * 4.0;
    let stop = (position as usize).min(3);
    let [from, to] = [STOPS[stop], STOPS[stop + 1]].map(|color| color.map(f32::from));
    [0, 1, 2].map(|channel| {
        (from[channel] + (to[channel] - from[channel]) * (position - stop as f32)) as u8
    })
}

/// Makes each body a little lighter or darker, at random.
fn vary_brightness(bodies: &mut [BodySpec], seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for color in bodies.iter_mut().filter_map(|body| body.color.as_mut()) {
        let shade = 0.88 + 0.18 * random.f32();
        *color = color.map(|channel| (f32::from(channel) * shade) as u8);
    }
}
