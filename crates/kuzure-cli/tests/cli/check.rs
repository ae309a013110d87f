//! `kuzure check`.

use serde_json::{Value, json};

use crate::{TestDir, in_repository};

/// The weight of a cubic metre of stone.
const WEIGHT: f64 = 2400.0 * 9.81;

impl TestDir {
    /// A structure file of stone, whose first voxel is an anchor if it is off the ground.
    fn stone(&self, cells: impl IntoIterator<Item = [i32; 3]>) {
        let cells: Vec<_> = cells.into_iter().collect();
        let voxels: Value = cells.iter().map(|[x, y, z]| json!([x, y, z, "stone"])).collect();
        let anchors = &cells[..usize::from(cells[0][1] > 0)];
        self.write("it.json", json!({ "voxels": voxels, "anchors": anchors }).to_string());
    }

    /// The report, after a check that the exit status agrees with it.
    fn check(&self, line: &str) -> Value {
        let output = self.command(&format!("check {line} --json")).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(output.status.code(), Some((report["stands"] != true).into()));
        report
    }
}

#[track_caller]
fn assert_near(value: &Value, expected: f64) {
    assert!(
        (value.as_f64().unwrap() - expected).abs() <= 1e-6 * expected.abs(),
        "{value}, {expected}"
    );
}

#[test]
fn an_arm_stands_until_its_root_tears_and_the_report_says_where() {
    let dir = TestDir::new();
    dir.stone((0..=5).map(|x| [x, 3, 0]));
    assert!(dir.ok("check it.json").starts_with("It stands. The weakest bond is at 88%"));
    dir.stone((0..=6).map(|x| [x, 3, 0]));
    let report = dir.check("it.json --per-bond");
    assert_eq!(report["stands"], false);
    assert_eq!(report["max_at"], json!({ "voxel": [1, 3, 0], "face": "-x", "mode": "tension" }));
    assert_near(&report["max_utilisation"], 3.0 * WEIGHT * 36.0 / 2e6);
    assert_near(&report["ground_reaction"][1], 7.0 * WEIGHT);
    assert_near(&report["bonds"][0]["force"][1], -6.0 * WEIGHT);
    assert_near(&report["bonds"][0]["force"][5], -18.0 * WEIGHT);
    assert!(report.get("utilisation").is_none());
}

#[test]
fn what_floats_does_not_stand_and_has_no_utilisation_in_its_place_in_the_input() {
    let dir = TestDir::new();
    dir.stone([[0, 0, 0], [5, 4, 5], [0, 1, 0], [5, 5, 5]]);
    let report = dir.check("it.json --per-voxel");
    assert_eq!(report["floating_parts"], json!([{ "voxel": [5, 4, 5], "count": 2 }]));
    assert_eq!((&report["stands"], &report["floating_count"]), (&json!(false), &json!(2)));
    assert!(report["utilisation"][1].is_null() && report["utilisation"][3].is_null());
    assert_near(&report["utilisation"][2], WEIGHT / 20e6);
    assert_near(&report["supported_mass"], 4800.0);
}

#[test]
fn a_wind_of_three_percent_limits_a_stone_pole_to_36_metres() {
    let dir = TestDir::new();
    for (height, stands) in [(36, true), (37, false)] {
        dir.stone((0..height).map(|y| [0, y, 0]));
        assert_eq!(dir.check("it.json --wind 0.03")["stands"], stands);
    }
}

#[test]
fn the_wind_comes_from_the_worst_side_unless_one_is_named() {
    let dir = TestDir::new();
    dir.stone((0..9).map(|y| [0, y, 0]).chain((1..4).map(|z| [0, 8, -z])));
    let peak = |flags: &str| {
        dir.check(&format!("it.json --wind 0.1 {flags}"))["max_utilisation"].as_f64().unwrap()
    };
    assert!(
        ["x", "-x", "z", "-z"]
            .iter()
            .all(|way| peak("") >= peak(&format!("--wind-toward {way}")) - 1e-12)
    );
    assert!(peak("") > peak("--wind-toward +z"));
}

#[test]
fn a_solve_that_cannot_converge_does_not_stand() {
    let dir = TestDir::new();
    let jelly = json!({
        "density": 1e-6, "youngs_modulus": 1e-6, "poisson_ratio": 0.3,
        "tensile_strength": 1e9, "compressive_strength": 1e9, "shear_strength": 1e9,
    });
    let voxels = json!([[0, 0, 0, "jelly"], [0, 1, 0, "steel"], [1, 1, 0, "steel"]]);
    dir.write("it.json", json!({ "voxels": voxels, "materials": { "jelly": jelly } }).to_string());
    let report = dir.check("it.json");
    assert_eq!((&report["converged"], &report["stands"]), (&json!(false), &json!(false)));
    assert!(report["max_utilisation"].is_null());
}

#[test]
fn the_heat_map_is_red_where_a_bond_is_overloaded_unless_a_slice_leaves_that_out() {
    let dir = TestDir::new();
    dir.stone((0..3).map(|y| [9, y, 0]).chain((0..9).map(|x| [x, 2, 0])));
    let red = |flags: &str| {
        dir.check(&format!("it.json -o map.png -o map.html {flags}"));
        let (width, pixels) = dir.pixels("map.png");
        let building = &pixels[50 * width..310 * width];
        building.iter().filter(|pixel| pixel[0] > 120 && pixel[1] < 50).count()
    };
    assert!(red("") > 2000);
    assert_eq!(red("--slice x=2"), 0);
    assert!(dir.text("map.html").contains("<h1>It falls</h1>"));
}

#[test]
fn bad_flags_are_refused_by_name_before_anything_is_written() {
    let dir = TestDir::new();
    dir.stone([[0, 0, 0]]);
    for (flags, cause) in [
        ("--slice y=4", "y runs from 0 to 0"),
        ("--slice w=1", "such as z=8"),
        ("--wind -1", "share of weight"),
        ("--wind nan", "share of weight"),
        ("--threads 0", "threads must be"),
        ("-o map.gif", "end the path in .png, .html"),
    ] {
        let output = dir.command(&format!("check it.json -o a.png {flags}")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{flags}: {message}");
    }
    assert_eq!(dir.list("."), ["it.json", "scene.toml"]);
}

#[test]
fn the_reference_example_comes_out() {
    let Ok(expected) = std::fs::read(in_repository("../shared/reference/arm.expected.json")) else {
        return eprintln!("skipped: ../shared is absent");
    };
    let (dir, expected) = (TestDir::new(), serde_json::from_slice::<Value>(&expected).unwrap());
    dir.write("arm.json", std::fs::read(in_repository("../shared/reference/arm.json")).unwrap());
    let report = dir.check("arm.json --per-voxel");
    for key in ["voxel_count", "floating_count", "mass", "supported_mass", "max_at"] {
        assert_eq!(report[key], expected[key], "{key}");
    }
    (0..8).for_each(|at| {
        assert_near(&report["utilisation"][at], expected["utilisation"][at].as_f64().unwrap())
    });
}
