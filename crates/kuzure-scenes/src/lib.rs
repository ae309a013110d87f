//! Built-in scenes, lessons, learning tasks and the playground's rules.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

pub mod built_in;
#[cfg(feature = "render")]
pub mod diffusion_chart;
mod error;
pub mod lab;
pub mod learning;
pub mod model;
pub mod run;
pub mod scene;
#[cfg(feature = "render")]
pub mod vectors;

pub use error::Error;
