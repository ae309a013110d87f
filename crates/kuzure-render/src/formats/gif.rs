//! Animated GIF files, in which each frame stores only what has changed.

use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use kuzure_core::executor::Executor;

use super::palette::{CLEAR, Palette, distance};
use crate::error::Error;
use crate::film::Reel;
use crate::options::Options;
use crate::paint::Image;
use crate::shot::Shot;

/// Browsers slow down any frame that is shorter than two hundredths of a second.
const SHORTEST: u64 = 2;
/// A pixel is left as it is unless another entry is better by this [`distance`]. Without it,
/// colours halfway between two entries would flicker.
const STEADY: u32 = 60;
/// Beside a sharp contrast the eye misses larger errors: up to this much more. Rubble that only
/// trembles then costs little.
const MASKED: u32 = 1200;

pub struct Gif<'a> {
    encoder: Encoder<&'a mut dyn Write>,
    palette: Palette,
    options: &'a Options,
    frames: usize,
    /// For each pixel, its last colour and the entry that it shows.
    shown: Vec<([u8; 4], u8)>,
}

impl<'a> Gif<'a> {
    pub fn new(out: &'a mut dyn Write, shot: &'a Shot, preview: &[&Image]) -> Result<Self, Error> {
        let actors: Vec<_> = shot.recording.tracks().iter().map(|it| it.actor().color).collect();
        let palette = Palette::new(preview, &actors, !shot.options.transparent)?;
        Self::start(out, shot.options, shot.frames, palette)
    }

    /// For pictures without a ground, which must have some `colors`.
    pub fn flat(
        out: &'a mut dyn Write,
        options: &'a Options,
        frames: usize,
        preview: &[&Image],
        colors: &[[u8; 3]],
    ) -> Result<Self, Error> {
        Self::start(out, options, frames, Palette::new(preview, colors, false)?)
    }

    fn start(
        out: &'a mut dyn Write,
        options: &'a Options,
        frames: usize,
        palette: Palette,
    ) -> Result<Self, Error> {
        let [width, height] = options.size;
        let mut encoder =
            Encoder::new(out, width as u16, height as u16, &palette.table()).map_err(failure)?;
        encoder.set_repeat(Repeat::Infinite).map_err(failure)?;
        Ok(Self {
            encoder,
            palette,
            options,
            frames,
            shown: vec![([0; 4], CLEAR); (width * height) as usize],
        })
    }

    /// For how many hundredths of a second a frame is shown: 0 if it is skipped. Each start is
    /// rounded on its own, so that no error adds up.
    fn delay(&self, frame: usize) -> u16 {
        let fps = self.options.fps;
        let tick = if fps * SHORTEST as f64 > 100.0 { SHORTEST } else { 1 };
        let ticks = |frame: usize| (frame as f64 * 100.0 / (fps * tick as f64)).round() as u64;
        // The first frame and the last are never skipped.
        let start = |frame: usize| if frame == 0 { 0 } else { (ticks(frame) * tick).max(SHORTEST) };
        let least = if frame + 1 == self.frames { SHORTEST } else { 0 };
        (start(frame + 1) - start(frame)).max(least) as u16
    }

    /// The entries of a frame, with [`CLEAR`] wherever the screen need not be touched.
    fn changes(&mut self, images: &[&Image], executor: &Executor) -> Vec<Vec<u8>> {
        let (palette, transparent) = (&self.palette, self.options.transparent);
        // A pixel depends on its own past alone, so bands of the picture can go side by side.
        let band = self.shown.len().div_ceil(4 * executor.threads());
        let mut bands: Vec<_> = self.shown.chunks_mut(band).map(|it| (it, Vec::new())).collect();
        executor.for_each(&mut bands, |index, (shown, changes)| {
            for image in images {
                let pixels = shown.iter_mut().zip(index * band..);
                let change = |((last, shown), at): (&mut ([u8; 4], u8), usize)| {
                    let (before, pixel) = (*shown, image[at]);

                    if *last != pixel {
                        (*last, *shown) =
                            (pixel, follow(palette, before, pixel, image[at.saturating_sub(1)]));
                    }
                    // Nothing can be made clear again but by wiping the whole frame.
                    if transparent || *shown != before { *shown } else { CLEAR }
                };
                changes.push(pixels.map(change).collect::<Vec<_>>());
            }
        });
        let join =
            |frame: usize| bands.iter().map(|it| &it.1[frame][..]).collect::<Vec<_>>().concat();
        (0..images.len()).map(join).collect()
    }
}

/// The entry for a pixel that showed the entry `shown` before.
#[inline(always)]
fn follow(palette: &Palette, shown: u8, [r, g, b, alpha]: [u8; 4], beside: [u8; 4]) -> u8 {
    if alpha < 128 {
        return CLEAR;
    }
    let best = palette.index([r, g, b]);
    let miss = |index| distance(palette.color(index), [r, g, b]);
    let slack = STEADY + (distance([r, g, b], [beside[0], beside[1], beside[2]]) / 4).min(MASKED);
    // An exact colour is always taken, so that nothing leaves a trail on the backdrop.
    let stays =
        best == shown || shown != CLEAR && miss(best) > 0 && miss(shown) <= miss(best) + slack;
    if stays { shown } else { best }
}

/// The least rectangle that holds every entry that is not clear, compressed.
fn pack(entries: &[u8], width: usize) -> Frame<'static> {
    let (mut left, mut right, mut top, mut bottom) = (width, 0, usize::MAX, 0);
    for (y, row) in entries.chunks(width).enumerate() {
        let drawn = |&entry: &u8| entry != CLEAR;
        if let (Some(first), Some(last)) = (row.iter().position(drawn), row.iter().rposition(drawn))
        {
            (left, right, top, bottom) = (left.min(first), right.max(last), top.min(y), y);
        }
    }
    let (left, top) = (left.min(right), top.min(bottom));
    let rows = entries.chunks(width).take(bottom + 1).skip(top);
    let mut frame = Frame {
        left: left as u16,
        top: top as u16,
        width: (right + 1 - left) as u16,
        height: (bottom + 1 - top) as u16,
        transparent: Some(CLEAR),
        buffer: rows.map(|row| &row[left..=right]).collect::<Vec<_>>().concat().into(),
        ..Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

impl Reel for Gif<'_> {
    fn add(&mut self, first: usize, images: &[Image], executor: &Executor) -> Result<(), Error> {
        let timed = (first..).zip(images).map(|(frame, image)| (self.delay(frame), image));
        let (delays, images): (Vec<_>, Vec<_>) = timed.filter(|&(delay, _)| delay > 0).unzip();
        let changes = self.changes(&images, executor);
        let options = self.options;
        let frames = executor.map(changes.len(), |it| pack(&changes[it], options.size[0] as usize));
        let dispose =
            if options.transparent { DisposalMethod::Background } else { DisposalMethod::Keep };
        for (frame, delay) in frames.into_iter().zip(delays) {
            let frame = Frame { delay, dispose, ..frame };
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(failure)?;
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        self.encoder.into_inner().map(drop).map_err(failure)
    }
}

fn failure(error: EncodingError) -> Error {
    match error {
        EncodingError::Io(error) => error.into(),
        other => io::Error::other(other).into(),
    }
}
