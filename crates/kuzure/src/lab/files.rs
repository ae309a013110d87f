//! The files that the lab writes.

use std::path::Path;
use std::{fs, io};

use kuzure_render::lab::{Lesson, Picture};
use kuzure_scenes::lab::{DT, HALF, LabMistake, LabReport, LabResults, STEPS, Trial, explanation};

use crate::run::COLORS;

/// The frames of the flip book.
const FRAMES: usize = 12;

/// Steps between the frames of the flip book.
const STEPS_PER_FRAME: usize = 15;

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
    save("00-check.png", Picture::test_card())?;
    save("stack.png", stack_picture(stack.before_end(0)))?;
    let names: Vec<_> = (0..FRAMES).map(|frame| format!("f{frame:02}.png")).collect();
    for (frame, name) in names.iter().enumerate() {
        save(name, stack_picture(stack.at(frame * STEPS_PER_FRAME)))?;
    }
    let fps = (1.0 / (f64::from(DT) * STEPS_PER_FRAME as f64)).round();
    fs::write(folder.join("index.html"), kuzure_render::flip_book("The stacking lab", &names, fps))
}

pub(super) fn stack_picture(heights: &[f32]) -> Picture {
    Picture::of_stack(heights, HALF, &COLORS)
}

pub(super) fn lesson(
    report: &LabReport,
    mistake: Option<LabMistake>,
    stacks: [&Trial; 3],
) -> String {
    let &LabReport { slop, percent, iterations, .. } = report;
    let (mistake, sweeps) = (mistake.map_or("", explanation), report.classic.sweeps);
    let stacks = stacks.map(|stack| (0..=STEPS).map(|step| stack.at(step)).collect());
    Lesson { slop, percent, iterations, mistake, sweeps, colors: &COLORS, stacks }.to_html()
}
