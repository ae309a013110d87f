//! The rules of the reinforcement-learning environments, and of the structural penalty wrapper.
//!
//! The tasks here are version 0 of the environments, whose results must never change.

mod batch;
mod grid;
mod site;
mod task;
pub mod window;

pub use batch::SiteBatch;
pub use grid::{AIR, BLOCK, GridSize, TERRAIN};
pub use site::{Action, SiteConfig, StepOutcome};
pub use task::Task;
