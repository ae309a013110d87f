//! Kuzure's rigid bodies: the world, its collision detection and its solvers.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

// Kernels index small arrays by lane or point. Iterator adaptors are not always inlined, and
// whatever is not inlined into a kernel runs without its instruction set.
#![allow(clippy::needless_range_loop)]

mod bits;
mod character;
mod collision;
mod counting_sort;
mod dynamics;
mod error;
mod ids;
mod profile;
mod settings;
mod snapshot;
mod solver;
mod step;
mod tuning;
mod world;

pub use character::Character;
pub use dynamics::body::Body;
pub use ids::{BodyId, JointId};

pub use dynamics::joint::{Joint, JointKind};
pub use error::Error;
pub use kuzure_core::executor::ThreadPool;
pub use kuzure_core::frames::Surface;
pub use kuzure_core::lanes::{Simd, UnknownSimd};
pub use kuzure_core::shape::{BodyKind, HeightField, Mesh, Part, Shape, Voxels};
pub use profile::Profile;
pub use settings::{Auto, Backward, Classic, IslandSolver, Mistake, Settings, Solver};
pub use solver::correct;
pub use world::{
    BodyMut, BodyRef, Contact, ContactPoint, DebugLine, Event, Filter, Hit, Impulse, JointRef,
    Penetration, World, destruction, executor_of,
};
