//! Convex shapes, their mass properties, distances, casts and contacts, and bounding-box trees.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

pub mod polygon;
