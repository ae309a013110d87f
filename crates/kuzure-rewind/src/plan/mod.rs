//! The planner: one piece at a time finds bounces that keep clear of all the others.

mod bounce;
mod columns;
mod landing;
mod lanes;
mod outline;
mod search;
mod stages;
mod structure;
mod traffic;

pub(crate) use landing::{Pace, land};
pub(crate) use lanes::Lanes;
