//! The playground's building, with its debris and its earlier selves. A block's tag is its colour.

use std::collections::{BTreeSet, HashMap, VecDeque};

use kuzure::{
    Block, Body, Debris, DebrisSettings, Filter, Model, ModelOptions, Settings, Shape, Solver,
    Structure, World,
};
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::structure::judge;
use super::triple;
use super::world::pose;
use crate::watched;

const DT: f32 = 1.0 / 60.0;
const UNDO_DEPTH: usize = 20;
/// The most blocks that a page can draw and break while it is being watched.
const MAX_BLOCKS: usize = 200_000;
const MAX_BODIES: usize = 700;
/// The work of a step: about 10 ms.
const BUDGET: u64 = 1_500_000;
/// The ball's radius over the building's length, its mass over the building's, and its speed over that
/// of a fall through half that length.
const BALL: [f32; 3] = [0.07, 0.12, 2.0];

/// What stands for a utilisation where a block floats, and where it is not known.
const FLOATING: f32 = -1.0;
const UNKNOWN: f32 = -2.0;

type Cell = [i32; 3];

#[derive(Clone)]
struct Moment {
    structure: Structure,
    world: World,
    debris: Debris,
}

#[wasm_bindgen]
pub struct Site {
    now: Moment,
    earlier: VecDeque<Moment>,
    shares: HashMap<Cell, f32>,
    origin: Cell,
    size: [u32; 3],
    voxel_size: f32,
    mass: f32,
    has_changed: bool,
}

#[wasm_bindgen]
impl Site {
    /// Without bytes, it is the built-in castle.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, bytes: Option<Vec<u8>>) -> Result<Self, JsError> {
        let model = match bytes {
            Some(bytes) => Model::parse(name, &bytes, &ModelOptions::default())?,
            None => Model::castle(&ModelOptions::default())?,
        };
        let info = model.info();
        if info.blocks - info.liquid > MAX_BLOCKS {
            let cause = format!(
                "{name} has over {MAX_BLOCKS} blocks, the most for a page; use the kuzure command"
            );
            return Err(JsError::new(&cause));
        }
        let middle = |axis: usize| info.origin[axis] + info.size[axis] as i32 / 2;
        let (origin, mut structure) =
            ([middle(0), info.ground_level, middle(2)], Structure::new(model.settings())?);
        for (cell, color, block) in model.voxels() {
            if let Some(block) = block.filter(|_| cell[1] >= info.ground_level) {
                structure.place(cell, block.tagged(packed(color)))?;
            }
        }
        let settings = DebrisSettings::default().origin(origin).rest(None).budget(BUDGET);
        let shards =
            settings.max_bodies(MAX_BODIES).shard_size(1 + structure.len() / (3 * MAX_BODIES));
        let world = World::new(Settings::default().solver(Solver::Soft))?;
        Ok(Self {
            now: Moment { structure, world, debris: Debris::new(shards)? },
            earlier: VecDeque::new(),
            shares: HashMap::new(),
            origin,
            size: info.size,
            voxel_size: info.voxel_size as f32,
            mass: info.mass as f32,
            has_changed: true,
        })
    }

    /// Its size in metres, and the edge of a block.
    pub fn extent(&self) -> Vec<f32> {
        self.size.iter().chain(&[1]).map(|&cells| cells as f32 * self.voxel_size).collect()
    }

    /// Finds the stresses of what stands, and reports on them as JSON.
    pub fn check(
        &mut self,
        diffusion: bool,
        listener: Option<js_sys::Function>,
    ) -> Result<String, JsError> {
        let structure = &self.now.structure;
        let model = Model::from_blocks(&structure.settings(), structure.blocks())?;
        let (mut report, shares) =
            watched(listener, |progress| judge(&model, diffusion, progress))?;
        let shares = shares.into_iter().map(|share| share.map_or(FLOATING, |it| it as f32));
        (self.shares, self.has_changed) =
            (structure.blocks().map(|it| it.0).zip(shares).collect(), true);
        report["blocks"] = json!(structure.len());
        report["pieces"] = json!(self.now.debris.bodies().len());
        Ok(report.to_string())
    }

    /// Keeps this moment, to come back to.
    pub fn mark(&mut self) {
        self.earlier.truncate(UNDO_DEPTH - 1);
        self.earlier.push_front(self.now.clone());
    }

    pub fn undo(&mut self) {
        if let Some(moment) = self.earlier.pop_front() {
            (self.now, self.has_changed) = (moment, true);
        }
    }

    pub fn undoable(&self) -> usize {
        self.earlier.len()
    }

    /// Places a block where a ray lands, or with no material takes one away. It says whether it did.
    pub fn edit(
        &mut self,
        origin: &[f32],
        direction: &[f32],
        material: Option<String>,
    ) -> Result<bool, JsError> {
        let Some((hit, before)) =
            self.pick(triple("origin", origin)?, triple("direction", direction)?)
        else {
            return Ok(false);
        };
        let settings = self.now.structure.settings();
        let material = material.map(|name| settings.material(&name)).transpose()?;
        if material.is_none() && self.now.structure.get(hit).is_none() {
            return Ok(false);
        }
        self.mark();
        match material.map(|it| Block::from(it).tagged(settings.color(it).map_or(0, packed))) {
            Some(block) => self.now.structure.place(before, block)?,
            None => self.now.structure.remove(hit)?,
        };
        self.has_changed = true;
        Ok(true)
    }

    /// Throws a ball along a ray, from a little before what the ray meets.
    pub fn throw(&mut self, origin: &[f32], direction: &[f32]) -> Result<(), JsError> {
        let (origin, direction) = (triple("origin", origin)?, triple("direction", direction)?);
        self.mark();
        let Moment { structure, world, debris } = &mut self.now;
        debris.step(structure, world, 0.0)?;
        let length = self.voxel_size * self.size.into_iter().fold(4, u32::max) as f32;
        let away = origin.into_iter().fold(0.0, f32::hypot);
        let hit = world.cast_ray(origin, direction, 3.0 * away, Filter::default())?;
        let (reach, speed) =
            (hit.map_or(away, |hit| hit.distance()), BALL[2] * (9.8 * length).sqrt());
        let (flight, radius) = (reach.min(length), BALL[0] * length);
        let mut start = [0, 1, 2].map(|axis| origin[axis] + direction[axis] * (reach - flight));
        let mut velocity = direction.map(|part| part * speed);
        (start[1], velocity[1]) = (start[1].max(radius), velocity[1] + 4.9 * flight / speed);
        let ball =
            Body::sphere(radius).mass((BALL[1] * self.mass).max(1e3)).at(start).velocity(velocity);
        world.add(ball.linear_damping(0.1).angular_damping(2.0))?;
        self.has_changed = true;
        Ok(())
    }

    /// Takes a step under the frame model, and says whether anything still moves.
    pub fn step(&mut self) -> Result<bool, JsError> {
        let Moment { structure, world, debris } = &mut self.now;
        let update = debris.step(structure, world, DT)?;
        self.has_changed |=
            !(update.changed.is_empty() && update.added.is_empty() && update.removed.is_empty());
        let moves = world.bodies().any(|body| body.mass() > 0.0 && !body.is_asleep());
        Ok(moves || !update.structure.solved)
    }

    /// Takes away the blocks that failed the last check, as the diffusion model does, and says whether any did.
    pub fn erode(&mut self) -> Result<bool, JsError> {
        let worst = self.shares.values().copied().fold(1.0, f32::max);
        let fails = |share: f32| share == FLOATING || share > (0.9 * worst).max(1.0);
        let failed: BTreeSet<_> =
            self.shares.iter().filter(|it| fails(*it.1)).map(|it| *it.0).collect();
        failed.iter().try_for_each(|&cell| self.now.structure.remove(cell).map(drop))?;
        Ok(!failed.is_empty())
    }

    /// If they have changed, the parts that can be seen. Each is its body, its centre, its colour, its
    /// utilisation, and its radius if it is a ball. Body 0 is the building.
    pub fn parts(&mut self) -> Option<Vec<f32>> {
        std::mem::take(&mut self.has_changed).then_some(())?;
        let (Moment { structure, world, debris }, mut parts) = (&self.now, Vec::new());
        let mut add = |body: usize, cell: Cell, from: Cell, block: Block, share: f32| {
            let [x, y, z] =
                [0, 1, 2].map(|at| ((cell[at] - from[at]) as f32 + 0.5) * self.voxel_size);
            parts.extend([body as f32, x, y, z, block.tag() as f32, share, 0.0]);
        };
        for (cell, block) in
            structure.blocks().filter(|it| shows(it.0, |at| structure.get(at).is_some()))
        {
            add(0, cell, self.origin, block, self.shares.get(&cell).copied().unwrap_or(UNKNOWN));
        }
        let mut balls = Vec::new();
        for (number, body) in (1..).zip(world.bodies().filter(|body| body.mass() > 0.0)) {
            let cells: BTreeSet<_> = debris.blocks(body.id()).map(|it| it.0).collect();
            for (cell, block) in
                debris.blocks(body.id()).filter(|it| shows(it.0, |at| cells.contains(&at)))
            {
                add(number, cell, [0; 3], block, UNKNOWN);
            }
            if let Shape::Sphere { radius } = *body.shape() {
                balls.extend([
                    number as f32,
                    0.0,
                    0.0,
                    0.0,
                    packed([58, 62, 72]) as f32,
                    UNKNOWN,
                    radius,
                ]);
            }
        }
        Some([parts, balls].concat())
    }

    pub fn poses(&self) -> Vec<f32> {
        let moving = self.now.world.bodies().filter(|body| body.mass() > 0.0).flat_map(pose);
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0].into_iter().chain(moving).collect()
    }
}

impl Site {
    /// The first cell on a ray that is a block or ground, and the one before it. The rigid world would
    /// not do, since it learns of the building only once that is let go.
    fn pick(&self, origin: [f32; 3], direction: [f32; 3]) -> Option<(Cell, Cell)> {
        let start = origin.map(|part| part / self.voxel_size);
        let mut cell = start.map(|part| part.floor() as i32);
        let far = start.into_iter().fold(0.0, f32::hypot) as u32 + self.size.iter().sum::<u32>();
        let real = |cell: Cell| [0, 1, 2].map(|axis| cell[axis] + self.origin[axis]);
        for _ in 0..4 * far {
            let exit = |at: usize| {
                let wall = cell[at] + i32::from(direction[at] >= 0.0);
                (wall as f32 - start[at]).abs() / direction[at].abs().max(1e-9)
            };
            let (axis, before) = ((0..3).min_by(|&a, &b| exit(a).total_cmp(&exit(b)))?, cell);
            cell[axis] += if direction[axis] >= 0.0 { 1 } else { -1 };
            if before[1] >= 0 && (cell[1] < 0 || self.now.structure.get(real(cell)).is_some()) {
                return Some((real(cell), real(before)));
            }
        }
        None
    }
}

fn shows([x, y, z]: Cell, is_filled: impl Fn(Cell) -> bool) -> bool {
    let around =
        [[x - 1, y, z], [x + 1, y, z], [x, y - 1, z], [x, y + 1, z], [x, y, z - 1], [x, y, z + 1]];
    !around.into_iter().all(is_filled)
}

fn packed([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}
