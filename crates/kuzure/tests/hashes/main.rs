//! Recorded hashes of the jobs' results, on every SIMD path and at several thread counts.
//!
//! To record a change that is meant, run these tests with `KUZURE_RECORD=1`.

mod collapse;
mod models;
mod picture;
#[path = "../../../kuzure-rigid/tests/hashes/recorded.rs"]
mod recorded;
mod statics;
mod unfall;
