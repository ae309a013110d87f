//! Names and properties from before Minecraft 1.13, and from Bedrock Edition, as Java Edition has
//! them today. The properties that give a block its shape are kept, and the rest dropped.

use super::colors::is_known;
use super::kinds::look_up;
use super::{BlockState, Edition};

/// Old names, and what they are now. `{}` is the block's variant.
const FAMILIES: &str = "planks={}_planks sapling={}_sapling log={}_log log2={}_log wood={}_wood \
    leaves={}_leaves leaves2={}_leaves fence={}_fence wooden_slab={}_slab stone_slab={}_slab \
    stone_slab2={}_slab stone_slab3={}_slab stone_slab4={}_slab stone_block_slab={}_slab \
    stone_block_slab2={}_slab stone_block_slab3={}_slab stone_block_slab4={}_slab \
    cobblestone_wall={}_wall wool={}_wool carpet={}_carpet concrete={}_concrete \
    concrete_powder={}_concrete_powder stained_glass={}_stained_glass \
    stained_glass_pane={}_stained_glass_pane stained_hardened_clay={}_terracotta \
    shulker_box={}_shulker_box stonebrick={}_stone_bricks stone={} dirt={} sand={} \
    prismarine={} red_flower={} double_plant={} tallgrass={}";

/// The properties in which editions keep the variant.
const VARIANT_KEYS: &str = "variant color wood_type old_log_type new_log_type old_leaf_type \
    new_leaf_type sapling_type stone_type stone_brick_type stone_slab_type stone_slab_type_2 \
    stone_slab_type_3 stone_slab_type_4 wall_block_type flower_type double_plant_type";

const VARIANTS: &str = "silver=light_gray smooth_granite=polished_granite \
    smooth_diorite=polished_diorite smooth_andesite=polished_andesite \
    granite_smooth=polished_granite diorite_smooth=polished_diorite \
    andesite_smooth=polished_andesite mossy_stonebrick=mossy cracked_stonebrick=cracked \
    chiseled_stonebrick=chiseled wood_old=oak wood=oak syringa=lilac double_rose=rose_bush \
    paeonia=peony double_fern=large_fern houstonia=azure_bluet";

/// Old names without a variant, or whose variant is unknown.
const NAMES: &str = "planks=oak_planks sapling=oak_sapling log=oak_log log2=acacia_log \
    wood=oak_wood leaves=oak_leaves leaves2=acacia_leaves fence=oak_fence wooden_slab=oak_slab \
    stone_slab2=red_sandstone_slab stone_slab3=stone_slab stone_slab4=stone_slab \
    stone_block_slab=smooth_stone_slab stone_block_slab2=red_sandstone_slab \
    stone_block_slab3=stone_slab stone_block_slab4=stone_slab wool=white_wool \
    carpet=white_carpet concrete=white_concrete concrete_powder=white_concrete_powder \
    stained_glass=white_stained_glass stained_glass_pane=white_stained_glass_pane \
    stained_hardened_clay=white_terracotta hardened_clay=terracotta stonebrick=stone_bricks \
    red_flower=poppy yellow_flower=dandelion double_plant=tall_grass tallgrass=grass \
    deadbush=dead_bush waterlily=lily_pad reeds=sugar_cane web=cobweb noteblock=note_block \
    bed=red_bed golden_rail=powered_rail piston_extension=moving_piston brick_block=bricks \
    mob_spawner=spawner standing_sign=oak_sign sign=oak_sign wall_sign=oak_wall_sign \
    wooden_door=oak_door trapdoor=oak_trapdoor fence_gate=oak_fence_gate wooden_button=oak_button \
    wooden_pressure_plate=oak_pressure_plate snow_layer=snow portal=nether_portal \
    lit_pumpkin=jack_o_lantern monster_egg=infested_stone melon_block=melon \
    nether_brick=nether_bricks red_nether_brick=red_nether_bricks end_bricks=end_stone_bricks \
    skull=skeleton_skull quartz_ore=nether_quartz_ore slime=slime_block magma=magma_block \
    standing_banner=white_banner wall_banner=white_wall_banner grass_path=dirt_path \
    daylight_detector_inverted=daylight_detector silver_shulker_box=light_gray_shulker_box \
    silver_glazed_terracotta=light_gray_glazed_terracotta undyed_shulker_box=shulker_box \
    normal_stone_stairs=stone_stairs normal_stone_slab=stone_slab frame=item_frame \
    glow_frame=glow_item_frame trip_wire=tripwire beetroot=beetroots seaLantern=sea_lantern \
    end_brick_stairs=end_stone_brick_stairs prismarine_bricks_stairs=prismarine_brick_stairs \
    dirt_with_roots=rooted_dirt stonecutter_block=stonecutter invisible_bedrock=barrier \
    light_block=light piston_arm_collision=piston_head sticky_piston_arm_collision=piston_head \
    azalea_leaves_flowered=flowering_azalea_leaves coral=tube_coral coral_fan=tube_coral_fan \
    coral_block=tube_coral_block small_dripleaf_block=small_dripleaf";

/// Name prefixes for a block's state, which current names omit.
const STATE_WORDS: [&str; 7] =
    ["flowing_", "unlit_", "lit_", "unpowered_", "powered_", "double_", "standing_"];

/// The properties that have kept their names and values.
const KEPT: [&str; 6] = ["facing", "half", "shape", "axis", "hinge", "open"];

pub(super) fn to_current(state: BlockState, edition: Edition) -> BlockState {
    let variant = VARIANT_KEYS.split(' ').map(|key| state.get(key)).find(|value| !value.is_empty());
    let is_legacy = matches!(edition, Edition::Legacy | Edition::Bedrock);
    let changed = match &*state.name {
        // These four are still names, but of other blocks.
        "grass" if is_legacy || !state.get("snowy").is_empty() => Some("grass_block"),
        "snow" if edition != Edition::Java && state.get("layers").is_empty() => Some("snow_block"),
        "stone_stairs" if is_legacy => Some("cobblestone_stairs"),
        "stone_slab" if variant == Some("stone") => Some("smooth_stone_slab"),
        _ => None,
    };
    let known = is_known(&state.name);
    // Slabs now have a `type`, and a torch that faces anywhere is a wall torch.
    let has_legacy_form = variant.is_some()
        || state.name.ends_with("_slab") && !state.get("half").is_empty()
        || matches!(&*state.name, "torch" | "redstone_torch") && !state.get("facing").is_empty()
        || edition == Edition::MaybeLegacy && look_up(NAMES, &state.name).is_some();
    if state.name.contains(':') || known && !has_legacy_form && !is_legacy && changed.is_none() {
        return state;
    }
    match changed.map(String::from).or_else(|| rename(&state.name, variant)) {
        Some(name) => convert_properties(&state, name),
        None => state,
    }
}

fn rename(old: &str, variant: Option<&str>) -> Option<String> {
    let variant = variant.map(|variant| look_up(VARIANTS, variant).unwrap_or(variant));
    let translate = |name: &str| {
        let of_family = look_up(FAMILIES, name).zip(variant).map(|(form, v)| form.replace("{}", v));
        let names = [of_family, look_up(NAMES, name).map(String::from), Some(name.into())];
        names.into_iter().flatten().find(|name| is_known(name))
    };
    let bare = STATE_WORDS.iter().fold(old.to_string(), |name, word| name.replace(word, ""));
    translate(old).or_else(|| translate(&bare.replace("darkoak", "dark_oak")))
}

/// The renamed block, with the old properties that determine its shape.
fn convert_properties(old: &BlockState, name: String) -> BlockState {
    let mut new = BlockState::named(&name);
    let flag = |key| matches!(old.get(key), "1" | "true");
    let nth = |key, values: &'static str| {
        old.get(key).parse().ok().and_then(|at: usize| values.split(' ').nth(at))
    };
    let facing = nth("weirdo_direction", "east west south north")
        .or(nth("facing_direction", "down up north south west east"))
        .or(look_up(
            "west=east east=west north=south south=north",
            old.get("torch_facing_direction"),
        ))
        .unwrap_or(old.get("facing"));
    let sideways = matches!(facing, "north" | "south" | "east" | "west");
    let top = [old.get("half"), old.get("vertical_half")].contains(&"top")
        || flag("upside_down_bit")
        || flag("top_slot_bit");
    match name.rsplit('_').next().unwrap_or_default() {
        "slab" if old.name.contains("double_") => new.set("type", "double"),
        "slab" => new.set("type", if top { "top" } else { "bottom" }),
        "leaves" => new.set("persistent", "true"),
        "torch" if sideways => {
            new = BlockState::named(&name.replace("wall_", "").replace("torch", "wall_torch"));
            new.set("facing", facing);
        }
        "log" | "wood" => {
            let axes = [old.get("axis"), old.get("pillar_axis")].into_iter();
            axes.filter(|axis| axis.len() == 1).for_each(|axis| new.set("axis", axis));
        }
        kind @ ("stairs" | "door" | "trapdoor" | "ladder" | "chest" | "furnace" | "sign"
        | "banner") => {
            let kept = KEPT.into_iter().filter(|key| !old.get(key).is_empty());
            kept.for_each(|key| new.set(key, old.get(key)));
            if sideways {
                new.set("facing", facing);
            }
            if top || flag("upper_block_bit") {
                new.set("half", if kind == "door" { "upper" } else { "top" });
            }
        }
        _ => {}
    }
    new
}
