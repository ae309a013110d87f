//! Collision: from two posed parts to a contact, for one pair or for a world's pairs in lanes.

mod boxes;
mod clip;
mod collider;
mod convex;
mod cover;
mod narrow;
mod pair;
mod patch;
mod place;
mod round;
mod single;

pub(crate) use collider::{Collider, Colliders, Extent, REFITTED};
pub(crate) use narrow::NarrowPhase;
pub(crate) use place::Placer;
pub use single::{Touch, TouchPoint, collide};
