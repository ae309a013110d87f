//! `kuzure collapse`, and `kuzure demo`, which ends in one.

use std::path::PathBuf;

use clap::Args;
use kuzure::{CollapseOptions, CollapseReport, JobError};
use serde_json::{Value, json};

use crate::diffusion::DiffusionFlags;
use crate::flags::{Common, Pictures, given};
use crate::model::ModelFlags;
use crate::watcher::Watcher;

const EXAMPLES: &str = "\
An output that ends in .vox or .schem gets what still stands.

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

/// A rate that a GIF keeps evenly.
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
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    flags: ModelFlags,
    #[command(flatten)]
    diffusion: DiffusionFlags,
}

#[derive(Args)]
#[command(after_help = DEMO_EXAMPLES)]
pub struct Demo {
    #[command(flatten)]
    job: Job,
}

#[derive(Args)]
struct Job {
    /// About the most bodies that blows break it into [default: 3000]
    #[arg(long, value_name = "N")]
    pieces: Option<usize>,
    /// Steps of 1/60 s to take; with 0 it only cracks
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    steps: Option<u64>,
    /// Time to simulate [default: until all is still, at most 12; for the demo, 5]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seconds: Option<f64>,
    #[command(flatten)]
    pictures: Pictures,
    #[command(flatten)]
    common: Common,
}

fn numbers<T: std::str::FromStr, const N: usize>(text: &str) -> Option<[T; N]> {
    let all: Option<Vec<T>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    all?.try_into().ok()
}

fn corners(text: &str) -> Result<[[i32; 3]; 2], &'static str> {
    let (from, to) = text.split_once(':').unwrap_or((text, text));
    let corners = numbers(from).zip(numbers(to)).map(Into::into);
    corners.ok_or("give whole numbers, such as 3,0,5 or 0,1,0:8,2,8")
}

fn blast(text: &str) -> Result<[f64; 4], &'static str> {
    numbers(text).ok_or("give a centre and a radius, such as 8,4,8,3.5")
}

impl Collapse {
    pub fn execute(self, watcher: &Watcher) -> Result<String, JobError> {
        let model = self.flags.open(&self.input, watcher)?;
        let options = self.job.options().ball(self.ball);
        let options = given(options, self.diffusion.chosen(), CollapseOptions::diffusion);
        let options = self.remove.iter().fold(options, |all, &[from, to]| all.remove(from, to));
        let options = self.blast.iter().fold(options, |all, &[x, y, z, r]| all.blast([x, y, z], r));
        Ok(self.job.describe(&kuzure::collapse(&model, &options, watcher)?, watcher))
    }
}

impl Demo {
    pub fn execute(mut self, watcher: &Watcher) -> Result<String, JobError> {
        if self.job.pictures.paths.is_empty() && !self.job.common.json {
            self.job.pictures.paths = vec!["demo.html".into(), "demo.gif".into()];
        }
        self.job.pictures.fps.get_or_insert(DEMO_FPS);
        Ok(self.job.describe(&kuzure::demo(&self.job.options(), watcher)?, watcher))
    }
}

impl Job {
    fn options(&self) -> CollapseOptions {
        let options = CollapseOptions::default().seed(self.common.seed);
        let options = given(options, self.pieces, CollapseOptions::pieces);
        let options = given(options, self.steps, CollapseOptions::steps);
        let options = given(options, self.seconds, CollapseOptions::seconds);
        self.common
            .apply(options, CollapseOptions::threads, CollapseOptions::simd)
            .outputs(self.pictures.outputs())
    }

    fn describe(&self, report: &CollapseReport, watcher: &Watcher) -> String {
        report.notes.iter().for_each(|note| watcher.note(note));
        match self.common.json {
            true => object(report, &self.pictures).to_string(),
            false => text(report, &self.pictures),
        }
    }
}

fn object(report: &CollapseReport, pictures: &Pictures) -> Value {
    json!({
        "voxel_count": report.voxel_count,
        "voxel_size": report.voxel_size,
        "standing": report.standing,
        "fallen": report.fallen,
        "removed": report.removed,
        "pieces": report.pieces,
        "cracked_bonds": report.cracked_bonds,
        "penalty": report.penalty,
        "steps": report.steps,
        "state_hash": format!("{:016x}", report.state_hash),
        "outputs": pictures.names(),
    })
}

fn text(report: &CollapseReport, pictures: &Pictures) -> String {
    let share = |count: usize| {
        format!("{count} ({:.1}%)", 100.0 * count as f64 / report.voxel_count.max(1) as f64)
    };
    let rows = [
        ("voxels", format!("{} of {} m", report.voxel_count, report.voxel_size)),
        ("standing", share(report.standing)),
        ("fallen", share(report.fallen)),
        ("removed", share(report.removed)),
        ("pieces", report.pieces.to_string()),
        ("cracked", format!("{} bonds", report.cracked_bonds)),
        ("penalty", format!("{:.2}", report.penalty)),
        ("time", format!("{:.2} s in {} steps", report.seconds(), report.steps)),
        ("wrote", pictures.written()),
    ];
    rows.map(|(label, text)| format!("{label:<9} {text}")).join("\n")
}
