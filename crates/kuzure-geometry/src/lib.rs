//! Convex shapes, their mass properties, distances, casts and contacts, and bounding-box trees.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

// Kernels index small arrays by lane or point. Iterator adaptors are not always inlined, and
// whatever is not inlined into a kernel runs without its instruction set.
#![allow(clippy::needless_range_loop)]

pub mod contact;
pub mod mass;
mod parry;
pub mod polygon;
pub mod query;
pub mod separation;
pub mod shape;
pub mod tree;
pub mod tuning;
