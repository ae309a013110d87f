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

pub use error::{FileError, read};
