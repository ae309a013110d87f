//! Classifies a block by its shape and its tool in the game, and then by the words in its name,
//! which are all there is for the blocks of mods and of later versions.

use kuzure_voxel::{MaterialId, Role};

use super::catalogue::{Entry, Shape};

const LIQUIDS: &str = "water lava flowing_water flowing_lava";

/// Plants, which are attached, by how their names end.
const PLANTS: &str = "sapling propagule grass fern bush flower tulip orchid allium bluet daisy \
    dandelion poppy cornflower lilac peony rose sunflower lily_of_the_valley lily_pad torchflower \
    wildflowers eyeblossom petals leaf_litter crop plant vine vines lichen vein moss hanging_roots \
    crimson_roots warped_roots sprouts fungus mushroom wart melon_stem pumpkin_stem dripleaf \
    dripleaf_stem blossom wheat carrots potatoes beetroots cocoa sugar_cane kelp seagrass \
    sea_pickle coral fan azalea shrub";

/// Other attached blocks, by how their names end.
const FITTINGS: &str = "torch carpet wire rail button lever pressure_plate sign banner ladder \
    lantern candle cake pot head skull item_frame repeater comparator tripwire hook cobweb fire \
    snow light portal gateway bubble_column bud cluster egg frogspawn clump bell brewing_stand \
    conduit";

/// Blocks that carry load although they are no cubes, and their names or shapes say otherwise.
const STRUCTURAL: &str = "piston_head moving_piston powder_snow chorus_plant";

/// The first row with a word that is in a block's name gives its material. The rest is stone.
const MATERIALS: [(&str, MaterialId); 14] = [
    ("ore stone_brick stone_bricks blackstone deepslate tuff prismarine quartz", MaterialId::STONE),
    ("pane", MaterialId::PANE),
    ("glass glowstone sea_lantern redstone_lamp froglight beacon", MaterialId::GLASS),
    ("sand concrete_powder", MaterialId::SAND),
    ("gravel", MaterialId::GRAVEL),
    ("concrete obsidian bedrock barrier", MaterialId::CONCRETE),
    ("leaves wart_block", MaterialId::LEAVES),
    (
        "bars chain rod grate iron_door iron_trapdoor copper_door copper_trapdoor hopper cauldron",
        MaterialId::IRONWORK,
    ),
    ("iron gold copper netherite diamond emerald anvil steel", MaterialId::STEEL),
    ("brick bricks terracotta", MaterialId::BRICK),
    ("ice", MaterialId::ICE),
    (
        "wool bed hay sponge slime honey honeycomb kelp moss snow target mushroom cactus shroomlight",
        MaterialId::WOOL,
    ),
    ("dirt grass podzol mycelium farmland mud clay soil", MaterialId::DIRT),
    (
        "planks log wood wooden oak spruce birch jungle acacia mangrove cherry bamboo crimson \
         warped door trapdoor fence chest barrel bookshelf table lectern loom composter jukebox \
         note beehive bee campfire scaffolding pumpkin melon jack_o_lantern chorus shulker tnt \
         daylight",
        MaterialId::WOOD,
    ),
];

/// The block that stands for each built-in material.
const BLOCKS: &str = "stone=stone dirt=dirt glass=glass brick=bricks wood=oak_planks \
    concrete=light_gray_concrete steel=iron_block sand=sand gravel=gravel leaves=oak_leaves \
    wool=white_wool ice=packed_ice pane=glass_pane ironwork=iron_bars";

/// The value of a key in a list of `key=value`.
pub(super) fn look_up(pairs: &'static str, key: &str) -> Option<&'static str> {
    pairs.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
}

pub(super) fn block_of(material: &str) -> Option<&'static str> {
    look_up(BLOCKS, material)
}

/// Whether the last words of a name are one of a list.
pub(super) fn ends_with_any(name: &str, list: &str) -> bool {
    let stem = |word| name.strip_suffix(word);
    list.split(' ').filter_map(stem).any(|stem| stem.is_empty() || stem.ends_with('_'))
}

pub(super) fn classify(name: &str, entry: Option<&Entry>) -> (Role, MaterialId) {
    let padded = format!("_{name}_");
    let is = |list: &str| list.split(' ').any(|word| word == name);
    let is_whole_word = |word: &str, at: usize| {
        padded[..at].ends_with('_') && padded[at + word.len()..].starts_with('_')
    };
    let has = |list: &str| {
        list.split(' ')
            .any(|word| padded.match_indices(word).any(|(at, _)| is_whole_word(word, at)))
    };
    let ends = |list: &str| ends_with_any(name, list);
    let by_name = MATERIALS.iter().find(|row| has(row.0)).map(|row| row.1);
    let material = match (by_name, entry.map(|entry| entry.tool)) {
        // It does not fall as sand does.
        _ if name == "soul_sand" => MaterialId::DIRT,
        // Nylium has the name of a wood.
        (Some(MaterialId::WOOD), Some("pickaxe")) if !has("shulker") => MaterialId::STONE,
        (Some(material), _) => material,
        (None, Some("axe")) => MaterialId::WOOD,
        (None, Some("shovel")) => MaterialId::DIRT,
        (None, Some("hoe")) => MaterialId::WOOL,
        (None, _) => MaterialId::STONE,
    };
    let shape = entry.map(|entry| entry.shape);
    if is(LIQUIDS) {
        (Role::Liquid, material)
    } else if shape == Some(Shape::Cube) || is(STRUCTURAL) {
        (Role::Structural, material)
    } else if ends(PLANTS) || name.starts_with("potted_") {
        (Role::Attached, MaterialId::LEAVES)
    } else if shape == Some(Shape::Empty) || ends(FITTINGS) {
        (Role::Attached, material)
    } else {
        (Role::Structural, material)
    }
}
