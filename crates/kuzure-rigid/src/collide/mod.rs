//! Collision detection for a world: collider updates, the broad phase and the narrow phase.

mod broad_phase;
mod collider;
mod narrow;
mod patch;
mod place;

pub(crate) use broad_phase::BroadPhase;
pub(crate) use collider::{Collider, Colliders, REFITTED};
pub(crate) use narrow::NarrowPhase;
pub(crate) use place::Placer;
