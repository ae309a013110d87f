//! The colours of blocks. Most are those of MinedMap, which averages the game's textures.

use std::sync::LazyLock;

use kuzure_voxel::{MaterialId, Materials};
use minedmap_resource::{BlockFlag, BlockTypes};

/// The dyes, in the order of their numbers.
pub(super) const DYES: &str = "white orange magenta light_blue yellow lime pink gray light_gray \
                               cyan purple blue brown green red black";

/// Textures that the game tints are grey. These are the tints of the plains biome.
const TINTS: [(BlockFlag, [u8; 3]); 5] = [
    (BlockFlag::Grass, [145, 189, 89]),
    (BlockFlag::Foliage, [119, 171, 47]),
    (BlockFlag::Birch, [128, 167, 85]),
    (BlockFlag::Spruce, [97, 153, 97]),
    (BlockFlag::Water, [63, 118, 228]),
];

/// Full blocks of an even colour, besides concrete and terracotta.
const UNIFORM_BLOCKS: &str = "stone smooth_stone deepslate sandstone quartz_block bricks oak_planks \
                     spruce_planks birch_planks dark_oak_planks moss_block prismarine_bricks";

static TYPES: LazyLock<BlockTypes> = LazyLock::new(BlockTypes::default);

pub(super) fn is_known(name: &str) -> bool {
    TYPES.get(name).is_some()
}

/// Blocks that do not show on a map have no colour there.
fn map_color(name: &str) -> Option<[u8; 3]> {
    let block = Some(TYPES.get(name)?.block_color).filter(|block| block.is(BlockFlag::Opaque))?;
    let tint = TINTS.iter().find(|&&(flag, _)| block.is(flag)).map_or([255; 3], |&(_, tint)| tint);
    Some([0, 1, 2].map(|at| (u16::from(block.color.0[at]) * u16::from(tint[at]) / 255) as u8))
}

/// A block's own colour, or else that of its dye or its material.
pub(super) fn of(name: &str, material: MaterialId) -> [u8; 3] {
    // A map shows a log's rings, and a building its bark.
    let bark = name.strip_suffix("_log").and_then(|tree| map_color(&format!("{tree}_wood")));
    let word = name.rsplit(':').next().unwrap_or_default();
    let dyed = || {
        let dye = DYES.split(' ').find(|dye| word.starts_with(&format!("{dye}_")))?;
        map_color(&format!("{dye}_wool"))
    };
    let flame = || name.contains("torch").then_some([255, 200, 90]);
    let color = bark.or_else(|| map_color(name)).or_else(dyed).or_else(flame);
    color.unwrap_or_else(|| Materials::default()[material].color)
}

/// The plain block that is closest to a colour.
pub(super) fn nearest(color: [u8; 3]) -> String {
    let dyed =
        DYES.split(' ').flat_map(|dye| [format!("{dye}_concrete"), format!("{dye}_terracotta")]);
    let names = UNIFORM_BLOCKS.split(' ').map(String::from).chain(dyed);
    let distance_to =
        |name: &String| map_color(name).map_or(u32::MAX, |other| distance(color, other));
    names.min_by_key(distance_to).unwrap_or_default()
}

/// The squared distance of two colours, weighted most in green, as the eye is.
pub(crate) fn distance(a: [u8; 3], b: [u8; 3]) -> u32 {
    (0..3).map(|at| [3, 4, 2][at] * u32::from(a[at].abs_diff(b[at])).pow(2)).sum()
}
