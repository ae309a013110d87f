//! Joints: how users describe them, how the world stores them, and how they stand.

mod definition;
mod forest;
mod stance;
mod store;

pub use definition::{Joint, JointKind};
pub(crate) use definition::{Motor, Spring, Terms};
pub(crate) use forest::{Forest, LOOSE};
pub(crate) use stance::Stance;
pub use store::JointId;
pub(crate) use store::{Joints, Link, Reaction};
