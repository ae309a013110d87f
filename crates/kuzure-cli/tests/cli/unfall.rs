use serde_json::{Value, json};

use crate::TestDir;
use crate::errors::assert_refused;

const ENDINGS: [&str; 3] = ["instant", "rest", "pile"];

/// Red on the left and blue on the right.
const FLAG: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1">
<path d="M0 0h1v1H0z" fill="#e63946"/><path d="M1 0h1v1H1z" fill="#1d3557"/></svg>"##;

/// The report and the trajectory of one command.
pub struct RecordedRun {
    pub report: Value,
    file: Value,
}

pub fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().into_iter().flatten().filter_map(Value::as_f64).collect()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

impl RecordedRun {
    pub fn of(dir: &TestDir, line: &str) -> Self {
        let report = dir.json(&format!("{line} -o take.json"));
        Self { report, file: serde_json::from_slice(&dir.read("take.json")).unwrap() }
    }

    fn formed(&self) -> usize {
        self.report["formed_frame"].as_u64().unwrap() as usize
    }

    fn frames(&self) -> usize {
        self.file["frames"].as_array().unwrap().len()
    }

    /// The pieces that are present in a frame, each with its pose.
    pub fn at(&self, frame: usize) -> Vec<(&Value, Vec<f64>)> {
        let poses = self.file["frames"][frame].as_array().unwrap().iter().map(numbers);
        let all = self.file["bodies"].as_array().unwrap().iter().zip(poses);
        all.filter(|(body, pose)| body["kind"] == "dynamic" && !pose.is_empty()).collect()
    }

    pub fn assert_nothing_pops_in_view(&self) {
        let view = numbers(&self.report["view"]);
        for pair in self.file["frames"].as_array().unwrap().windows(2) {
            for (a, b) in pair[0].as_array().unwrap().iter().zip(pair[1].as_array().unwrap()) {
                if a.is_null() != b.is_null() {
                    let pose = numbers(if a.is_null() { b } else { a });
                    assert!((0..3).any(|at| pose[at] < view[at] || pose[at] > view[at + 3]));
                }
            }
        }
    }
}

#[test]
fn every_ending_lands_on_time_from_an_empty_frame_and_from_outside_the_view() {
    let dir = TestDir::new();
    for ending in ENDINGS {
        for layout in ["", "--planar", "--flat"] {
            let line = format!("assemble --text Hi --pieces 160 --ending {ending} {layout}");
            let recorded = RecordedRun::of(&dir, &format!("{line} --land-at 4 --hold 0.5"));
            let rate = (1.0 / recorded.report["dt"].as_f64().unwrap()).round() as usize;
            let expected = (4 * rate, 9 * rate / 2 + 1, 0);
            assert_eq!(
                (recorded.formed(), recorded.frames(), recorded.at(0).len()),
                expected,
                "{line}"
            );
            assert_eq!(recorded.report["pieces"], recorded.at(4 * rate).len(), "{line}");
            recorded.assert_nothing_pops_in_view();
        }
    }
}

#[test]
fn a_short_time_is_met_with_a_note() {
    let dir = TestDir::new();
    for ending in ENDINGS {
        let line = format!("assemble --text Hi --pieces 120 --hold 0 --ending {ending} --land-at");
        let output = dir.command(&format!("{line} 0.1 --json")).output().unwrap();
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let formed = report["formed_frame"].as_f64().unwrap() * report["dt"].as_f64().unwrap();
        assert!((formed - 0.1).abs() < 1e-4, "{ending}: {formed}");
        assert!(String::from_utf8(output.stderr).unwrap().contains("already in flight"));
    }
}

#[test]
fn the_seed_alone_decides_the_bytes() {
    let dir = TestDir::new();
    for ending in ENDINGS {
        let bytes = |flags: &str| {
            dir.ok(&format!("assemble --text o --pieces 60 --ending {ending} {flags} -o a.csv"));
            dir.read("a.csv")
        };
        let first = bytes("--seed 1 --threads 2");
        assert!(first == bytes("--seed 1 --threads 1 --simd scalar") && first != bytes("--seed 2"));
    }
}

#[test]
fn the_bodies_of_a_scene_land_in_their_places_and_keep_their_order() {
    let dir = TestDir::new();
    let places = [[0.0, 0.6, 0.0], [0.0, 0.2, 0.0], [1.0, 0.2, 0.5], [-1.0, 0.2, 0.0]];
    let shape = json!({"type": "box", "half_extents": [0.2, 0.2, 0.2]});
    let bodies = places.map(|place| json!({"shape": shape, "position": place}));
    dir.write("four.json", json!({"bodies": bodies}).to_string());
    for ending in ["instant", "rest"] {
        let recorded = RecordedRun::of(&dir, &format!("assemble four.json --ending {ending}"));
        let formed = recorded.at(recorded.formed());
        assert_eq!(formed.len(), 4);
        assert!(formed.iter().zip(places).all(|((_, pose), place)| distance(pose, &place) < 0.004));
    }
}

#[test]
fn the_forward_engine_takes_over_with_no_jump_in_velocity() {
    let recorded = RecordedRun::of(
        &TestDir::new(),
        "assemble --text Hi --pieces 120 --ending instant --hold 0.1",
    );
    let [before, formed, after] = [0, 1, 2].map(|frame| recorded.at(recorded.formed() - 1 + frame));
    for (((_, a), (_, b)), (_, c)) in before.iter().zip(&formed).zip(&after) {
        let acceleration = [0, 1, 2].map(|axis| (a[axis] - 2.0 * b[axis] + c[axis]) * 3600.0);
        assert!(distance(&acceleration, &[0.0, -9.8, 0.0]) < 0.2, "{acceleration:?}");
    }
}

#[test]
fn a_resting_target_stands_in_a_forward_simulation() {
    let dir = TestDir::new();
    for target in ["--text Hi --pieces 150", "castle --pieces 400"] {
        let recorded = RecordedRun::of(&dir, &format!("assemble {target} --hold 0"));
        let formed = recorded.at(recorded.formed());
        let body = |(body, pose): &(&Value, Vec<f64>)| json!({"shape": body["shape"], "position": pose[..3]});
        let scene = json!({"sleep": false, "bodies": formed.iter().map(body).collect::<Value>()});
        dir.write("formed.json", scene.to_string());
        let later = dir.json("run formed.json --seconds 2");
        for ((_, pose), body) in formed.iter().zip(later["bodies"].as_array().unwrap()) {
            assert!(distance(pose, &numbers(&body["position"])) < 0.03, "{target}");
        }
    }
}

#[test]
fn every_ending_shows_the_colours_where_the_image_has_them() {
    let dir = TestDir::new();
    dir.write("flag.svg", FLAG);
    for ending in ENDINGS {
        let recorded =
            RecordedRun::of(&dir, &format!("assemble flag.svg --pieces 130 --ending {ending}"));
        for (body, pose) in
            recorded.at(recorded.formed()).iter().filter(|(_, pose)| pose[0].abs() > 0.3)
        {
            assert_eq!(body["color"], if pose[0] < 0.0 { "#e63946" } else { "#1d3557" });
        }
    }
}

#[test]
fn filler_and_props_are_groups_with_colours_of_their_own() {
    let dir = TestDir::new();
    dir.write("sky.json", r#"{"voxels": [[0, 0, 0, "stone"], [2, 3, 0, "wood"]]}"#);
    for (target, group, color) in
        [("--text o", "filler", "#aabbcc"), ("sky.json", "props", "#010203")]
    {
        let colors = "--filler-color abc --prop-color #010203";
        let recorded =
            RecordedRun::of(&dir, &format!("assemble {target} --pieces 400 --hold 0 {colors}"));
        let mut members = recorded.at(recorded.formed());
        members.retain(|(body, _)| body["name"].as_str().unwrap().starts_with(group));
        assert!(!members.is_empty() && recorded.report[group] == members.len());
        assert!(members.iter().all(|(body, _)| body["color"] == color));
        assert_eq!(recorded.report["notes"].to_string().contains("props"), group == "props");
    }
}

#[test]
fn what_cannot_land_gets_status_2_and_its_cause() {
    let dir = TestDir::new();
    dir.write("blank.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"/>"#);
    let cases = [
        ("--text=", "the text is empty"),
        ("--text \u{d7ff}", "no glyph for"),
        ("--text a --weight 0", "weight must be from 1 to 1000"),
        ("--text a --font scene.toml", "no TTF, OTF or WOFF"),
        ("blank.svg", "blank.svg: the image is blank"),
        ("--text HELLO --pieces 9", "too small to show the target; allow at least"),
        ("--text HELLO --pieces 9 --ending pile", "too small to show the target"),
        ("scene.toml --pieces 1", "allow at least 2"),
        ("--text a --ending rets", "did you mean `rest`?"),
        ("--text a --land-at -1", "must be from 0 to 600"),
        ("--text a --flat --planar", "both planar and flat"),
        ("--text a --color ornage", "such as e6786e or white"),
        ("--text a --color ff000080", "opaque"),
    ];
    for (flags, message) in cases {
        assert_refused(dir.command(&format!("assemble {flags} -o a.gif")), message);
    }
    assert_eq!(dir.list("."), ["blank.svg", "scene.toml"]);
}

#[test]
fn a_few_large_pieces_find_their_way_out_of_a_small_view() {
    for (text, pieces) in [("I", 20), ("H", 80), ("T", 50), ("0", 50), ("■", 20)] {
        for seed in 0..3 {
            let flags = format!("--pieces {pieces} --seed {seed} --ending instant --hold 0");
            let report = TestDir::new().json(&format!("assemble --text {text} {flags}"));
            let seconds = report["formed_frame"].as_f64().unwrap() * report["dt"].as_f64().unwrap();
            assert!(seconds < 30.0, "{text} {flags}: {seconds} s");
        }
    }
}

#[test]
fn a_pile_that_is_due_in_ten_minutes_waits_for_its_pour() {
    let report =
        TestDir::new().json("assemble --text I --ending pile --pieces 150 --land-at 600 --hold 0");
    assert_eq!(report["formed_frame"], 36_000);
    assert!(report["notes"][0].as_str().unwrap().contains("it begins at 58"), "{report}");
}

#[test]
fn a_colour_is_read_as_css_reads_it() {
    let dir = TestDir::new();
    for color in ["rebeccapurple", "639", "#663399", "rgb(102,51,153)"] {
        dir.ok(&format!(
            "run scene.toml --steps 0 --size 32x32 --floor none --background {color} -o a.png"
        ));
        assert_eq!(dir.pixels("a.png").1[0][..3], [102, 51, 153], "{color}");
    }
}

#[test]
fn without_filler_only_the_artwork_lands() {
    let dir = TestDir::new();
    let report = dir.json("assemble --text L --flat --pieces 60 --no-filler --hold 0");
    assert_eq!(report["filler"], 0);
    assert_ne!(dir.json("assemble --text L --flat --pieces 60 --hold 0")["filler"], 0);
    assert_refused(
        dir.command("assemble --text i --pieces 60 --no-filler"),
        "cannot stand without filler",
    );
}

#[test]
fn depth_is_the_thickness_of_cut_artwork() {
    let dir = TestDir::new();
    dir.write("flag.svg", FLAG);
    for depth in [0.1, 0.3] {
        let line = format!("assemble flag.svg --shards --pieces 20 --hold 0 --depth {depth}");
        let RecordedRun { report, file } = RecordedRun::of(&dir, &line);
        // Each shard is a prism along its own z. They lie flat, with the flag's height along the world's.
        let points = file["bodies"][0]["shape"]["points"].as_array().unwrap();
        let thickness = 2.0 * points.iter().map(|point| numbers(point)[2]).fold(0.0, f64::max);
        let view = numbers(&report["view"]);
        let height = view[5] - view[2];
        assert!((thickness / height / depth - 1.0).abs() < 0.1, "{thickness} by {height}");
    }
}
