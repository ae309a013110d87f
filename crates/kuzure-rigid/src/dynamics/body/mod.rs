//! Bodies: how users describe them, and how the world stores them.

mod build;
mod check;
mod definition;

mod hold;
mod state;
mod store;
mod surfaces;

pub(crate) use build::{BuiltBody, voxel_mass};
pub(crate) use check::{MAX_NESTING, check_cell, check_shape, collider_shapes};
pub use definition::Body;
pub(crate) use definition::{BodyProperties, MassSpec};

pub(crate) use hold::{Hold, HoldState};
pub(crate) use state::{Activity, BodyState, ExternalForce, MassMatrix, SpatialVec};

pub(crate) use store::{Bodies, BodyInfo, GROUND};
pub(crate) use surfaces::part_surfaces;
