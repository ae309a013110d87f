//! The rules of the reinforcement-learning environments, and of the structural penalty wrapper.
//!
//! [`SiteBatch`] is version 0 of the environments, whose results must never change.
//! [`construction`] is version 1.

mod batch;
pub mod construction;
mod grid;
mod picture;
mod site;
mod task;
pub mod window;

pub use batch::{RESET, SiteBatch};
pub use grid::{AIR, BLOCK, GridSize, TERRAIN};
pub use kuzure_files::{NamedBlock, named_block};
pub use kuzure_statics::diffusion::Params as DiffusionParams;
pub use kuzure_statics::penalty::{Accounts, Charge, LedgerEntry, LoadModel};
pub use site::{Action, SiteConfig, StepOutcome};
pub use task::Task;
