//! A scripted minute of destruction, against the first release.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::compile::{build, cargo_build};
use crate::table::{markdown, number};

const FIRST_RELEASE: &str = "8df6089";

#[derive(Args)]
pub struct Game {
    /// The buildings to play in
    #[arg(required = true)]
    models: Vec<PathBuf>,
    /// The seconds of play
    #[arg(long, default_value_t = 60)]
    seconds: u32,
    /// Chooses where the script digs, shoots and blasts
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The runs of each build, in turn. Each figure is the median over them
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

/// Builds the worker against a copy of the first release, which it takes from git.
fn compile_first_release() -> Result<PathBuf> {
    let benches = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folder = benches.join("target/first-release");
    let (source, archive) = (folder.join("source"), folder.join("source.tar"));
    if !source.join("Cargo.toml").exists() {
        fs::create_dir_all(&source)?;
        let mut git = Command::new("git");
        git.current_dir(benches.join(".."))
            .args(["archive", FIRST_RELEASE, "--output"])
            .arg(&archive);
        ensure!(
            git.status().context("cannot start git")?.success(),
            "git does not have {FIRST_RELEASE}"
        );
        let status = Command::new("tar").current_dir(&source).arg("-xf").arg(&archive).status();
        ensure!(status.context("cannot start tar")?.success(), "cannot unpack {FIRST_RELEASE}");
    }
    fs::write(folder.join("Cargo.toml"), include_str!("first-release.toml"))?;
    let mut cargo = cargo_build("../target/first-release");
    cargo.args(["--release", "--features=first-release"]);
    build(cargo, "game", "")
}

fn play(worker: &Path, model: &Path, (seed, seconds): (u64, u32), mode: &str) -> Result<Value> {
    let output = Command::new(worker)
        .arg(model)
        .args([&seed.to_string(), &seconds.to_string(), mode])
        .output()?;
    ensure!(
        output.status.success(),
        "{}: {}",
        model.display(),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn median(runs: &[Value], name: &str) -> Option<f64> {
    let mut values: Vec<_> = runs.iter().filter_map(|run| run[name].as_f64()).collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

pub fn compare(options: &Game) -> Result<()> {
    let mut cargo = cargo_build("..");
    cargo.args(["--package=bench-game", "--release"]);
    let workers = [compile_first_release()?, build(cargo, "game", "")?];
    let columns = [
        ("Median, ms", "median"),
        ("99th, ms", "p99"),
        ("Worst, ms", "max"),
        ("Rollback, ms", "rollback"),
        ("Came loose", "loose"),
        ("Removed", "removed"),
        ("Frames to fall", "frames_to_fall"),
        ("Awake after", "awake"),
        ("Unaccounted", "unaccounted"),
    ];
    let heads = ["Building", "Build"].into_iter().chain(columns.map(|column| column.0));
    let mut rows = vec![heads.map(String::from).collect()];
    for model in &options.models {
        let mut runs = [Vec::new(), Vec::new()];
        for build in (0..options.rounds).flat_map(|_| [0, 1]) {
            runs[build].push(play(
                &workers[build],
                model,
                (options.seed, options.seconds),
                "play",
            )?);
        }
        for ((worker, mut runs), build) in workers.iter().zip(runs).zip([FIRST_RELEASE, "this"]) {
            runs.push(play(worker, model, (options.seed, options.seconds / 10), "undermine")?);
            let cell = |(_, name)| {
                median(&runs, name).map_or("–".into(), |it| {
                    if it.fract() == 0.0 { it.to_string() } else { number(it) }
                })
            };
            let name = model.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            rows.push([name, build.into()].into_iter().chain(columns.map(cell)).collect());
        }
    }
    println!("{}", markdown(&rows));
    Ok(())
}
