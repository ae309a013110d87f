//! Recognises and reads image files.

use super::picture::Picture;
use super::print::Print;
use super::{bitmap, svg};
use crate::error::{Error, invalid};
use crate::tuning::{PRINT_RESOLUTION, SVG_RESOLUTION};

const PNG: &[u8] = b"\x89PNG";
const JPEG: &[u8] = &[0xff, 0xd8, 0xff];

/// Whether a file is meant as an image. The name counts too, so that a damaged image, or one of
/// another kind, is reported as such.
pub fn is_image(name: &str, bytes: &[u8]) -> bool {
    let name = name.to_lowercase();
    let endings = [".png", ".jpg", ".jpeg", ".svg", ".svgz", ".gif", ".webp", ".bmp", ".tiff"];
    bytes.starts_with(PNG)
        || bytes.starts_with(JPEG)
        || svg::is_markup(bytes)
        || endings.iter().any(|ending| name.ends_with(ending))
}

/// Reads a PNG, JPEG or SVG that is not blank. The notes name what could not be drawn.
pub fn read_image(bytes: &[u8]) -> Result<(Picture, Vec<String>), Error> {
    let mut notes = Vec::new();
    let picture = decode(bytes, SVG_RESOLUTION, &mut notes).map(|print| print.picture());
    match picture?.into_artwork() {
        Err(error) if !notes.is_empty() => Err(invalid(format!("{error}; {}", notes.join("; ")))),
        artwork => Ok((artwork?, notes)),
    }
}

/// An image that [`read_image`] accepts, in full detail and with no empty margin.
pub fn print_of_image(bytes: &[u8]) -> Result<Print, Error> {
    Ok(decode(bytes, PRINT_RESOLUTION, &mut Vec::new())?.trimmed())
}

pub(crate) fn decode(bytes: &[u8], svg_side: f32, notes: &mut Vec<String>) -> Result<Print, Error> {
    match bytes {
        [] => Err(invalid("the file is empty")),
        _ if bytes.starts_with(PNG) => bitmap::png(bytes),
        _ if bytes.starts_with(JPEG) => bitmap::jpeg(bytes),
        _ if svg::is_markup(bytes) => svg::read(bytes, svg_side, notes),
        _ => Err(invalid("this is no PNG, JPEG or plain SVG; save the image as one of those")),
    }
}
