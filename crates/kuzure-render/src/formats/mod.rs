//! One file for each kind of output.

mod clip;
pub mod flip_book;
pub mod frames;
pub mod gif;
pub mod glb;
pub mod html;
pub mod markup;
mod mesh;
pub mod mp4;
mod palette;
pub mod png;
