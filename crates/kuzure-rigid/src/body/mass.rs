//! How a shape's volume is spread.

use kuzure_core::math::{Pose, Quat, Sym3, Vec3};
use kuzure_core::shape::{BodyKind, VoxelBox, Voxels};

use crate::error::{self, Error};
use crate::geometry::Solid;

/// The mass properties of a shape at a density of 1.
#[derive(Default)]
pub(crate) struct Distribution {
    /// In m³, with each voxel counted by its weight.
    pub volume: f64,
    /// The centre of mass, in the shape's frame.
    pub centre: Vec3,
    /// The inertia of one kilogram about that centre, in m².
    pub gyration: Sym3<f64>,
    /// How far the shape reaches from that centre.
    pub radius: f32,
}

impl Distribution {
    pub fn of_solids(solids: &[(Solid, Pose)]) -> Self {
        Self::sum(|| solids.iter().map(|(solid, pose)| (solid.clone(), *pose, 1.0)))
    }

    pub fn of_voxels(voxels: &Voxels, kind: BodyKind) -> Result<Self, Error> {
        let cube = |(cell, weight): ([i32; 3], f32)| {
            let (part, pose) =
                VoxelBox { first: cell, last: cell, covered: 0 }.primitive(voxels.size());
            (part.into(), pose, weight.into())
        };
        match kind {
            // Terrain is large, changes often, and needs no mass.
            BodyKind::Static => Ok(Self::default()),
            _ if voxels.is_empty() => {
                Err(error::invalid("shape", "must have a cell, unless its body is static"))
            }
            _ => Ok(Self::sum(|| voxels.cells().map(cube))),
        }
    }

    /// Each lump is a solid, its pose and its weight.
    fn sum<I: Iterator<Item = (Solid, Pose, f64)>>(lumps: impl Fn() -> I) -> Self {
        let (mut volume, mut moment) = (0.0, Vec3::splat(0.0));
        for (solid, pose, weight) in lumps() {
            let bulk = solid.bulk();
            volume += weight * bulk.volume;
            moment += pose.transform(bulk.centre).to_f64() * (weight * bulk.volume);
        }
        // Triangles have no volume.
        let per_volume = if volume > 0.0 { 1.0 / volume } else { 0.0 };
        let centre = moment * per_volume;

        // The mean of r rᵀ over the volume, from which the inertia follows.
        let (mut second, mut radius) = (Sym3::<f64>::default(), 0.0_f32);
        for (solid, pose, weight) in lumps() {
            let bulk = solid.bulk();
            let axes = Quat { v: pose.rotation.v.to_f64(), w: pose.rotation.w.into() }.matrix();
            let about_centre = bulk.spread.rotated(axes)
                + Sym3::outer(pose.transform(bulk.centre).to_f64() - centre);
            second = second + about_centre.scaled(weight * bulk.volume * per_volume);
            let reach = solid.half.length() + solid.radius;
            radius = radius.max((pose.position.to_f64() - centre).length() as f32 + reach);
        }
        let Vec3 { x, y, z } = second.diagonal;
        let gyration =
            Sym3 { diagonal: Vec3::new(y + z, x + z, x + y), off_diagonal: -second.off_diagonal };
        Self { volume, centre: centre.to_f32(), gyration, radius }
    }
}
