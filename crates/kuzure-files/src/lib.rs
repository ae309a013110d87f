//! The files that Kuzure reads and writes: scenes, voxel models and trajectories.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod document;
mod error;
mod minecraft;
pub mod model;
pub mod scene;
pub mod staged;
pub mod table;
pub mod trajectory;
pub mod words;

use kuzure_core::frames::Recording;

pub use error::{FileError, read};

/// A recording that moves to a temporary file as it grows long, where there are files.
pub fn recording() -> Recording {
    /// 120 MB of states.
    const ROOM: usize = 2_000_000;

    if cfg!(target_family = "wasm") {
        Recording::default()
    } else {
        Recording::spilling(ROOM, tempfile::tempfile)
    }
}
