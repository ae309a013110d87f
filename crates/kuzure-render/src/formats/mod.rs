//! One file for each kind of output.

mod clip;
mod clip_skins;
pub mod flip_book;
pub mod frames;
pub mod gif;
pub mod glb;
pub mod html;
pub mod markup;
mod mesh;
mod palette;
pub mod png;
pub mod video;

use kuzure_core::executor::Executor;

use crate::error::Error;
use crate::raster::Image;

/// An output that takes every frame, in order.
pub trait FrameEncoder {
    /// Encodes a batch of frames, of which the first has the number `first`.
    fn add(&mut self, first: usize, images: &[Image], executor: &Executor) -> Result<(), Error>;
    /// Completes the output.
    fn finish(self: Box<Self>) -> Result<(), Error>;
}
