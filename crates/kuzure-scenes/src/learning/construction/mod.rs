//! Version 1 of the environments: a goal on a site that a seed chooses, built under load.
//!
//! A task's terrain, score, loads and scripted designs are in its own file. The rest is shared.

mod batch;
mod blocks;
mod bridge;
mod episode;
mod plans;
mod rules;
mod shelter;
mod site;
mod statics;
mod tower;

pub use batch::EpisodeBatch;
pub use episode::{CHANNELS, Outcome};
pub use plans::Plan;
pub use rules::{Options, Physics, Placement, Rules, TaskDefaults};
