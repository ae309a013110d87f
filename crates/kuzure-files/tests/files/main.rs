//! What the readers accept and refuse, and what the writers leave on disk.

mod models;
mod outputs;
mod scenes;
