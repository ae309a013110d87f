//! The time to check real buildings, against another build of the command.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use serde::Deserialize;

use super::{AGREEMENT, difference};
use crate::compile::compile_command;
use crate::rounds::sort_for_median;
use crate::table::{markdown, number};

#[derive(Args)]
pub struct Models {
    /// The folder that holds the files
    folder: PathBuf,
    /// The files to check
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "battleship_v3.schem,station.schematic,phantom_mansion.vox"
    )]
    files: Vec<PathBuf>,
    /// Another `kuzure` command, such as that of the last release
    #[arg(long)]
    against: Option<PathBuf>,
    /// Timed runs of each command, of which the median is reported
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

#[derive(Deserialize)]
struct Report {
    solve_ms: f64,
    multigrid_steps: Option<u32>,
    /// Blocks that float have none.
    utilisation: Vec<Option<f64>>,
}

impl Report {
    fn utilisations(&self) -> Vec<f64> {
        self.utilisation.iter().map(|it| it.unwrap_or(0.0)).collect()
    }
}

fn check(command: &Path, file: &Path) -> Result<Report> {
    // The first release never finds what falls, and lacks the flag that skips it.
    let help = Command::new(command).args(["check", "--help"]).output()?.stdout;
    let no_settle =
        Some("--no-settle").filter(|flag| String::from_utf8_lossy(&help).contains(flag));
    let flags = ["--json", "--per-voxel", "--threads=1"];
    let output =
        Command::new(command).arg("check").arg(file).args(flags).args(no_settle).output()?;
    serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

pub fn compare(options: &Models) -> Result<()> {
    let commands = Vec::from_iter([compile_command()?].into_iter().chain(options.against.clone()));
    let heading = ["File", "Blocks", "Command", "ms", "Ratio", "Steps", "Difference"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for file in &options.files {
        let mut runs: Vec<Vec<Report>> = commands.iter().map(|_| Vec::new()).collect();
        for _ in 0..options.rounds {
            for (command, runs) in commands.iter().zip(&mut runs) {
                runs.push(check(command, &options.folder.join(file))?);
            }
        }
        let median = |runs: &[Report]| {
            sort_for_median(&mut runs.iter().map(|run| run.solve_ms).collect::<Vec<_>>())
        };
        for (name, own) in ["this", "other"].into_iter().zip(&runs) {
            let apart = difference(&runs[0][0].utilisations(), &own[0].utilisations());
            ensure!(apart <= AGREEMENT, "{} differs by {apart:e} of the peak", file.display());
            rows.push(vec![
                file.display().to_string(),
                own[0].utilisation.len().to_string(),
                name.into(),
                number(median(own)),
                format!("{:.2}×", median(own) / median(&runs[0])),
                own[0].multigrid_steps.map_or("–".into(), |steps| steps.to_string()),
                format!("{apart:.0e}"),
            ]);
        }
    }
    println!("{}", markdown(&rows));
    Ok(())
}
