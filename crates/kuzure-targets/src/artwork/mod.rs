//! Flat artwork: text, images and front views, and the boxes that tile it.

mod bitmap;
mod css;
mod elevation;
mod fonts;
mod image;
mod picture;
mod shaping;
mod svg;
mod text;
mod tiles;

pub use elevation::{flattened, front_of_model, front_of_pieces};
pub use fonts::FontChoice;
pub use image::{is_image, read_image};
pub use picture::{Artwork, DetailLevels, Picture};
pub use text::Text;
pub(crate) use tiles::default_budget;
pub use tiles::{Arrangement, tile};
