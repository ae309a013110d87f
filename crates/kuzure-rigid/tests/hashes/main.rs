//! Recorded state hashes of worlds, on every SIMD path and at several thread counts.
//!
//! To record a change that is meant, run these tests with `KUZURE_RECORD=1`.

mod features;
mod joints;
#[path = "../laws/pool.rs"]
mod pool;
mod recorded;
mod shapes;
mod simulation;
mod solvers;
