//! Built-in scenes, lessons, learning tasks and the playground's rules.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

pub mod ball;
pub mod built_in;
#[cfg(feature = "render")]
pub mod collapse;
#[cfg(feature = "unfall")]
pub mod demo;
#[cfg(feature = "render")]
pub mod diffusion_chart;
mod error;
pub mod lab;
pub mod learning;
pub mod model;
pub mod playground;
pub mod run;
pub mod scene;
mod tuning;
#[cfg(feature = "render")]
pub mod vectors;

pub use error::Error;
