//! What debris can land as: text, images and voxel models, cut into a limited number of boxes.
//!
//! Lengths are in cells, the pixels or voxels of the source. The caller chooses their size.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod artwork;
mod elevation;
mod error;
mod model;
mod picture;
mod piece;
mod sign;

pub use artwork::{Text, is_image, read_image};
pub use elevation::{flattened, front_of_model, front_of_shapes};
pub use error::Error;
pub use model::{loose_model, standing_model};
pub use picture::{Artwork, Color, Picture};
pub use piece::{Group, Piece};
pub use sign::{Layout, budgets, sign};
