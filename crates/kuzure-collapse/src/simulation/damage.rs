//! The damage that starts a collapse.

use kuzure_core::math::Vec3;
use kuzure_statics::frame::GRAVITY;
use kuzure_voxel::{Cell, GridPlacement, Model, Region};

use crate::tuning::BLAST_THROW_RANGE;

/// An explosion, which removes a sphere of voxels and throws the fragments near it.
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
    fn contains(&self, cell: Cell) -> bool {
        let offset = [0, 1, 2].map(|axis| f64::from(cell[axis]) - self.centre[axis]);
        offset.iter().map(|cells| cells * cells).sum::<f64>() <= self.radius * self.radius
    }

    /// The velocity of a fragment at `position`. At the blast's surface, a small fragment gets
    /// enough to fly twice the radius. A fragment larger than the blast gets less.
    fn velocity(&self, position: Vec3, voxel_count: usize, placement: GridPlacement) -> Vec3 {
        let GridPlacement { origin, voxel_size } = placement;
        let centre =
            [0, 1, 2].map(|axis| (self.centre[axis] - f64::from(origin[axis])) as f32 + 0.5);
        let offset = position * (1.0 / voxel_size) - centre.into();
        let radius = (self.radius as f32).max(0.5);
        let falloff = (BLAST_THROW_RANGE - offset.length() / radius) / (BLAST_THROW_RANGE - 1.0);
        let size_factor = (radius * radius / voxel_count as f32).min(1.0);
        let full_speed = (2.0 * GRAVITY as f32 * radius * voxel_size).sqrt();
        let speed = falloff.clamp(0.0, 1.0) * size_factor * full_speed;
        if speed > 0.0 { offset * (speed / offset.length().max(radius)) } else { Vec3::ZERO }
    }
}

impl Damage {
    /// Whether it removes the voxel of a cell.
    pub(super) fn removes(&self, cell: Cell) -> bool {
        self.removals.iter().any(|region| region.contains(cell))
            || self.blasts.iter().any(|blast| blast.contains(cell))
    }

    /// The sum of the velocities that the blasts give a fragment.
    pub(super) fn blast_velocity(
        &self,
        position: Vec3,
        voxel_count: usize,
        placement: GridPlacement,
    ) -> Vec3 {
        let add = |sum, blast: &Blast| sum + blast.velocity(position, voxel_count, placement);
        self.blasts.iter().fold(Vec3::ZERO, add)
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
