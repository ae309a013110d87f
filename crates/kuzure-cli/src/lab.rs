//! `kuzure lab`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use kuzure::{JobError, LabMistake, LabOptions, LabReport, LabResults};
use serde_json::{Map, Value, json};

use crate::flags::{CommonFlags, apply_flag};
use crate::progress::TerminalProgress;

const EXAMPLES: &str = "\
Examples:
  kuzure lab -o lab
  kuzure lab --iterations 2 --percent 0.8
  kuzure lab --mistake no-slop -o shaky";

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub struct Lab {
    /// The folder for the values, the pictures and the flip book; may repeat
    #[arg(short, long = "output", value_name = "DIR")]
    outputs: Vec<PathBuf>,
    /// The overlap that the position correction allows [default: 0.01]
    #[arg(long, value_name = "METRES")]
    slop: Option<f32>,
    /// The fraction, from 0 to 1, of the remaining overlap that a step removes [default: 0.2]
    #[arg(long, value_name = "SHARE")]
    percent: Option<f32>,
    /// Solver iterations for the five boxes [default: 15]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    iterations: Option<u32>,
    /// Make a classic mistake, with defaults under which it shows
    #[arg(long, ignore_case = true)]
    mistake: Option<Mistake>,
    #[command(flatten)]
    common: CommonFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mistake {
    Velocity,
    NoSlop,
    Order,
}

impl Lab {
    pub fn execute(self, progress: &TerminalProgress) -> Result<String, JobError> {
        let mistake = self.mistake.map(|mistake| match mistake {
            Mistake::Velocity => LabMistake::Velocity,
            Mistake::NoSlop => LabMistake::NoSlop,
            Mistake::Order => LabMistake::Order,
        });
        let options =
            self.common.apply(LabOptions::default(), LabOptions::threads, LabOptions::simd);
        let options = apply_flag(options, self.slop, LabOptions::slop);
        let options = apply_flag(options, self.percent, LabOptions::percent);
        let options = apply_flag(options, self.iterations, LabOptions::iterations);
        let options = apply_flag(options, mistake, LabOptions::mistake);
        let report = kuzure::lab(&self.outputs.iter().fold(options, LabOptions::folder), progress)?;
        Ok(if self.common.json { as_json(&report) } else { as_text(&report, &self.outputs) })
    }
}

fn as_json(report: &LabReport) -> String {
    let results = |results: &LabResults| {
        let mut object = json!({
            "last_move": results.last_move,
            "last_pixels": results.last_pixels,
            "shake": results.shake,
            "rebound": results.rebound,
        });
        for (file, values) in results.files() {
            let values = values.into_iter().map(|(key, value)| (key, Value::from(value)));
            object[file] = values.collect::<Map<_, _>>().into();
        }
        object
    };
    json!({
        "slop": report.slop,
        "percent": report.percent,
        "iterations": report.iterations,
        "classic": results(&report.classic),
        "default": results(&report.default),
    })
    .to_string()
}

/// What each of the lab's files is about.
const TITLES: [&str; 4] = [
    "One box sinks, since impulses only stop an overlap from growing",
    "A correction of positions takes back all but the slop",
    "Three boxes overlap less with more sweeps",
    "Five boxes, whose centres should be at 0.5 to 4.5",
];

fn as_text(report: &LabReport, folders: &[PathBuf]) -> String {
    let LabReport { slop, percent, iterations, classic, default, .. } = report;
    let row = |label: &str, a: f32, b: f32| format!("  {label:<32} {a:>9.5} {b:>9.5}");
    let mut lines = vec![
        format!(
            "slop: {slop} m, percent: {percent}, iterations for the five boxes: {iterations}\n"
        ),
        format!("{:<34} {:>9} {:>9}", "In metres, under the solver", "classic", "default"),
    ];
    let files = classic.files().into_iter().zip(default.files());
    for (title, ((file, classic_values), (_, default_values))) in TITLES.into_iter().zip(files) {
        lines.push(format!("\n{title} ({file})"));
        lines.extend(
            classic_values
                .into_iter()
                .zip(default_values)
                .map(|((key, a), (_, b))| row(&key, a, b)),
        );
    }
    let pixels = "  and in pixels";
    lines.extend([
        row("highest rebound", classic.rebound, default.rebound),
        row("shake in the last second", classic.shake, default.shake),
        row("the last two frames differ by", classic.last_move, default.last_move),
        format!("  {pixels:<32} {:>9} {:>9}\n", classic.last_pixels, default.last_pixels),
    ]);
    lines.extend(folders.iter().map(|folder| {
        let [lesson, book] = ["lesson.html", "index.html"].map(|page| folder.join(page));
        format!("wrote {}, and the flip book {}", lesson.display(), book.display())
    }));
    if folders.is_empty() {
        lines.push("wrote nothing; add -o DIR for the files and pictures".into());
    }
    lines.join("\n")
}
