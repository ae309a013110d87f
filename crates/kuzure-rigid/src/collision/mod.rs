//! Collision detection for a world: collider updates, the broad phase and the narrow phase.

mod broad_phase;
mod narrow_phase;
mod strays;
mod update;

pub(crate) use broad_phase::BroadPhase;
pub(crate) use narrow_phase::NarrowPhase;
pub(crate) use strays::Whereabouts;
pub(crate) use update::ColliderUpdate;
