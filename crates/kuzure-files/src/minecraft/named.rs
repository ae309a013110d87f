//! The material of a block that a user names.

use kuzure_voxel::{MaterialId, Role};

use super::{BlockState, Edition, block, to_current};

/// What a block's name means for statics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamedBlock {
    /// It has weight and carries load.
    Structural(MaterialId),
    /// Air, a liquid, or an attached block such as a torch.
    Weightless,
}

/// Classifies a block state such as `minecraft:oak_stairs[facing=east]`, as in a file. A name that
/// the game lacks is classified only if it has a namespace: without one it is more likely a typo.
pub fn named_block(name: &str) -> Option<NamedBlock> {
    let name = name.trim().to_ascii_lowercase();
    match block(&to_current(BlockState::parse(&name), Edition::Java)) {
        Some((_, false)) if !name.contains(':') => None,
        Some((block, _)) if block.role == Role::Structural => {
            Some(NamedBlock::Structural(block.material))
        }
        _ => Some(NamedBlock::Weightless),
    }
}
