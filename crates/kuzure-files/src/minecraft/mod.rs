//! Minecraft's blocks: what they are called, what they do, and how they look.
//!
//! Names from before version 1.13, numeric ids and Bedrock's names all become today's Java names
//! first. Everything else goes by those.

mod colors;
mod kinds;
mod numbers;
mod renames;
mod state;

use kuzure_voxel::{Block, Cell};

pub(crate) use colors::distance as color_distance;
pub(crate) use numbers::numbered;
pub(crate) use state::{State, properties, without_properties};

/// The data version at which blocks got the names that they have today.
pub(crate) const FLATTENING: i32 = 1451;

/// The data version of Minecraft 1.20.1, whose names old blocks are given.
pub(crate) const VERSION: i32 = 3465;

const AIR: [&str; 4] = ["air", "cave_air", "void_air", "structure_void"];

/// Whose names a file uses.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edition {
    Java,
    /// Java Edition with an old version or none. Some tools write that over new names.
    PerhapsOld,
    Old,
    Bedrock,
}

/// The block of a state, and whether its name is known. Air has none.
pub(crate) fn block(state: State, edition: Edition) -> Option<(Block, bool)> {
    let state = renames::modern(state, edition);
    if AIR.iter().any(|&air| state.name == air) {
        return None;
    }
    let (role, material) = kinds::classify(state.word());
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

/// The step from an attached block to the one that it hangs on or stands on.
fn held_by(state: &State) -> Cell {
    let name = state.word();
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
