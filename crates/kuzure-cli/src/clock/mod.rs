//! `kuzure clock`.

mod live;
mod screen;

use chrono::{Local, NaiveTime, Timelike};
use clap::Args;
use kuzure::{ClockOptions, ClockStyle, JobError};
use serde_json::json;

use crate::flags::{CommonFlags, OutputFlags, apply_flag};
use crate::progress::TerminalProgress;

const EXAMPLES: &str = "\
With neither -o nor --json, it runs in the terminal until Ctrl-C.

Examples:
  kuzure clock
  kuzure clock --color ffc43d --camera 20,30
  kuzure clock --at 23:59:57 --seconds 6 -o midnight.gif
  kuzure clock --at 12:00:00 --seconds 60 --size 1920x1080 --fps 60 -o noon.mp4";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Clock {
    /// The first time to show [default: the local time]
    #[arg(long, value_name = "HH:MM:SS", value_parser = time_of_day)]
    at: Option<u32>,
    /// How many seconds to show [default: 5 in a file, and no end in the terminal]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    seconds: Option<u32>,
    /// floor: blocks bounce between two walls; toss: bars fly up from below
    #[arg(long, value_name = "STYLE", default_value = "floor")]
    style: ClockStyle,
    /// One colour for every second [default: six in turn]
    #[arg(long, value_name = "COLOR", value_parser = crate::flags::color)]
    color: Option<[u8; 3]>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    common: CommonFlags,
}

fn time_of_day(text: &str) -> Result<u32, &'static str> {
    // A 60th second would be read as a leap second.
    let time = text.parse::<NaiveTime>().ok().filter(|time| time.nanosecond() == 0);
    time.map(|time| time.num_seconds_from_midnight()).ok_or("give a time from 00:00:00 to 23:59:59")
}

/// Seconds since the local midnight.
fn now() -> f64 {
    let now = Local::now();
    f64::from(now.num_seconds_from_midnight()) + 1e-9 * f64::from(now.nanosecond())
}

impl Clock {
    pub fn execute(self, progress: &TerminalProgress) -> Result<String, JobError> {
        if self.output.paths.is_empty() && !self.common.json {
            let (at, seconds, seed) = (self.at, self.seconds, self.common.seed);
            let (style, color, fps, camera) =
                (self.style, self.color, self.output.fps, self.output.camera);
            return live::LiveClock { at, seconds, seed, style, color, camera, fps }.run(progress);
        }
        let options = ClockOptions::default().at(self.at.unwrap_or_else(|| now() as u32));
        let options =
            apply_flag(options, self.seconds, ClockOptions::seconds).seed(self.common.seed);
        let options = apply_flag(options, self.color, ClockOptions::color).style(self.style);
        let options = self
            .common
            .apply(options, ClockOptions::threads, ClockOptions::simd)
            .outputs(self.output.outputs());
        let report = kuzure::clock(&options, progress)?;
        if !self.common.json {
            let (first, last) = (&report.times[0], &report.times[report.times.len() - 1]);
            return Ok(format!("showed  {first} to {last}\nwrote   {}", self.output.written()));
        }
        let summary = json!({
            "times": report.times,
            "formed_frames": report.formed_frames,
            "view": report.view.as_flattened(),
            "solve_ms": report.solve_ms,
            "outputs": self.output.names(),
        });
        Ok(summary.to_string())
    }
}
