//! PNG and JPEG.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::print::Print;
use crate::error::{Error, invalid};
use crate::tuning::MAX_PIXELS;

pub(super) fn check_size([width, height]: [usize; 2]) -> Result<(), Error> {
    if width as u64 * height as u64 > MAX_PIXELS {
        return Err(invalid(format!(
            "{width}x{height} is over the limit of {MAX_PIXELS} pixels; scale the image down"
        )));
    }
    Ok(())
}

pub(super) fn png(bytes: &[u8]) -> Result<Print, Error> {
    let damaged = |error| invalid(format!("cannot read the PNG: {error}"));
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(damaged)?;
    check_size([reader.info().width, reader.info().height].map(|side| side as usize))?;
    let mut data = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut data).map_err(damaged)?;
    let channels = frame.color_type.samples();
    // The orientation may follow the pixels. Damage there does not spoil them.
    _ = reader.finish();
    let size = [frame.width, frame.height].map(|side| side as usize);
    Ok(upright(size, reader.info().exif_metadata.as_deref(), |x, y| {
        match data[y * frame.line_size + x * channels..][..channels] {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [r, g, b] => [r, g, b, 255],
            [r, g, b, alpha] => [r, g, b, alpha],
            _ => [0; 4],
        }
    }))
}

pub(super) fn jpeg(bytes: &[u8]) -> Result<Print, Error> {
    let damaged = |error| invalid(format!("cannot read the JPEG: {error}"));
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    check_size([width, height])?;
    // Cameras pad their headers, which is harmless. Pixels that are missing are not.
    decoder.set_options(options.set_strict_mode(true));
    let data = decoder.decode().map_err(damaged)?;

    let pixel = |x: usize, y: usize| match data.as_chunks::<3>().0.get(y * width + x) {
        Some(&[r, g, b]) => [r, g, b, 255],
        None => [0; 4],
    };
    Ok(upright([width, height], decoder.exif().map(Vec::as_slice), pixel))
}

/// A picture, turned and mirrored as its Exif data says. Cameras store the sensor's rows as they are.
fn upright(
    [width, height]: [usize; 2],
    exif: Option<&[u8]>,
    pixel: impl Fn(usize, usize) -> [u8; 4],
) -> Print {
    let orientation = exif.and_then(orientation).unwrap_or(1);
    let transposed = matches!(orientation, 5..=8);
    Print::new(if transposed { [height, width] } else { [width, height] }, |x, y| {
        let (x, y) = if transposed { (y, x) } else { (x, y) };
        let x = if matches!(orientation, 2 | 3 | 7 | 8) { width - 1 - x } else { x };
        let y = if matches!(orientation, 3 | 4 | 6 | 7) { height - 1 - y } else { y };
        pixel(x, y)
    })
}

fn orientation(raw: &[u8]) -> Option<u32> {
    let fields = exif::Reader::new().read_raw(raw.to_vec()).ok()?;
    fields.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
}
