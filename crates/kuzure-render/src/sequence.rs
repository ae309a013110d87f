//! Renders each frame of a shot once, and feeds the frames in order to the encoders.

use std::collections::HashMap;

use kuzure_core::executor::Executor;
use kuzure_core::progress::{Progress, report_progress};

use crate::error::Error;
use crate::formats::FrameEncoder;
use crate::options::Options;
use crate::raster::{Exposure, Image};
use crate::shot::Shot;
use crate::tuning::{FRAMES_PER_THREAD, MAX_BATCH_PIXELS, PALETTE_FRAMES};

/// How many frames to render at a time.
pub fn batch_size(options: &Options, executor: &Executor) -> usize {
    let [width, height] = options.size;
    (MAX_BATCH_PIXELS / (width * height) as usize).min(FRAMES_PER_THREAD * executor.threads())
}

/// The frames of a shot, rendered on demand.
pub struct FrameSequence<'a> {
    shot: &'a Shot<'a>,
    executor: &'a Executor,
    renderer: Option<Exposure<'a>>,
    /// Frames that have been rendered and not yet encoded.
    cache: HashMap<usize, Image>,
    rendered: usize,
    batch: usize,
}

impl<'a> FrameSequence<'a> {
    pub fn new(shot: &'a Shot<'a>, executor: &'a Executor) -> Self {
        let batch = batch_size(shot.options, executor);
        Self { shot, executor, renderer: None, cache: HashMap::new(), rendered: 0, batch }
    }

    /// The frame for a still: the last, unless the options choose another.
    pub fn still(&mut self) -> &Image {
        let (options, last) = (self.shot.options, self.shot.frames - 1);
        let frame = options
            .still
            .map_or(last, |time| last.min((time / options.speed * options.fps).round() as _));
        self.render_missing([frame]);
        &self.cache[&frame]
    }

    /// Evenly spaced frames, to choose a palette from.
    pub fn palette_frames(&mut self) -> Vec<&Image> {
        let last = self.shot.frames - 1;
        let mut frames: Vec<_> =
            (0..PALETTE_FRAMES).map(|index| index * last / (PALETTE_FRAMES - 1)).collect();
        frames.dedup();
        frames.chunks(self.batch).for_each(|batch| self.render_missing(batch.iter().copied()));
        frames.iter().map(|frame| &self.cache[frame]).collect()
    }

    /// Feeds every frame to the encoders and finishes them. Returns the number of frames rendered.
    pub fn encode(
        mut self,
        mut encoders: Vec<Box<dyn FrameEncoder + '_>>,
        progress: &dyn Progress,
    ) -> Result<usize, Error> {
        let total = self.shot.frames;
        let needed = if encoders.is_empty() { 0 } else { total };
        for first in (0..needed).step_by(self.batch) {
            report_progress(progress, "rendering", first, total)?;
            let frames = first..total.min(first + self.batch);
            self.render_missing(frames.clone());
            let images: Vec<_> = frames.filter_map(|frame| self.cache.remove(&frame)).collect();
            encoders
                .iter_mut()
                .try_for_each(|encoder| encoder.add(first, &images, self.executor))?;
        }
        encoders.into_iter().try_for_each(FrameEncoder::finish)?;
        report_progress(progress, "rendering", total, total)?;
        Ok(self.rendered)
    }

    fn render_missing(&mut self, frames: impl IntoIterator<Item = usize>) {
        let new: Vec<_> = frames.into_iter().filter(|it| !self.cache.contains_key(it)).collect();
        let renderer = &*self.renderer.get_or_insert_with(|| Exposure::new(self.shot));
        let images = self.executor.map(new.len(), |index| renderer.render(new[index]));
        self.rendered += new.len();
        self.cache.extend(new.into_iter().zip(images));
    }
}
