//! Renders small recordings and reads the outputs back.

mod animation;
mod documents;
mod framing;
mod job;
mod painting;
mod stage;
