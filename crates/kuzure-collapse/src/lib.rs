//! Statics coupled to rigid bodies: what breaks off falls, strikes, breaks again and comes to rest.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

pub mod checkpoint;
pub mod debris;
pub mod erosion;
pub mod simulation;
pub mod structure;
mod tuning;
