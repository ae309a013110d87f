//! Structural analysis of voxel buildings: whether they stand, and where they are weakest.
//!
//! Work is counted in products of a 6×6 block and a vector, which take about 5 ns each.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

pub mod check;
pub mod cracking;
pub mod diffusion;
pub mod frame;
pub mod lattice;
pub mod live;
mod multigrid;
mod partition;
pub mod penalty;
pub mod repair;
mod spring;
mod tuning;
