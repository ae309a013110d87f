//! Whether buildings of voxels stand, and where they are weakest.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

pub mod cracking;
pub mod diffusion;
pub mod frame;
pub mod live;
pub mod penalty;
pub mod solve;
