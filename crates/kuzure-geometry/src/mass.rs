//! Mass properties.

use kuzure_core::math::{Pose, Quat, Sym3, Vec3};
use kuzure_core::shape::{Shape, VoxelBox, Voxels};

use crate::shape::{ColliderShape, FlatHull, collider_shapes};

/// The mass properties of a shape at a density of 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct MassProperties {
    /// In m³, with each voxel counted by its weight.
    pub volume: f64,
    /// The centre of mass, in the shape's frame.
    pub centre: Vec3,
    /// The inertia of one kilogram about that centre, in m².
    pub unit_inertia: Sym3<f64>,
    /// The radius of a bounding sphere about that centre, in metres.
    pub radius: f32,
    /// The half extents of a bounding box about that centre.
    pub half: Vec3,
}

impl MassProperties {
    /// Of any shape.
    pub fn of_shape(shape: &Shape) -> Result<Self, FlatHull> {
        match shape {
            Shape::Voxels(voxels) => Ok(Self::of_voxels(voxels)),
            _ => Ok(Self::of_parts(&collider_shapes(shape)?)),
        }
    }

    /// Of some posed shapes together.
    pub fn of_parts(parts: &[(ColliderShape, Pose)]) -> Self {
        Self::sum(|| parts.iter().map(|(shape, pose)| (shape.clone(), *pose, 1.0)))
    }

    /// Of a voxel shape.
    pub fn of_voxels(voxels: &Voxels) -> Self {
        let cube = |(cell, weight): ([i32; 3], f32)| {
            let (part, pose) =
                VoxelBox { first: cell, last: cell, covered: 0 }.primitive(voxels.size());
            (part.into(), pose, weight.into())
        };
        Self::sum(|| voxels.cells().map(cube))
    }

    /// Each part is a shape, its pose and its relative density.
    fn sum<I: Iterator<Item = (ColliderShape, Pose, f64)>>(parts: impl Fn() -> I) -> Self {
        let (mut volume, mut moment) = (0.0, Vec3::splat(0.0));
        for (shape, pose, weight) in parts() {
            let moments = shape.moments();
            volume += weight * moments.volume;
            moment += pose.transform(moments.centre).to_f64() * (weight * moments.volume);
        }
        // Meshes have no volume.
        let per_volume = if volume > 0.0 { 1.0 / volume } else { 0.0 };
        let centre = moment * per_volume;

        // The mean of r rᵀ over the volume, from which the inertia follows.
        let (mut second, mut radius) = (Sym3::<f64>::default(), 0.0_f32);
        let mut half = Vec3::ZERO;
        for (shape, pose, weight) in parts() {
            let moments = shape.moments();
            let axes = Quat { v: pose.rotation.v.to_f64(), w: pose.rotation.w.into() }.matrix();
            let about_centre = moments.covariance.rotated(axes)
                + Sym3::outer(pose.transform(moments.centre).to_f64() - centre);
            second = second + about_centre.scaled(weight * moments.volume * per_volume);
            let reach = shape.half.length() + shape.radius;
            radius = radius.max((pose.position.to_f64() - centre).length() as f32 + reach);
            let bounds = shape.bounds(&Pose { position: pose.position - centre.to_f32(), ..pose });
            half = half.max(bounds.max).max(-bounds.min);
        }
        let Vec3 { x, y, z } = second.diagonal;
        let unit_inertia =
            Sym3 { diagonal: Vec3::new(y + z, x + z, x + y), off_diagonal: -second.off_diagonal };
        Self { volume, centre: centre.to_f32(), unit_inertia, radius, half }
    }
}
