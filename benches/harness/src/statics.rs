//! The messages to and from a worker that finds the stresses in a building of stone.

use std::io;
use std::time::Instant;

use anyhow::Result;
use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};

/// The coordinates of a metre cube of stone. Those at y = 0 are bonded to the ground.
pub type Cell = [i32; 3];

/// A building to solve, and perhaps to edit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// Its blocks, sorted. All have a path to the ground, also after every edit.
    pub cells: Vec<Cell>,
    /// Series of edits, each of which starts from the building. An edit empties or fills a cell.
    /// With none, the building is solved once, from nothing.
    pub episodes: Vec<Vec<Cell>>,
    /// Kuzure's threads.
    pub threads: usize,
    /// Kuzure's SIMD path.
    pub simd: Option<String>,
    /// Which of a worker's solvers to use, if it has several.
    pub solver: String,
}

/// What a worker measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// The wall time of the solve, or of all edits.
    pub seconds: f64,
    /// The processor time of the same.
    pub cpu_seconds: f64,
    /// The steps of an iterative solver.
    pub iterations: Option<u32>,
    /// The most memory that the process ever held, in MB, where the system tells.
    pub peak_mb: Option<f64>,
    /// The utilisation of each block at the very end, in the order of their cells.
    pub utilisation: Vec<f64>,
}

impl Outcome {
    /// Adds the time of some work.
    pub fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let (cpu, wall) = (ProcessTime::now(), Instant::now());
        let result = work();
        self.seconds += wall.elapsed().as_secs_f64();
        self.cpu_seconds += cpu.elapsed().as_secs_f64();
        result
    }
}

/// Runs the job on standard input and writes its outcome to standard output.
pub fn serve(solve: impl FnOnce(&Job) -> Result<Outcome>) -> Result<()> {
    let job = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let outcome = solve(&job)?;
    println!("{}", serde_json::to_string(&Outcome { peak_mb: peak_mb(), ..outcome })?);
    Ok(())
}

fn peak_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kib.trim().parse::<f64>().ok()? * 1024e-6)
}
