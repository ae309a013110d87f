//! Vectors, rotations and matrices over `f32`, `f64` or SIMD lanes.
//!
//! Every sum is taken in one fixed order and nothing is fused, so each type of number gives the
//! same bits on every platform. Trigonometry comes from `libm` for the same reason.

mod matrix;
mod quat;
mod real;
mod vec3;

pub use matrix::{Mat3, Sym3};
pub use quat::{Pose, Quat};
pub use real::Real;
pub use vec3::{Aabb, Vec3};
