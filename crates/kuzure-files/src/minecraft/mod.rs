//! Minecraft's blocks: their names, structural roles, materials and colours.
//!
//! Names from before version 1.13, numeric ids and Bedrock's names are first converted to current
//! Java Edition names.

mod colors;
mod kinds;
mod named;
mod numbers;
mod renames;
mod state;
mod stock;

use kuzure_voxel::{Block, Cell};

pub(crate) use colors::distance as color_distance;
pub use named::{NamedBlock, named_block};
pub(crate) use numbers::numbered;
pub(crate) use state::{BlockState, properties, without_properties};
pub use stock::stock;

/// The data version of the 1.13 "flattening", which gave blocks their current names.
pub(crate) const FLATTENING: i32 = 1451;

/// The data version of Minecraft 1.20.1, whose names old blocks are given.
pub(crate) const VERSION: i32 = 3465;

const AIR: [&str; 4] = ["air", "cave_air", "void_air", "structure_void"];

/// The naming scheme of a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edition {
    Java,
    /// Java Edition with an old version or none. Some tools write such a version with current
    /// names.
    MaybeLegacy,
    Legacy,
    Bedrock,
}

/// The block of a state, and whether its name is known. Air has none.
pub(crate) fn block(state: BlockState, edition: Edition) -> Option<(Block, bool)> {
    let state = renames::to_current(state, edition);
    if AIR.iter().any(|&air| state.name == air) {
        return None;
    }
    let (role, material) = kinds::classify(state.base_name());
    let block = Block {
        name: state.to_string(),
        color: colors::of(&state.name, material),
        material,
        role,
        held_by: held_by(&state),
    };
    Some((block, colors::is_known(&state.name)))
}

/// A block's state in the game: its own, or that of a block of its material or colour.
pub(crate) fn name(block: &Block) -> String {
    if block.name.contains(':') {
        return block.name.clone();
    }
    let by_material = kinds::block_of(&block.name);
    format!("minecraft:{}", by_material.map_or_else(|| colors::nearest(block.color), String::from))
}

/// The offset from an attached block to the one that supports it.
fn held_by(state: &BlockState) -> Cell {
    let name = state.base_name();
    let hangs = ["hanging_", "cave_vines", "weeping_vines", "spore_"];
    if state.get("hanging") == "true"
        || state.get("face") == "ceiling"
        || hangs.iter().any(|word| name.contains(word))
    {
        return [0, 1, 0];
    }
    let on_wall = name.contains("wall_")
        || matches!(name, "ladder" | "tripwire_hook")
        || state.get("face") == "wall";
    match state.get("facing") {
        "north" if on_wall => [0, 0, 1],
        "south" if on_wall => [0, 0, -1],
        "west" if on_wall => [1, 0, 0],
        "east" if on_wall => [-1, 0, 0],
        _ => [0, -1, 0],
    }
}
