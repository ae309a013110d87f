//! The damage that starts a collapse.

use kuzure_core::math::Vec3;
use kuzure_voxel::{Cell, GridPlacement, Model, Region};

use crate::debris::Explosion;

/// An explosion, which breaks a sphere of voxels into chips and dust, and throws the fragments near it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blast {
    /// In cells, where a whole number is the centre of a voxel.
    pub centre: [f64; 3],
    /// In cells.
    pub radius: f64,
}

/// The voxels that are removed from a building at the start.
#[derive(Clone, Debug, Default)]
pub struct Damage {
    /// Boxes of voxels to remove.
    pub removals: Vec<Region>,
    /// Explosions.
    pub blasts: Vec<Blast>,
}

impl Blast {
    pub(super) fn contains(&self, cell: Cell) -> bool {
        let offset = [0, 1, 2].map(|axis| f64::from(cell[axis]) - self.centre[axis]);
        offset.iter().map(|cells| cells * cells).sum::<f64>() <= self.radius * self.radius
    }

    /// The same in the rigid world.
    pub(super) fn explosion(&self, placement: GridPlacement) -> Explosion {
        let GridPlacement { origin, voxel_size } = placement;
        let centre =
            [0, 1, 2].map(|axis| (self.centre[axis] - f64::from(origin[axis])) as f32 + 0.5);
        Explosion::new(Vec3::from(centre) * voxel_size, (self.radius as f32).max(0.5) * voxel_size)
    }
}

impl Damage {
    /// Whether it removes the voxel of a cell.
    pub(super) fn removes(&self, cell: Cell) -> bool {
        self.removals.iter().any(|region| region.contains(cell))
            || self.blasts.iter().any(|blast| blast.contains(cell))
    }

    /// A note for the user about each removal and blast that hits no voxel of a model.
    pub fn misses(&self, model: &Model) -> Vec<String> {
        let voxels = model.voxels();
        let cells = || voxels.iter().map(|&(cell, _)| cell);
        let removals = (self.removals.iter())
            .filter(|region| !cells().any(|cell| region.contains(cell)))
            .map(|region| format!("the removal at {:?}", region.min));
        let blasts = (self.blasts.iter())
            .filter(|blast| !cells().any(|cell| blast.contains(cell)))
            .map(|blast| format!("the blast at {:?}", blast.centre));
        let note = |what| match model.solid_bounds() {
            Some(Region { min, max }) => {
                let last = max.map(|end| end - 1);
                format!("{what} hits no voxel; the model spans {min:?} to {last:?}")
            }
            None => format!("{what} hits no voxel"),
        };
        removals.chain(blasts).map(note).collect()
    }
}
