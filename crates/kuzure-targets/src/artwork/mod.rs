//! Flat artwork: text, images and front views, and the boxes that tile it.

mod bitmap;
mod css;
mod elevation;
mod fonts;
mod image;
mod picture;
mod print;
mod shaping;
mod svg;
mod text;
mod tiles;

pub use elevation::{flattened, front_of_model, front_of_pieces};
pub use fonts::FontChoice;
pub(crate) use image::decode;
pub use image::{is_image, print_of_image, read_image};
pub use picture::{Artwork, DetailLevels, Picture};
pub use print::Print;
pub use text::Text;
pub(crate) use tiles::default_budget;
pub use tiles::{Arrangement, tile};
