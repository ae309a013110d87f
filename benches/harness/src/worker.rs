//! The timed loop, which is the same for every engine.

use std::io;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;

use crate::{Job, Outcome, Pose};

/// A scene loaded into one engine.
pub trait Simulation: Sized {
    /// Builds the world of a job. This is not timed.
    fn new(job: &Job) -> Result<Self>;

    /// Advances by the scene's `dt`.
    fn step(&mut self) -> Result<()>;

    /// The pose of each body of the scene, in order.
    fn poses(&self) -> Result<Vec<Pose>>;
}

/// Runs the job on standard input and writes its outcome to standard output.
pub fn serve<S: Simulation>() -> Result<()> {
    let job: Job = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let mut simulation = S::new(&job)?;

    let (cpu, wall) = (ProcessTime::now(), Instant::now());
    for _ in 0..job.steps {
        simulation.step()?;
    }
    let (wall, cpu) = (wall.elapsed(), cpu.elapsed());

    let poses = simulation.poses()?;
    let mut numbers = poses.iter().flat_map(|pose| pose.position.iter().chain(&pose.rotation));
    ensure!(numbers.all(|x| x.is_finite()), "a body ended at a pose that is not finite");

    let mean_ms = |total: Duration| total.as_secs_f64() * 1e3 / f64::from(job.steps);
    let outcome = Outcome { step_ms: mean_ms(wall), cpu_ms: mean_ms(cpu), poses };
    println!("{}", serde_json::to_string(&outcome)?);
    Ok(())
}
