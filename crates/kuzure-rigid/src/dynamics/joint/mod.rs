//! Joints: their definitions, their storage and their frames.

mod definition;

mod frames;
mod rows;
mod store;

pub use definition::{Joint, JointKind};
pub(crate) use definition::{JointParameters, Motor, Spring};

pub(crate) use frames::JointFrames;
pub(crate) use rows::{Drive, JointRows};
pub(crate) use store::{JointState, Joints, Reaction};
