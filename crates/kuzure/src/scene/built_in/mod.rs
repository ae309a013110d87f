//! The scenes that are made by code.

mod castle;
mod machines;
mod motion;
mod stacks;

use kuzure_core::progress::Progress;
use kuzure_files::scene::{BodySpec, SceneSpec};
use kuzure_voxel::Model;

use super::{Draft, SceneOptions, model};
use crate::{BodyKind, JobError, Shape};

pub(super) struct BuiltIn {
    pub name: &'static str,
    pub about: &'static str,
    recipe: Recipe,
}

enum Recipe {
    /// The usual number of pieces, and what makes a scene of at most so many from a seed.
    Bodies(usize, fn(usize, u64) -> SceneSpec),
    Castle,
}

const fn entry(name: &'static str, about: &'static str, recipe: Recipe) -> BuiltIn {
    BuiltIn { name, about, recipe }
}

pub(super) const ALL: [BuiltIn; 12] = [
    entry("tower", "20 cubes, one on another", Recipe::Bodies(20, stacks::tower)),
    entry("pyramid", "a wall of 210 cubes, 20 at the base", Recipe::Bodies(210, stacks::pyramid)),
    entry("pile", "200 boxes tumble into a heap", Recipe::Bodies(200, motion::pile)),
    entry(
        "dominoes",
        "a spiral of 80, the first one falling",
        Recipe::Bodies(80, motion::dominoes),
    ),
    entry("castle", "3,000 loose bricks, made for the ball", Recipe::Castle),
    entry("jenga", "54 wooden blocks at real size", Recipe::Bodies(54, stacks::jenga)),
    entry("arch", "a dry stone arch on two piers", Recipe::Bodies(17, stacks::arch)),
    entry(
        "overhang",
        "10 planks jut out by the harmonic series",
        Recipe::Bodies(10, stacks::overhang),
    ),
    entry(
        "cradle",
        "Newton's cradle: 5 elastic balls on a rail",
        Recipe::Bodies(5, motion::cradle),
    ),
    entry(
        "wrecker",
        "a ball on a chain swings into a tower of 144 bricks",
        Recipe::Bodies(144, machines::wrecker),
    ),
    entry(
        "bridge",
        "a rope bridge of 20 planks breaks under a boulder",
        Recipe::Bodies(20, machines::bridge),
    ),
    entry(
        "cart",
        "a sprung cart takes 12 stones over a height field",
        Recipe::Bodies(12, machines::cart),
    ),
];

impl BuiltIn {
    pub fn make(&self, options: &SceneOptions, progress: &dyn Progress) -> Result<Draft, JobError> {
        match self.recipe {
            Recipe::Bodies(usual, make) => {
                let spec = make(options.pieces.unwrap_or(usual), options.seed);
                Ok(Draft { counted: true, ..spec.into() })
            }
            Recipe::Castle => {
                let mut draft = model::bricks(&castle(), options, progress)?;
                weather(&mut draft.spec.bodies, options.seed);
                Ok(draft)
            }
        }
    }
}

/// The castle as a voxel model.
pub(crate) fn castle() -> Model {
    Model { format: "built-in".into(), ..Model::unscaled(castle::grid()) }
}

fn scene(seconds: f32, bodies: impl IntoIterator<Item = BodySpec>) -> SceneSpec {
    SceneSpec { seconds, bodies: bodies.into_iter().collect(), ..SceneSpec::default() }
}

fn block(half_extents: [f32; 3], position: [f32; 3], color: [u8; 3]) -> BodySpec {
    BodySpec { color: Some(color), ..BodySpec::new(Shape::cuboid(half_extents), position) }
}

/// A static block, in a quiet colour.
fn fixture(half_extents: [f32; 3], position: [f32; 3]) -> BodySpec {
    BodySpec { kind: BodyKind::Static, ..block(half_extents, position, [132, 138, 150]) }
}

/// The colour of one of `count` things, from coral through yellow, green and blue to violet.
fn spectrum(index: usize, count: usize) -> [u8; 3] {
    const STOPS: [[u8; 3]; 5] =
        [[232, 96, 84], [242, 184, 72], [116, 196, 104], [76, 160, 224], [156, 112, 216]];
    let place = index as f32 / (count.max(2) - 1) as f32 * 4.0;
    let stop = (place as usize).min(3);
    let [from, to] = [STOPS[stop], STOPS[stop + 1]].map(|color| color.map(f32::from));
    [0, 1, 2].map(|part| (from[part] + (to[part] - from[part]) * (place - stop as f32)) as u8)
}

/// Makes each body a little lighter or darker, as no two stones or planks are alike.
fn weather(bodies: &mut [BodySpec], seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for color in bodies.iter_mut().filter_map(|body| body.color.as_mut()) {
        let shade = 0.88 + 0.18 * random.f32();
        *color = color.map(|part| (f32::from(part) * shade) as u8);
    }
}
