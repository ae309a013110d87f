//! `kuzure info`, and the flags of every command that takes a model.

use serde_json::json;

use crate::TestDir;

const POST: &str = r#"{"voxels": [[2, 0, 5, "stone"], [2, 1, 5, "stone"], [3, 1, 5, "wood"]]}"#;

fn model_dir() -> TestDir {
    let dir = TestDir::new();
    dir.write("post.json", POST);
    dir
}

#[test]
fn a_model_is_described_converted_and_run_whatever_its_name() {
    let dir = model_dir();
    assert!(dir.ok("info post.json -o a.vox -o a.schem").contains("2 × 2 × 1 voxels, from 2,0,5"));
    for (file, format) in [("post.json", "json"), ("a.vox", "vox 150"), ("a.schem", "sponge 2")] {
        dir.write("model.toml", dir.read(file));
        let info = dir.json("info model.toml");
        let found = ["format", "size", "blocks", "liquid", "unknown_blocks"].map(|key| &info[key]);
        assert_eq!(json!(found), json!([format, [2, 2, 1], 3, 0, []]));
        assert_eq!(dir.json("run model.toml --steps 1")["model"]["pieces"], 3);
    }
}

#[test]
fn flags_set_materials_scale_ground_and_joins() {
    let dir = model_dir();
    let flags = "--material steel --voxel-size 0.5 --ground-level 1 --joins touching";
    let info = dir.json(&format!("info post.json {flags}"));
    let found = ["mass", "ground_level", "joins"].map(|key| &info[key]);
    assert_eq!(json!(found), json!([3.0 * 7800.0 / 8.0, 1, "touching"]));

    dir.write("m.toml", "wood = 'glass'\n[brick]\ndensity = 1000");
    let info = dir.json("info post.json --material brick --materials m.toml");
    assert_eq!(info["materials"], json!({ "brick": 2, "glass": 1 }));
    assert_eq!(info["mass"], 4500.0);
}

#[test]
fn bad_models_and_flags_end_with_status_2_and_their_cause() {
    let dir = model_dir();
    dir.ok("info post.json -o a.vox");
    let cases = [
        ("scene.toml", "no voxel model"),
        ("post.json --material stoen", "did you mean `stone`"),
        ("post.json --materials none.toml", "none.toml: cannot read"),
        ("post.json --strength -1", "strength factor must be"),
        ("post.json --voxel-size 0", "voxel size must be"),
        ("post.json --ground-level 2", "layers are 0 to 1"),
        ("post.json -o b.vox -o b.png", ".vox or .schem"),
        ("a.vox -o ./a.vox", "would replace the input"),
    ];
    for (line, cause) in cases {
        let output = dir.command(&format!("info {line}")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(cause), "{line}: {said}");
    }
    assert_eq!(dir.list(""), ["a.vox", "post.json", "scene.toml"]);
}

#[test]
fn capitals_make_no_difference_to_materials_or_flags() {
    let dir = TestDir::new();
    let post = r#""voxels": [[0, 0, 0, "wood"]]"#;
    dir.write("plain.json", format!("{{{post}}}"));
    dir.write("own.json", format!(r#"{{{post}, "materials": {{"Wood": {{"density": 100}}}}}}"#));
    dir.write("light.toml", "[materials.WOOD]\ndensity = 100");
    for input in ["own.json", "plain.json --materials light.toml --joins Touching"] {
        assert_eq!(dir.json(&format!("info {input}"))["mass"], 100.0);
    }
    dir.ok("check plain.json --model Diffusion --rule PUSH");
    assert_eq!(dir.json("info Castle")["blocks"], dir.json("info castle")["blocks"]);
}
