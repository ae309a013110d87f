//! The diffusion model's charts: a still of the check, and an animation of its sweeps.

mod plot;
mod row;
mod slice;

use super::{Align, Canvas, Chart};
pub use plot::Curve;
pub use row::{BeamForces, RowAxis, RowPlots};
pub use slice::{Slice, Voxels};

const TEXT: [u8; 3] = [34, 38, 48];
const MUTED: [u8; 3] = [112, 118, 132];
const GRID: [u8; 3] = [228, 231, 237];
const BLUE: [u8; 3] = [38, 98, 186];
const ORANGE: [u8; 3] = [222, 112, 36];
const FAILED: [u8; 3] = [196, 24, 72];

/// The height of the heading.
const HEADING: f32 = 26.0;

/// Frames for which an animation holds its last picture.
const END_HOLD_FRAMES: usize = 30;

fn blend(from: [u8; 3], to: [u8; 3], fraction: f64) -> [u8; 3] {
    [0, 1, 2]
        .map(|at| (f64::from(from[at]) * (1.0 - fraction) + f64::from(to[at]) * fraction) as u8)
}

/// The left, top, right and bottom of one panel under the heading, given as `[index, count]` across
/// and down.
fn panel(canvas: &Canvas, across: [u8; 2], down: [u8; 2]) -> [f32; 4] {
    let [width, height] = canvas.size();
    let [across, down] =
        [across, down].map(|[at, count]| [at, at + 1].map(|at| f32::from(at) / f32::from(count)));
    let [left, right] = across.map(|fraction| 4.0 + fraction * (width - 14.0));
    let [top, bottom] = down.map(|fraction| HEADING + fraction * (height - HEADING - 6.0));
    [left, top, right, bottom]
}

/// `g` and `|g − m|` of some cells after a sweep, as fractions of their thresholds.
pub struct FieldSample {
    /// The number of sweeps so far.
    pub sweep: u64,
    /// The number of voxels removed so far.
    pub removed: usize,
    /// Both values for each cell, or NaN for one that has been removed.
    pub values: Vec<[f32; 2]>,
}

impl FieldSample {
    fn get(&self, cell: usize, field: usize) -> Option<f64> {
        Some(self.values[cell][field].into()).filter(|fraction: &f64| !fraction.is_nan())
    }

    /// Whether the two samples would look the same in a picture.
    pub fn looks_like(&self, other: &Self) -> bool {
        let pairs = self.values.as_flattened().iter().zip(other.values.as_flattened());
        self.removed == other.removed && !pairs.into_iter().any(|(a, b)| (a - b).abs() > 1e-3)
    }
}

/// What a [`DiffusionChart`] shows.
pub enum Subject {
    /// Heat maps of a plane, with the values for the still.
    Slice(Slice, FieldSample),
    /// Plots along a single row of voxels.
    Row(RowPlots),
}

/// The diffusion model's still and animation.
pub struct DiffusionChart {
    /// The name of the update rule.
    pub rule: String,
    /// The values of `g` and of `|g − m|` above which a voxel fails.
    pub thresholds: [f64; 2],
    /// The result, for the still's heading.
    pub verdict: String,
    /// The slice or the row.
    pub subject: Subject,
    /// The frames of the animation, if an output shows it.
    pub samples: Vec<FieldSample>,
}

impl DiffusionChart {
    fn heading(&self, canvas: &mut Canvas, state: &str) {
        let rule = &self.rule;
        let location = match &self.subject {
            Subject::Slice(slice, _) => format!(", slice {}", slice.plane),
            Subject::Row(_) => String::new(),
        };
        canvas.text(
            &format!("Gravity energy, {rule} rule{location}"),
            [12.0, 18.0],
            Align::Left,
            12.0,
            TEXT,
        );
        canvas.text(state, [canvas.size()[0] - 12.0, 18.0], Align::Right, 12.0, TEXT);
    }

    fn draw_frame(&self, frame: usize, canvas: &mut Canvas) {
        let [now, before] = [frame, frame.saturating_sub(1)]
            .map(|at| &self.samples[at.min(self.samples.len() - 1)]);
        self.heading(canvas, &format!("sweep {}, {} removed", now.sweep, now.removed));
        match &self.subject {
            Subject::Slice(slice, _) => slice.draw(canvas, self.thresholds, now, before),
            Subject::Row(plots) => {
                let all = || self.samples.iter().flat_map(|sample| &sample.values);
                let maxima =
                    [0, 1].map(|field| all().map(|it| it[field].into()).fold(0.0, f64::max));
                let curves = [0, 1]
                    .map(|field| plots.axis.curve(now.values.iter().map(|it| it[field].into())));
                plots.axis.draw_against_thresholds(canvas, self.thresholds, curves, maxima);
            }
        }
    }
}

impl Chart for DiffusionChart {
    fn frames(&self) -> usize {
        self.samples.len() + END_HOLD_FRAMES
    }

    fn draw(&self, frame: Option<usize>, canvas: &mut Canvas) {
        if let Some(frame) = frame {
            return self.draw_frame(frame, canvas);
        }
        self.heading(canvas, &self.verdict);
        match &self.subject {
            Subject::Slice(slice, still) => slice.draw(canvas, self.thresholds, still, still),
            Subject::Row(plots) => plots.draw(canvas),
        }
    }

    fn colors(&self) -> Vec<[u8; 3]> {
        (0..=65).map(|step| slice::color(f64::from(step) / 64.0)).chain([slice::SINK]).collect()
    }
}
