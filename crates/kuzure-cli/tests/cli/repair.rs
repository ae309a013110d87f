//! `kuzure repair`, and the verdicts that lead to it.

use serde_json::{Value, json};

use crate::TestDir;

/// A post with a balcony that is too long for it, in `it.json`.
fn balcony() -> TestDir {
    let (post, arm) = ((0..4).map(|y| [0, y]), (1..10).map(|x| [x, 3]));
    let voxels: Value = post.chain(arm).map(|[x, y]| json!([x, y, 0, "stone"])).collect();
    let dir = TestDir::new();
    dir.write("it.json", json!({ "voxels": voxels }).to_string());
    dir
}

fn report(dir: &TestDir, line: &str, status: i32) -> Value {
    let output = dir.command(&format!("{line} --json")).output().unwrap();
    assert_eq!(output.status.code(), Some(status));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn check_counts_what_collapse_drops() {
    let dir = balcony();
    let (check, quick) =
        (report(&dir, "check it.json", 1), report(&dir, "check it.json --no-settle", 1));
    assert_eq!(check["verdict"], "falls");
    assert_eq!(check["falling_count"], report(&dir, "collapse it.json --steps 0", 0)["fallen"]);
    assert!(quick["verdict"].is_null() && quick["falling_count"].is_null());
}

#[test]
fn a_wind_that_breaks_a_building_makes_it_fall() {
    let dir = balcony();
    report(&dir, "repair it.json -o mended.schem", 0);
    assert_eq!(report(&dir, "check mended.schem --wind 5", 1)["verdict"], "falls");
}

#[test]
fn an_unknown_output_is_refused_with_those_that_a_repair_has() {
    let message = balcony().command("repair it.json -o a.nbt").output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&message).ends_with("in .png, .html, .vox, .schem\n"));
}

#[test]
fn the_saved_repair_is_sound_and_has_the_added_blocks() {
    let dir = balcony();
    let repair = report(&dir, "repair it.json --allow props -o mended.schem -o changes.html", 0);
    let check = report(&dir, "check mended.schem", 0);
    assert_eq!((&repair["replaced"], &check["verdict"]), (&json!(0), &json!("sound")));
    assert_eq!(check["voxel_count"], 13 + repair["added"].as_u64().unwrap());
    assert!(dir.text("changes.html").contains("<h1>Repaired</h1>"));
}

#[test]
fn no_repair_is_status_one() {
    let dir = TestDir::new();
    dir.write("it.json", r#"{"voxels": [[0, 0, 0, "stone"], [0, 2, 0, "stone"]]}"#);
    assert_eq!(report(&dir, "repair it.json --allow materials", 1)["stands"], false);
}
