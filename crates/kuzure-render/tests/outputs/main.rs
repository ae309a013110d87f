//! Renders small recordings and reads the outputs back.

mod framing;
mod painting;
mod stage;
