//! Minecraft's blocks: their names, structural roles, materials and colours.
//!
//! Names from before version 1.13, numeric ids and Bedrock's names are first converted to current
//! Java Edition names.

mod catalogue;
mod colors;
mod kinds;
mod named;
mod numbers;
mod pairs;
mod renames;
mod state;
mod stock;

use kuzure_voxel::{Block, Cell, Model};

pub(crate) use colors::distance as color_distance;
pub use named::{NamedBlock, named_block};
pub(crate) use numbers::{item, numbered};
pub(crate) use renames::to_current;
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
    /// Numeric ids, which [`numbered`] has already named.
    Numbered,
    Bedrock,
}

fn is_known(name: &str) -> bool {
    catalogue::entry(name).is_some() || colors::is_known(name)
}

/// The block of a current state, and whether its name is known. Air has none.
pub(crate) fn block(state: &BlockState) -> Option<(Block, bool)> {
    if AIR.iter().any(|&air| state.name == air) {
        return None;
    }
    let (role, material) = kinds::classify(state.base_name(), catalogue::entry(&state.name));
    let block = Block {
        name: state.to_string(),
        color: colors::of(&state.name, material),
        material,
        role,
        held_by: held_by(state),
    };
    Some((block, is_known(&state.name)))
}

/// A block's state in the game: its own, or that of a block of its material or colour.
fn state_of(block: &Block) -> BlockState {
    if block.name.contains(':') {
        return BlockState::parse(&block.name);
    }
    let by_material = kinds::block_of(&block.name);
    BlockState::named(&by_material.map_or_else(|| colors::nearest(block.color), String::from))
}

/// A block's state as a version spells it. A native block comes from a file of that version,
/// which may be newer than the tables.
pub(crate) fn state_in(block: &Block, version: i32, is_native: bool) -> String {
    let mut state = state_of(block);
    state.name = catalogue::name_in(&state.name, version).into();
    if !is_native {
        catalogue::validate(&mut state, version);
    }
    state.to_string()
}

/// The data version to write a model in: its own, or else the earliest that has all its blocks.
pub(crate) fn version_for(model: &Model) -> i32 {
    let blocks = model.grid.palette().iter().filter(|block| block.name.contains(':'));
    let first = |block: &Block| catalogue::first_version(&BlockState::parse(&block.name).name);
    model.game_version.unwrap_or_else(|| blocks.filter_map(first).fold(VERSION, i32::max))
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
