//! Kuzure's rigid bodies: the world, its collision detection and its solvers.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

// Kernels index small arrays by lane or point. Iterator adaptors are not always inlined, and
// whatever is not inlined into a kernel runs without its instruction set.
#![allow(clippy::needless_range_loop)]

mod body;
mod broad;
mod collide;
mod contact;
mod error;
mod islands;
mod settings;
mod solve;
mod tuning;
mod world;

pub use body::{Body, BodyId};
pub use collide::{Touch, TouchPoint, collide};
pub use error::Error;
pub use kuzure_core::frames::Surface;
pub use kuzure_core::lanes::{Simd, UnknownSimd};
pub use kuzure_core::shape::{BodyKind, Part, Shape, Voxels};
pub use settings::{Auto, Backward, Classic, Mistake, Settings, Solver};
pub use solve::{IslandSolver, correct};
pub use world::{BodyMut, BodyRef, Contact, Impulse, World};
