//! Kinds of voxel.

use crate::material::MaterialId;
use crate::region::Cell;

/// A block's part in the statics of a building.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has weight and carries load.
    Structural,
    /// It has no weight, carries no load and moves with the block that it is attached to, like a torch.
    Attached,
    /// It is left out of statics and of pictures.
    Liquid,
}

/// A kind of voxel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its name in its file: a game's block state, such as `minecraft:oak_stairs[facing=east]`,
    /// the index of a `.vox` colour, or a material. It may be empty.
    pub name: String,
    /// Its colour in sRGB.
    pub color: [u8; 3],
    /// Its material.
    pub material: MaterialId,
    /// Whether it carries load.
    pub role: Role,
    /// For an attached block, the offset of the neighbour that it attaches to by preference.
    pub held_by: Cell,
}

impl Block {
    /// An unnamed structural block of stone, in this colour.
    pub fn colored(color: [u8; 3]) -> Self {
        Self {
            name: String::new(),
            color,
            material: MaterialId::STONE,
            role: Role::Structural,
            held_by: [0, -1, 0],
        }
    }
}
