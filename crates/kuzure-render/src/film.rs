//! Paints the frames of a shot, each once, and hands them in order to the outputs.

use std::collections::BTreeMap;

use kuzure_core::executor::Executor;
use kuzure_core::progress::{Progress, report_progress};

use crate::error::Error;
use crate::options::Options;
use crate::paint::{Image, Painter};
use crate::shot::Shot;

/// The most pixels that are in hand at once, which bounds memory on machines with many cores.
const PIXEL_BUDGET: usize = 32 << 20;
/// Frames in a batch for each thread. More make threads wait less, and cancelling wait longer.
const DEPTH: usize = 4;
/// Frames that are painted early, to choose a palette from.
const PREVIEWS: usize = 8;

/// An output that takes every frame.
pub trait Reel {
    /// Takes the next frames, of which the first has the number `first`.
    fn add(&mut self, first: usize, images: &[Image], executor: &Executor) -> Result<(), Error>;
    /// Completes the output.
    fn finish(self: Box<Self>) -> Result<(), Error>;
}

/// How many frames to paint at a time.
pub fn batch(options: &Options, executor: &Executor) -> usize {
    let [width, height] = options.size;
    (PIXEL_BUDGET / (width * height) as usize).min(DEPTH * executor.threads())
}

/// The frames of a shot.
pub struct Film<'a> {
    shot: &'a Shot<'a>,
    executor: &'a Executor,
    painter: Option<Painter<'a>>,
    /// Frames that have been painted and not yet handed on.
    ready: BTreeMap<usize, Image>,
    painted: usize,
    batch: usize,
}

impl<'a> Film<'a> {
    pub fn new(shot: &'a Shot<'a>, executor: &'a Executor) -> Self {
        let batch = batch(shot.options, executor);
        Self { shot, executor, painter: None, ready: BTreeMap::new(), painted: 0, batch }
    }

    /// The one frame that stands for the shot: the last, unless the options choose another.
    pub fn still(&mut self) -> &Image {
        let (options, last) = (self.shot.options, self.shot.frames - 1);
        let frame = options.still.map_or(last, |time| last.min((time * options.fps).round() as _));
        self.prepare([frame]);
        &self.ready[&frame]
    }

    /// Frames from all through the shot.
    pub fn preview(&mut self) -> Vec<&Image> {
        let last = self.shot.frames - 1;
        let mut frames: Vec<_> = (0..PREVIEWS).map(|index| index * last / (PREVIEWS - 1)).collect();
        frames.dedup();
        frames.chunks(self.batch).for_each(|batch| self.prepare(batch.iter().copied()));
        frames.iter().map(|frame| &self.ready[frame]).collect()
    }

    /// Feeds every frame to the reels and finishes them. Returns how many were ever painted.
    pub fn run(
        mut self,
        mut reels: Vec<Box<dyn Reel + '_>>,
        progress: &dyn Progress,
    ) -> Result<usize, Error> {
        let total = self.shot.frames;
        let wanted = if reels.is_empty() { 0 } else { total };
        for first in (0..wanted).step_by(self.batch) {
            report_progress(progress, "rendering", first, total)?;
            let frames = first..total.min(first + self.batch);
            self.prepare(frames.clone());
            let images: Vec<_> = frames.filter_map(|frame| self.ready.remove(&frame)).collect();
            reels.iter_mut().try_for_each(|reel| reel.add(first, &images, self.executor))?;
        }
        reels.into_iter().try_for_each(Reel::finish)?;
        report_progress(progress, "rendering", total, total)?;
        Ok(self.painted)
    }

    fn prepare(&mut self, frames: impl IntoIterator<Item = usize>) {
        let new: Vec<_> = frames.into_iter().filter(|it| !self.ready.contains_key(it)).collect();
        let painter = &*self.painter.get_or_insert_with(|| Painter::new(self.shot));
        let images = self.executor.map(new.len(), |index| painter.paint(new[index]));
        self.painted += new.len();
        self.ready.extend(new.into_iter().zip(images));
    }
}
