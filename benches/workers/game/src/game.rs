//! The script: each second 4 digs and 2 shots, and a blast every 2 s.

use std::collections::{HashSet, VecDeque};
use std::time::Instant;

use anyhow::Result;
use kuzure::{Body, BodyId, BodyKind, Debris, Model, Settings, Structure, World};

use crate::actions;

const DT: f32 = 1.0 / 60.0;
const DIG_RADIUS: f32 = 0.8;
const BLAST_RADIUS: f32 = 2.5;

/// The frames after which a shot is removed.
const SHOT_LIFE: usize = 180;

pub struct Game {
    pub structure: Structure,
    pub world: World,
    pub debris: Debris,
    pub voxel_size: f32,
    /// The cells that had blocks at first, the same in every build. Each block's tag is its index.
    cells: Vec<[i32; 3]>,
    ground: i32,
    random: u64,
    shots: VecDeque<(usize, BodyId)>,
    frames: usize,
    /// The tags of the blocks that have been in a piece.
    pub loose: HashSet<u32>,
    /// The blocks that were dug, or that the engine reported as lost.
    pub removed: usize,
}

impl Game {
    pub fn new(path: &str, seed: u64) -> Result<Self> {
        let mut structure =
            Structure::from_model(&Model::open(path, &kuzure::ModelOptions::default(), &())?)?;
        let mut blocks: Vec<_> = structure.blocks().collect();
        blocks.sort_by_key(|&(cell, _)| cell);
        let ground = blocks.iter().map(|(cell, _)| cell[1]).min().unwrap_or(0);
        structure = Structure::new(structure.settings().threads(1))?;
        for (tag, &(cell, block)) in (0..).zip(&blocks) {
            structure.place(cell, block.tagged(tag))?;
        }
        let (mut world, mut debris) =
            (World::new(Settings::default().threads(1))?, Debris::default());
        // Loading a level is no frame, and neither is the first solve.
        structure.settle();
        debris.step(&mut structure, &mut world, 0.0)?;
        let voxel_size =
            match debris.ruin().map(|id| world.body(id)).transpose()?.map(|it| it.shape()) {
                Some(kuzure::Shape::Voxels(voxels)) => voxels.size(),
                _ => 1.0,
            };
        let cells = blocks.into_iter().map(|(cell, _)| cell).collect();
        let (shots, loose, frames) = Default::default();
        let mut game = Self {
            structure,
            world,
            debris,
            voxel_size,
            cells,
            ground,
            random: seed,
            shots,
            frames,
            loose,
            removed: 0,
        };
        game.removed = game.unaccounted() as usize;
        Ok(game)
    }

    fn fraction(&mut self) -> f32 {
        self.random = self
            .random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 40) as f32 / (1 << 24) as f32
    }

    /// The centre of a cell that had a block at first, or of the next block below if that is gone.
    fn target(&mut self) -> [f32; 3] {
        let index = (self.fraction() * self.cells.len() as f32) as usize;
        let [x, top, z] = self.cells[index.min(self.cells.len() - 1)];
        let y = (self.ground..=top).rev().find(|&y| self.structure.get([x, y, z]).is_some());
        [x, y.unwrap_or(self.ground), z].map(|at| (at as f32 + 0.5) * self.voxel_size)
    }

    fn shoot(&mut self) -> Result<()> {
        let ([x, y, z], (sin, cos)) =
            (self.target(), (std::f32::consts::TAU * self.fraction()).sin_cos());
        let shot = Body::sphere(0.1).mass(5.0).at([x - 40.0 * cos, y + 1.2, z - 40.0 * sin]);
        self.shots.push_back((
            self.frames,
            self.world.add(shot.velocity([80.0 * cos, 0.0, 80.0 * sin]))?,
        ));
        Ok(())
    }

    /// Plays a frame of the script, or one with no input. Returns its milliseconds.
    pub fn frame(&mut self, script: Option<usize>) -> Result<f64> {
        let start = Instant::now();
        if script.is_some_and(|frame| frame % 15 == 0) {
            let target = self.target();
            self.removed += actions::dig(self, target, DIG_RADIUS)?;
        }
        if script.is_some_and(|frame| frame % 30 == 7) {
            self.shoot()?;
        }
        if script.is_some_and(|frame| frame % 120 == 110) {
            let target = self.target();
            self.removed += actions::explode(self, target, BLAST_RADIUS)?;
        }
        if let Some(&(_, shot)) =
            self.shots.front().filter(|(born, _)| born + SHOT_LIFE <= self.frames)
        {
            self.world.remove(shot)?;
            self.shots.pop_front();
        }
        let update = self.debris.step(&mut self.structure, &mut self.world, DT)?;
        let elapsed = start.elapsed();
        (self.frames, self.removed) = (self.frames + 1, self.removed + update.lost.len());
        let blocks = update.added.iter().flat_map(|&body| self.debris.blocks(body));
        self.loose.extend(blocks.map(|(_, block)| block.tag()));
        Ok(1e3 * elapsed.as_secs_f64())
    }

    /// Removes the second and third layers but for one column at an edge, while play goes on.
    /// Returns the frames until half of what is above has come loose, if it does within 20 s.
    pub fn undermine(&mut self, frame: usize) -> Result<Option<usize>> {
        let [low, high] = [self.ground + 1, self.ground + 2];
        let cells: Vec<_> = self.structure.blocks().map(|(cell, _)| cell).collect();
        let is_column = |&&[x, y, z]: &&[i32; 3]| {
            y == low && (-1..=2).all(|up| self.structure.get([x, y + up, z]).is_some())
        };
        let kept = cells.iter().filter(is_column).min().map(|&[x, _, z]| [x, z]);
        for &cell in
            cells.iter().filter(|&&[x, y, z]| (low..=high).contains(&y) && Some([x, z]) != kept)
        {
            self.structure.remove(cell)?;
        }
        let above =
            |structure: &Structure| structure.blocks().filter(|(cell, _)| cell[1] > high).count();
        let before = above(&self.structure);
        for waited in 1..=1200 {
            self.frame(Some(frame + waited))?;
            if 2 * above(&self.structure) <= before {
                return Ok(Some(waited));
            }
        }
        Ok(None)
    }

    pub fn awake(&self) -> usize {
        self.world
            .bodies()
            .filter(|body| body.kind() == BodyKind::Dynamic && !body.is_asleep())
            .count()
    }

    /// The blocks that neither stand, are in a piece nor were removed.
    pub fn unaccounted(&self) -> i64 {
        let in_pieces: usize =
            self.debris.bodies().map(|body| self.debris.blocks(body).count()).sum();
        self.cells.len() as i64 - (self.structure.len() + in_pieces + self.removed) as i64
    }
}
