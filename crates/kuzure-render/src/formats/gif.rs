//! Animated GIF files, in which each frame stores only what has changed.

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use kuzure_core::executor::Executor;

use super::FrameEncoder;
use super::palette::{Palette, TRANSPARENT_INDEX, distance};
use crate::error::Error;
use crate::options::Options;
use crate::raster::Image;
use crate::shot::Shot;
use crate::tuning::{GIF_EDGE_TOLERANCE, GIF_HYSTERESIS};

/// The shortest delay in hundredths of a second. Browsers slow down shorter frames.
const MIN_DELAY: u64 = 2;

pub struct Gif<'a> {
    encoder: Encoder<&'a mut dyn Write>,
    palette: Palette,
    options: &'a Options,
    frames: usize,
    /// For each pixel, its last source colour and the palette index on screen.
    shown: Vec<([u8; 4], u8)>,
}

impl<'a> Gif<'a> {
    pub fn new(out: &'a mut dyn Write, shot: &'a Shot, samples: &[&Image]) -> Result<Self, Error> {
        let actors: Vec<_> = shot.recording.tracks().iter().map(|it| it.actor().color).collect();
        let palette = Palette::new(
            samples,
            &actors,
            (!shot.options.transparent).then(|| shot.options.backdrop.floor_color()),
        )?;
        Self::start(out, shot.options, shot.frames, palette)
    }

    /// For charts, which have no ground. The palette includes `colors`.
    pub fn for_chart(
        out: &'a mut dyn Write,
        options: &'a Options,
        frames: usize,
        samples: &[&Image],
        colors: &[[u8; 3]],
    ) -> Result<Self, Error> {
        Self::start(out, options, frames, Palette::new(samples, colors, None)?)
    }

    fn start(
        out: &'a mut dyn Write,
        options: &'a Options,
        frames: usize,
        palette: Palette,
    ) -> Result<Self, Error> {
        let [width, height] = options.size;
        let mut encoder =
            Encoder::new(out, width as u16, height as u16, &palette.table()).map_err(gif_error)?;
        encoder.set_repeat(Repeat::Infinite).map_err(gif_error)?;
        Ok(Self {
            encoder,
            palette,
            options,
            frames,
            shown: vec![([0; 4], TRANSPARENT_INDEX); (width * height) as usize],
        })
    }

    /// For how many hundredths of a second a frame is shown: 0 if it is skipped. Each start is
    /// rounded on its own, so that no error adds up.
    fn delay(&self, frame: usize) -> u16 {
        let fps = self.options.fps;
        let tick = if fps * MIN_DELAY as f64 > 100.0 { MIN_DELAY } else { 1 };
        let ticks = |frame: usize| (frame as f64 * 100.0 / (fps * tick as f64)).round() as u64;
        // The first frame and the last are never skipped.
        let start =
            |frame: usize| if frame == 0 { 0 } else { (ticks(frame) * tick).max(MIN_DELAY) };
        let min_delay = if frame + 1 == self.frames { MIN_DELAY } else { 0 };
        (start(frame + 1) - start(frame)).max(min_delay) as u16
    }

    /// The palette indices of each frame, with [`TRANSPARENT_INDEX`] wherever the screen stays the same.
    fn deltas(&mut self, images: &[&Image], executor: &Executor) -> Vec<Vec<u8>> {
        let (palette, transparent) = (&self.palette, self.options.transparent);
        // A pixel depends only on its own history, so bands of the picture run in parallel.
        let band = self.shown.len().div_ceil(4 * executor.threads());
        let mut bands: Vec<_> = self.shown.chunks_mut(band).map(|it| (it, Vec::new())).collect();
        executor.for_each(&mut bands, |index, (shown, deltas)| {
            for image in images {
                let pixels = shown.iter_mut().zip(index * band..);
                let change = |((last, shown), at): (&mut ([u8; 4], u8), usize)| {
                    let (before, pixel) = (*shown, image[at]);

                    if *last != pixel {
                        (*last, *shown) = (
                            pixel,
                            choose_index(palette, before, pixel, image[at.saturating_sub(1)]),
                        );
                    }
                    // A pixel can become transparent again only by disposing of the whole frame.
                    if transparent || *shown != before { *shown } else { TRANSPARENT_INDEX }
                };
                deltas.push(pixels.map(change).collect::<Vec<_>>());
            }
        });
        let join =
            |frame: usize| bands.iter().map(|it| &it.1[frame][..]).collect::<Vec<_>>().concat();
        (0..images.len()).map(join).collect()
    }
}

/// The palette index for a pixel that had the index `shown`, with hysteresis.
#[inline(always)]
fn choose_index(palette: &Palette, shown: u8, [r, g, b, alpha]: [u8; 4], neighbor: [u8; 4]) -> u8 {
    if alpha < 128 {
        return TRANSPARENT_INDEX;
    }
    let best = palette.index([r, g, b]);
    let error_of = |index| distance(palette.color(index), [r, g, b]);
    let tolerance = GIF_HYSTERESIS
        + (distance([r, g, b], [neighbor[0], neighbor[1], neighbor[2]]) / 4)
            .min(GIF_EDGE_TOLERANCE);
    // An exact colour is always taken, so that nothing leaves a trail on the backdrop.
    let stays = best == shown
        || shown != TRANSPARENT_INDEX
            && error_of(best) > 0
            && error_of(shown) <= error_of(best) + tolerance;
    if stays { shown } else { best }
}

/// Crops a frame to the pixels that are not transparent, and compresses it.
fn crop_and_compress(indices: &[u8], width: usize) -> Frame<'static> {
    let (mut left, mut right, mut top, mut bottom) = (width, 0, usize::MAX, 0);
    for (y, row) in indices.chunks(width).enumerate() {
        let drawn = |&index: &u8| index != TRANSPARENT_INDEX;
        if let (Some(first), Some(last)) = (row.iter().position(drawn), row.iter().rposition(drawn))
        {
            (left, right, top, bottom) = (left.min(first), right.max(last), top.min(y), y);
        }
    }
    let (left, top) = (left.min(right), top.min(bottom));
    let rows = indices.chunks(width).take(bottom + 1).skip(top);
    let mut frame = Frame {
        left: left as u16,
        top: top as u16,
        width: (right + 1 - left) as u16,
        height: (bottom + 1 - top) as u16,
        transparent: Some(TRANSPARENT_INDEX),
        buffer: rows.map(|row| &row[left..=right]).collect::<Vec<_>>().concat().into(),
        ..Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

impl FrameEncoder for Gif<'_> {
    fn add(&mut self, first: usize, images: &[Image], executor: &Executor) -> Result<(), Error> {
        let timed = (first..).zip(images).map(|(frame, image)| (self.delay(frame), image));
        let (delays, images): (Vec<_>, Vec<_>) = timed.filter(|&(delay, _)| delay > 0).unzip();
        let deltas = self.deltas(&images, executor);
        let options = self.options;
        let frames = executor
            .map(deltas.len(), |it| crop_and_compress(&deltas[it], options.size[0] as usize));
        let dispose =
            if options.transparent { DisposalMethod::Background } else { DisposalMethod::Keep };
        for (frame, delay) in frames.into_iter().zip(delays) {
            let frame = Frame { delay, dispose, ..frame };
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(gif_error)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        self.encoder.into_inner().map(drop).map_err(gif_error)
    }
}

fn gif_error(error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
