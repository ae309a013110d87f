use crate::TestDir;
use crate::errors::assert_refused;

#[test]
fn a_trajectory_plays_back_as_it_was_written() {
    let dir = TestDir::new();
    dir.ok("run scene.toml --seconds 1 --size 64x36 -o take.json -o first.png");
    let report = dir.json("play take.json --size 64x36 -o again.json -o again.png");
    assert_eq!((&report["bodies"], &report["frames"]), (&2.into(), &61.into()));
    assert_eq!(dir.text("again.json"), dir.text("take.json"));
    assert_eq!(dir.read("again.png"), dir.read("first.png"));
}

#[test]
fn a_bad_trajectory_is_refused_with_its_cause() {
    let dir = TestDir::new();
    dir.ok("run scene.toml --steps 2 -o take.json");
    let recorded = dir.text("take.json");
    let cases = [
        (recorded.replace("\"version\":1", "\"version\":2"), "update it"),
        (recorded.replace("[0.0,3.0,0.0,0.0,0.0,0.0,1.0],", ""), "for each of 3 bodies"),
        (recorded.replace("3.0,0.0,0.0,0.0,0.0,1.0]", "3.0,0.0,0,0,0,0]"), "zero quaternion"),
        (recorded[..recorded.len() - 9].into(), "ends too early"),
        ("{}".into(), "no trajectory"),
    ];
    for (text, message) in cases {
        dir.write("bad.json", text);
        assert_refused(dir.command("play bad.json"), message);
    }
    assert_refused(dir.command("play take.json -o take.json"), "would replace the input");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "PowerShell"] {
        assert!(TestDir::new().ok(&format!("completions {shell}")).contains("land-at"));
    }
}

#[test]
fn a_trajectory_keeps_its_camera_and_the_colours_of_its_parts() {
    let dir = TestDir::new();
    let voxels =
        r#"[[0, 0, 0, "wood"], [1, 0, 0, "glass"], [0, 1, 0, "brick"], [1, 3, 0, "leaves"]]"#;
    dir.write("hut.json", format!(r#"{{"voxels": {voxels}}}"#));
    let jobs = [
        "collapse hut.json --steps 60",
        "assemble --text I --pieces 30",
        "run scene.toml --camera 20,40",
    ];
    for job in jobs {
        dir.ok(&format!("{job} --size 96x54 -o take.json -o first.png"));
        dir.ok("play take.json --size 96x54 -o again.png");
        let [first, again] = ["first.png", "again.png"].map(|name| dir.pixels(name).1.concat());
        let unlike = first.iter().zip(again).filter(|(a, b)| a.abs_diff(*b) > 16).count();
        assert!(unlike < first.len() / 200, "{job}: {unlike}");
    }
}
