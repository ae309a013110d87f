//! The files that the lab writes.

use std::path::Path;
use std::{fs, io};

use super::experiment::{DT, Trial};
use super::picture::{self, Picture};
use super::{LabResults, SWEEPS};

const FRAMES: usize = 12;

/// Steps between the frames of the flip book.
const STRIDE: usize = 15;

impl LabResults {
    /// The name of each of the lab's text files, with its keys and values.
    pub fn files(&self) -> Vec<(&'static str, Vec<(String, f32)>)> {
        let value = |key: &str, value| (key.to_string(), value);
        let sweeps =
            SWEEPS.iter().zip(self.sweeps).map(|(count, depth)| (format!("iters{count}"), depth));
        let heights = (1..).zip(&self.heights).map(|(number, &y)| (format!("y{number}"), y));
        vec![
            ("03-sink.txt", vec![value("depth_final", self.sink)]),
            (
                "04-fixed.txt",
                vec![value("depth_final", self.fixed), value("improved", self.sink - self.fixed)],
            ),
            ("05-iters.txt", sweeps.collect()),
            ("06-stack.txt", heights.chain([value("max_depth", self.max_depth)]).collect()),
        ]
    }
}

pub(super) fn write(
    folder: &Path,
    results: &LabResults,
    stack: &Trial,
    lesson: &str,
) -> io::Result<()> {
    for (name, values) in results.files() {
        let lines: String =
            values.iter().map(|(key, value)| format!("{key}={value:.6}\n")).collect();
        fs::write(folder.join(name), lines)?;
    }
    fs::write(folder.join("lesson.html"), lesson)?;
    let save = |name: &str, Picture { side, pixels }| {
        let mut bytes = Vec::new();
        kuzure_render::write_png(&mut bytes, [side as u32; 2], pixels.as_flattened())
            .map_err(io::Error::other)?;
        fs::write(folder.join(name), bytes)
    };
    save("00-check.png", picture::check())?;
    save("stack.png", picture::stack(stack.before_end(0)))?;
    let names: Vec<_> = (0..FRAMES).map(|frame| format!("f{frame:02}.png")).collect();
    for (frame, name) in names.iter().enumerate() {
        save(name, picture::stack(stack.at(frame * STRIDE)))?;
    }
    let fps = (1.0 / (f64::from(DT) * STRIDE as f64)).round();
    fs::write(folder.join("index.html"), kuzure_render::flip_book("The stacking lab", &names, fps))
}
