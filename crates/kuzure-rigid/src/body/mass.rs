//! How a shape's volume is spread.

use kuzure_core::math::{Pose, Quat, Sym3, Vec3};
use kuzure_core::shape::{self, BodyKind, Primitive, Shape, Slab};

use crate::error::{self, Error};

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
    pub fn of(shape: &Shape, kind: BodyKind) -> Result<Self, Error> {
        match shape {
            // Terrain is large, changes often, and needs no mass.
            Shape::Voxels(_) if kind == BodyKind::Static => Ok(Self::default()),
            Shape::Voxels(voxels) if voxels.is_empty() => {
                Err(error::invalid("shape", "must have a cell, unless its body is static"))
            }
            _ => Ok(Self::sum(shape)),
        }
    }

    fn sum(shape: &Shape) -> Self {
        let (mut volume, mut moment) = (0.0, Vec3::splat(0.0));
        for_each_lump(shape, |_, pose, share| {
            volume += share;
            moment += pose.position.widen() * share;
        });
        let centre = moment * (1.0 / volume);

        // The mean of r rᵀ over the volume, from which the inertia follows.
        let (mut second, mut radius) = (Sym3::<f64>::default(), 0.0_f32);
        for_each_lump(shape, |part, pose, share| {
            let offset = pose.position.widen() - centre;
            let (own, reach) = match part {
                Primitive::Cuboid(half) => {
                    (half.widen().scaled(half.widen()) * (1.0 / 3.0), half.length())
                }
                Primitive::Sphere(radius) => {
                    (Vec3::splat(f64::from(radius) * f64::from(radius) / 5.0), radius)
                }
            };
            let axes = Quat { v: pose.rotation.v.widen(), w: pose.rotation.w.into() }.matrix();
            let about_centre = Sym3::from_diagonal(own).rotated(axes) + Sym3::outer(offset);
            second = second + about_centre.scaled(share / volume);
            radius = radius.max(offset.length() as f32 + reach);
        });
        let Vec3 { x, y, z } = second.diagonal;
        let gyration = Sym3 { diagonal: Vec3::new(y + z, x + z, x + y), mixed: -second.mixed };
        Self { volume, centre: centre.narrow(), gyration, radius }
    }
}

/// Calls `visit` with each part or cell of a shape, and its weighted volume.
fn for_each_lump(shape: &Shape, mut visit: impl FnMut(Primitive, Pose, f64)) {
    if let Shape::Voxels(voxels) = shape {
        for (cell, weight) in voxels.cells() {
            let (part, pose) =
                Slab { first: cell, last: cell, covered: 0 }.primitive(voxels.size());
            visit(part, pose, f64::from(weight) * volume_of(part));
        }
    } else {
        shape::for_each_primitive(shape, &Pose::IDENTITY, &mut |part, pose| {
            visit(part, pose, volume_of(part))
        });
    }
}

fn volume_of(part: Primitive) -> f64 {
    match part {
        Primitive::Cuboid(half) => 8.0 * f64::from(half.x) * f64::from(half.y) * f64::from(half.z),
        Primitive::Sphere(radius) => {
            let radius = f64::from(radius);
            4.0 / 3.0 * std::f64::consts::PI * radius * radius * radius
        }
    }
}

/// A part's smallest width, in metres.
pub(crate) fn thickness(part: Primitive) -> f32 {
    match part {
        Primitive::Cuboid(half) => 2.0 * half.smallest(),
        Primitive::Sphere(radius) => 2.0 * radius,
    }
}
