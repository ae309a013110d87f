//! What Minecraft's blocks are called, do and look like.

use kuzure_voxel::{Block, MaterialId, Role};

use super::nbt::Nbt::{Byte, Int};
use super::nbt::{compound, text};
use super::samples::{bedrock, bedrock_block, legacy, sponge};
use super::{listing, read};

fn block(name: &str) -> Block {
    read(&sponge([1; 3], &[name], &[0]).big()).grid.palette()[0].clone()
}

#[test]
fn parts_of_a_building_carry_load_and_ornaments_do_not() {
    let carrying = [
        ("oak_stairs smooth_quartz birch_fence dark_oak_trapdoor", [4, 0, 4, 4]),
        ("stone_brick_wall brick_slab sandstone red_sand", [0, 3, 0, 7]),
        ("sea_lantern iron_ore iron_block grass_block", [2, 0, 6, 1]),
        ("crimson_stem soul_sand cyan_concrete mod:maple_planks", [4, 1, 5, 4]),
    ];
    for (names, materials) in carrying {
        for (block, material) in names.split(' ').map(block).zip(materials) {
            assert_eq!(
                (block.role, block.material.index()),
                (Role::Structural, material),
                "{block:?}"
            );
        }
    }
    for name in
        "torch red_carpet poppy redstone_wire short_grass melon_stem potted_cactus".split(' ')
    {
        assert_eq!(block(name).role, Role::Attached, "{name}");
    }
    assert_eq!(block("minecraft:flowing_lava").role, Role::Liquid);
    assert_eq!(block("glass_pane").material, MaterialId::PANE);
}

#[test]
fn an_attached_block_goes_with_the_one_that_it_hangs_on() {
    let names = ["air", "stone", "wall_torch[facing=west]", "vine"];
    let rows = [0, 0, 3, 0, 3, 1, 0, 3, 0, 0, 2, 1, 0, 0, 0];
    let model = read(&sponge([5, 3, 1], &names, &rows).big());
    let mut holders = model.holders();
    holders.sort_unstable();
    let (wall, none) = (Some([1, 2, 0]), None);
    assert_eq!(
        holders,
        [([0, 2, 0], wall), ([2, 0, 0], none), ([2, 1, 0], none), ([4, 0, 0], none)]
    );

    let hanging = sponge([1, 4, 1], &names, &[3, 3, 3, 1]);
    assert!(read(&hanging.big()).holders().iter().all(|&(_, holder)| holder == Some([0, 3, 0])));
}

#[test]
fn foliage_is_green_and_water_blue() {
    for (name, strongest) in [("oak_leaves", 1), ("grass_block", 1), ("water", 2), ("red_wool", 0)]
    {
        let color = block(name).color;
        assert!((0..3).all(|at| at == strongest || color[at] + 15 < color[strongest]), "{name}");
    }
}

#[test]
fn every_old_id_and_data_value_is_a_known_block() {
    let ids = (0..=252).chain([255]);
    let blocks: Vec<_> = ids.flat_map(|id| (0..16).map(move |data| (id, data))).collect();
    let model = read(&legacy(&blocks).big());
    assert_eq!(model.unknown, [""; 0]);
    assert_eq!(model.grid.len(), blocks.len() - 2 * 16, "only air and the void are no blocks");
}

#[test]
fn old_names_become_those_of_today() {
    let numbered = [
        ((2, 0), "grass_block"),
        ((5, 1), "spruce_planks"),
        ((17, 6), "birch_log[axis=x]"),
        ((43, 4), "brick_slab[type=double]"),
        ((50, 3), "wall_torch[facing=south]"),
        ((67, 6), "cobblestone_stairs[facing=south,half=top]"),
        ((80, 0), "snow_block"),
        ((159, 8), "light_gray_terracotta"),
        ((218, 0), "observer[facing=down,powered=false]"),
    ];
    for (id, name) in numbered {
        assert_eq!(listing(&read(&legacy(&[id]).big()))[0].1, name);
    }
    let named = [
        ("grass[snowy=false]", "grass_block[snowy=false]"),
        ("grass", "grass"),
        ("wool[color=silver]", "light_gray_wool"),
        ("stone_slab[half=top,variant=quartz]", "quartz_slab[type=top]"),
        ("oak_slab[type=top,waterlogged=true]", "oak_slab[type=top,waterlogged=true]"),
    ];
    for (old, name) in named {
        let file = sponge([1; 3], &[old], &[0]).with("DataVersion", Int(1343));
        assert_eq!(listing(&read(&file.big()))[0].1, name);
    }
    let states = compound([("wood_type", text("birch")), ("top_slot_bit", Byte(1))]);
    let file = bedrock([1; 3], vec![bedrock_block("minecraft:wooden_slab", states)], [&[0], &[]]);
    assert_eq!(listing(&read(&file.file(true)))[0].1, "birch_slab[type=top]");
}

#[test]
fn an_unknown_name_is_reported_once_and_only_if_it_is_used() {
    let names = ["mod:gear[speed=1]", "mod:gear[speed=2]", "mod:spare", "stone"];
    assert_eq!(read(&sponge([3, 1, 1], &names, &[0, 1, 3]).big()).unknown, ["mod:gear"]);
}
