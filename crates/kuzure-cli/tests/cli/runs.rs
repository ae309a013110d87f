use std::fs;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{TestDir, in_repository};

fn coordinate(report: &Value, body: usize, axis: usize) -> f64 {
    report["bodies"][body]["position"][axis].as_f64().unwrap()
}

#[test]
fn json_reports_the_time_of_each_stage() {
    let report = TestDir::new().json("run scene.toml --steps 10");
    let ms = |key: &str| report[key].as_f64().unwrap();
    let stages = report["stage_ms"].as_object().unwrap();
    let sum: f64 = stages.values().map(|ms| ms.as_f64().unwrap()).sum();
    assert!(stages["solve"].as_f64().unwrap() > 0.0);
    assert!(ms("serial_ms") <= sum + 1e-9 && sum <= ms("step_ms"));
    assert!(sum <= ms("slowest_step_ms") + 1e-9);
}

#[test]
fn json_reports_every_body_in_order_and_writes_nothing() {
    let dir = TestDir::new();
    let report = dir.json("run scene.toml --seconds 3 --threads 1 --simd scalar");
    assert_eq!((&report["steps"], &report["threads"]), (&180.into(), &1.into()));
    assert_eq!(report["simd"], "scalar");
    assert!(report["step_ms"].is_f64() && report["state_hash"].is_string());
    assert!((coordinate(&report, 0, 1) - 0.5).abs() < 0.01);
    assert_eq!(report["bodies"][0]["asleep"], true);
    for (key, length) in [("rotation", 4), ("velocity", 3), ("angular_velocity", 3)] {
        assert_eq!(report["bodies"][0][key].as_array().unwrap().len(), length);
    }
    assert!(report["bodies"][1].is_null());
    dir.json("demo --steps 1 --pieces 50");
    assert_eq!(dir.list("."), ["scene.toml"]);
}

#[test]
fn an_override_of_gravity_sets_the_speed_of_a_fall() {
    let report =
        TestDir::new().json("run scene.toml --seconds 1 --set gravity=[0,-2,0] --set dt=0.01");
    assert_eq!(report["steps"], 100);
    assert!((report["bodies"][0]["velocity"][1].as_f64().unwrap() + 2.0).abs() < 1e-3);
}

#[test]
fn the_seed_changes_the_result_and_the_path_does_not() {
    let dir = TestDir::new();
    let hash = |flags| {
        let report = dir.json(&format!("run pile --pieces 320 --steps 90 {flags}"));
        let awake = report["bodies"].as_array().unwrap().iter().filter(|it| it["asleep"] == false);
        assert!(
            awake.count() >= super::MIN_THREADED_COLLIDERS,
            "the pile is too small to use threads"
        );
        report["state_hash"].clone()
    };
    assert_eq!(hash("--simd scalar --threads 1"), hash("--threads 3"));
    assert_ne!(hash("--seed 1"), hash("--seed 2"));
}

#[test]
fn each_extension_gets_its_format() {
    let dir = TestDir::new();
    let outputs = "-o a.PNG -o a.gif -o a.html -o a.glb -o a.json -o a.csv -o frames/";
    dir.ok(&format!(
        "run scene.toml --steps 60 --fps 4 --size 48x32 --camera -20,10 --transparent {outputs}"
    ));
    let (width, pixels) = dir.pixels("a.PNG");
    assert_eq!((width, pixels.len(), pixels[0][3]), (48, 48 * 32, 0));
    for (name, start) in [("a.gif", "GIF89a"), ("a.glb", "glTF"), ("a.html", "<!doctype html>")] {
        assert!(dir.read(name).starts_with(start.as_bytes()), "{name}");
    }
    let trajectory: Value = serde_json::from_str(&dir.text("a.json")).unwrap();
    assert_eq!(trajectory["frames"].as_array().unwrap().len(), 61);
    assert!(trajectory["frames"][29][1].is_array() && trajectory["frames"][30][1].is_null());
    assert_eq!(dir.text("a.csv").lines().count(), 1 + 61 + 30);
    assert_eq!(dir.list("frames")[0], "0000.png");
}

#[test]
fn a_video_goes_through_ffmpeg() {
    if Command::new("ffmpeg").arg("-version").output().is_err() {
        return eprintln!("skipped: there is no ffmpeg");
    }
    let dir = TestDir::new();
    dir.ok("run scene.toml --steps 10 --size 64x48 --output=-film.mp4");
    assert_eq!(&dir.read("-film.mp4")[4..8], b"ftyp");
    dir.ok("run scene.toml --steps 2 --size 64x48 --transparent -o a.mov -o a.webm");
    // WebM keeps its alpha beside the picture, where only libvpx reads it.
    for input in ["-i a.mov", "-c:v libvpx-vp9 -i a.webm"] {
        let line = format!("-v error {input} -frames:v 1 -pix_fmt rgba -f rawvideo -");
        let decoded =
            Command::new("ffmpeg").args(line.split(' ')).current_dir(dir.path(".")).output();
        let alphas = Vec::from_iter(decoded.unwrap().stdout.into_iter().skip(3).step_by(4));
        assert_eq!(
            (alphas.len(), alphas[0] < 8, alphas.iter().any(|&it| it > 247)),
            (64 * 48, true, true),
            "{input}"
        );
    }
}

#[test]
fn a_shorter_run_replaces_its_frames_and_nothing_else() {
    let dir = TestDir::new();
    dir.ok("run scene.toml --seconds 1 --fps 10 --size 16x16 -o frames/");
    dir.write("frames/0500.png", "mine");
    dir.ok("run scene.toml --steps 0 --size 16x16 -o frames/");
    assert_eq!(dir.list("frames"), ["0000.png", "0500.png", "index.html"]);
}

#[test]
fn the_demo_writes_a_player_and_an_animation() {
    let dir = TestDir::new();
    assert!(dir.ok("demo --steps 4 --pieces 200 --size 32x18").contains("of 0.5 m"));
    assert_eq!(dir.list("."), ["demo.gif", "demo.html", "scene.toml"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let dir = TestDir::new();
    let output = dir
        .command("run pile --steps 0 --json")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn every_example_in_the_help_runs() {
    let dir = TestDir::new();
    let voxel = b"SIZE\x0c\0\0\0\0\0\0\0\x01\0\0\0\x01\0\0\0\x01\0\0\0XYZI\x08\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\x01";
    dir.write("house.vox", [b"VOX \x96\0\0\0MAIN\0\0\0\0\x2c\0\0\0", &voxel[..]].concat());
    dir.ok("info house.vox -o house.schem");
    for command in ["", "demo", "run", "lab"] {
        let help = dir.ok(&format!("{command} --help"));
        let examples: Vec<_> =
            help.lines().filter_map(|line| line.strip_prefix("  kuzure ")).collect();
        assert!(examples.len() >= 2, "{help}");
        for example in examples {
            let brief = if ["lab", "check"].iter().any(|it| example.starts_with(it))
                || example.contains("--seconds")
            {
                ""
            } else if example.starts_with("assemble") || example.starts_with("clock") {
                "--size 32x18 --json"
            } else {
                "--steps 0"
            };
            dir.ok(&format!("{} {brief}", example.replace(".mp4", ".gif")));
        }
    }
}

#[test]
fn the_example_scenes_do_what_they_say() {
    let dir = TestDir::new();
    let run = |name: &str, flags: &str| {
        fs::copy(in_repository("scenes").join(name), dir.path(name)).unwrap();
        dir.json(&format!("run {name} {flags}"))
    };
    let ramp = run("ramp.toml", "--seconds 1.5");
    let [grippy, icy, ball] = [1, 2, 3].map(|body| coordinate(&ramp, body, 0) + 3.588);
    assert!(grippy.abs() < 0.01 && 1.0 < ball && ball < icy, "{grippy} {icy} {ball}");

    let bounce = run("bounce.json", "--seconds 1.4");
    assert!((0..2).all(|body| coordinate(&bounce, body, 1) < coordinate(&bounce, body + 1, 1)));

    assert!(coordinate(&run("trapdoor.toml", "--seconds 1.9"), 1, 1) > 3.4);
    assert!(coordinate(&run("trapdoor.toml", ""), 1, 1) < 0.6);

    // The stem points along the body's x, which starts along the world's.
    let flipped = (1..8).any(|seconds| {
        let report = run("t-handle.toml", &format!("--seconds {seconds}"));
        let [y, z] = [1, 2].map(|part| report["bodies"][0]["rotation"][part].as_f64().unwrap());
        1.0 - 2.0 * (y * y + z * z) < -0.9
    });
    assert!(flipped);
}

#[test]
fn a_public_skyscraper_stands_until_the_ball_knocks_it_down() {
    let dir = TestDir::new();
    if fs::copy(in_repository("../shared/models/skyscraper_small.vox"), dir.path("a.vox")).is_err()
    {
        return eprintln!("skipped: there is no ../shared/models");
    }
    let mean_height = |flags: &str| {
        let report = dir.json(&format!("run a.vox --pieces 1000 {flags}"));
        let pieces = report["model"]["pieces"].as_u64().unwrap() as usize;
        assert!((900..=1000).contains(&pieces));
        (0..pieces).map(|body| coordinate(&report, body, 1)).sum::<f64>() / pieces as f64
    };
    let built = mean_height("--steps 0");
    assert!(mean_height("--seconds 4") > 0.97 * built);
    assert!(mean_height("--ball") < 0.25 * built);
}

#[test]
fn a_backward_run_reports_the_past_and_plays_forward_to_the_scene() {
    let dir = TestDir::new();
    let past =
        dir.json("run scene.toml --backward --steps 30 --set bodies.0.velocity=2,0,0 -o past.json");
    let start = &past["bodies"][0];
    assert!((start["position"][0].as_f64().unwrap() + 1.0).abs() < 1e-4);
    assert!((start["velocity"][1].as_f64().unwrap() - 4.9).abs() < 1e-4);
    let trajectory: serde_json::Value = serde_json::from_slice(&dir.read("past.json")).unwrap();
    let x = |frame: usize| trajectory["frames"][frame][0][0].as_f64().unwrap();
    assert!((x(0) + 1.0).abs() < 1e-4 && x(30) == 0.0);

    let output =
        dir.command("run scene.toml --backward --seconds 2 -o never.json").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("restitution 0"));
    assert!(!dir.path("never.json").exists());
}

#[test]
fn a_scene_with_joints_and_sensors_reports_its_events() {
    let dir = TestDir::new();
    dir.write("gate.toml", std::fs::read(crate::in_repository("scenes/gate.toml")).unwrap());
    let report = dir.json("run gate.toml");
    let happened = |report: &serde_json::Value, kind: &str, bodies: [u8; 2]| {
        report["events"]
            .as_array()
            .unwrap()
            .iter()
            .any(|event| event["type"] == kind && event["bodies"] == serde_json::json!(bodies))
    };
    assert!(
        happened(&report, "contact_began", [0, 1]) && happened(&report, "sensor_entered", [2, 1])
    );
    assert!(report["joints"][0]["position"].as_f64().unwrap().abs() < 0.3);

    let broken = dir.json("run gate.toml --set joints.0.breaking_force=100");
    assert!(broken["joints"][0].is_null());
    assert!(
        broken["events"]
            .as_array()
            .unwrap()
            .iter()
            .any(|event| event["type"] == "joint_broke" && event["joint"] == 0)
    );
    for (line, cause) in [
        ("run gate.toml --set joints.0.bodies=[\"gaet\"]", "names no body"),
        ("run gate.toml --backward", "`joints` cannot run backward"),
        ("assemble gate.toml --json", "has a joint"),
    ] {
        let output = dir.command(line).output().unwrap();
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{line}"
        );
    }
}

#[test]
fn vectors_show_in_pictures_and_stay_out_of_the_trajectory() {
    let dir = TestDir::new();
    let count = |flags: &str, is_ink: fn(&[u8]) -> bool| {
        dir.ok(&format!(
            "run scene.toml --set bodies.*.color=#888 --size 320x180 -o a.png -o a.json {flags}"
        ));
        let trajectory: serde_json::Value = serde_json::from_slice(&dir.read("a.json")).unwrap();
        assert_eq!(trajectory["bodies"].as_array().unwrap().len(), 3);
        dir.pixels("a.png").1.iter().filter(|pixel| is_ink(pixel)).count()
    };
    let [red, blue]: [fn(&[u8]) -> bool; 2] =
        [|it| it[0] > it[1].saturating_add(70), |it| it[2] > it[0].saturating_add(70)];
    assert!(count("--seconds 2", red) == 0 && count("--seconds 2 --show forces", red) > 5);
    assert!(
        count("--seconds 0.4", blue) == 0
            && count("--seconds 0.4 --show contacts,velocity", blue) > 5
    );
}
