//! Sparse symmetric systems of 6×6 blocks.
//!
//! This crate promises nothing. Depend on `kuzure` instead.
