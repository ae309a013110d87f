//! Names and properties from before Minecraft 1.13, and from Bedrock Edition, as Java Edition has
//! them today.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::catalogue::{self, rows};
use super::kinds::look_up;
use super::{BlockState, Edition, is_known};

/// Old names, and what they are now. `{}` is the block's variant.
const FAMILIES: &str = "planks={}_planks sapling={}_sapling log={}_log log2={}_log \
    leaves={}_leaves leaves2={}_leaves fence={}_fence wooden_slab={}_slab stone_slab={}_slab \
    stone_slab2={}_slab cobblestone_wall={}_wall wool={}_wool carpet={}_carpet \
    concrete={}_concrete concrete_powder={}_concrete_powder stained_glass={}_stained_glass \
    stained_glass_pane={}_stained_glass_pane stained_hardened_clay={}_terracotta \
    stonebrick={}_stone_bricks stone={} dirt={} sand={} prismarine={} red_flower={} \
    double_plant={} tallgrass={}";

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
    leaves=oak_leaves leaves2=acacia_leaves fence=oak_fence wooden_slab=oak_slab \
    stone_slab2=red_sandstone_slab wool=white_wool carpet=white_carpet concrete=white_concrete \
    concrete_powder=white_concrete_powder stained_glass=white_stained_glass \
    stained_glass_pane=white_stained_glass_pane stained_hardened_clay=white_terracotta \
    hardened_clay=terracotta stonebrick=stone_bricks red_flower=poppy yellow_flower=dandelion \
    double_plant=tall_grass tallgrass=grass deadbush=dead_bush waterlily=lily_pad \
    reeds=sugar_cane web=cobweb noteblock=note_block bed=red_bed golden_rail=powered_rail \
    piston_extension=moving_piston brick_block=bricks mob_spawner=spawner standing_sign=oak_sign \
    sign=oak_sign wall_sign=oak_wall_sign wooden_door=oak_door trapdoor=oak_trapdoor \
    fence_gate=oak_fence_gate wooden_button=oak_button wooden_pressure_plate=oak_pressure_plate \
    snow_layer=snow portal=nether_portal lit_pumpkin=jack_o_lantern monster_egg=infested_stone \
    melon_block=melon nether_brick=nether_bricks red_nether_brick=red_nether_bricks \
    end_bricks=end_stone_bricks skull=skeleton_skull quartz_ore=nether_quartz_ore \
    slime=slime_block magma=magma_block standing_banner=white_banner \
    wall_banner=white_wall_banner grass_path=dirt_path \
    daylight_detector_inverted=daylight_detector silver_shulker_box=light_gray_shulker_box \
    frame=item_frame glow_frame=glow_item_frame invisible_bedrock=barrier";

/// Name prefixes for a block's state, which current names omit.
const STATE_WORDS: [&str; 7] =
    ["flowing_", "unlit_", "lit_", "unpowered_", "powered_", "double_", "standing_"];

/// For each Java block, rules such as `open_bit=1>open=true`, from a Bedrock property to its own.
static BEDROCK: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let rows = rows(include_str!("../../tables/bedrock-properties.txt"))
        .filter_map(|row| row.split_once(' '));
    rows.flat_map(|(names, rules)| names.split(',').map(move |name| (name, rules))).collect()
});

/// For each Bedrock name that Java Edition spells otherwise, rules such as `color=red>red_wool`.
static BEDROCK_NAMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    rows(include_str!("../../tables/bedrock-names.txt"))
        .filter_map(|it| it.split_once(' '))
        .collect()
});

fn from_bedrock(state: &BlockState) -> Option<&'static str> {
    let holds = |when: &str| {
        let mut pairs = when.split(',').filter_map(|pair| pair.split_once('='));
        pairs.all(|(key, value)| state.get(key) == value)
    };
    let mut rules = BEDROCK_NAMES.get(&*state.name)?.split(' ').filter_map(|it| it.split_once('>'));
    rules.find(|(when, _)| holds(when)).map(|(_, name)| name)
}

pub(crate) fn to_current(state: BlockState, edition: Edition) -> BlockState {
    if edition == Edition::Numbered {
        return state;
    }
    let variant = VARIANT_KEYS.split(' ').map(|key| state.get(key)).find(|value| !value.is_empty());
    let is_bedrock = edition == Edition::Bedrock;
    if is_bedrock && let Some(name) = from_bedrock(&state) {
        return convert_properties(&state, name.into(), true);
    }
    let changed = match &*state.name {
        // These three are still names, but of other blocks.
        "grass" if !state.get("snowy").is_empty() => Some("grass_block"),
        "snow" if edition != Edition::Java && state.get("layers").is_empty() => Some("snow_block"),
        "stone_slab" if variant == Some("stone") => Some("smooth_stone_slab"),
        _ => None,
    };
    let known = is_known(&state.name);
    // Slabs now have a `type`, and a torch that faces anywhere is a wall torch.
    let has_legacy_form = variant.is_some()
        || state.name.ends_with("_slab") && !state.get("half").is_empty()
        || matches!(&*state.name, "torch" | "redstone_torch") && !state.get("facing").is_empty()
        || edition == Edition::MaybeLegacy && look_up(NAMES, &state.name).is_some();
    if state.name.contains(':') || known && !has_legacy_form && !is_bedrock && changed.is_none() {
        return state;
    }
    // People and converters use Bedrock's names elsewhere too.
    let foreign = || from_bedrock(&state).filter(|_| !known).map(String::from);
    match changed.map(String::from).or_else(|| rename(&state.name, variant)).or_else(foreign) {
        Some(name) => convert_properties(&state, name, is_bedrock),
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

/// Java Edition has a block of its own for a torch or a skull on a wall.
fn on_wall(old: &BlockState, name: &str) -> Option<String> {
    let is_sideways = |key| matches!(old.get(key), "north" | "south" | "east" | "west");
    let (stem, kind) = name.rsplit_once('_').unwrap_or(("", name));
    let is_on_wall = match kind {
        "torch" => is_sideways("facing") || is_sideways("torch_facing_direction"),
        "skull" | "head" => {
            is_sideways("facing") || matches!(old.get("facing_direction"), "2" | "3" | "4" | "5")
        }
        _ => false,
    };
    is_on_wall.then(|| format!("{stem}_wall_{kind}").trim_start_matches('_').into())
}

/// The renamed block, with the old properties that it still has.
fn convert_properties(old: &BlockState, name: String, is_bedrock: bool) -> BlockState {
    let name = on_wall(old, &name).filter(|name| is_known(name)).unwrap_or(name);
    let mut new = BlockState { name, ..old.clone() };
    let rules = is_bedrock.then(|| BEDROCK.get(catalogue::name_in(&new.name, i32::MAX))).flatten();
    for rule in rules.into_iter().flat_map(|rules| rules.split(' ')) {
        let mut pairs = rule.split(['>', ',']).filter_map(|pair| pair.split_once('='));
        if pairs.next().is_some_and(|(key, value)| old.get(key) == value) {
            pairs.for_each(|(key, value)| new.set(key, value));
        }
    }
    match new.name.rsplit('_').next().unwrap_or_default() {
        "slab" if old.name.contains("double_") => new.set("type", "double"),
        "slab" if !old.get("half").is_empty() => new.set("type", old.get("half")),
        "leaves" => new.set("persistent", "true"),
        "light" => new.set(
            "level",
            old.name.strip_prefix("light_block_").unwrap_or(old.get("block_light_level")),
        ),
        _ if old.name.starts_with("unlit_") => new.set("lit", "false"),
        _ if old.name.starts_with("lit_") => new.set("lit", "true"),
        _ => {}
    }
    catalogue::validate(&mut new, i32::MAX);
    new
}
