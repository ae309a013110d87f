//! A folder of numbered PNG files, with a flip book.

use std::fs;
use std::path::Path;

use kuzure_core::executor::Executor;

use super::FrameEncoder;
use super::flip_book::flip_book;
use super::png::write_image;
use crate::error::Error;
use crate::options::Options;
use crate::raster::Image;

pub struct Frames<'a> {
    folder: &'a Path,
    options: &'a Options,
    names: Vec<String>,
}

impl<'a> Frames<'a> {
    pub fn new(folder: &'a Path, options: &'a Options, frames: usize) -> Result<Self, Error> {
        fs::create_dir_all(folder)?;
        let digits = (frames - 1).to_string().len().max(4);
        let names = (0..frames).map(|frame| format!("{frame:0digits$}.png")).collect();
        Ok(Self { folder, options, names })
    }
}

impl FrameEncoder for Frames<'_> {
    fn add(&mut self, first: usize, images: &[Image], executor: &Executor) -> Result<(), Error> {
        let write = |index: usize| {
            let mut bytes = Vec::new();
            write_image(&mut bytes, self.options, &images[index])?;
            Ok(fs::write(self.folder.join(&self.names[first + index]), bytes)?)
        };
        executor.map(images.len(), write).into_iter().collect()
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        let page = flip_book(&self.options.title, &self.names, self.options.fps);
        Ok(fs::write(self.folder.join("index.html"), page)?)
    }
}
