//! Structure files, and files of materials.

use kuzure_files::model::{apply_materials, is_model};
use kuzure_voxel::{Joins, MaterialId, Model, Role};

use super::samples::sponge;
use super::{read, refused};

pub const STRUCTURE: &str = r##"{
  "voxels": [[3, 1, -2, "foam"], [3, 0, -2, "stone"], [4.0, "1", -2, "Wood"]],
  "voxel_size": 0.25,
  "anchors": [[4, 1, -2], [4, 1, -2]],
  "materials": {
    "wood": {"density": 450, "color": "#123456"},
    "foam": {"density": 30, "youngs_modulus": 1e7, "poisson_ratio": 0.1, "tensile_strength": 1e5,
             "compressive_strength": 2e5, "shear_strength": 3e5}
  }
}"##;

pub const MATERIALS: &str = r#"
"*" = "brick"
"*_stairs" = "glass"
"minecraft:oak_stairs" = "wood"
unused = "wood"
[blocks]
"oak_stairs[half=top]" = "steel"
lantern = "steel"
dirt = "attached"
[materials.steel]
density = 7000
"#;

pub fn house() -> Model {
    let names = "stone birch_stairs oak_stairs oak_stairs[facing=east,half=top] torch lantern dirt";
    read(&sponge([7, 1, 1], &names.split(' ').collect::<Vec<_>>(), &[0, 1, 2, 3, 4, 5, 6]).big())
}

#[test]
fn a_structure_keeps_its_order_materials_and_anchors() {
    let model = read(STRUCTURE.as_bytes());
    let voxels: Vec<_> =
        model.voxels().iter().map(|&(at, id)| (at, model.material(id).density)).collect();
    assert_eq!(voxels, [([3, 1, -2], 30.0), ([3, 0, -2], 2400.0), ([4, 1, -2], 450.0)]);
    assert_eq!(model.materials[MaterialId::WOOD].tensile_strength, 1.3e6);
    assert_eq!(
        (model.voxel_size, model.joins, model.anchors),
        (0.25, Joins::Faces, vec![[4, 1, -2]])
    );
}

#[test]
fn the_ground_of_a_structure_is_at_zero_even_if_nothing_touches_it() {
    assert_eq!(read(br#"{"voxels": [[0, 5, 0, "stone"]]}"#).ground_level, 0);
}

#[test]
fn a_structure_is_told_from_a_scene_by_its_voxels() {
    let utf16: Vec<u8> =
        format!("\n{STRUCTURE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(is_model("a.txt", &utf16) && read(&utf16).grid.len() == 3);
    assert!(!is_model("a.json", br#"{"bodies": [{"name": "voxels"}]}"#));
    assert!(!is_model("a.toml", b"\n\n[[bodies]]"));
}

#[test]
fn errors_in_a_structure_are_named_with_their_line() {
    let cases = [
        (
            "[3, 0, -2, \"stone\"]",
            "[3, 1, -2, \"foam\"]",
            "file:2: the voxel at [3, 1, -2] is listed",
        ),
        (
            "[3, 0, -2, \"stone\"]",
            "[3, -1, -2, \"foam\"]",
            "`voxels.1.1` must be a whole number from 0",
        ),
        ("4.0", "4.5", "`voxels.2.0` must be a whole"),
        ("[3, 0, -2, \"stone\"]", "[99999999, 0, 0, \"foam\"]", "from the origin"),
        (", \"stone\"", "", "must be [x, y, z, \"material\"], not a list of 3"),
        ("\"stone\"", "\"stoen\"", "did you mean `stone`"),
        ("0.25", "0", "file:3: `voxel_size` must be from"),
        ("[[4, 1, -2],", "[[4, 2, -2],", "file:4: `anchors.0` is at [4, 2, -2], where there is no"),
        ("anchors", "anchor", "did you mean `anchors`"),
        ("450", "-450", "file:6: `materials.wood.density` must be"),
        ("\"poisson_ratio\": 0.1,", "", "needs `poisson_ratio`"),
        ("0.1,", "0.6,", "`materials.foam.poisson_ratio` must be"),
        ("\"voxels\"", "\"bodies\"", "it has no `voxels`"),
    ];
    for (old, new, cause) in cases {
        refused(STRUCTURE.replacen(old, new, 1).as_bytes(), cause);
    }
    (1..STRUCTURE.len()).for_each(|end| refused(&STRUCTURE.as_bytes()[..end], "truncated"));
    refused(format!("// A hut\n{STRUCTURE}").as_bytes(), "JSON has no comments");
    refused(br#"{"voxels": []}"#, "empty");
}

#[test]
fn the_most_specific_key_of_a_materials_file_wins() {
    let mut model = house();
    assert_eq!(apply_materials("m.toml", MATERIALS.as_bytes(), &mut model).unwrap(), ["unused"]);
    let what = |&(_, id): &(_, _)| match model.grid.block(id).role {
        Role::Structural => &*model.material(id).name,
        _ => "-",
    };
    let found: Vec<_> = model.voxels().iter().map(what).collect();
    assert_eq!(found, ["brick", "glass", "wood", "steel", "-", "steel", "-"]);
    assert_eq!(model.materials[MaterialId::STEEL].density, 7000.0);
}

#[test]
fn palette_indices_count_from_one_as_in_the_editor() {
    let material = |file: &str| {
        let mut model = read(&super::vox::scene());
        apply_materials("m.json", file.as_bytes(), &mut model)
            .map_err(|error| error.to_string())?;
        Ok::<_, String>(model.material(model.voxels()[0].1).name.to_string())
    };
    assert_eq!(material(r#"{"2": "glass", "1-9": "wood"}"#).unwrap(), "glass");
    assert_eq!(material(r#"{"1": "glass", "2-9": "wood"}"#).unwrap(), "wood");
    assert!(material(r#"{"2": "glas"}"#).unwrap_err().starts_with("m.json:1: unknown material"));
    assert!(material(r#"{"2": 5}"#).unwrap_err().contains("must be the name of a material"));
}
