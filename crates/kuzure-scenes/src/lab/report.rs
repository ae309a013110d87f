//! The lab's results.

/// The solver iterations of the three-box experiment, one run each.
pub(super) const ITERATION_COUNTS: [u32; 3] = [1, 4, 10];

/// The results of the stacking lab.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabReport {
    /// The slop that was used, in metres.
    pub slop: f32,
    /// The fraction of overlap that a step removed.
    pub percent: f32,
    /// The solver iterations for the five boxes.
    pub iterations: u32,
    /// The experiments under the classic solver.
    pub classic: LabResults,
    /// The same under the default solver, which has no correction or iterations to set.
    pub default: LabResults,
}

/// The experiments under one solver. Lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabResults {
    /// How deep one box ends in the ground with no position correction.
    pub sink: f32,
    /// The same with the correction.
    pub fixed: f32,
    /// The deepest final overlap of three boxes with 1, 4 and 10 iterations.
    pub sweeps: [f32; 3],
    /// The final heights of the five boxes, from the lowest.
    pub heights: Vec<f32>,
    /// Their deepest final overlap.
    pub max_depth: f32,
    /// The furthest that one of them moved between the last two frames.
    pub last_move: f32,
    /// The pixels that differ between the pictures of those two frames.
    pub last_pixels: usize,
    /// The widest range over which one of them moved in the last second.
    pub shake: f32,
    /// The highest that one of them rose again after it had fallen.
    pub rebound: f32,
}

impl LabResults {
    /// The name of each of the lab's text files, with its keys and values.
    pub fn files(&self) -> Vec<(&'static str, Vec<(String, f32)>)> {
        let value = |key: &str, value| (key.to_string(), value);
        let sweeps = ITERATION_COUNTS
            .iter()
            .zip(self.sweeps)
            .map(|(count, depth)| (format!("iters{count}"), depth));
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
