//! The time to find a building's stresses, against general sparse solvers.

mod buildings;
pub mod models;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use bench_harness::statics::{Job, Outcome};
use clap::{Args, ValueEnum, value_parser};

use crate::compile::{NATIVE_RUST, build, cargo_build};
use crate::rounds::sort_for_median;
use crate::table::{markdown, number};
use crate::worker::exchange;

/// Two solvers whose utilisations differ by more than this share of the peak have not done the
/// same job.
const AGREEMENT: f64 = 1e-3;

#[derive(Args)]
pub struct Statics {
    /// What to solve
    #[arg(long, value_delimiter = ',', default_value = "edit130,edit500,flats,solid")]
    cases: Vec<Case>,
    /// Timed runs of each solver, of which the median is reported
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
    /// The most runs of a Python peer, which can take minutes; 0 leaves them out
    #[arg(long, default_value_t = 1)]
    python_rounds: u32,
    /// Kuzure's SIMD path
    #[arg(long)]
    simd: Option<String>,
    /// A Python that has the packages of peers/requirements.txt
    #[arg(long, default_value = "python3")]
    python: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Case {
    Edit130,
    Edit500,
    Flats,
    Hall,
    Solid,
}

#[derive(Clone, Copy)]
enum Solver {
    Kuzure { threads: usize },
    Faer(&'static str),
    Python(&'static str),
}

impl Case {
    /// The job, and its solvers, with Kuzure on one thread first.
    fn plan(self) -> (Job, [Solver; 3]) {
        let [one, two] = [1, 2].map(|threads| Solver::Kuzure { threads });
        let edits = |size| {
            let cells = buildings::shell(size);
            let job = Job { episodes: buildings::episodes(&cells, 8, 24), cells, ..Job::default() };
            (job, [one, Solver::Faer("whole"), Solver::Faer("numeric")])
        };
        let cold =
            |cells, peer| (Job { cells, ..Job::default() }, [one, two, Solver::Python(peer)]);
        match self {
            Self::Edit130 => edits([7, 4, 8]),
            Self::Edit500 => edits([12, 9, 12]),
            Self::Flats => cold(buildings::flats(), "pyamg"),
            Self::Hall => cold(buildings::shell([170, 112, 170]), "pyamg"),
            Self::Solid => cold(buildings::solid([100; 3]), "jacobi"),
        }
    }
}

impl Solver {
    fn name(self) -> &'static str {
        match self {
            Self::Kuzure { threads: 1 } => "Kuzure",
            Self::Kuzure { .. } => "Kuzure, 2 threads",
            Self::Faer("numeric") => "faer, pattern known",
            Self::Faer(_) => "faer",
            Self::Python("pyamg") => "pyamg, smoothed",
            Self::Python(_) => "SciPy, Jacobi CG",
        }
    }

    /// Builds its worker, and gives the command that starts that.
    fn command(self, options: &Statics) -> Result<Command> {
        let mut cargo = cargo_build("..");
        Ok(match self {
            Self::Kuzure { .. } => {
                cargo.args(["--package=bench-frame", "--release"]);
                Command::new(build(cargo, "frame", "")?)
            }
            Self::Faer(_) => {
                cargo.args(["--package=bench-faer", "--profile=peer"]);
                Command::new(build(cargo, "faer", NATIVE_RUST)?)
            }
            Self::Python(_) => {
                let mut python = Command::new(&options.python);
                python.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../peers/frame.py"));
                python.envs(
                    ["OMP", "OPENBLAS", "MKL"].map(|lib| (format!("{lib}_NUM_THREADS"), "1")),
                );
                python
            }
        })
    }
}

pub fn compare(options: &Statics) -> Result<()> {
    let mut prepared = Vec::new();
    for case in &options.cases {
        let (job, solvers) = case.plan();
        let commands = solvers.iter().map(|&solver| Ok((solver, solver.command(options)?)));
        prepared.push((
            format!("{case:?}").to_lowercase(),
            job,
            commands.collect::<Result<Vec<_>>>()?,
        ));
    }
    let heading =
        ["Case", "Blocks", "Solver", "ms", "CPU ms", "Ratio", "Steps", "MB", "Difference"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for (name, mut job, mut solvers) in prepared {
        job.simd.clone_from(&options.simd);
        let runs = interleave(&name, &mut job, &mut solvers, options)?;
        let count = job.episodes.iter().map(Vec::len).sum::<usize>().max(1) as f64;
        let median = |runs: &[Outcome], of: fn(&Outcome) -> f64| {
            sort_for_median(&mut runs.iter().map(of).collect::<Vec<_>>()) * 1e3 / count
        };
        for ((solver, _), own) in solvers.iter().zip(&runs).filter(|(_, own)| !own.is_empty()) {
            let (ms, apart) = (
                median(own, |run| run.seconds),
                difference(&runs[0][0].utilisation, &own[0].utilisation),
            );
            ensure!(
                apart <= AGREEMENT,
                "{name}: {} differs by {apart:e} of the peak",
                solver.name()
            );
            rows.push(vec![
                name.clone(),
                job.cells.len().to_string(),
                solver.name().into(),
                number(ms),
                number(median(own, |run| run.cpu_seconds)),
                format!("{:.2}×", ms / median(&runs[0], |run| run.seconds)),
                own[0].iterations.map_or("–".into(), |steps| steps.to_string()),
                own[0].peak_mb.map_or("–".into(), |mb| format!("{mb:.0}")),
                if apart == 0.0 { "0".into() } else { format!("{apart:.0e}") },
            ]);
        }
    }
    println!("{}", markdown(&rows));
    println!("Times are of one edit or one cold solve, and medians over rounds.");
    println!("The ratio is a solver's time over Kuzure's on one thread.");
    println!("The difference is the largest from Kuzure's utilisations, as a share of their peak.");
    Ok(())
}

/// Each solver's outcomes, from one run of each a round.
fn interleave(
    name: &str,
    job: &mut Job,
    solvers: &mut [(Solver, Command)],
    options: &Statics,
) -> Result<Vec<Vec<Outcome>>> {
    let mut runs = vec![Vec::new(); solvers.len()];
    for round in 1..=options.rounds {
        for ((solver, command), runs) in solvers.iter_mut().zip(&mut runs) {
            (job.threads, job.solver) = match *solver {
                Solver::Kuzure { threads } => (threads, String::new()),
                Solver::Python(_) if round > options.python_rounds => continue,
                Solver::Faer(which) | Solver::Python(which) => (1, which.into()),
            };
            let outcome: Outcome = exchange(command, solver.name(), job)?;
            eprintln!("{name}, round {round}: {} {:.3} s", solver.name(), outcome.seconds);
            runs.push(outcome);
        }
    }
    Ok(runs)
}

fn difference(ours: &[f64], theirs: &[f64]) -> f64 {
    let largest = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let peak = ours.iter().copied().fold(0.0, f64::max);
    if ours.len() == theirs.len() { largest / peak } else { f64::INFINITY }
}
