//! The files that Kuzure reads and writes: scenes, voxel models and trajectories.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod document;
mod error;
pub mod model;
pub mod scene;
pub mod staged;
pub mod table;
pub mod trajectory;
mod vox;
pub mod words;

pub use error::{FileError, read};
