//! One file for each kind of output.

pub mod flip_book;
pub mod frames;
pub mod gif;
mod markup;
pub mod mp4;
mod palette;
pub mod png;
