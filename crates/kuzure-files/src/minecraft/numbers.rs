//! The numeric ids and data bits of Minecraft 1.12, as the names and properties of that version.

use super::BlockState;
use super::colors::DYES;

/// The name of each id, ten to a line. The shulker boxes and glazed terracottas follow.
const NAMES: &str = "\
air stone grass dirt cobblestone planks sapling bedrock flowing_water water \
flowing_lava lava sand gravel gold_ore iron_ore coal_ore log leaves sponge \
glass lapis_ore lapis_block dispenser sandstone noteblock bed golden_rail detector_rail sticky_piston \
web tallgrass deadbush piston piston_head wool piston_extension yellow_flower red_flower brown_mushroom \
red_mushroom gold_block iron_block double_stone_slab stone_slab brick_block tnt bookshelf mossy_cobblestone obsidian \
torch fire mob_spawner oak_stairs chest redstone_wire diamond_ore diamond_block crafting_table wheat \
farmland furnace lit_furnace standing_sign wooden_door ladder rail stone_stairs wall_sign lever \
stone_pressure_plate iron_door wooden_pressure_plate redstone_ore lit_redstone_ore unlit_redstone_torch redstone_torch stone_button snow_layer ice \
snow cactus clay reeds jukebox fence pumpkin netherrack soul_sand glowstone \
portal lit_pumpkin cake unpowered_repeater powered_repeater stained_glass trapdoor monster_egg stonebrick brown_mushroom_block \
red_mushroom_block iron_bars glass_pane melon_block pumpkin_stem melon_stem vine fence_gate brick_stairs stone_brick_stairs \
mycelium waterlily nether_brick nether_brick_fence nether_brick_stairs nether_wart enchanting_table brewing_stand cauldron end_portal \
end_portal_frame end_stone dragon_egg redstone_lamp lit_redstone_lamp double_wooden_slab wooden_slab cocoa sandstone_stairs emerald_ore \
ender_chest tripwire_hook tripwire emerald_block spruce_stairs birch_stairs jungle_stairs command_block beacon cobblestone_wall \
flower_pot carrots potatoes wooden_button skull anvil trapped_chest light_weighted_pressure_plate heavy_weighted_pressure_plate unpowered_comparator \
powered_comparator daylight_detector redstone_block quartz_ore hopper quartz_block quartz_stairs activator_rail dropper stained_hardened_clay \
stained_glass_pane leaves2 log2 acacia_stairs dark_oak_stairs slime barrier iron_trapdoor prismarine sea_lantern \
hay_block carpet hardened_clay coal_block packed_ice double_plant standing_banner wall_banner daylight_detector_inverted red_sandstone \
red_sandstone_stairs double_stone_slab2 stone_slab2 spruce_fence_gate birch_fence_gate jungle_fence_gate dark_oak_fence_gate acacia_fence_gate spruce_fence birch_fence \
jungle_fence dark_oak_fence acacia_fence spruce_door birch_door jungle_door acacia_door dark_oak_door end_rod chorus_plant \
chorus_flower purpur_block purpur_pillar purpur_stairs purpur_double_slab purpur_slab end_bricks beetroots grass_path end_gateway \
repeating_command_block chain_command_block frosted_ice magma nether_wart_block red_nether_brick bone_block structure_void observer";

const TREES: &str = "oak spruce birch jungle acacia dark_oak";

/// For blocks whose data picks a variant: the bits that do, and the variants.
fn variants(name: &str) -> Option<(u8, &'static str)> {
    Some(match name {
        "stone" => {
            (7, "stone granite smooth_granite diorite smooth_diorite andesite smooth_andesite")
        }
        "dirt" => (3, "dirt coarse_dirt podzol"),
        "sand" => (1, "sand red_sand"),
        "planks" | "sapling" | "wooden_slab" | "double_wooden_slab" => (7, TREES),
        "log" | "leaves" => (3, TREES),
        "log2" | "leaves2" => (1, "acacia dark_oak"),
        "stone_slab" | "double_stone_slab" => {
            (7, "smooth_stone sandstone oak cobblestone brick stone_brick nether_brick quartz")
        }
        "stonebrick" => (3, "stonebrick mossy cracked chiseled"),
        "cobblestone_wall" => (1, "cobblestone mossy_cobblestone"),
        "prismarine" => (3, "prismarine prismarine_bricks dark_prismarine"),
        "red_flower" => (
            15,
            "poppy blue_orchid allium azure_bluet red_tulip orange_tulip \
                              white_tulip pink_tulip oxeye_daisy",
        ),
        "wool"
        | "carpet"
        | "stained_glass"
        | "stained_glass_pane"
        | "stained_hardened_clay"
        | "concrete"
        | "concrete_powder" => (15, DYES),
        _ => return None,
    })
}

fn name_of(id: usize) -> String {
    let dye = |first: usize| DYES.split(' ').nth(id - first).unwrap_or_default();
    match id {
        219..=234 => format!("{}_shulker_box", dye(219)),
        235..=250 => format!("{}_glazed_terracotta", dye(235)),
        251 => "concrete".into(),
        252 => "concrete_powder".into(),
        255 => "structure_block".into(),
        _ => NAMES.split(' ').nth(id).map_or_else(|| format!("legacy:id_{id}"), String::from),
    }
}

/// The state of an id and its data. The file may have its own `name` for the id.
pub(crate) fn numbered(id: usize, name: Option<&str>, data: u8) -> BlockState {
    let mut state = name.map_or_else(|| BlockState::named(&name_of(id)), BlockState::named);
    let name = state.name.clone();
    let mut pick = |key, index: u8, values: &str| {
        if let Some(value) = values.split(' ').nth(index.into()).filter(|value| *value != "-") {
            state.set(key, value);
        }
    };
    if let Some((bits, variants)) = variants(&name) {
        pick("variant", data & bits, variants);
    }
    match name.rsplit('_').next().unwrap_or_default() {
        "stairs" => {
            pick("facing", data & 3, "east west south north");
            pick("half", data >> 2 & 1, "bottom top");
        }
        "slab" | "slab2" => pick("half", data >> 3, "bottom top"),
        "log" | "log2" => pick("axis", data >> 2, "y x z"),
        "torch" => pick("facing", data, "- east west south north"),
        "door" if data >= 8 => pick("half", 0, "upper"),
        "door" => pick("facing", data & 3, "east south west north"),
        "trapdoor" => {
            pick("facing", data & 3, "north south west east");
            pick("open", data >> 2 & 1, "false true");
            pick("half", data >> 3, "bottom top");
        }
        "ladder" | "chest" | "furnace" => pick("facing", data, "- - north south west east"),
        _ if name.starts_with("wall_") => pick("facing", data, "- - north south west east"),
        _ => {}
    }
    state
}
