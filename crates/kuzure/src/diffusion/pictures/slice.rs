//! A plane through a model, as a heat map of each of the two fields.

use std::collections::BTreeMap;

use kuzure_render::{Align, Canvas};
use kuzure_statics::diffusion::Params;
use kuzure_voxel::{Cell, Model, Role};

use super::plot::label;
use super::{FAINT, INK, OVER, QUIET, Shares, blend, part};

/// The most squares along a side. A larger slice shows one voxel for several.
const MAX_SIDE: i32 = 512;

/// From no energy up to the threshold.
const RAMP: [[u8; 3]; 5] =
    [[52, 92, 176], [74, 168, 190], [150, 200, 120], [246, 208, 84], [236, 122, 48]];

pub(super) const SINK: [u8; 3] = [58, 62, 74];

/// Room above a map for its title, and below for its legend.
const TITLE: f32 = 19.0;
const LEGEND: f32 = 30.0;

pub(super) fn color(share: f64) -> [u8; 3] {
    if share > 1.0 + 1e-6 {
        return OVER;
    }
    let place = share.clamp(0.0, 1.0) * 4.0;
    let stop = (place as usize).min(3);
    blend(RAMP[stop], RAMP[stop + 1], place - stop as f64)
}

pub(super) struct Slice {
    /// Such as `z = 4`.
    pub name: String,
    pub cells: Vec<Cell>,
    /// For each cell, its column and its line from the top, and whether it is a sink.
    squares: Vec<([i32; 2], bool)>,
    size: [i32; 2],
    /// Whether the ground lies right under the lowest line.
    grounded: bool,
}

fn solid(model: &Model) -> impl Iterator<Item = Cell> {
    let carries = |id| model.grid.block(id).role == Role::Structural;
    let voxels =
        model.grid.voxels().filter(move |&([_, y, _], id)| carries(id) && y >= model.ground_level);
    voxels.map(|(cell, _)| cell)
}

impl Slice {
    /// Of the upright planes through a cell, the one with more voxels. A flat model is seen from above.
    pub fn through(model: &Model, cell: Cell) -> Self {
        let count = |axis: usize| solid(model).filter(|other| other[axis] == cell[axis]).count();
        let flat = count(1) == solid(model).count();
        let axis = if flat {
            1
        } else if count(0) > count(2) {
            0
        } else {
            2
        };
        Self::new(model, axis, cell[axis])
    }

    pub fn new(model: &Model, axis: usize, at: i32) -> Self {
        let flatten = |[x, y, z]: Cell| [[z, -y], [x, z], [x, -y]][axis];
        let cells: Vec<Cell> = solid(model).filter(|cell| cell[axis] == at).collect();
        let along = |side: usize| cells.iter().map(move |&cell| flatten(cell)[side]);
        let low = [0, 1].map(|side| along(side).min().unwrap_or(0));
        let high = [0, 1].map(|side| along(side).max().unwrap_or(0));
        let stride = 1 + (high[0] - low[0]).max(high[1] - low[1]) / MAX_SIDE;
        let square = |place: [i32; 2]| [0, 1].map(|side| (place[side] - low[side]) / stride);
        let shown: BTreeMap<_, _> =
            cells.iter().map(|&cell| (square(flatten(cell)), cell)).collect();
        let is_sink = |cell| model.anchors.binary_search(cell).is_ok();
        Self {
            name: format!("{} = {at}", ["x", "y", "z"][axis]),
            cells: shown.values().copied().collect(),
            squares: shown.iter().map(|(&square, cell)| (square, is_sink(cell))).collect(),
            size: square(high).map(|last| last + 1),
            grounded: axis != 1 && -high[1] == model.ground_level,
        }
    }

    /// Draws both maps. A voxel that is gone shows as failed if it was there `before`.
    pub fn draw(&self, canvas: &mut Canvas, params: &Params, now: &Shares, before: &Shares) {
        let [columns, lines] = self.size.map(|count| count as f32);
        let fit = |[left, top, right, bottom]: [f32; 4]| {
            ((right - left - 16.0) / columns)
                .min((bottom - top - TITLE - LEGEND - 4.0) / lines)
                .min(40.0)
        };
        let beside = [0, 1].map(|at| part(canvas, [at, 2], [0, 1]));
        let stacked = [0, 1].map(|at| part(canvas, [0, 1], [at, 2]));
        let panels = if fit(beside[0]) >= fit(stacked[0]) { beside } else { stacked };
        let fields = [("g", params.max_g), ("|g − m|", params.max_gap)];
        for (field, (edges, (title, threshold))) in panels.into_iter().zip(fields).enumerate() {
            let ([left, top, right, bottom], side) = (edges, fit(edges));
            let middle = [0.5 * (left + right), 0.5 * (top + TITLE + bottom - LEGEND)];
            let (x, y) = (middle[0] - 0.5 * side * columns, middle[1] - 0.5 * side * lines);
            canvas.text(title, [middle[0], y - 6.0], Align::Centre, 12.0, INK);
            let joint = if side >= 7.0 { 1.0 } else { 0.0 };
            for (at, &([column, line], sink)) in self.squares.iter().enumerate() {
                let shade = match (now.get(at, field), before.get(at, field)) {
                    _ if sink => SINK,
                    (Some(share), _) => color(share),
                    (None, Some(_)) => OVER,
                    (None, None) => FAINT,
                };
                let [left, top, right, bottom] =
                    [column, line, column + 1, line + 1].map(|at| side * at as f32);
                canvas.fill([x + left, y + top, x + right - joint, y + bottom - joint], shade);
            }
            let foot = y + side * lines;
            if self.grounded {
                canvas.fill([x - 6.0, foot, x + side * columns + 5.0, foot + 3.0], SINK);
            }
            legend(canvas, [middle[0] - 130.0, foot + 10.0], threshold);
        }
    }
}

fn legend(canvas: &mut Canvas, [x, y]: [f32; 2], threshold: f64) {
    const STEPS: u8 = 120;
    for step in 0..STEPS {
        let left = x + f32::from(step);
        canvas.fill([left, y, left + 1.0, y + 7.0], color(f64::from(step) / f64::from(STEPS - 1)));
    }
    for share in [0.0, 0.5, 1.0] {
        let at = [x + f32::from(STEPS) * share as f32, y + 18.0];
        canvas.text(&label(share * threshold), at, Align::Centre, 9.0, QUIET);
    }
    for (offset, name, shade) in
        [(142.0, "fails", OVER), (184.0, "gone", FAINT), (226.0, "sink", SINK)]
    {
        canvas.fill([x + offset, y, x + offset + 26.0, y + 7.0], shade);
        canvas.text(name, [x + offset + 13.0, y + 18.0], Align::Centre, 9.0, QUIET);
    }
}
