//! The settings of the coupling.

use kuzure_rigid::Surface;
use kuzure_voxel::{Cell, MaterialId};

use crate::tuning;

/// The settings of a [`DebrisSystem`](super::DebrisSystem).
#[derive(Clone, Debug, PartialEq)]
pub struct DebrisConfig {
    /// The cell whose lowest corner is the origin of the structure's body.
    pub origin: Cell,
    /// The approximate minimum number of voxels in a shard.
    pub min_shard_voxels: usize,
    /// With this many fragments, impacts split no more of the small ones.
    pub max_bodies: usize,
    /// Seconds of rest after which a fragment turns back into voxels, if it can keep its shape and
    /// place. Unless this is `None`, the smallest fragments beyond `max_bodies` go too.
    pub rest_time: Option<f32>,
    /// Whether to spend spare work on the utilisation of every voxel.
    pub reviews: bool,
    /// The materials whose surface is not the default, by index. The last entry of each counts.
    pub surfaces: Vec<(usize, Surface)>,
}

impl Default for DebrisConfig {
    fn default() -> Self {
        let surface = |(material, friction): (MaterialId, f32)| {
            (material.index(), Surface::new(friction, Surface::default().restitution))
        };
        Self {
            origin: [0; 3],
            min_shard_voxels: 1,
            max_bodies: 500,
            rest_time: Some(2.0),
            reviews: true,
            surfaces: tuning::FRICTIONS.map(surface).into(),
        }
    }
}

impl DebrisConfig {
    pub(super) fn surface(&self, material: MaterialId) -> Option<Surface> {
        Some(self.surfaces.iter().rfind(|(index, _)| *index == material.index())?.1)
    }
}
