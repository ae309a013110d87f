//! Turns a recording into pictures, films, glTF and an HTML player, with no GPU or display.
//!
//! [`render`] does the whole job. The same input gives the same bytes at any thread count.
//!
//! This crate promises nothing. Depend on `kuzure` instead.

mod camera;
mod error;
mod film;
mod flat;
mod formats;
mod glass;
mod job;
mod look;
mod options;
mod paint;
mod shot;
mod solids;

pub use camera::{Camera, View};
pub use error::Error;
pub use flat::{Align, Canvas, Flat, Heat, HeatMap, PAPER, render_flat};
pub use formats::flip_book::flip_book;
pub use formats::png::write_png;
pub use job::{Format, Output, Report, render, still, view};
pub use options::Options;
