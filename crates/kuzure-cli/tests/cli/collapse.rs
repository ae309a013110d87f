//! `kuzure collapse`.

use serde_json::{Value, json};

use super::{MIN_THREADED_COLLIDERS, TestDir, in_repository};

fn count(report: &Value, key: &str) -> u64 {
    report[key].as_u64().unwrap()
}

/// The report of a collapse, after checking that its voxel counts add up.
fn collapse(dir: &TestDir, line: &str) -> Value {
    let report = dir.json(&format!("collapse {line}"));
    let parts = ["standing", "fallen", "removed"].map(|key| count(&report, key));
    assert_eq!(parts.iter().sum::<u64>(), count(&report, "voxel_count"), "{line}");
    report
}

/// A folder with `table.json`: a brick slab of 5 by 5 on four stone legs that are 6 high.
fn table() -> TestDir {
    let top = (0..25).map(|at| json!([at % 5, 6, at / 5, "brick"]));
    let legs = (0..24).map(|at| json!([at % 2 * 4, at / 4, at / 2 % 2 * 4, "stone"]));
    let dir = TestDir::new();
    dir.write("table.json", json!({"voxels": top.chain(legs).collect::<Value>()}).to_string());
    dir
}

#[test]
fn what_stands_is_left_alone() {
    let report = collapse(&table(), "table.json --strength 2");
    assert_eq!((count(&report, "standing"), count(&report, "pieces")), (49, 0));
    assert_eq!((count(&report, "cracked_bonds"), report["penalty"].as_f64()), (0, Some(0.0)));
}

#[test]
fn each_kind_of_damage_brings_a_table_down() {
    let dir = table();
    // The two blocks in the blast fly as chips, and so count as fallen.
    for (damage, removed) in [("--remove -1,0,0:4,0,0", 2), ("--blast 2,2,0,2.1", 0)] {
        let report = collapse(&dir, &format!("table.json {damage}"));
        assert_eq!(count(&report, "removed"), removed, "{damage}");
        assert!(count(&report, "fallen") >= 25, "{damage}: {report}");
        assert!(report["penalty"].as_f64().unwrap() >= 2.0 * count(&report, "fallen") as f64);
    }
    // The ball always takes a leg. On the other three the table stands, unless it hits one of them too.
    let thrown =
        |seed| count(&collapse(&dir, &format!("table.json --ball --seed {seed}")), "fallen");
    let fallen = Vec::from_iter((0..8).map(thrown));
    let wrecks = fallen.iter().filter(|&&blocks| blocks >= 25).count();
    assert!(wrecks >= 6 && fallen.iter().all(|&blocks| blocks >= 6), "{fallen:?}");
}

#[test]
fn the_hit_comes_when_and_where_it_is_told_to() {
    let dir = table();
    let displaced =
        |flags: &str| count(&collapse(&dir, &format!("table.json {flags}")), "displaced");
    assert!(displaced("--remove -9,0,-9:9,1,9 --steps 60") >= 25);
    assert_eq!(displaced("--remove -9,0,-9:9,1,9 --steps 60 --hit-at 0.9"), 0);
    let after =
        |steps| displaced(&format!("--ball-speed 40 --hit-at 1 --strength 2 --steps {steps}"));
    assert!(after(60) < 10 && after(120) > after(60), "{} {}", after(60), after(120));
    assert_eq!(displaced("--ball-at 2,40,2 --ball-speed 40 --strength 2"), 0);
}

#[test]
fn the_result_is_the_same_on_every_path() {
    // Four brick floors of 13 by 13 on 16 stone columns.
    let cells = (0..13 * 13 * 16).map(|at| [at % 13, at / (13 * 13), at / 13 % 13]);
    let voxels = cells.filter_map(|[x, y, z]| match [x % 4, y % 4, z % 4] {
        [_, 3, _] => Some(json!([x, y, z, "brick"])),
        [0, _, 0] => Some(json!([x, y, z, "stone"])),
        _ => None,
    });
    let dir = TestDir::new();
    dir.write("building.json", json!({"voxels": voxels.collect::<Value>()}).to_string());
    let [first, second] = ["--threads 1 --simd scalar", "--threads 3"]
        .map(|path| collapse(&dir, &format!("building.json --ball --seed 1 --seconds 1.5 {path}")));
    assert!(
        count(&first, "pieces") >= MIN_THREADED_COLLIDERS as u64,
        "too few pieces to use threads"
    );
    assert_eq!(first, second);
}

#[test]
fn the_outputs_hold_what_stands_and_the_mass_of_what_fell() {
    let dir = table();
    let with_bystander = dir.text("table.json").replacen("[[", r#"[[30,0,0,"wood"],["#, 1);
    dir.write("table.json", with_bystander);
    let outputs = "-o r.vox -o r.schem -o r.json -o r.png -o r.glb -o r.html --size 32x18";
    let report = collapse(&dir, &format!("table.json --remove 0,2,0:4,2,4 --seconds 2 {outputs}"));
    for ruin in ["r.vox", "r.schem"] {
        assert_eq!(dir.json(&format!("info {ruin}"))["blocks"], report["standing"]);
    }
    let trajectory: Value = serde_json::from_str(&dir.text("r.json")).unwrap();
    let (bodies, frames) = (trajectory["bodies"].as_array().unwrap(), &trajectory["frames"]);
    let at_end = bodies.iter().zip(frames[120].as_array().unwrap()).filter(|it| !it.1.is_null());
    let masses: Vec<_> =
        at_end.filter_map(|it| it.0["mass"].as_f64()).filter(|&it| it > 0.0).collect();
    let fallen = 25.0 * 1900.0 + (count(&report, "fallen") - 25) as f64 * 2400.0;
    assert_eq!(masses.len() as u64, count(&report, "pieces"));
    assert!((masses.iter().sum::<f64>() - fallen).abs() < 1.0);
}

#[test]
fn sand_slumps_and_never_becomes_a_body() {
    let dir = TestDir::new();
    let column: Value = (0..35).map(|y| json!([0, y, 0, "sand"])).collect();
    dir.write("sand.json", json!({"voxels": column}).to_string());
    let report = collapse(&dir, "sand.json -o heap.schem");
    assert_eq!((count(&report, "standing"), count(&report, "pieces")), (35, 0));
    assert!(dir.json("info heap.schem")["size"][1].as_u64().unwrap() <= 3);
}

#[test]
fn bad_damage_is_refused_and_damage_that_misses_is_noted() {
    let dir = table();
    let refused = [
        "--remove 1,2",
        "--blast 0,0,0,-1",
        "--blast 0,0,nan,1",
        "--pieces 0",
        "--seconds -1",
        "-o table.json",
    ];
    for flags in refused {
        let output = dir.command(&format!("collapse table.json {flags}")).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{flags}");
    }
    let output =
        dir.command("collapse table.json --remove 2147483647,0,0 --steps 0").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("hits no voxel"));
}

#[test]
fn ordinary_buildings_stand() {
    let (dir, models) = (TestDir::new(), in_repository("../shared/models"));
    if !models.is_dir() {
        return eprintln!("skipped: there is no {}", models.display());
    }
    for name in ["cottage_v2.schem", "smallhouse_v2.schem", "hut.litematic", "fortress_gate.nbt"] {
        dir.write(name, std::fs::read(models.join(name)).unwrap());
        let report = collapse(&dir, name);
        assert!(100 * count(&report, "fallen") < count(&report, "voxel_count"), "{name}: {report}");
    }
}

#[test]
fn a_tall_column_of_sand_becomes_a_low_heap_and_loses_no_block() {
    let dir = TestDir::new();
    let voxels: Vec<_> = (0..3000).map(|y| json!([0, y, 0, "sand"])).collect();
    dir.write("sand.json", json!({ "voxels": voxels }).to_string());
    let report = collapse(&dir, "sand.json --steps 0");
    assert_eq!([count(&report, "removed"), count(&report, "standing")], [0, 3000]);
    assert!(count(&report, "displaced") >= 2998, "{report}");
}

#[test]
fn a_ball_and_a_blast_wreck_a_real_house() {
    let Ok(house) = std::fs::read(in_repository("../shared/models/smallhouse_v2.schem")) else {
        return eprintln!("skipped: ../shared is absent");
    };
    let dir = TestDir::new();
    dir.write("house.schem", house);
    let ball = collapse(&dir, "house.schem --ball --steps 240");
    assert!(3 * count(&ball, "displaced") > count(&ball, "voxel_count"), "{ball}");
    // Within a third of a second, only what is thrown has moved by a whole block.
    let blast = collapse(&dir, "house.schem --blast 10,4,10,7 --hit-at 0 --steps 20");
    assert!(count(&blast, "displaced") > 50, "{blast}");
}
