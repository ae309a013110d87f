//! Stages an un-fall: lays the target out in metres, frames it, and computes and colours the motion.

mod formation;
mod framing;
mod pile;
mod request;
mod shards;
mod take;

pub use formation::{Formation, SceneBodies};
pub use framing::{Framing, Orbit};
pub use pile::pour;
pub use request::{Context, Request};
pub use shards::shatter;
pub use take::{Impact, Take};
