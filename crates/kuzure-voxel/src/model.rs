//! A voxel grid with its materials, scale and supports.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::block::{Block, Role};
use crate::grid::{BlockId, Grid};
use crate::material::{Material, MaterialId, Materials};
use crate::region::{Cell, Region, face_neighbours};

/// Which voxels are bonded to each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Joins {
    /// Those that share a face.
    #[default]
    Faces,
    /// Also, by a smaller and weaker bond, those that meet only at an edge or a corner.
    Touching,
}

/// A building, or any other voxel model.
#[derive(Clone, Debug)]
pub struct Model {
    /// Every block that is not air, liquids included.
    pub grid: Grid,
    /// The table to which the grid's blocks refer.
    pub materials: Materials,
    /// The edge of a voxel, in metres.
    pub voxel_size: f64,
    /// Structural voxels that are fixed and unbreakable, sorted and without repeats.
    pub anchors: Vec<Cell>,
    /// The layer whose bottom faces are bonded to the ground. Voxels below it are ground.
    pub ground_level: i32,
    /// Which voxels are bonded.
    pub joins: Joins,
    /// The cells of the grid as the file lists them, if it is a list that users index.
    pub order: Option<Vec<Cell>>,
    /// The file's format and version, such as `sponge 2`. It is empty if there was no file.
    pub format: String,
    /// The data version of Minecraft whose block names the file uses, if it says.
    pub game_version: Option<i32>,
    /// The uncompressed Sponge file that it was read from, whose other contents saving keeps.
    pub source: Option<std::sync::Arc<[u8]>>,
    /// The names of blocks whose material and colour are guesses, sorted and without repeats.
    pub unknown: Vec<String>,
}

/// The limit on the longest side of a model that has no scale of its own, in metres.
const MAX_UNSCALED_LENGTH: f64 = 32.0;

/// The voxel sizes to choose from for such a model, in metres.
const VOXEL_SIZES: [f64; 7] = [1.0, 0.5, 0.25, 0.2, 0.1, 0.05, 0.02];

impl Model {
    /// A grid of metre voxels of built-in materials, joined by faces, that stands on its lowest
    /// layer of structural blocks.
    pub fn new(grid: Grid) -> Self {
        let structural = grid.voxels().filter(|&(_, id)| grid.block(id).role == Role::Structural);
        Self {
            ground_level: structural.map(|(cell, _)| cell[1]).min().unwrap_or(0),
            grid,
            materials: Materials::default(),
            voxel_size: 1.0,
            anchors: Vec::new(),
            joins: Joins::Faces,
            order: None,
            format: String::new(),
            game_version: None,
            source: None,
            unknown: Vec::new(),
        }
    }

    /// As [`Model::new`], for a grid that has no scale of its own. Its voxels get the largest
    /// round size that keeps it about as large as a big house.
    pub fn unscaled(grid: Grid) -> Self {
        let longest = grid.bounds().map_or(1, |bounds| bounds.size().into_iter().fold(1, i32::max));
        let fitting =
            VOXEL_SIZES.into_iter().find(|size| size * f64::from(longest) <= MAX_UNSCALED_LENGTH);
        Self { voxel_size: fitting.unwrap_or(0.01), ..Self::new(grid) }
    }

    /// Metre voxels of built-in materials, in this order, over ground at y = 0. A later voxel
    /// replaces an earlier one in its cell.
    pub fn of(voxels: impl IntoIterator<Item = (Cell, MaterialId)>) -> Self {
        let mut model = Self { order: Some(Vec::new()), ..Self::new(Grid::default()) };
        let blocks: Vec<_> = (model.materials.iter())
            .map(|(id, material)| model.grid.define(Self::block_of(id, material)))
            .collect();
        for (cell, material) in voxels {
            model.set(cell, blocks[material.index()]);
        }
        model
    }

    /// The plain block of a material, with its name and colour.
    pub fn block_of(id: MaterialId, material: &Material) -> Block {
        Block { name: material.name.to_string(), material: id, ..Block::colored(material.color) }
    }

    /// Fills or empties a cell, which is then no anchor.
    pub fn set(&mut self, cell: Cell, block: Option<BlockId>) {
        if let Some(order) = &mut self.order {
            match (self.grid.get(cell), block) {
                (None, Some(_)) => order.push(cell),
                (Some(_), None) => order.retain(|&other| other != cell),
                _ => {}
            }
        }
        self.anchors.retain(|&anchor| anchor != cell);
        self.grid.set(cell, block);
    }

    /// The material of a palette entry.
    pub fn material(&self, id: BlockId) -> &Material {
        &self.materials[self.grid.block(id).material]
    }

    /// Every voxel but the liquids, in input order: that of `order`, or else by y, z and x.
    pub fn voxels(&self) -> Vec<(Cell, BlockId)> {
        let solid = |&(_, id): &(Cell, BlockId)| self.grid.block(id).role != Role::Liquid;
        let Some(order) = &self.order else {
            let mut voxels: Vec<_> = self.grid.voxels().filter(solid).collect();
            voxels.sort_unstable_by_key(|&([x, y, z], _)| [y, z, x]);
            return voxels;
        };
        order.iter().filter_map(|&cell| Some((cell, self.grid.get(cell)?))).filter(solid).collect()
    }

    /// Whether a cell holds a block that has weight and carries load.
    pub fn is_structural(&self, cell: Cell) -> bool {
        self.grid.get(cell).is_some_and(|id| self.grid.block(id).role == Role::Structural)
    }

    /// The structural blocks alone, with the same palette. These are what bricks are made of.
    pub fn solid_grid(&self) -> Grid {
        let mut grid = self.grid.clone();
        let others =
            self.grid.voxels().filter(|&(_, id)| self.grid.block(id).role != Role::Structural);
        others.for_each(|(cell, _)| grid.set(cell, None));
        grid
    }

    /// The smallest region that contains every voxel but the liquids.
    pub fn solid_bounds(&self) -> Option<Region> {
        let solid = self.grid.voxels().filter(|&(_, id)| self.grid.block(id).role != Role::Liquid);
        solid.map(|(cell, _)| Region::of(cell)).reduce(Region::union)
    }

    /// Each attached block, and the structural block that supports it, perhaps through other
    /// attached blocks, as with a vine. An unsupported one, such as a lily pad, has `None`.
    pub fn holders(&self) -> Vec<(Cell, Option<Cell>)> {
        let has_role =
            |cell, role| self.grid.get(cell).is_some_and(|id| self.grid.block(id).role == role);
        let attached: Vec<_> = (self.grid.voxels())
            .filter(|&(_, id)| self.grid.block(id).role == Role::Attached)
            .collect();
        let (mut supports, mut queue) = (FxHashMap::default(), VecDeque::new());
        for &(cell, id) in &attached {
            let preferred = [0, 1, 2].map(|axis| cell[axis] + self.grid.block(id).held_by[axis]);
            let mut candidates = [preferred].into_iter().chain(face_neighbours(cell));
            if let Some(support) = candidates.find(|&next| has_role(next, Role::Structural)) {
                supports.insert(cell, support);
                queue.push_back((cell, support));
            }
        }
        while let Some((cell, support)) = queue.pop_front() {
            for next in face_neighbours(cell) {
                if has_role(next, Role::Attached) && !supports.contains_key(&next) {
                    supports.insert(next, support);
                    queue.push_back((next, support));
                }
            }
        }
        attached.into_iter().map(|(cell, _)| (cell, supports.get(&cell).copied())).collect()
    }
}
