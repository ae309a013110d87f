//! Running a job in a worker process.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use bench_harness::{Job, Length, Outcome, Scene};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::compile::compile;
use crate::engine::Entrant;

/// An entrant, built and ready to run on a number of threads.
pub struct Worker {
    pub entrant: Entrant,
    pub threads: usize,
    program: PathBuf,
}

impl Worker {
    /// Builds a worker for each entrant, so that no compiler runs once timing has begun.
    pub fn build_all(entrants: &[Entrant], threads: usize) -> Result<Vec<Self>> {
        let build = |entrant: &Entrant| {
            let program = compile(entrant.engine, threads)?;
            Ok(Self { entrant: entrant.clone(), threads, program })
        };
        entrants.iter().map(build).collect()
    }

    /// Simulates a scene in a fresh process.
    pub fn run(&self, scene: &Scene, length: impl Into<Length>) -> Result<Outcome> {
        let Entrant { name, tuning, .. } = &self.entrant;
        let (scene, length, tuning) = (scene.clone(), length.into(), tuning.clone());
        let job = Job { scene, length, threads: self.threads, tuning };
        exchange(&mut Command::new(&self.program), name, &job)
    }
}

/// Starts a worker, hands it a job and reads its answer.
pub fn exchange<T: DeserializeOwned>(
    worker: &mut Command,
    name: &str,
    job: &impl Serialize,
) -> Result<T> {
    let started = worker.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child =
        started.with_context(|| format!("cannot start {}", worker.get_program().display()))?;
    // A worker reads all its input before it writes, so this cannot deadlock.
    let sent =
        child.stdin.take().context("no pipe to the worker")?.write_all(&serde_json::to_vec(job)?);
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{name} failed ({})", output.status);
    sent?;
    serde_json::from_slice(&output.stdout).with_context(|| format!("cannot read {name}'s answer"))
}
