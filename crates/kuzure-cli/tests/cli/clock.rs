use serde_json::json;

use crate::TestDir;
use crate::errors::assert_refused;
use crate::unfall::RecordedRun;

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
    let recorded = RecordedRun::of(&dir, "clock --at 23:59:56 --seconds 6");
    let times = ["23:59:56", "23:59:57", "23:59:58", "23:59:59", "00:00:00", "00:00:01"];
    assert_eq!(recorded.report["times"], json!(times));
    assert_eq!([0, 1, 2, 3, 4, 5].map(|second| read(&recorded, 60 * second)), times);
    assert!((0..330).all(|frame| !recorded.at(frame).is_empty()), "there is no pause");
    recorded.assert_nothing_pops_in_view();
    assert_eq!(read(&RecordedRun::of(&dir, "clock --at 04:14:44 --seconds 1"), 0), "04:14:44");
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
