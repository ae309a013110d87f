//! A model that is a single row of voxels, sampled from the diffusion model and solved as a beam.

use kuzure_core::math::Vec3;
use kuzure_render::diffusion::{BeamForces, Curve, RowAxis};
use kuzure_statics::diffusion::{Energy, Field};
use kuzure_statics::frame::{Bond, Frame, FrameMaterial, FrameSettings, Status};
use kuzure_voxel::{Cell, Model, Role};

/// Three or more voxels in an unbroken horizontal line.
pub struct VoxelRow {
    axis: usize,
    pub cells: Vec<Cell>,
    supports: Vec<f64>,
}

impl VoxelRow {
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

    pub fn plot_axis(&self) -> RowAxis {
        let ends = [0, self.cells.len() - 1].map(|at| self.cells[at][self.axis].into());
        RowAxis { ends, supports: self.supports.clone() }
    }

    /// A function of each voxel's energies, with gaps where voxels have been removed.
    pub fn curve(&self, field: &Field, value: fn(Energy) -> f64) -> Curve {
        self.plot_axis()
            .curve(self.cells.iter().map(|&cell| field.at(cell).map_or(f64::NAN, value)))
    }

    /// Solves the row as a frame. Where that gives no force, the curves have gaps.
    pub fn beam_forces(&self, model: &Model) -> BeamForces {
        let ground = Some(model.ground_level);
        let mut frame = Frame::new(FrameSettings {
            voxel_size: model.voxel_size,
            ground,
            ..FrameSettings::default()
        });
        let frame_materials: Vec<_> =
            model.materials.iter().map(|(_, it)| frame.define(it)).collect();
        let frame_material = |cell| match model.grid.get(cell) {
            Some(id) if model.anchors.binary_search(&cell).is_err() => {
                frame_materials[model.grid.block(id).material.index()]
            }
            _ => FrameMaterial::ANCHOR,
        };
        let voxels: Vec<_> = self.cells.iter().map(|&cell| (cell, frame_material(cell))).collect();
        let mut frame = frame.with_voxels(&voxels);
        let solved = frame.solve(u64::MAX) == Status::Converged;

        // With y up and the row running right, a sagging moment acts about the axis that points at the viewer.
        let along = [0, 1, 2].map(|axis| i8::from(axis == self.axis));
        let towards = Vec3::from(along.map(f64::from)).cross(Vec3::new(0.0, 1.0, 0.0));
        let at_face = |pair: &[(Cell, FrameMaterial)]| {
            let ends = [(pair[1], along.map(|part| -part)), (pair[0], along)];
            let ((cell, _), step) =
                ends.into_iter().find(|(end, _)| end.1 != FrameMaterial::ANCHOR)?;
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
        let mut load = self.plot_axis().between_supports(shear.differences());
        load.values.iter_mut().for_each(|value| *value /= model.voxel_size);
        BeamForces { moment, shear, load }
    }
}
