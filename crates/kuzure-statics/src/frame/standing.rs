//! A model as a frame: its ground, its anchors, and the sand that weighs on it.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_voxel::{BlockId, Cell, Model, Role};

use super::{Frame, GRAVITY, Node, Setup, Substance};

/// What a grain of sand or gravel lies on, perhaps through other grains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bed {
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
pub struct Grain {
    pub cell: Cell,
    /// In kilograms.
    pub mass: f64,
    pub bed: Bed,
}

/// A model's voxels that have weight.
#[derive(Clone, Debug)]
pub struct Standing {
    /// Those that carry load, with anchors and all below the ground level as anchors. Nodes are
    /// numbered in the order of their cells.
    pub frame: Frame,
    /// The loose ones, by column and from the bottom up. The frame carries their weight.
    pub grains: Vec<Grain>,
    /// The mass of the voxels that became anchors, in kilograms.
    pub fixed_mass: f64,
}

impl Standing {
    /// Sets a model up under gravity, and under a sideways load along x and z as shares of weight.
    pub fn of(model: &Model, wind: [f64; 2], executor: &Executor, path: SimdLevel) -> Self {
        let Model { voxel_size, joins, ground_level, .. } = *model;
        let mut frame =
            Frame::new(Setup { voxel_size, joins, ground: Some(ground_level), strength: 1.0 });
        frame.set_machine(executor.clone(), path);
        let substances: Vec<_> = model.materials.iter().map(|(_, one)| frame.define(one)).collect();
        let mass = |id: BlockId| model.material(id).density * voxel_size * voxel_size * voxel_size;

        let slabs = model.grid.slabs();
        let sort = |at: usize| {
            let (mut bearing, mut grains, mut fixed_mass) = (Vec::new(), Vec::new(), 0.0);
            slabs[at].for_each(|cell, id| {
                let block = model.grid.block(id);
                if block.role != Role::Structural {
                    return;
                }
                if cell[1] < ground_level || model.anchors.binary_search(&cell).is_ok() {
                    fixed_mass += mass(id);
                    bearing.push((cell, Substance::ANCHOR));
                } else if model.materials[block.material].loose {
                    grains.push(Grain { cell, mass: mass(id), bed: Bed::Air });
                } else {
                    bearing.push((cell, substances[block.material.index()]));
                }
            });
            (bearing, grains, fixed_mass)
        };
        let sorted: Vec<_> = if model.grid.len() < super::MIN_THREADED {
            (0..slabs.len()).map(sort).collect()
        } else {
            executor.map(slabs.len(), sort)
        };
        let fixed_mass = sorted.iter().map(|slab| slab.2).sum();
        let mut grains: Vec<_> = sorted.iter().flat_map(|slab| &slab.1).copied().collect();
        let bearing = sorted.into_iter().map(|slab| slab.0).collect::<Vec<_>>().concat();
        let mut frame = frame.with_voxels(&bearing);

        let gravity = [wind[0] * GRAVITY, -GRAVITY, wind[1] * GRAVITY];
        frame.set_gravity(gravity);
        grains.sort_unstable_by_key(|&Grain { cell: [x, y, z], .. }| [x, z, y]);
        let stacked = |a: &Grain, b: &Grain| [a.cell[0], a.cell[1] + 1, a.cell[2]] == b.cell;
        for column in grains.chunk_by_mut(stacked) {
            let [x, y, z] = column[0].cell;
            let bed = match bearing.binary_search_by_key(&[x, y - 1, z], |voxel| voxel.0) {
                _ if y == ground_level => Bed::Ground,
                Ok(at) if bearing[at].1 == Substance::ANCHOR => Bed::Ground,
                Ok(at) => Bed::On(Node(at as u32)),
                Err(_) => Bed::Air,
            };
            for (grain, height) in column.iter_mut().zip(1..) {
                grain.bed = bed;
                if let Bed::On(node) = bed {
                    let (force, arm) =
                        (gravity.map(|part| part * grain.mass), f64::from(height) * voxel_size);
                    frame.add_load(node, force, [arm * force[2], 0.0, -arm * force[0]]);
                }
            }
        }
        Self { frame, grains, fixed_mass }
    }
}
