//! Linear solvers for rigid bodies joined by springs. They know nothing of voxels or materials.
//!
//! Work is counted in products of a 6×6 block and a vector, which take about 5 ns each.

pub mod block;
pub mod cholesky;
pub(crate) mod multigrid;
pub(crate) mod parts;
pub(crate) mod products;
pub(crate) mod registers;
pub(crate) mod spring;
