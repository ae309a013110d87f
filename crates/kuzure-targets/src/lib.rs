//! Cuts voxel models, text and images into a limited number of boxes, and stages their un-fall.
//!
//! Without the feature `unfall`, only the bricks of voxel models are compiled.
//!
//! Outside the module `assemble`, lengths are in cells: the pixels or voxels of the source.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

#[cfg(feature = "unfall")]
mod artwork;
#[cfg(feature = "unfall")]
pub mod assemble;
mod bricks;
mod error;
#[cfg(feature = "unfall")]
mod mesh;
mod piece;
#[cfg(feature = "unfall")]
mod shards;
mod tuning;

#[cfg(feature = "unfall")]
pub use artwork::{
    Arrangement, Artwork, DetailLevels, FontChoice, Picture, Print, Text, flattened,
    front_of_model, front_of_pieces, is_image, print_of_image, read_image, tile,
};
pub use bricks::{Brick, Masonry, loose_model, merge, standing_model};
pub use error::Error;
#[cfg(feature = "unfall")]
pub use mesh::{Mesh, Neighbours, is_mesh, read_mesh, voxels_of_mesh};
pub use piece::{Color, Group, Piece};
#[cfg(feature = "unfall")]
pub use shards::{Cutting, Shard, cut_artwork, cut_mesh};
