//! The `kuzure` command, as a user would build it.

use std::fs;
use std::path::PathBuf;
use std::process::{self, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::compile::compile_command;

pub struct Kuzure(PathBuf);

impl Kuzure {
    pub fn build() -> Result<Self> {
        compile_command().map(Self)
    }

    /// What a job reports, on one thread.
    pub fn run(&self, job: &[&str]) -> Result<Value> {
        let mut command = Command::new(&self.0);
        command.args(job).args(["--threads", "1", "--json"]).stderr(Stdio::inherit());
        let output = command.output().context("cannot start kuzure")?;
        ensure!(output.status.success(), "`kuzure {}` failed", job.join(" "));
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    /// The same, and its trajectory.
    pub fn record(&self, job: &[&str]) -> Result<(Value, Value)> {
        let path = self.0.with_file_name(format!("trajectory-{}.json", process::id()));
        let report = self.run(&[job, &["-o", &path.to_string_lossy()]].concat())?;
        let trajectory = serde_json::from_slice(&fs::read(&path)?);
        fs::remove_file(&path)?;
        Ok((report, trajectory?))
    }
}
