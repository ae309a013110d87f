//! The files that Kuzure reads and writes: scenes, voxel models and trajectories.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

pub mod csv;
mod document;
mod error;
mod minecraft;
pub mod model;
pub mod scene;
pub mod staged;
pub mod trajectory;
pub mod words;

use kuzure_core::frames::Recording;

pub use error::{FileError, read};
pub use minecraft::{NamedBlock, named_block, stock};

/// A recording that spills to a temporary file as it grows, on platforms that have files.
pub fn recording() -> Recording {
    /// Keyframes held in memory: 120 MB.
    const MAX_IN_MEMORY: usize = 2_000_000;

    if cfg!(target_family = "wasm") {
        Recording::default()
    } else {
        Recording::spilling(MAX_IN_MEMORY, tempfile::tempfile)
    }
}
