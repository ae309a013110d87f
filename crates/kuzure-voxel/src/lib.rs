//! Sparse voxel grids and their materials.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod block;
mod chunks;
mod grid;
mod info;
mod material;
mod model;
mod placement;
mod region;
mod stock;

pub use block::{Block, Role};
pub use chunks::{Chunks, Slab};
pub use grid::{BlockId, Grid};
pub use info::{BlockCount, ModelInfo};
pub use material::{Material, MaterialId, Materials};
pub use model::{Joins, Model};
pub use placement::GridPlacement;
pub use region::{Cell, Region, chebyshev_distance, face_neighbours, shifted};
pub use stock::{BlockUses, Substitute};
