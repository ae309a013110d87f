//! Converting a model to a frame: its ground, its anchors, and the weight of its sand.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_voxel::{BlockId, Cell, Model, Role};

use super::{Frame, FrameMaterial, FrameSettings, GRAVITY, Node};
use crate::tuning;

/// What a voxel of sand or gravel rests on, perhaps through other loose voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LooseSupport {
    /// The ground, or a voxel that is fixed.
    Ground,
    /// A voxel of the frame.
    On(Node),
    /// Nothing.
    Air,
}

/// A voxel with no cohesion.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct LooseVoxel {
    pub cell: Cell,
    /// In kilograms.
    pub mass: f64,
    pub support: LooseSupport,
}

impl LooseVoxel {
    /// The empty cells beside it through which it would slide off, by the rule that moves the sand
    /// of a live structure: it goes to any of the eight columns around it that is free at its own
    /// height and below, though not between two blocks that meet at an edge.
    pub fn outlets(&self, model: &Model) -> impl Iterator<Item = Cell> {
        let [x, y, z] = self.cell;
        let is_free = move |[i, k]: [i32; 2], down: i32| {
            y - down >= model.ground_level && !model.is_structural([x + i, y - down, z + k])
        };
        let is_open = move |column| is_free(column, 0) && is_free(column, 1);
        let leads_down = move |&[i, k]: &[i32; 2]| {
            is_free([i, k], 0) && [[i, k], [i + k, k + i], [i - k, k - i]].into_iter().any(is_open)
        };
        let sides = [[-1, 0], [1, 0], [0, -1], [0, 1]].into_iter();
        sides.filter(leads_down).map(move |[i, k]| [x + i, y, z + k])
    }
}

/// A model's voxels that have weight.
#[derive(Clone, Debug)]
pub struct ModelFrame {
    /// The voxels that carry load. Anchors and everything below the ground level are fixed. Nodes
    /// are numbered in the order of their cells.
    pub frame: Frame,
    /// The loose voxels, by column and from the bottom up. The frame carries their weight.
    pub loose_voxels: Vec<LooseVoxel>,
    /// The mass of the voxels that became anchors, in kilograms.
    pub fixed_mass: f64,
}

impl ModelFrame {
    /// Builds the frame of a model under gravity and `wind`: lateral loads along x and z, as
    /// fractions of weight.
    pub fn of(model: &Model, wind: [f64; 2], executor: &Executor, simd_level: SimdLevel) -> Self {
        let Model { voxel_size, joins, ground_level, .. } = *model;
        let mut frame = Frame::new(FrameSettings {
            voxel_size,
            joins,
            ground: Some(ground_level),
            strength: 1.0,
        });
        frame.set_executor(executor.clone(), simd_level);
        let frame_materials: Vec<_> =
            model.materials.iter().map(|(_, material)| frame.define(material)).collect();
        let mass = |id: BlockId| model.material(id).density * voxel_size * voxel_size * voxel_size;

        let slabs = model.grid.slabs();
        let classify = |index: usize| {
            let (mut structural, mut loose_voxels, mut fixed_mass) = (Vec::new(), Vec::new(), 0.0);
            slabs[index].for_each(|cell, id| {
                let block = model.grid.block(id);
                if block.role != Role::Structural {
                    return;
                }
                if cell[1] < ground_level || model.anchors.binary_search(&cell).is_ok() {
                    fixed_mass += mass(id);
                    structural.push((cell, FrameMaterial::ANCHOR));
                } else if model.materials[block.material].loose {
                    loose_voxels.push(LooseVoxel {
                        cell,
                        mass: mass(id),
                        support: LooseSupport::Air,
                    });
                } else {
                    structural.push((cell, frame_materials[block.material.index()]));
                }
            });
            (structural, loose_voxels, fixed_mass)
        };
        let classified: Vec<_> = if model.grid.len() < tuning::MIN_PARALLEL_VOXELS {
            (0..slabs.len()).map(classify).collect()
        } else {
            executor.map(slabs.len(), classify)
        };
        let fixed_mass = classified.iter().map(|slab| slab.2).sum();
        let mut loose_voxels: Vec<_> =
            classified.iter().flat_map(|slab| &slab.1).copied().collect();
        let structural = classified.into_iter().map(|slab| slab.0).collect::<Vec<_>>().concat();
        let mut frame = frame.with_voxels(&structural);

        let gravity = [wind[0] * GRAVITY, -GRAVITY, wind[1] * GRAVITY];
        frame.set_gravity(gravity);
        loose_voxels.sort_unstable_by_key(|&LooseVoxel { cell: [x, y, z], .. }| [x, z, y]);
        let stacked =
            |a: &LooseVoxel, b: &LooseVoxel| [a.cell[0], a.cell[1] + 1, a.cell[2]] == b.cell;
        for column in loose_voxels.chunk_by_mut(stacked) {
            let [x, y, z] = column[0].cell;
            let support = match structural.binary_search_by_key(&[x, y - 1, z], |voxel| voxel.0) {
                _ if y == ground_level => LooseSupport::Ground,
                Ok(index) if structural[index].1 == FrameMaterial::ANCHOR => LooseSupport::Ground,
                Ok(index) => LooseSupport::On(Node(index as u32)),
                Err(_) => LooseSupport::Air,
            };
            for (loose_voxel, height) in column.iter_mut().zip(1..) {
                loose_voxel.support = support;
                if let LooseSupport::On(node) = support {
                    let (force, arm) = (
                        gravity.map(|component| component * loose_voxel.mass),
                        f64::from(height) * voxel_size,
                    );
                    frame.add_load(node, force, [arm * force[2], 0.0, -arm * force[0]]);
                }
            }
        }
        Self { frame, loose_voxels, fixed_mass }
    }

    /// Whether a loose voxel has no path to the ground.
    pub fn is_floating(&self, loose_voxel: &LooseVoxel) -> bool {
        match loose_voxel.support {
            LooseSupport::Ground => false,
            LooseSupport::On(node) => self.frame.is_floating(node),
            LooseSupport::Air => true,
        }
    }

    /// The loose voxels that are supported, but free to slide off.
    pub fn slumping(&self, model: &Model) -> impl Iterator<Item = &LooseVoxel> {
        let slumps = |it: &&LooseVoxel| !self.is_floating(it) && it.outlets(model).next().is_some();
        self.loose_voxels.iter().filter(slumps)
    }
}
