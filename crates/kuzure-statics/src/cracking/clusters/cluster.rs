//! Voxels that move as one rigid body.

use kuzure_core::math::{Sym3, Vec3};
use kuzure_sparse::Vec6;
use kuzure_voxel::Cell;

/// The centre of a cell, in cells.
pub(crate) fn cell_centre(cell: Cell) -> Vec3<f64> {
    cell.map(f64::from).into()
}

#[derive(Clone)]
pub(crate) struct Cluster<N> {
    /// Empty once the cluster has detached.
    pub(super) nodes: Vec<N>,
    /// The centre of mass, in cells.
    pub(super) centre: Vec3<f64>,
    pub(super) mass: f64,
    pub(super) inertia: Sym3<f64>,
    pub(super) load: Vec6,
}

impl<N> Cluster<N> {
    /// `voxels` gives the mass and the centre of each.
    pub fn new(
        nodes: Vec<N>,
        voxels: impl Iterator<Item = (f64, Vec3<f64>)> + Clone,
        voxel_size: f64,
    ) -> Self {
        let mass: f64 = voxels.clone().map(|(mass, _)| mass).sum();
        let centre = (voxels.clone()).fold(Vec3::splat(0.0), |sum, (voxel_mass, position)| {
            sum + position * (voxel_mass / mass)
        });
        let second_moment = voxels
            .fold(Sym3::from_diagonal(Vec3::splat(mass / 12.0)), |sum, (voxel_mass, position)| {
                sum + Sym3::outer(position - centre).scaled(voxel_mass)
            });
        let Vec3 { x, y, z } = second_moment.diagonal;
        let inertia = Sym3 {
            diagonal: Vec3::new(y + z, x + z, x + y),
            off_diagonal: -second_moment.off_diagonal,
        };
        Self {
            nodes,
            centre,
            mass,
            inertia: inertia.scaled(voxel_size * voxel_size),
            load: Vec6::ZERO,
        }
    }
}
