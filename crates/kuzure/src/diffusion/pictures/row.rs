//! A single row of voxels: gravity energy beside the forces in a beam.

use kuzure_core::math::Vec3;
use kuzure_render::{Align, Canvas};
use kuzure_statics::diffusion::{Energy, Field, Params};
use kuzure_statics::frame::{Bond, Frame, Setup, Status, Substance};
use kuzure_voxel::{Cell, Model, Role};

use super::plot::{Curve, Plot, label};
use super::{BLUE, INK, ORANGE, OVER, QUIET, blend, part};

/// The most curves of `g` in the plot of its growth.
const CURVES: usize = 6;

/// Three or more voxels in an unbroken level line.
pub struct Row {
    axis: usize,
    pub cells: Vec<Cell>,
    supports: Vec<f64>,
}

/// The frame model's sagging moment in kN·m, shear in kN, and load in kN/m.
pub struct Beam([Curve; 3]);

impl Row {
    pub fn of(model: &Model) -> Option<Self> {
        let grid = &model.grid;
        let solid = grid.voxels().filter(|&(_, id)| grid.block(id).role == Role::Structural);
        let mut cells: Vec<Cell> = solid.map(|(cell, _)| cell).collect();
        cells.sort_unstable();
        let follows =
            |axis, pair: &[Cell]| (0..3).all(|a| pair[1][a] - pair[0][a] == i32::from(a == axis));
        let axis =
            [0, 2].into_iter().find(|&axis| cells.windows(2).all(|pair| follows(axis, pair)))?;
        let supports = model.anchors.iter().map(|cell| cell[axis].into()).collect();
        (cells.len() >= 3).then_some(Self { axis, cells, supports })
    }

    /// One value for each voxel.
    pub fn curve(&self, values: impl IntoIterator<Item = f64>) -> Curve {
        Curve { start: self.cells[0][self.axis].into(), values: values.into_iter().collect() }
    }

    pub fn of_field(&self, field: &Field, value: fn(Energy) -> f64) -> Curve {
        self.curve(self.cells.iter().map(|&cell| field.at(cell).map_or(f64::NAN, value)))
    }

    fn plot(&self, canvas: &mut Canvas, edges: [f32; 4], title: &str, range: [f64; 2]) -> Plot {
        let ends = [0, self.cells.len() - 1].map(|at| self.cells[at][self.axis].into());
        let plot = Plot::new(canvas, edges, title, ends, range);
        plot.supports(canvas, &self.supports);
        plot
    }

    /// Solves the row as a frame. Where that gives no force, the curves have gaps.
    pub fn beam(&self, model: &Model) -> Beam {
        let ground = Some(model.ground_level);
        let mut frame =
            Frame::new(Setup { voxel_size: model.voxel_size, ground, ..Setup::default() });
        let substances: Vec<_> = model.materials.iter().map(|(_, it)| frame.define(it)).collect();
        let substance = |cell| match model.grid.get(cell) {
            Some(id) if model.anchors.binary_search(&cell).is_err() => {
                substances[model.grid.block(id).material.index()]
            }
            _ => Substance::ANCHOR,
        };
        let voxels: Vec<_> = self.cells.iter().map(|&cell| (cell, substance(cell))).collect();
        let mut frame = frame.with_voxels(&voxels);
        let solved = frame.solve(u64::MAX) == Status::Converged;

        // With y up and the row running right, a sagging moment turns about the axis towards us.
        let along = [0, 1, 2].map(|axis| i8::from(axis == self.axis));
        let towards = Vec3::from(along.map(f64::from)).cross(Vec3::new(0.0, 1.0, 0.0));
        let at_face = |pair: &[(Cell, Substance)]| {
            let ends = [(pair[1], along.map(|part| -part)), (pair[0], along)];
            let ((cell, _), step) = ends.into_iter().find(|(end, _)| end.1 != Substance::ANCHOR)?;
            let node = frame.node_at(cell).filter(|&node| solved && !frame.is_floating(node))?;
            let bond = Bond { node, step };
            let ([n, s, t], [a, b, c, d, e, f]) = (bond.axes().map(Vec3::from), frame.force(bond));
            Some([(n * d + s * e + t * f).dot(towards), -(n * a + s * b + t * c).y])
        };
        let faces: Vec<_> =
            voxels.windows(2).map(|pair| at_face(pair).unwrap_or([f64::NAN; 2])).collect();
        let [moment, shear] = [0, 1].map(|which| Curve {
            start: f64::from(self.cells[0][self.axis]) + 0.5,
            values: faces.iter().map(|face| face[which] / 1000.0).collect(),
        });
        let mut load = self.between_supports(shear.differences());
        load.values.iter_mut().for_each(|value| *value /= model.voxel_size);
        Beam([moment, shear, load])
    }

    /// Leaves out the spike at each support, which would dwarf the rest.
    fn between_supports(&self, mut curve: Curve) -> Curve {
        for support in &self.supports {
            if let Some(value) = curve.values.get_mut((support - curve.start) as isize as usize) {
                *value = f64::NAN;
            }
        }
        curve
    }

    /// Plots `g` at some sweeps, and `g − m` with its differences beside a beam's forces.
    pub fn compare(&self, canvas: &mut Canvas, growth: &[(u64, Curve)], gap: &Curve, beam: &Beam) {
        let growth = &growth[growth.len().saturating_sub(CURVES)..];
        let [left, top, right, bottom] = part(canvas, [0, 3], [0, 1]);
        let range = growth.iter().map(|(_, g)| g.range(0)[1]).fold(0.0, f64::max);
        let plot =
            self.plot(canvas, [left, top, right, bottom - 27.0], "g over the sweeps", [0.0, range]);
        for (at, (sweep, g)) in growth.iter().enumerate() {
            let color =
                blend([176, 206, 236], [16, 52, 124], (at + 1) as f64 / growth.len() as f64);
            plot.curve(canvas, g, color);
            let (x, y) =
                (left + 36.0 + 58.0 * (at % 3) as f32, bottom - 15.0 + 12.0 * (at / 3) as f32);
            canvas.fill([x, y - 4.0, x + 9.0, y - 2.0], color);
            canvas.text(&sweep.to_string(), [x + 12.0, y], Align::Left, 8.5, INK);
        }
        let first = gap.differences();
        let second = self.between_supports(first.differences());
        let [moment, shear, load] = &beam.0;
        let ours =
            [("g − m", gap), ("its first difference", &first), ("its second difference", &second)];
        let frames =
            [("frame: bending moment, kN·m", moment), ("shear, kN", shear), ("load, kN/m", load)];
        // Under the pushing rules m is halved at the two ends, which must not set the scale.
        for (column, curves, ends, color) in [(1, ours, 1, BLUE), (2, frames, 0, ORANGE)] {
            for (line, (title, curve)) in (0..).zip(curves) {
                let edges = part(canvas, [column, 3], [line, 3]);
                self.plot(canvas, edges, title, curve.range(ends)).curve(canvas, curve, color);
            }
        }
    }

    /// Plots `g` and `|g − m|`, given as shares of their thresholds.
    pub fn against_thresholds(
        &self,
        canvas: &mut Canvas,
        params: &Params,
        shares: [Curve; 2],
        tops: [f64; 2],
    ) {
        let panels = [("g", params.max_g), ("|g − m|", params.max_gap)];
        for (line, ((title, threshold), mut curve)) in panels.into_iter().zip(shares).enumerate() {
            curve.values.iter_mut().for_each(|value| *value *= threshold);
            let edges = part(canvas, [0, 1], [line as u8, 2]);
            // A threshold far above all values would flatten them.
            let near = tops[line] > 0.2;
            let top = threshold * if near { tops[line].max(1.0) } else { tops[line] };
            let plot = self.plot(canvas, edges, title, [0.0, top]);
            if near {
                plot.level(canvas, threshold, &format!("fails above {}", label(threshold)), OVER);
            }
            plot.curve(canvas, &curve, BLUE);
            let gone = curve.values.iter().enumerate().filter(|(_, value)| value.is_nan());
            for at in gone.map(|(at, _)| curve.start + at as f64) {
                let ([left, y], [right, _]) =
                    (plot.place(at - 0.5, 0.0), plot.place(at + 0.5, 0.0));
                canvas.fill([left, y - 3.0, right, y], QUIET);
            }
        }
    }
}
