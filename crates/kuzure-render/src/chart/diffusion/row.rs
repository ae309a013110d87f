//! A single row of voxels: gravity energy beside the forces in a beam.

use super::plot::{Curve, Plot, label};
use super::{BLUE, FAILED, MUTED, ORANGE, TEXT, blend, panel};
use crate::chart::{Align, Canvas};

/// The most curves of `g` in the plot of its growth.
const MAX_GROWTH_CURVES: usize = 6;

/// The horizontal axis of the plots of a row of voxels.
pub struct RowAxis {
    /// The coordinates of the first and the last voxel.
    pub ends: [f64; 2],
    /// The coordinates of the anchored voxels.
    pub supports: Vec<f64>,
}

/// The frame model's internal forces along a row.
pub struct BeamForces {
    /// The sagging moment in kN·m.
    pub moment: Curve,
    /// The shear in kN.
    pub shear: Curve,
    /// The load in kN/m.
    pub load: Curve,
}

/// The curves in the still of a row.
pub struct RowPlots {
    /// Where the row and its supports are.
    pub axis: RowAxis,
    /// `g` after some sweeps, each with its number.
    pub growth: Vec<(u64, Curve)>,
    /// The final `g − m`.
    pub gap: Curve,
    /// What `g − m` and its differences are compared with.
    pub beam: BeamForces,
}

impl RowAxis {
    /// A curve from one value for each voxel.
    pub fn curve(&self, values: impl IntoIterator<Item = f64>) -> Curve {
        Curve { start: self.ends[0], values: values.into_iter().collect() }
    }

    fn plot(&self, canvas: &mut Canvas, edges: [f32; 4], title: &str, range: [f64; 2]) -> Plot {
        let plot = Plot::new(canvas, edges, title, self.ends, range);
        plot.supports(canvas, &self.supports);
        plot
    }

    /// Leaves out the spike at each support, which would dwarf the rest.
    pub fn between_supports(&self, mut curve: Curve) -> Curve {
        for support in &self.supports {
            if let Some(value) = curve.values.get_mut((support - curve.start) as isize as usize) {
                *value = f64::NAN;
            }
        }
        curve
    }

    /// Plots `g` and `|g − m|`, given as fractions of their thresholds.
    pub(super) fn draw_against_thresholds(
        &self,
        canvas: &mut Canvas,
        thresholds: [f64; 2],
        fractions: [Curve; 2],
        maxima: [f64; 2],
    ) {
        let panels = [("g", thresholds[0]), ("|g − m|", thresholds[1])];
        for (row, ((title, threshold), mut curve)) in panels.into_iter().zip(fractions).enumerate()
        {
            curve.values.iter_mut().for_each(|value| *value *= threshold);
            let edges = panel(canvas, [0, 1], [row as u8, 2]);
            // A threshold far above all values would flatten them.
            let shows_threshold = maxima[row] > 0.2;
            let top = threshold * if shows_threshold { maxima[row].max(1.0) } else { maxima[row] };
            let plot = self.plot(canvas, edges, title, [0.0, top]);
            if shows_threshold {
                plot.horizontal_line(
                    canvas,
                    threshold,
                    &format!("fails above {}", label(threshold)),
                    FAILED,
                );
            }
            plot.curve(canvas, &curve, BLUE);
            let removed = curve.values.iter().enumerate().filter(|(_, value)| value.is_nan());
            for at in removed.map(|(at, _)| curve.start + at as f64) {
                let ([left, y], [right, _]) =
                    (plot.position(at - 0.5, 0.0), plot.position(at + 0.5, 0.0));
                canvas.fill([left, y - 3.0, right, y], MUTED);
            }
        }
    }
}

impl RowPlots {
    /// Plots `g` at some sweeps, and `g − m` with its differences beside a beam's forces.
    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let Self { axis, growth, gap, beam } = self;
        let growth = &growth[growth.len().saturating_sub(MAX_GROWTH_CURVES)..];
        let [left, top, right, bottom] = panel(canvas, [0, 3], [0, 1]);
        let range = growth.iter().map(|(_, g)| g.max()).fold(0.0, f64::max);
        let plot =
            axis.plot(canvas, [left, top, right, bottom - 27.0], "g over the sweeps", [0.0, range]);
        for (at, (sweep, g)) in growth.iter().enumerate() {
            let color =
                blend([176, 206, 236], [16, 52, 124], (at + 1) as f64 / growth.len() as f64);
            plot.curve(canvas, g, color);
            let (x, y) =
                (left + 36.0 + 58.0 * (at % 3) as f32, bottom - 15.0 + 12.0 * (at / 3) as f32);
            canvas.fill([x, y - 4.0, x + 9.0, y - 2.0], color);
            canvas.text(&sweep.to_string(), [x + 12.0, y], Align::Left, 8.5, TEXT);
        }
        let first = gap.differences();
        let second = axis.between_supports(first.differences());
        let BeamForces { moment, shear, load } = beam;
        let diffusion_curves =
            [("g − m", gap), ("its first difference", &first), ("its second difference", &second)];
        let beam_curves =
            [("frame: bending moment, kN·m", moment), ("shear, kN", shear), ("load, kN/m", load)];
        // Under the pushing rules m is halved at the two ends, which must not set the scale.
        for (column, curves, ends, color) in
            [(1, diffusion_curves, 1, BLUE), (2, beam_curves, 0, ORANGE)]
        {
            for (row, (title, curve)) in (0..).zip(curves) {
                let edges = panel(canvas, [column, 3], [row, 3]);
                axis.plot(canvas, edges, title, curve.range(ends)).curve(canvas, curve, color);
            }
        }
    }
}
