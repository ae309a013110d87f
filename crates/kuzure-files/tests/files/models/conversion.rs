//! Other formats become Sponge files with valid states, and say what they lose.

use std::io::Read;

use kuzure_files::model::{losses, write_schem};
use kuzure_voxel::{MaterialId, Model};

use super::nbt::Nbt::{self, Byte, Bytes, Int, List, Short};
use super::nbt::{compound, ints, text};
use super::samples::{bedrock, bedrock_block, legacy, litematic, region, sponge, structure};
use super::{listing, read};

/// The uncompressed file.
fn saved(model: &Model) -> Vec<u8> {
    let (mut compressed, mut bytes) = (Vec::new(), Vec::new());
    write_schem(model, &mut compressed).unwrap();
    flate2::read::GzDecoder::new(&*compressed).read_to_end(&mut bytes).unwrap();
    bytes
}

fn names(file: &[u8]) -> Vec<String> {
    listing(&read(file)).into_iter().map(|(_, name)| name.into()).collect()
}

/// Whether a file has this entry in any compound.
fn has(file: &[u8], key: &str, value: Nbt) -> bool {
    let whole = compound([(key, value)]).big();
    let entry = &whole[3..whole.len() - 1];
    file.windows(entry.len()).any(|window| window == entry)
}

fn at(x: i32) -> Nbt {
    compound([("x", Int(x)), ("y", Int(0)), ("z", Int(0))])
}

#[test]
fn old_doors_plants_and_beds_get_whole_states() {
    let door_and_plant = legacy(&[(64, 5), (175, 4), (64, 9), (175, 8)]);
    let door_and_plant = door_and_plant.with("Width", Short(2)).with("Height", Short(2));
    let door =
        |half| format!("oak_door[facing=south,half={half},hinge=right,open=true,powered=false]");
    let expected = [
        door("lower"),
        door("upper"),
        "rose_bush[half=lower]".into(),
        "rose_bush[half=upper]".into(),
    ];
    assert_eq!(names(&saved(&read(&door_and_plant.big()))), expected);

    let colours = List(vec![at(0).with("color", Int(11)), at(1).with("color", Int(11))]);
    let bed = legacy(&[(26, 3), (26, 11)]).with("TileEntities", colours);
    let expected =
        ["foot", "head"].map(|part| format!("blue_bed[facing=east,occupied=false,part={part}]"));
    assert_eq!(names(&saved(&read(&bed.big()))), expected);
}

#[test]
fn old_chests_keep_their_items_and_signs_their_words() {
    let lapis =
        compound([("id", Short(351)), ("Damage", Short(4)), ("Count", Byte(9)), ("Slot", Byte(2))]);
    let chest = at(0).with("id", text("Chest")).with("Items", List(vec![lapis]));
    let sign = at(1).with("Text1", text("Inn")).with("Text2", text(r#"{"text":"open"}"#));
    let file = legacy(&[(54, 2), (63, 0)]).with("TileEntities", List(vec![chest, sign]));
    let file = ["WEOffsetX", "WEOffsetY", "WEOffsetZ"]
        .into_iter()
        .fold(file, |file, key| file.with(key, Int(-7)));
    let model = read(&file.big());
    let file = saved(&model);
    assert!(has(&file, "Id", text("minecraft:chest")) && has(&file, "Id", text("minecraft:sign")));
    assert!(has(&file, "id", text("minecraft:lapis_lazuli")) && has(&file, "Count", Byte(9)));
    let lines = [r#""Inn""#, r#""open""#, r#""""#, r#""""#].map(text);
    assert!(has(&file, "messages", List(lines.into())) && has(&file, "WEOffsetZ", Int(-7)));
    assert!(losses(&model, "a.schem".as_ref())[0].ends_with("1 × chest, 1 × sign"));
}

#[test]
fn block_entities_of_java_files_are_copied_while_their_blocks_stay() {
    let chest = at(1).with("Lock", Bytes(vec![1, 2, 3]));
    let part = region([5, 0, 0], [2, 1, 1], &["minecraft:stone", "minecraft:chest"], &[0, 1]);
    let part = part.with("TileEntities", List(vec![chest])).with("Entities", List(vec![at(0)]));
    let mut model = read(&litematic([part]).big());
    let file = saved(&model);
    assert!(has(&file, "Lock", Bytes(vec![1, 2, 3])) && has(&file, "Id", text("minecraft:chest")));
    assert!(has(&file, "DataVersion", Int(3953)) && has(&file, "WEOffsetX", Int(5)));
    assert!(losses(&model, "a.schem".as_ref())[0].ends_with("1 left out"));
    assert!(losses(&model, "a.vox".as_ref())[0].starts_with("a.vox holds colours alone"));
    model.grid.set([1, 0, 0], None);
    assert!(!has(&saved(&model), "Lock", Bytes(vec![1, 2, 3])));
}

#[test]
fn bedrock_blocks_face_as_they_did_in_a_version_that_has_them() {
    let blocks = vec![
        bedrock_block("chest", compound([("minecraft:cardinal_direction", text("east"))])),
        bedrock_block("light_block_15", compound([])),
        bedrock_block(
            "oak_hanging_sign",
            compound([("hanging", Byte(0)), ("facing_direction", Int(4))]),
        ),
        bedrock_block("pale_oak_planks", compound([])),
        bedrock_block("tallgrass", compound([])),
    ];
    let file = saved(&read(&bedrock([5, 1, 1], blocks, [&[0, 1, 2, 3, 4], &[]]).file(true)));
    let expected = "chest[facing=east] light[level=15] oak_wall_hanging_sign[facing=west] pale_oak_planks short_grass";
    assert_eq!(names(&file).join(" "), expected);
    assert!(has(&file, "DataVersion", Int(4082)));
}

#[test]
fn palettes_of_the_newest_structure_files_are_read() {
    let log = compound([
        ("id", text("minecraft:oak_log")),
        ("properties", compound([("axis", text("y"))])),
    ]);
    let palette = List(vec![compound([("id", text("minecraft:stone"))]), log]);
    let file = structure(2).with("palette", palette).with("size", ints(&[2; 3]));
    assert_eq!(names(&file.big()), ["stone", "oak_log[axis=y]"]);
}

#[test]
fn the_game_s_shapes_and_tools_overrule_names() {
    use kuzure_files::NamedBlock::{Structural, Weightless};
    let classes = [
        ("crimson_nylium", Structural(MaterialId::STONE)),
        ("mushroom_stem", Structural(MaterialId::WOOL)),
        ("pale_oak_stairs", Structural(MaterialId::WOOD)),
        ("creaking_heart", Structural(MaterialId::WOOD)),
        ("firefly_bush", Weightless),
        ("end_gateway", Weightless),
    ];
    for (name, class) in classes {
        assert_eq!(kuzure_files::named_block(name), Some(class), "{name}");
    }
}

#[test]
fn silver_blocks_and_bedrock_s_names_are_known_in_java_files() {
    let mapping = compound([("minecraft:silver_shulker_box", Short(227))]);
    let file = legacy(&[(227, 1)]).with("SchematicaMapping", mapping);
    assert_eq!(names(&file.big()), ["light_gray_shulker_box[facing=up]"]);
    let file = sponge([2, 1, 1], &["silver_glazed_terracotta", "trip_wire"], &[0, 1]);
    let file = file.with("DataVersion", Int(1343));
    assert_eq!(names(&file.big()), ["light_gray_glazed_terracotta", "tripwire"]);
}
