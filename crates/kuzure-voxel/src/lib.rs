//! Sparse voxel grids, their materials, and the merging of their voxels into bricks.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod block;
mod bricks;
mod chunks;
mod grid;
mod material;
mod model;
mod region;

pub use block::{Block, Role};
pub use bricks::{Brick, Masonry, merge};
pub use chunks::{Chunks, Slab};
pub use grid::{BlockId, Grid};
pub use material::{Material, MaterialId, Materials};
pub use model::{Joins, Model};
pub use region::{Cell, Region};
