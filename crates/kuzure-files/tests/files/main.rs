//! What the readers accept and refuse, and what the writers leave on disk.

mod outputs;
mod scenes;
mod vox;
