//! The page that shows three stacks side by side.

use kuzure_scenes::lab::{LabMistake, LabReport, STEPS, Trial, explanation};

use crate::run::COLORS;

/// The stacks are those without the correction, with it, and under the default solver.
pub(super) fn page(report: &LabReport, mistake: Option<LabMistake>, stacks: [&Trial; 3]) -> String {
    let LabReport { slop, percent, iterations, classic, .. } = report;
    let mistake = mistake.map_or("", explanation);
    let millimetres =
        |heights: &[f32]| Vec::from_iter(heights.iter().map(|y| (1e3 * y).round() as i32));
    let stacks =
        stacks.map(|stack| Vec::from_iter((0..=STEPS).map(|step| millimetres(stack.at(step)))));
    let data = format!(
        "{{ slop: {slop}, percent: {percent}, iterations: {iterations}, mistake: {mistake:?}, \
         sweeps: {:?}, colors: {COLORS:?}, stacks: {stacks:?} }}",
        classic.sweeps
    );
    include_str!("lesson.html").replace("{{data}}", &data)
}
