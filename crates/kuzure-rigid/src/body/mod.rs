//! Bodies: how users describe them, and how the world stores them.

mod definition;
mod mass;
mod state;
mod store;

pub use definition::Body;
pub(crate) use definition::{check_cell, check_surface};
pub(crate) use mass::{Distribution, thickness};
pub(crate) use state::{Mass, Place, Rest, State, Twist};
pub use store::BodyId;
pub(crate) use store::{Bodies, GROUND, Info};
