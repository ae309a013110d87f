//! `check` and `collapse` with `--model diffusion`.

use serde_json::{Value, json};

use crate::TestDir;

/// `row.json` is 100 cells on three anchors, listed from the far end. `hook.json` is a post with a
/// short arm, under which a block hangs.
fn model_dir() -> TestDir {
    let dir = TestDir::new();
    let row: Value = (0..100).rev().map(|x| json!([x, 1, 0, "stone"])).collect();
    let anchors = [0, 12, 99].map(|x| [x, 1, 0]);
    dir.write("row.json", json!({ "voxels": row, "anchors": anchors }).to_string());
    let hook = [[0, 0], [0, 1], [0, 2], [1, 2], [2, 2], [2, 1]];
    dir.write(
        "hook.json",
        json!({ "voxels": hook.map(|[x, y]| json!([x, y, 0, "wood"])) }).to_string(),
    );
    dir
}

/// The exit status, and what is printed on standard output or else on standard error.
fn outcome(dir: &TestDir, line: &str) -> (i32, String) {
    let output = dir.command(line).output().unwrap();
    let said = if output.stdout.is_empty() { output.stderr } else { output.stdout };
    (output.status.code().unwrap(), String::from_utf8(said).unwrap())
}

#[test]
fn the_fields_of_a_row_come_in_input_order() {
    let dir = model_dir();
    for (flags, k, m, status) in
        [("--rule average", 1.0, 710.7096, 1), ("--k 0.1", 0.1, 712.074, 0)]
    {
        let line =
            format!("check row.json --model diffusion --sweeps 1000 --per-voxel --json {flags}");
        let (found, said) = outcome(&dir, &line);
        let report: Value = serde_json::from_str(&said).unwrap();
        let at = |key: &str, x: usize| report[key][99 - x].as_f64().unwrap() / k;
        assert!((at("g", 30) - 626.1415).abs() < 1e-4 && (at("m", 55) - m).abs() < 1e-4);
        assert_eq!((found, at("g", 12), &report["stands"]), (status, 0.0, &json!(status == 0)));
    }
}

#[test]
fn a_hanging_block_fails_and_vanishes_by_diffusion_alone() {
    let dir = model_dir();
    let status = |flags| outcome(&dir, &format!("check hook.json {flags}")).0;
    assert_eq!([status(""), status("--model diffusion")], [0, 1]);
    let tally = |flags| {
        let report = dir.json(&format!("collapse hook.json {flags}"));
        json!(["standing", "removed", "fallen"].map(|key| &report[key]))
    };
    assert_eq!(tally(""), json!([6, 0, 0]));
    assert_eq!(tally("--model diffusion -o hook.gif --size 64x36"), json!([5, 1, 0]));
    assert_eq!(tally("--model diffusion --sweeps 20"), json!([6, 0, 0]));
    assert_eq!(tally("--model diffusion --remove 0,0,0 --steps 0"), json!([0, 6, 0]));
}

#[test]
fn the_pictures_show_what_fails() {
    let dir = model_dir();
    let shows = |name: &str, color: [u8; 3]| dir.pixels(name).1.iter().any(|pixel| *pixel == color);
    let (failing, beam) = ([196, 24, 72], [222, 112, 36]);
    outcome(&dir, "check row.json --model diffusion -o row.png");
    outcome(&dir, "check row.json --model diffusion --slice z=0 -o cut.png");
    assert!(shows("row.png", beam) && shows("cut.png", failing) && !shows("cut.png", beam));
    outcome(&dir, "check hook.json --model diffusion --size 80x45 -o a.gif -o a.html -o frames/");
    let frames = dir.list("frames").len() - 1;
    assert!(frames > 50 && dir.read("a.gif").starts_with(b"GIF89a"));
    assert_eq!(dir.text("a.html").matches("data:image/png").count(), frames + 1);
}

#[test]
fn what_the_model_cannot_do_is_refused() {
    let dir = model_dir();
    let cases = [
        ("check hook.json --sweeps 5", "need --model diffusion"),
        ("check hook.json --model diffusion --k 0", "k must be"),
        ("check hook.json --model diffusion --max-gap nan", "threshold of |g − m| must be"),
        ("check hook.json --model diffusion --wind 0.1", "no wind"),
        ("check hook.json --model diffusion --slice z=4 -o a.png", "misses the model"),
        ("check hook.json --model diffusion -o a.glb", ".webm, .html, or / for"),
        ("collapse hook.json --model diffusion --ball", "the ball"),
    ];
    for (line, cause) in cases {
        let (status, said) = outcome(&dir, line);
        assert!(status == 2 && said.contains(cause), "{line}: {said}");
    }
}
