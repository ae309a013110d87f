//! Renders small recordings and reads the outputs back.

mod animation;
mod documents;
mod fixtures;
mod framing;
mod job;
mod shading;
