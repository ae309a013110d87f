//! Statistics of a model.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::{Joins, Model, Region, Role};

/// A model's size, mass and block counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelInfo {
    /// The format and its version, such as `sponge 2`.
    pub format: String,
    /// The voxels along x, y and z of the smallest box that holds every block.
    pub size: [u32; 3],
    /// The coordinates of that box's lowest voxel.
    pub origin: [i32; 3],
    /// The blocks that are not air.
    pub blocks: usize,
    /// The water and lava blocks, which every job ignores.
    pub liquid: usize,
    /// The blocks that carry no load and move with the block that holds them, such as torches.
    pub attached: usize,
    /// The voxels that are fixed and unbreakable.
    pub anchors: usize,
    /// The names of blocks whose material and colour are guesses.
    pub unknown_blocks: Vec<String>,
    /// The edge of a voxel, in metres.
    pub voxel_size: f64,
    /// The layer that stands on the ground.
    pub ground_level: i32,
    /// Which voxels are bonded.
    pub joins: Joins,
    /// The mass of the blocks that carry load, in kilograms.
    pub mass: f64,
    /// The kinds of block, the most common first.
    pub palette: Vec<BlockCount>,
}

/// The blocks of one name and material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlockCount {
    /// A game's name without its properties, the index of a `.vox` colour, or a material.
    pub name: String,
    /// The material, or else `attached` or `liquid`.
    pub material: String,
    /// The colour in sRGB.
    pub color: [u8; 3],
    /// The number of blocks.
    pub count: usize,
}

impl Model {
    /// Counts the blocks, and adds up their mass.
    pub fn info(&self) -> ModelInfo {
        let mut kinds = BTreeMap::new();
        let (mut liquid, mut attached, mut mass) = (0, 0, 0.0);
        let counted = self.grid.palette().iter().zip(self.grid.census());
        for (block, count) in counted.filter(|&(_, count)| count > 0) {
            let material = &self.materials[block.material];
            let category = match block.role {
                Role::Structural => {
                    mass += material.density * count as f64;
                    &*material.name
                }
                Role::Attached => {
                    attached += count;
                    "attached"
                }
                Role::Liquid => {
                    liquid += count;
                    "liquid"
                }
            };
            let name = block.name.split('[').next().unwrap_or_default();
            *kinds.entry((name, category, block.color)).or_default() += count;
        }
        let mut palette: Vec<_> = (kinds.into_iter())
            .map(|((name, material, color), count)| BlockCount {
                name: name.into(),
                material: material.into(),
                color,
                count,
            })
            .collect();
        palette.sort_by_key(|kind| Reverse(kind.count));
        let bounds = self.grid.bounds().unwrap_or(Region::new([0; 3], [0; 3]));
        ModelInfo {
            format: self.format.clone(),
            size: bounds.size().map(i32::unsigned_abs),
            origin: bounds.min,
            blocks: self.grid.len(),
            liquid,
            attached,
            anchors: self.anchors.len(),
            unknown_blocks: self.unknown.clone(),
            voxel_size: self.voxel_size,
            ground_level: self.ground_level,
            joins: self.joins,
            mass: mass * self.voxel_size.powi(3),
            palette,
        }
    }
}
