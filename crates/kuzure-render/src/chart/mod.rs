//! 2D pictures, still and animated: charts and heat maps.

mod annotation;
mod canvas;
pub mod diffusion;
mod heat_map;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kuzure_core::executor::Executor;
use kuzure_core::progress::{Progress, report_progress};

use crate::error::Error;
use crate::formats::{FrameEncoder, flip_book, frames::Frames, gif::Gif, png, video::Video};
use crate::job::Output;
use crate::options::Options;
use crate::raster::Image;
use crate::sequence::batch_size;
pub use canvas::{Align, Canvas};
pub use heat_map::{Heat, HeatMap};

/// The background colour of charts.
pub const BACKGROUND: [u8; 3] = [250, 250, 252];

/// One layer of voxels across an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlicePlane {
    /// 0, 1 or 2, for x, y or z.
    pub axis: usize,
    /// The coordinate along that axis.
    pub layer: i32,
}

impl SlicePlane {
    /// `x`, `y` or `z`.
    pub fn axis_name(self) -> char {
        ['x', 'y', 'z'][self.axis]
    }
}

impl std::fmt::Display for SlicePlane {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} = {}", self.axis_name(), self.layer)
    }
}

/// A chart: a still, and the frames of an animation.
pub trait Chart: Sync {
    /// How many frames there are: at least one, if an output shows them.
    fn frames(&self) -> usize;
    /// Draws a frame, or else the still.
    fn draw(&self, frame: Option<usize>, canvas: &mut Canvas);
    /// Colours that a GIF must have, even if few frames do.
    fn colors(&self) -> Vec<[u8; 3]>;
}

/// Writes the still to each PNG, the animation to each video or folder, and both to each web page.
pub fn render_chart(
    chart: &dyn Chart,
    options: &Options,
    outputs: Vec<Output>,
    executor: &Executor,
    progress: &dyn Progress,
) -> Result<(), Error> {
    options.check()?;
    let draw = |frame: Option<usize>| {
        let mut canvas = Canvas::new(options.size, (!options.transparent).then_some(BACKGROUND));
        chart.draw(frame, &mut canvas);
        canvas.into_image()
    };
    let total = chart.frames();
    let mut encoders: Vec<Box<dyn FrameEncoder + '_>> = Vec::new();
    for output in outputs {
        match output {
            Output::Png(out) => png::write_image(out, options, &draw(None))?,
            Output::Gif(out) => {
                let samples = executor.map(4, |at| draw(Some(at * (total - 1) / 3)));
                let samples: Vec<_> = samples.iter().collect();
                encoders.push(Box::new(Gif::for_chart(
                    out,
                    options,
                    total,
                    &samples,
                    &chart.colors(),
                )?));
            }
            Output::Html(out) => {
                let still = data_url(options, &draw(None))?;
                encoders.push(Box::new(EmbeddedFlipBook {
                    out,
                    options,
                    still,
                    frames: Vec::new(),
                }));
            }
            Output::Video(codec, path) => {
                encoders.push(Box::new(Video::new(codec, path, options)?))
            }
            Output::Frames(folder) => encoders.push(Box::new(Frames::new(folder, options, total)?)),
            Output::Glb(_) => return Err(std::io::Error::other("a chart has no glTF").into()),
        }
    }
    let (needed, batch) =
        (if encoders.is_empty() { 0 } else { total }, batch_size(options, executor));
    for first in (0..needed).step_by(batch) {
        report_progress(progress, "drawing", first, total)?;
        let images = executor.map(batch.min(total - first), |at| draw(Some(first + at)));
        encoders.iter_mut().try_for_each(|encoder| encoder.add(first, &images, executor))?;
    }
    encoders.into_iter().try_for_each(FrameEncoder::finish)?;
    Ok(report_progress(progress, "drawing", total, total)?)
}

/// A picture as a `data:` URL.
fn data_url(options: &Options, image: &Image) -> Result<String, Error> {
    let mut bytes = Vec::new();
    png::write_image(&mut bytes, options, image)?;
    Ok(format!("data:image/png;base64,{}", STANDARD.encode(bytes)))
}

/// A flip book with its pictures embedded.
struct EmbeddedFlipBook<'a> {
    out: &'a mut dyn std::io::Write,
    options: &'a Options,
    still: String,
    frames: Vec<String>,
}

impl FrameEncoder for EmbeddedFlipBook<'_> {
    fn add(&mut self, _: usize, images: &[Image], executor: &Executor) -> Result<(), Error> {
        let options = self.options;
        let urls = executor.map(images.len(), |at| data_url(options, &images[at]));
        urls.into_iter().try_for_each(|url| url.map(|it| self.frames.push(it)))
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        let frames =
            self.frames.into_iter().zip(1..).map(|(at, n): (_, u32)| (at, format!("frame {n}")));
        let still = format!("<img src=\"{}\" alt=\"The result\">\n", self.still);
        let page = flip_book::page(&self.options.title, &still, frames, self.options.fps);
        Ok(self.out.write_all(page.as_bytes())?)
    }
}
