//! A plane through a model, as a heat map of each of the two fields.

use std::collections::BTreeMap;

use super::plot::label;
use super::{FAILED, FieldSample, GRID, MUTED, TEXT, blend, panel};
use crate::chart::{Align, Canvas, SlicePlane};

/// The most squares along a side. A larger slice shows one voxel for several.
const MAX_SIDE: i32 = 512;

/// From no energy up to the threshold.
const RAMP: [[u8; 3]; 5] =
    [[52, 92, 176], [74, 168, 190], [150, 200, 120], [246, 208, 84], [236, 122, 48]];

pub(super) const SINK: [u8; 3] = [58, 62, 74];

/// The heights of a map's title and legend, in canvas units.
const TITLE: f32 = 19.0;
const LEGEND: f32 = 30.0;

pub(super) fn color(fraction: f64) -> [u8; 3] {
    if fraction > 1.0 + 1e-6 {
        return FAILED;
    }
    let position = fraction.clamp(0.0, 1.0) * 4.0;
    let stop = (position as usize).min(3);
    blend(RAMP[stop], RAMP[stop + 1], position - stop as f64)
}

type Cell = [i32; 3];

/// The voxels that carry load.
pub struct Voxels<'a> {
    /// Those at or above the ground.
    pub cells: &'a [Cell],
    /// The cells that absorb energy, sorted.
    pub sinks: &'a [Cell],
    /// The layer that stands on the ground.
    pub ground_level: i32,
}

/// The layout of one plane of voxels.
pub struct Slice {
    pub(super) plane: SlicePlane,
    /// The cells that are shown, which a [`FieldSample`] must have values for.
    pub cells: Vec<Cell>,
    /// For each cell, its column and its row from the top, and whether it is a sink.
    squares: Vec<([i32; 2], bool)>,
    size: [i32; 2],
    /// Whether the ground lies right under the lowest row.
    grounded: bool,
}

impl Slice {
    /// Of the two vertical planes through a cell, the one with more voxels. A model of one layer is
    /// seen from above.
    pub fn through(voxels: &Voxels, cell: Cell) -> Self {
        let count =
            |axis: usize| voxels.cells.iter().filter(|other| other[axis] == cell[axis]).count();
        let flat = count(1) == voxels.cells.len();
        let axis = if flat {
            1
        } else if count(0) > count(2) {
            0
        } else {
            2
        };
        Self::new(voxels, SlicePlane { axis, layer: cell[axis] })
    }

    /// The slice in a given plane.
    pub fn new(voxels: &Voxels, plane: SlicePlane) -> Self {
        let SlicePlane { axis, layer } = plane;
        let flatten = |[x, y, z]: Cell| [[z, -y], [x, z], [x, -y]][axis];
        let cells: Vec<Cell> =
            voxels.cells.iter().copied().filter(|cell| cell[axis] == layer).collect();
        let along = |side: usize| cells.iter().map(move |&cell| flatten(cell)[side]);
        let low = [0, 1].map(|side| along(side).min().unwrap_or(0));
        let high = [0, 1].map(|side| along(side).max().unwrap_or(0));
        let stride = 1 + (high[0] - low[0]).max(high[1] - low[1]) / MAX_SIDE;
        let square = |position: [i32; 2]| [0, 1].map(|side| (position[side] - low[side]) / stride);
        let mut shown = BTreeMap::new();
        shown.extend(cells.iter().map(|&cell| (square(flatten(cell)), cell)));
        let is_sink = |cell| voxels.sinks.binary_search(cell).is_ok();
        Self {
            plane,
            cells: shown.values().copied().collect(),
            squares: shown.iter().map(|(&square, cell)| (square, is_sink(cell))).collect(),
            size: square(high).map(|last| last + 1),
            grounded: axis != 1 && -high[1] == voxels.ground_level,
        }
    }

    /// Draws both maps. A voxel that is gone shows as failed if it was there `before`.
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        thresholds: [f64; 2],
        now: &FieldSample,
        before: &FieldSample,
    ) {
        let [columns, rows] = self.size.map(|count| count as f32);
        let fit = |[left, top, right, bottom]: [f32; 4]| {
            ((right - left - 16.0) / columns)
                .min((bottom - top - TITLE - LEGEND - 4.0) / rows)
                .min(40.0)
        };
        let beside = [0, 1].map(|at| panel(canvas, [at, 2], [0, 1]));
        let stacked = [0, 1].map(|at| panel(canvas, [0, 1], [at, 2]));
        let panels = if fit(beside[0]) >= fit(stacked[0]) { beside } else { stacked };
        let fields = [("g", thresholds[0]), ("|g − m|", thresholds[1])];
        for (field, (edges, (title, threshold))) in panels.into_iter().zip(fields).enumerate() {
            let ([left, top, right, bottom], side) = (edges, fit(edges));
            let middle = [0.5 * (left + right), 0.5 * (top + TITLE + bottom - LEGEND)];
            let (x, y) = (middle[0] - 0.5 * side * columns, middle[1] - 0.5 * side * rows);
            canvas.text(title, [middle[0], y - 6.0], Align::Centre, 12.0, TEXT);
            let gap = if side >= 7.0 { 1.0 } else { 0.0 };
            for (at, &([column, row], sink)) in self.squares.iter().enumerate() {
                let fill_color = match (now.get(at, field), before.get(at, field)) {
                    _ if sink => SINK,
                    (Some(fraction), _) => color(fraction),
                    (None, Some(_)) => FAILED,
                    (None, None) => GRID,
                };
                let [left, top, right, bottom] =
                    [column, row, column + 1, row + 1].map(|at| side * at as f32);
                canvas.fill([x + left, y + top, x + right - gap, y + bottom - gap], fill_color);
            }
            let base = y + side * rows;
            if self.grounded {
                canvas.fill([x - 6.0, base, x + side * columns + 5.0, base + 3.0], SINK);
            }
            legend(canvas, [middle[0] - 130.0, base + 10.0], threshold);
        }
    }
}

fn legend(canvas: &mut Canvas, [x, y]: [f32; 2], threshold: f64) {
    const STEPS: u8 = 120;
    for step in 0..STEPS {
        let left = x + f32::from(step);
        canvas.fill([left, y, left + 1.0, y + 7.0], color(f64::from(step) / f64::from(STEPS - 1)));
    }
    for fraction in [0.0, 0.5, 1.0] {
        let at = [x + f32::from(STEPS) * fraction as f32, y + 18.0];
        canvas.text(&label(fraction * threshold), at, Align::Centre, 9.0, MUTED);
    }
    for (offset, name, fill_color) in
        [(142.0, "fails", FAILED), (184.0, "gone", GRID), (226.0, "sink", SINK)]
    {
        canvas.fill([x + offset, y, x + offset + 26.0, y + 7.0], fill_color);
        canvas.text(name, [x + offset + 13.0, y + 18.0], Align::Centre, 9.0, MUTED);
    }
}
