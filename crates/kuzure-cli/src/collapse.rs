//! `kuzure collapse`, and `kuzure demo`, which ends in one.

use std::path::PathBuf;

use clap::Args;
use kuzure::{CollapseOptions, CollapseReport, JobError};
use serde_json::{Value, json};

use crate::diffusion::DiffusionFlags;
use crate::flags::{CommonFlags, OutputFlags, apply_flag};
use crate::model::ModelFlags;
use crate::progress::TerminalProgress;

const EXAMPLES: &str = "\
An output that ends in .vox or .schem gets the voxels that are still standing.

Examples:
  kuzure collapse castle --ball -o fall.gif
  kuzure collapse house.schem --remove 0,1,0:12,3,15 -o fall.html -o ruin.schem
  kuzure collapse tower.litematic --blast 8,4,8,5 -o fall.mp4
  kuzure collapse bridge.json --steps 0 --json";

const DEMO_EXAMPLES: &str = "\
Examples:
  kuzure demo
  kuzure demo --seed 2 --size 1280x720 --fps 30 -o castle.mp4

The demo has 25 frames a second unless --fps says otherwise.";

/// A frame rate whose period a GIF, which counts hundredths of a second, stores exactly.
const DEMO_FPS: f64 = 25.0;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Collapse {
    /// A voxel file of any format that `info` reads, or `castle`
    #[arg(value_name = "MODEL")]
    input: PathBuf,
    /// Remove a voxel, or a box with both corners, in the model's cells with y up; may repeat
    #[arg(long, value_name = "X,Y,Z[:X,Y,Z]", allow_hyphen_values = true, value_parser = corners)]
    remove: Vec<[[i32; 3]; 2]>,
    /// Remove the voxels within a radius, in cells, and throw what comes loose; may repeat
    #[arg(long, value_name = "X,Y,Z,RADIUS", allow_hyphen_values = true, value_parser = blast)]
    blast: Vec<[f64; 4]>,
    /// Throw a wrecking ball at it
    #[arg(long)]
    ball: bool,
    /// Throw the ball at this cell
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    ball_at: Option<[f64; 3]>,
    /// Throw the ball at this speed
    #[arg(long, value_name = "M_PER_S")]
    ball_speed: Option<f32>,
    /// When the damage is done and the ball arrives [default: at once]
    #[arg(long, value_name = "SECONDS")]
    hit_at: Option<f64>,
    #[command(flatten)]
    job: JobFlags,
    #[command(flatten)]
    flags: ModelFlags,
    #[command(flatten)]
    diffusion: DiffusionFlags,
}

#[derive(Args)]
#[command(after_help = DEMO_EXAMPLES)]
pub struct Demo {
    #[command(flatten)]
    job: JobFlags,
}

#[derive(Args)]
struct JobFlags {
    /// Roughly the most bodies that impacts may break the model into [default: 3000]
    #[arg(long, value_name = "N")]
    pieces: Option<usize>,
    /// Steps of 1/60 s to take; with 0, bonds crack but nothing moves
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    steps: Option<u64>,
    /// Seconds to simulate [default: until everything is at rest, at most 12; for the demo, 5]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seconds: Option<f64>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    common: CommonFlags,
}

fn numbers<T: std::str::FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let parsed: Option<Vec<T>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    parsed?.try_into().ok()
}

fn corners(text: &str) -> Result<[[i32; 3]; 2], &'static str> {
    let (from, to) = text.split_once(':').unwrap_or((text, text));
    let corners = numbers(from).zip(numbers(to)).map(Into::into);
    corners.ok_or("give whole numbers, such as 3,0,5 or 0,1,0:8,2,8")
}

fn point(text: &str) -> Result<[f64; 3], &'static str> {
    numbers(text).ok_or("write three numbers, as in 10,4,10")
}

fn blast(text: &str) -> Result<[f64; 4], &'static str> {
    numbers(text).ok_or("give a centre and a radius, such as 8,4,8,3.5")
}

impl Collapse {
    pub fn execute(self, progress: &TerminalProgress) -> Result<String, JobError> {
        let model = self.flags.open(&self.input, progress)?;
        crate::model::note_losses(&model, &self.job.output.names(), progress);
        let options = self.job.options().ball(self.ball);
        let options = apply_flag(options, self.ball_at, CollapseOptions::ball_at);
        let options = apply_flag(options, self.ball_speed, CollapseOptions::ball_speed);
        let options = apply_flag(options, self.hit_at, CollapseOptions::hit_at);
        let options = apply_flag(options, self.diffusion.selected(), CollapseOptions::diffusion);
        let options =
            self.remove.iter().fold(options, |options, &[from, to]| options.remove(from, to));
        let options =
            self.blast.iter().fold(options, |options, &[x, y, z, r]| options.blast([x, y, z], r));
        Ok(self.job.format_report(&kuzure::collapse(&model, &options, progress)?, progress))
    }
}

impl Demo {
    pub fn execute(mut self, progress: &TerminalProgress) -> Result<String, JobError> {
        if self.job.output.paths.is_empty() && !self.job.common.json {
            self.job.output.paths = vec!["demo.html".into(), "demo.gif".into()];
        }
        self.job.output.fps.get_or_insert(DEMO_FPS);
        Ok(self.job.format_report(&kuzure::demo(&self.job.options(), progress)?, progress))
    }
}

impl JobFlags {
    fn options(&self) -> CollapseOptions {
        let options = CollapseOptions::default().seed(self.common.seed);
        let options = apply_flag(options, self.pieces, CollapseOptions::pieces);
        let options = apply_flag(options, self.steps, CollapseOptions::steps);
        let options = apply_flag(options, self.seconds, CollapseOptions::seconds);
        self.common
            .apply(options, CollapseOptions::threads, CollapseOptions::simd)
            .outputs(self.output.outputs())
    }

    fn format_report(&self, report: &CollapseReport, progress: &TerminalProgress) -> String {
        report.notes.iter().for_each(|note| progress.note(note));
        match self.common.json {
            true => as_json(report, &self.output).to_string(),
            false => as_text(report, &self.output),
        }
    }
}

fn as_json(report: &CollapseReport, output: &OutputFlags) -> Value {
    json!({
        "voxel_count": report.voxel_count,
        "voxel_size": report.voxel_size,
        "standing": report.standing,
        "fallen": report.fallen,
        "displaced": report.displaced,
        "removed": report.removed,
        "pieces": report.pieces,
        "cracked_bonds": report.cracked_bonds,
        "penalty": report.penalty,
        "steps": report.steps,
        "state_hash": format!("{:016x}", report.state_hash),
        "outputs": output.names(),
    })
}

fn as_text(report: &CollapseReport, output: &OutputFlags) -> String {
    let with_percent = |count: usize| {
        format!("{count} ({:.1}%)", 100.0 * count as f64 / report.voxel_count.max(1) as f64)
    };
    let rows = [
        ("voxels", format!("{} of {} m", report.voxel_count, report.voxel_size)),
        ("standing", with_percent(report.standing)),
        ("fallen", with_percent(report.fallen)),
        ("displaced", with_percent(report.displaced)),
        ("removed", with_percent(report.removed)),
        ("pieces", report.pieces.to_string()),
        ("cracked", format!("{} bonds", report.cracked_bonds)),
        ("penalty", format!("{:.2}", report.penalty)),
        ("time", format!("{:.2} s in {} steps", report.seconds(), report.steps)),
        ("wrote", output.written()),
    ];
    rows.map(|(label, text)| format!("{label:<9} {text}")).join("\n")
}
