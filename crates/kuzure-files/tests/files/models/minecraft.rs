//! Where each format puts its blocks.

use kuzure_voxel::{Joins, Region};

use super::nbt::Nbt::{self, Bytes, Int, List, Short};
use super::nbt::{compound, gzip};
use super::samples::{self, bedrock, bedrock_block, legacy, litematic, palette, region, sponge};
use super::{listing, read};

#[test]
fn formats_are_detected_by_content_whether_compressed_or_not() {
    let formats = [
        "sponge 2",
        "sponge 3",
        "legacy-schematic",
        "litematic 7",
        "structure-nbt",
        "mcstructure 1",
    ];
    for ((file, little), format) in samples::all().into_iter().zip(formats) {
        for bytes in [file.file(little), gzip(&file.file(little))] {
            assert!(kuzure_files::model::is_model("scene.toml", &bytes));
            let model = read(&bytes);
            assert_eq!((&*model.format, model.voxel_size), (format, 1.0));
            assert_eq!(model.joins, Joins::Touching);
        }
    }
}

#[test]
fn a_sponge_schematic_runs_along_x_then_z_then_y() {
    let data = [0, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 3];
    let model = read(&sponge([2, 2, 3], &["air", "stone", "dirt", "glass"], &data).big());
    assert_eq!(listing(&model), [([0, 0, 2], "dirt"), ([1, 0, 0], "stone"), ([1, 1, 2], "glass")]);
}

#[test]
fn sponge_indices_are_varints_and_sizes_have_no_sign() {
    assert_eq!(listing(&read(&samples::sponge_3().big())), [([0, 1, 0], "stone")]);
    let long = sponge([40_000, 1, 1], &["stone"], &[0; 40_000]).without("Version");
    assert_eq!((read(&long.big()).grid.len(), &*read(&long.big()).format), (40_000, "sponge 1"));
}

#[test]
fn the_ground_is_under_the_lowest_block_that_carries_load() {
    let column = sponge([1, 4, 1], &["air", "water", "stone"], &[0, 1, 2, 2]);
    assert_eq!(read(&column.big()).ground_level, 2);
}

#[test]
fn add_blocks_is_read_in_the_nibble_order_that_the_file_shows() {
    let names = |file: Nbt| {
        let model = read(&file.big());
        listing(&model).iter().map(|(_, name)| *name).collect::<Vec<_>>().join(" ")
    };
    let two = || legacy(&[(1, 0), (3, 0)]).with("AddBlocks", Bytes(vec![0x10]));
    assert_eq!(names(two()), "legacy:id_257 dirt");
    assert_eq!(names(two().with("WEOffsetX", Int(0))), "stone legacy:id_259");
    let mapping = compound([("mod:marble", Short(259))]);
    assert_eq!(names(two().with("SchematicaMapping", mapping)), "stone mod:marble");
    // The other order would make a block of the air.
    let beside_air = legacy(&[(1, 0), (0, 0)]).with("AddBlocks", Bytes(vec![0x01]));
    assert_eq!(names(beside_air), "legacy:id_257");
}

#[test]
fn a_mapping_overrides_the_usual_ids() {
    let mapping = compound([("minecraft:wool", Short(200)), ("minecraft:air", Short(1))]);
    let file = legacy(&[(200, 14), (1, 0)]).with("SchematicaMapping", mapping);
    assert_eq!(listing(&read(&file.big())), [([0; 3], "red_wool")]);
}

#[test]
fn packed_values_span_longs() {
    let names: Vec<String> = (0..20).map(|at| format!("mod:b{at}")).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let indices: Vec<usize> = (0..60).map(|at| at * 7 % 20).collect();
    let model = read(&litematic([region([5; 3], [3, 4, 5], &names, &indices)]).big());
    for (cell, index) in Region::new([0; 3], [3, 4, 5]).cells().zip(indices) {
        assert_eq!(model.grid.block(model.grid.get(cell).unwrap()).name, names[index]);
    }
}

#[test]
fn a_negative_size_moves_a_region_and_later_blocks_cover_earlier_ones() {
    let back = region([2, 0, 0], [-3, 1, 1], &["air", "stone", "dirt"], &[1, 2, 2]);
    let over = region([1, 0, 0], [3, 1, 1], &["air", "glass"], &[0, 1, 1]);
    let model = read(&litematic([back, over]).big());
    let names: Vec<_> = listing(&model).into_iter().map(|([x, ..], name)| (x, name)).collect();
    assert_eq!(names, [(0, "stone"), (1, "dirt"), (2, "glass"), (3, "glass")]);
}

#[test]
fn a_structure_is_sparse_and_uses_the_first_of_its_palettes() {
    let palettes = List(vec![palette(&["stone", "dirt"]), palette(&["glass", "ice"])]);
    let model = read(&samples::structure(1_000_000).with("palettes", palettes).big());
    assert_eq!(listing(&model), [([0; 3], "stone"), ([999_999; 3], "dirt")]);
    assert_eq!(model.grid.chunk_count(), 2);
}

#[test]
fn bedrock_runs_along_z_and_has_voids_and_a_layer_of_water() {
    let blocks = ["stone", "dirt", "water"].map(|name| bedrock_block(name, compound([])));
    let layers: [&[i32]; 2] = [&[-1, 0, 1, -1, 0, -1, -1, -1], &[2; 8]];
    let model = read(&bedrock([2; 3], blocks.into(), layers).file(true));
    assert_eq!(listing(&model), [([0, 0, 1], "stone"), ([0, 1, 0], "dirt"), ([1, 0, 0], "stone")]);
}

#[test]
fn strings_need_not_be_utf8_and_bring_no_control_codes() {
    let odd = compound([("name", Nbt::Text(b"mod:\xff\x1b[2J".into()))]);
    let file = bedrock([1; 3], vec![odd], [&[0], &[]]).with("note", Nbt::Text(vec![0xc0, 0x80]));
    assert_eq!(read(&file.file(true)).unknown, ["mod:\u{fffd}\u{fffd}"]);
}
