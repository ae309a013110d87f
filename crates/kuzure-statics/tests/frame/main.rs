//! The laws of the frame model.

mod beams;
mod bound;
mod editing;
mod shapes;
mod solvers;
