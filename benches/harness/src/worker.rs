//! The timed loop, which is the same for every engine.

use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;

use crate::{Job, Length, Outcome, Pose};

/// A scene loaded into one engine.
pub trait Simulation: Sized {
    /// Builds the world of a job. This is not timed.
    fn new(job: &Job) -> Result<Self>;

    /// Advances by the scene's `dt`.
    fn step(&mut self) -> Result<()>;

    /// The pose of each body of the scene, in order.
    fn poses(&self) -> Result<Vec<Pose>>;

    /// See [`Outcome::serial_ms`].
    fn serial_ms(&self) -> Option<f64> {
        None
    }
}

/// Runs the job on standard input and writes its outcome to standard output.
pub fn serve<S: Simulation>() -> Result<()> {
    // The text is kept, so that no engine is given memory that counts as used already.
    let text = io::read_to_string(io::stdin())?;
    let job: Job = serde_json::from_str(&text)?;
    let Length { warm_up, steps, worlds } = job.length;
    let before = resident("VmRSS:");
    let (mut wall, mut cpu) = (Duration::ZERO, Duration::ZERO);
    let (mut memory, mut serial_ms, mut poses) = (None, None, Vec::new());
    for _ in 0..worlds {
        let mut simulation = S::new(&job)?;
        (0..warm_up).try_for_each(|_| simulation.step())?;
        let started = (ProcessTime::now(), Instant::now());
        (0..steps).try_for_each(|_| simulation.step())?;
        wall += started.1.elapsed();
        cpu += started.0.elapsed();
        memory = memory.or(resident("VmHWM:").zip(before).map(|(peak, it)| peak - it));
        (serial_ms, poses) = (simulation.serial_ms(), simulation.poses()?);
    }

    let mut numbers = poses.iter().flat_map(|pose| pose.position.iter().chain(&pose.rotation));
    ensure!(numbers.all(|x| x.is_finite()), "a body ended at a pose that is not finite");

    let mean_ms =
        |total: Duration| total.as_secs_f64() * 1e3 / f64::from(steps) / f64::from(worlds);
    let outcome =
        Outcome { step_ms: mean_ms(wall), cpu_ms: mean_ms(cpu), serial_ms, memory, poses };
    println!("{}", serde_json::to_string(&outcome)?);
    Ok(())
}

/// A figure of this process's memory in bytes, on Linux.
fn resident(key: &str) -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.split_once(key)?.1.split_whitespace().next()?;
    Some(1024.0 * kilobytes.parse::<f64>().ok()?)
}
