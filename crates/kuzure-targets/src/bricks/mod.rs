//! Voxel models as bricks that stand as dry masonry.
//!
//! [`merge`] partitions the voxels into a limited number of boxes. [`standing_model`] then makes
//! those stable at every stage of construction, by joining bricks into beams and adding props.

mod bridge;
mod coarse;
mod courses;
mod lintels;
mod merge;
mod partition;
mod pieces;
mod prop;
mod split;
mod stack;

pub use merge::{Brick, Masonry, merge};
pub use pieces::{loose_model, standing_model};
