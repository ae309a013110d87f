//! Bodies: how users describe them, and how the world stores them.

mod build;
mod check;
mod definition;
mod mass;
mod state;
mod store;

pub(crate) use build::{Built, check_surface};
pub(crate) use check::{MAX_NESTING, check_cell, check_shape};
pub use definition::Body;
pub(crate) use definition::{Amount, Traits};
pub(crate) use mass::Distribution;
pub(crate) use state::{Load, Mass, Place, Rest, State, Twist};
pub use store::BodyId;
pub(crate) use store::{Bodies, GROUND, Info};
