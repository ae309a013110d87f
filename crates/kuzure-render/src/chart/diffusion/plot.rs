//! Curves along a row, with axes.

use super::{GRID, MUTED, TEXT};
use crate::chart::{Align, Canvas};

/// The margins for the labels on the left, the title above and the labels below.
const MARGINS: [f32; 3] = [36.0, 17.0, 12.0];

/// Values at even steps along a row. One that is not finite leaves a gap.
pub struct Curve {
    /// The coordinate of the first value. The others follow a voxel apart.
    pub start: f64,
    /// The values.
    pub values: Vec<f64>,
}

impl Curve {
    /// The largest value, or 0.
    pub fn max(&self) -> f64 {
        self.range(0)[1]
    }

    /// The differences between neighbours, halfway between them.
    pub fn differences(&self) -> Self {
        let values = self.values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        Self { start: self.start + 0.5, values }
    }

    /// The smallest and largest value, 0 included, without `ends` values at each end.
    pub(super) fn range(&self, ends: usize) -> [f64; 2] {
        let ends = if self.values.len() > 4 * ends { ends } else { 0 };
        let inner = self.values[ends..self.values.len() - ends].iter();
        inner.fold([0.0; 2], |[low, high]: [f64; 2], &value| [low.min(value), high.max(value)])
    }
}

/// A number with the digits that an axis needs.
pub(super) fn label(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    let text = match rounded.abs() {
        10_000.0..1e6 => format!("{}k", rounded / 1000.0),
        0.0 | 0.001..10_000.0 => format!("{}", rounded + 0.0),
        _ => format!("{rounded:e}"),
    };
    text.replace('-', "−")
}

/// At most about `count` round values within a range.
fn ticks([low, high]: [f64; 2], count: f64) -> impl Iterator<Item = f64> {
    let min_step = (high - low) / count;
    let decade = libm::exp10(libm::log10(min_step).floor());
    let step =
        [1.0, 2.0, 5.0].map(|times| times * decade).into_iter().find(|&step| step >= min_step);
    let step = step.unwrap_or(10.0 * decade);
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(move |at| at as f64 * step)
}

/// A pair of axes on a canvas.
pub(super) struct Plot {
    /// Left, top, right and bottom.
    edges: [f32; 4],
    domain: [f64; 2],
    range: [f64; 2],
}

impl Plot {
    /// Draws the title and the grid within some edges.
    pub fn new(
        canvas: &mut Canvas,
        [left, top, right, bottom]: [f32; 4],
        title: &str,
        domain: [f64; 2],
        [low, high]: [f64; 2],
    ) -> Self {
        let padding = if high - low > 1e-300 { 0.12 * (high - low) } else { 1.0 };
        let edges = [left + MARGINS[0], top + MARGINS[1], right, bottom - MARGINS[2]];
        let range = [if low < 0.0 { low - padding } else { low }, high + padding];
        let plot = Self { edges, domain, range };
        let [left, upper, right, lower] = edges;
        canvas.text(title, [left, top + 11.0], Align::Left, 10.0, TEXT);
        for value in ticks(range, f64::from(lower - upper) / 17.0) {
            let [_, y] = plot.position(domain[0], value);
            canvas.fill([left, y, right, y], if value == 0.0 { MUTED } else { GRID });
            canvas.text(&label(value), [left - 4.0, y + 3.0], Align::Right, 8.5, MUTED);
        }
        let columns = (f64::from(right - left) / 36.0).min(domain[1] - domain[0]);
        for at in ticks(domain, columns) {
            let [x, _] = plot.position(at, 0.0);
            let text = format!("{at:.0}").replace('-', "−");
            canvas.text(&text, [x, lower + 10.0], Align::Centre, 8.5, MUTED);
        }
        plot
    }

    /// The canvas position of a value, clamped to the axes.
    pub fn position(&self, at: f64, value: f64) -> [f32; 2] {
        let fraction =
            |value: f64, [low, high]: [f64; 2]| ((value - low) / (high - low)).clamp(0.0, 1.0);
        let [left, top, right, bottom] = self.edges;
        let (across, up) = (fraction(at, self.domain) as f32, fraction(value, self.range) as f32);
        [left + (right - left) * across, bottom + (top - bottom) * up]
    }

    pub fn curve(&self, canvas: &mut Canvas, curve: &Curve, color: [u8; 3]) {
        let points = curve.values.iter().enumerate();
        canvas.line(points.map(|(at, &y)| self.position(curve.start + at as f64, y)), 1.5, color);
    }

    /// A horizontal line, with its name at the right.
    pub fn horizontal_line(&self, canvas: &mut Canvas, value: f64, name: &str, color: [u8; 3]) {
        let [x, y] = self.position(self.domain[1], value);
        canvas.fill([self.edges[0], y, x, y], color);
        canvas.text(name, [x, y - 3.0], Align::Right, 8.5, color);
    }

    /// A vertical line at each support.
    pub fn supports(&self, canvas: &mut Canvas, coordinates: &[f64]) {
        for [x, _] in coordinates.iter().map(|&at| self.position(at, 0.0)) {
            canvas.fill([x, self.edges[1], x, self.edges[3]], [190, 194, 204]);
        }
    }
}
