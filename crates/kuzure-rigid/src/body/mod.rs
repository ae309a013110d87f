//! Bodies: how users describe them, and how the world stores them.

mod build;
mod check;
mod definition;

mod state;
mod store;

pub(crate) use build::{Built, check_surface, voxel_mass};
pub(crate) use check::{MAX_NESTING, check_cell, check_shape, convex_parts};
pub use definition::Body;
pub(crate) use definition::{Amount, Traits};
pub(crate) use kuzure_geometry::contact::PackedPose;
pub(crate) use state::{Load, Mass, Rest, State, Twist};
pub use store::BodyId;
pub(crate) use store::{Bodies, GROUND, Info};
