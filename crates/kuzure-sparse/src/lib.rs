//! Sparse symmetric systems of 6×6 blocks, with one block row for each node of a graph.
//!
//! [`EliminationOrder`] does the symbolic analysis and [`Ldlt`] the numeric factorisation. Both
//! reuse their memory, and every SIMD level gives the same bits.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod cost;
mod ldlt;
mod mat6;
mod ordering;
mod simd;
mod vec6;

pub use cost::{BLOCK_PRODUCT_WORK, CostLimit, FactorCost};
pub use ldlt::{BlockIndex, Ldlt, NotPositiveDefinite};
pub use mat6::Mat6;
pub use ordering::EliminationOrder;
pub use simd::{SimdMat6, SimdVec6};
pub use vec6::Vec6;
