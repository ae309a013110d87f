//! Flat pictures, such as charts, still and animated.

mod canvas;
mod heat;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kuzure_core::executor::Executor;
use kuzure_core::progress::{Progress, report_progress};

use crate::error::Error;
use crate::film::{self, Reel};
use crate::formats::{flip_book, frames::Frames, gif::Gif, mp4::Mp4, png};
use crate::job::Output;
use crate::options::Options;
use crate::paint::Image;
pub use canvas::{Align, Canvas};
pub use heat::{Heat, HeatMap};

/// The colour on which flat pictures are drawn.
pub const PAPER: [u8; 3] = [250, 250, 252];

/// A still, and the frames of an animation.
pub trait Flat: Sync {
    /// How many frames there are: at least one, if an output shows them.
    fn frames(&self) -> usize;
    /// Draws a frame, or else the still.
    fn draw(&self, frame: Option<usize>, canvas: &mut Canvas);
    /// Colours that a GIF must have, even if few frames do.
    fn colors(&self) -> Vec<[u8; 3]>;
}

/// Writes the still to each PNG, the animation to each film, and both to each web page.
pub fn render_flat<'a>(
    flat: &dyn Flat,
    options: &Options,
    outputs: impl IntoIterator<Item = Output<'a>>,
    executor: &Executor,
    progress: &dyn Progress,
) -> Result<(), Error> {
    options.check()?;
    let paint = |frame: Option<usize>| {
        let mut canvas = Canvas::new(options.size, (!options.transparent).then_some(PAPER));
        flat.draw(frame, &mut canvas);
        canvas.into_image()
    };
    let total = flat.frames();
    let mut reels: Vec<Box<dyn Reel + '_>> = Vec::new();
    for output in outputs {
        match output {
            Output::Png(out) => png::write_image(out, options, &paint(None))?,
            Output::Gif(out) => {
                let preview = executor.map(4, |at| paint(Some(at * (total - 1) / 3)));
                let preview: Vec<_> = preview.iter().collect();
                reels.push(Box::new(Gif::flat(out, options, total, &preview, &flat.colors())?));
            }
            Output::Html(out) => {
                let still = address(options, &paint(None))?;
                reels.push(Box::new(Page { out, options, still, frames: Vec::new() }));
            }
            Output::Mp4(path) => reels.push(Box::new(Mp4::new(path, options)?)),
            Output::Frames(folder) => reels.push(Box::new(Frames::new(folder, options, total)?)),
            Output::Glb(_) => return Err(std::io::Error::other("a chart has no glTF").into()),
        }
    }
    let (wanted, batch) =
        (if reels.is_empty() { 0 } else { total }, film::batch(options, executor));
    for first in (0..wanted).step_by(batch) {
        report_progress(progress, "drawing", first, total)?;
        let images = executor.map(batch.min(total - first), |at| paint(Some(first + at)));
        reels.iter_mut().try_for_each(|reel| reel.add(first, &images, executor))?;
    }
    reels.into_iter().try_for_each(Reel::finish)
}

/// A picture as an address that holds it.
fn address(options: &Options, image: &Image) -> Result<String, Error> {
    let mut bytes = Vec::new();
    png::write_image(&mut bytes, options, image)?;
    Ok(format!("data:image/png;base64,{}", STANDARD.encode(bytes)))
}

/// A flip book that holds its own pictures.
struct Page<'a> {
    out: &'a mut dyn std::io::Write,
    options: &'a Options,
    still: String,
    frames: Vec<String>,
}

impl Reel for Page<'_> {
    fn add(&mut self, _: usize, images: &[Image], executor: &Executor) -> Result<(), Error> {
        let options = self.options;
        let addresses = executor.map(images.len(), |at| address(options, &images[at]));
        addresses.into_iter().try_for_each(|address| address.map(|it| self.frames.push(it)))
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        let frames =
            self.frames.into_iter().zip(1..).map(|(at, n): (_, u32)| (at, format!("frame {n}")));
        let still = format!("<img src=\"{}\" alt=\"The result\">\n", self.still);
        let page = flip_book::page(&self.options.title, &still, frames, self.options.fps);
        Ok(self.out.write_all(page.as_bytes())?)
    }
}
