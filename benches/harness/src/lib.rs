//! What the runner and the workers share.
//!
//! Each engine lives in a worker program of its own, so that each can have its own compiler flags.
//! A worker reads one [`Job`] as JSON on standard input and answers with one [`Outcome`].

mod job;
mod joint;
mod scene;
mod shape;
pub mod statics;
mod worker;

pub use job::{Job, Length, Outcome, Pose, Tuning};
pub use joint::{Joint, JointKind, Motor};
pub use scene::{Body, Ground, Kind, Scene, Surface};
pub use shape::{Part, Shape, SharedShapes};
pub use worker::{Simulation, serve};
