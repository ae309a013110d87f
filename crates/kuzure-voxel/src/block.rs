//! Kinds of voxel.

use crate::material::MaterialId;
use crate::region::Cell;

/// What a block does in a building.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has weight and carries load.
    Structural,
    /// It has no weight, carries nothing and goes with the block that holds it, like a torch.
    Attached,
    /// It is left out of statics and of pictures.
    Liquid,
}

/// A kind of voxel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// What its file calls it: a game's block state, such as `minecraft:oak_stairs[facing=east]`,
    /// the index of a `.vox` colour, or a material. It may be empty.
    pub name: String,
    /// Its colour in sRGB.
    pub color: [u8; 3],
    /// What it is made of.
    pub material: MaterialId,
    /// What it does.
    pub role: Role,
    /// For an attached block, the step to the neighbour that is first asked to hold it.
    pub held_by: Cell,
}

impl Block {
    /// Nameless stone of some colour, which carries load.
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
