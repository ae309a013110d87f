//! The laws of the frame model.

mod beams;
mod editing;
mod shapes;
mod solvers;
