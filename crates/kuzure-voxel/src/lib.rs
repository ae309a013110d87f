//! Sparse voxel grids, and the merging of their voxels into bricks.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod bricks;
mod chunks;
mod grid;
mod region;

pub use bricks::{Brick, Masonry, merge};
pub use grid::{Block, BlockId, Grid};
pub use region::{Cell, Region};
