//! The messages between the runner and a worker.

use serde::{Deserialize, Serialize};

use crate::Scene;

/// One run of one scene, from a fresh world.
#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    /// What to simulate.
    pub scene: Scene,
    /// How long.
    pub length: Length,
    /// Threads that may work on a step at once.
    pub threads: usize,
    /// Departures from the engine's defaults.
    pub tuning: Tuning,
}

/// The steps of a job.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Length {
    /// Steps that are not timed. With none, work that an engine defers to its first step counts.
    pub warm_up: u32,
    /// Steps that are timed.
    pub steps: u32,
    /// How many fresh worlds take them, so that a small one runs long enough to be timed.
    pub worlds: u32,
}

impl From<u32> for Length {
    fn from(steps: u32) -> Self {
        Self { warm_up: 0, steps, worlds: 1 }
    }
}

/// Departures from an engine's defaults. Each is read by one engine alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tuning {
    /// Kuzure: the SIMD path, named as for `--simd`.
    pub simd: Option<String>,
    /// Kuzure: use the `soft` solver.
    pub soft: bool,
    /// Box3D: substeps in a step.
    pub substeps: Option<u16>,
    /// Box3D: stiffness of contacts in Hz.
    pub contact_hertz: Option<f32>,
}

/// What a job cost and where it left the bodies.
#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// Mean wall time of a step in ms.
    pub step_ms: f64,
    /// Mean processor time of a step in ms, summed over threads.
    pub cpu_ms: f64,
    /// Mean time of a step in ms that only one thread can use, if the engine tells.
    pub serial_ms: Option<f64>,
    /// How far the peak of resident memory rose, in bytes, where the system tells.
    pub memory: Option<f64>,
    /// The final pose of each body of the scene, in order.
    pub poses: Vec<Pose>,
}

/// Where a body is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// The centre in m.
    pub position: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
}
