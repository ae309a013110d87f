//! Built-in scenes, lessons, learning tasks and the playground's rules.
//!
//! This crate promises nothing. Depend on `kuzure` instead.
