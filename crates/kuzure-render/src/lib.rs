//! Turns a recording into pictures, films, glTF and an HTML player, with no GPU or display.
//!
//! [`render`] does the whole job, and [`OutputFiles`] does it for files. The same input gives the
//! same bytes at any thread count. Charts, heat maps and overlays take plain data, so this crate
//! depends on no simulator.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod backdrop;
mod camera;
mod chart;
mod drawable;
mod error;
mod files;
mod formats;
mod framing;
mod job;
pub mod lab;
mod options;
pub mod overlay;
mod raster;
mod sequence;
mod shot;
mod tuning;
mod voxel_film;

pub use backdrop::{Backdrop, Floor};
pub use camera::{Camera, View};
pub use chart::{Heat, HeatMap, SlicePlane, diffusion};
pub use error::Error;
pub use files::OutputFiles;
pub use formats::flip_book::flip_book;
pub use formats::png::write_png;
pub use formats::video::Codec;
pub use framing::view_of;
pub use job::{Format, Output, Report, encode, render, still, view};
pub use options::Options;
pub use voxel_film::{Attachment, VoxelFilm, VoxelSource};
