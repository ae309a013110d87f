//! What every other Kuzure crate builds on: maths, SIMD lanes, threads, shapes and frame streams.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

pub mod clock;
pub mod executor;
pub mod frames;
pub mod lanes;
pub mod math;
pub mod progress;
pub mod random;
pub mod shape;
pub mod srgb;
pub mod union_find;
