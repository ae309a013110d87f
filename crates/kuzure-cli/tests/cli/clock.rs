use serde_json::json;

use crate::TestDir;
use crate::errors::assert_refused;
use crate::unfall::{RecordedRun, numbers};

/// The bars of each digit, in rows from the top: `-` lies, and `<` and `>` stand left and right.
const DIGITS: [&str; 10] =
    ["-<><>-", ">>", "->-<-", "->->-", "<>->", "-<->-", "-<-<>-", "->>", "-<>-<>-", "-<>->-"];

/// Reads the digits that the bars of a frame show, ignoring bars that are tilted or low.
fn read(recorded: &RecordedRun, frame: usize) -> String {
    let mut bars = Vec::new();
    for (body, pose) in recorded.at(frame) {
        let [width, height] = [0, 1].map(|axis| body["shape"]["half_extents"][axis].as_f64());
        if pose[5].abs() < 1e-4 && pose[1] > -1.3 && width != height {
            bars.push((pose[0], (pose[1] * -10.0).round() as i32, width > height));
        }
    }
    bars.sort_by(|a, b| a.1.cmp(&b.1).then(a.0.total_cmp(&b.0)));
    let digit = |middle: f64| {
        let near = bars.iter().filter(|bar| (bar.0 - middle).abs() < 0.9);
        let signs = near.map(|bar| {
            if bar.2 {
                '-'
            } else if bar.0 < middle {
                '<'
            } else {
                '>'
            }
        });
        let signs: String = signs.collect();
        DIGITS.iter().position(|it| *it == signs).map_or(signs, |digit| digit.to_string())
    };
    [-4.7, 0.0, 4.7].map(|pair| digit(pair - 1.0) + &digit(pair + 1.0)).join(":")
}

#[test]
fn the_bars_show_each_time_at_its_second_through_midnight() {
    let dir = TestDir::new();
    let recorded = RecordedRun::of(&dir, "clock --style toss --at 23:59:56 --seconds 6");
    let times = ["23:59:56", "23:59:57", "23:59:58", "23:59:59", "00:00:00", "00:00:01"];
    assert_eq!(recorded.report["times"], json!(times));
    assert_eq!([0, 1, 2, 3, 4, 5].map(|second| read(&recorded, 60 * second)), times);
    assert!((0..330).all(|frame| !recorded.at(frame).is_empty()), "there is no pause");
    recorded.assert_nothing_pops_in_view();
    assert_eq!(
        read(&RecordedRun::of(&dir, "clock --style toss --at 04:14:44 --seconds 1"), 0),
        "04:14:44"
    );
}

/// The digits of three cells by five, in rows from the top.
const CELLS: [&str; 10] = [
    "####.##.##.####",
    ".#.##..#..#.###",
    "###..#####..###",
    "###..####..####",
    "#.##.####..#..#",
    "####..###..####",
    "####..####.####",
    "###..#..#..#..#",
    "####.#####.####",
    "####.####..####",
];

/// The pose and half extents of each block of a second of the floor clock, in a frame.
fn blocks(recorded: &RecordedRun, second: usize, frame: usize) -> Vec<(Vec<f64>, Vec<f64>)> {
    let own = recorded.at(frame).into_iter().filter(|it| it.1[2] == -8.0 * second as f64);
    own.map(|(body, pose)| (pose, numbers(&body["shape"]["half_extents"]))).collect()
}

/// Reads the digits that the blocks of a second show in its frame.
fn read_blocks(recorded: &RecordedRun, second: usize) -> String {
    let blocks = blocks(recorded, second, 60 * second);
    assert!(blocks.iter().all(|(pose, _)| pose[5] == 0.0), "every block is upright");
    let bottom = blocks.iter().map(|(pose, half)| pose[1] - half[1]).fold(f64::MAX, f64::min);
    let digit = |(left, cell): (f64, f64)| {
        let sign = |index: i32| {
            let x = 0.8 * (left - 11.65) + cell * (f64::from(index % 3) + 0.5);
            let y = bottom + cell * (4.5 - f64::from(index / 3));
            let mut covering = blocks
                .iter()
                .filter(|(at, half)| (at[0] - x).abs() < half[0] && (at[1] - y).abs() < half[1]);
            covering.next().map_or('.', |_| '#')
        };
        let signs: String = (0..15).map(sign).collect();
        CELLS.iter().position(|it| *it == signs).map_or(signs, |digit| digit.to_string())
    };
    let pairs = [(0.0, 4.0, 0.8), (10.0, 14.0, 0.8), (18.4, 21.2, 0.56)];
    pairs.map(|(tens, ones, cell)| digit((tens, cell)) + &digit((ones, cell))).join(":")
}

#[test]
fn blocks_come_off_the_floor_to_stand_as_each_time() {
    let dir = TestDir::new();
    for flags in ["--at 23:59:56", "--at 08:47:16 --seed 3"] {
        let recorded = RecordedRun::of(&dir, &format!("clock {flags} --seconds 6"));
        let read: Vec<_> = (0..6).map(|second| read_blocks(&recorded, second)).collect();
        assert_eq!(recorded.report["times"], json!(read));
        recorded.assert_nothing_pops_in_view();
        for second in 3..6 {
            let mut touched = vec![false; blocks(&recorded, second, 60 * second).len()];
            for frame in 60 * second - 150..60 * second {
                for (touched, (at, half)) in
                    touched.iter_mut().zip(blocks(&recorded, second, frame))
                {
                    let (sin, cos) = (2.0 * at[5].atan2(at[6])).sin_cos();
                    let [sin, cos] = [sin, cos].map(f64::abs);
                    let gap = (at[1] - sin * half[0] - cos * half[1])
                        .min(12.4 - at[0].abs() - cos * half[0] - sin * half[1]);
                    assert!(at[0].abs() < 12.4 && at[1] > 0.0, "a block comes from outside");
                    *touched |= gap < 0.05;
                }
            }
            assert!(2 * touched.iter().filter(|&&it| it).count() > touched.len());
        }
    }
}

#[test]
fn the_floor_clock_takes_a_colour_and_a_camera() {
    let dir = TestDir::new();
    let line = "clock --at 10:08:42 --seconds 1 --size 160x90 --color ff0000";
    let recorded = RecordedRun::of(&dir, &format!("{line} -o usual.png"));
    assert!(recorded.at(0).iter().all(|(body, _)| body["color"] == "#ff0000"));
    assert!(String::from_utf8(dir.read("take.json")).unwrap().contains(r#""dolly":[8,20,12.8]"#));
    dir.ok(&format!("{line} --camera 30,20,1.5 -o turned.png"));
    assert_ne!(dir.read("usual.png"), dir.read("turned.png"));
    assert_refused(dir.command("clock --style toss --camera top --json"), "takes no camera");
    assert_refused(dir.command("clock --style digital"), "floor or toss");
}

#[test]
fn the_live_clock_draws_and_gives_the_terminal_back() {
    let dir = TestDir::new();
    let shown = dir.ok("clock --seconds 1");
    let (during, after) = shown.split_once("\x1b[?25h\x1b[?1049l").unwrap();
    assert!(during.contains('▀') && after.contains("of a core"));
    assert_eq!(dir.list("."), ["scene.toml"]);
}

#[test]
fn a_time_that_does_not_exist_is_refused() {
    for flags in ["--at 24:00:00", "--at 12:00:60", "--at noon"] {
        assert_refused(TestDir::new().command(&format!("clock --json {flags}")), "to 23:59:59");
    }
}

#[test]
fn its_trajectory_plays_as_the_same_picture() {
    let dir = TestDir::new();
    let look = "--size 160x90 --fps 2 --background 203040 --floor none --shadow 0.5 --speed 0.5";
    dir.ok(&format!("clock --at 10:08:42 --seconds 1 {look} -o take.json -o made/"));
    dir.ok(&format!("play take.json {look} -o played/"));
    let frames = dir.list("made");
    assert!(frames.len() == 6 && frames == dir.list("played"));
    let [made, played] = ["made", "played"].map(|it| dir.read(&format!("{it}/{}", frames[3])));
    assert!(made.len().abs_diff(played.len()) < made.len() / 50);
}
