//! PNG files.

use std::io::{self, Write};

use png::{ColorType, Compression, Encoder, EncodingError};

use crate::error::{Error, require};
use crate::options::{Options, check_size};
use crate::raster::Image;

/// Writes rows of 8-bit sRGB pixels, from the top, as a PNG. The length of `pixels` tells whether
/// they are RGB or RGBA.
pub fn write_png(out: &mut dyn Write, size: [u32; 2], pixels: &[u8]) -> Result<(), Error> {
    check_size(size)?;
    let [width, height] = size;
    let count = (width * height) as usize;
    require([3 * count, 4 * count].contains(&pixels.len()), || {
        format!("{} bytes are not {width}x{height} pixels of RGB or RGBA", pixels.len())
    })?;
    let mut encoder = Encoder::new(out, width, height);
    encoder.set_color(if pixels.len() == 3 * count { ColorType::Rgb } else { ColorType::Rgba });
    encoder.set_compression(Compression::Balanced);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(pixels)?;
        writer.finish()
    });
    written.map_err(|error| match error {
        EncodingError::IoError(error) => error.into(),
        other => io::Error::other(other).into(),
    })
}

/// Writes a frame, with alpha only if the options ask for it.
pub fn write_image(out: &mut dyn Write, options: &Options, image: &Image) -> Result<(), Error> {
    if options.transparent {
        return write_png(out, options.size, image.as_flattened());
    }
    let opaque: Vec<_> = image.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    write_png(out, options.size, opaque.as_flattened())
}
