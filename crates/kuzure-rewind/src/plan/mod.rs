//! The planner: finds collision-free bounces for one piece at a time, against the paths planned so
//! far.

mod bounce;
mod columns;
mod corridors;
mod graph;
mod landing;
mod planned;
mod search;
mod stages;
mod support_polygon;

pub(crate) use corridors::Corridors;
pub(crate) use landing::{Pace, plan_rest};
