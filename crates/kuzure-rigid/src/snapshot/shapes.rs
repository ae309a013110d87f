//! Shapes in a snapshot. A shape is a list in which each compound comes before its parts, so that
//! decoding does not recurse.

use kuzure_core::frames::Surface;
use kuzure_core::shape::{HeightField, Mesh, Part, Shape, Voxels};
use serde::{Deserialize, Serialize};

use super::{damaged, ensure};
use crate::dynamics::body::MAX_NESTING;
use crate::error::Error;

/// New kinds go at the end.
#[derive(Serialize, Deserialize)]
pub(super) enum Item {
    Cuboid([f32; 3]),
    Sphere(f32),
    /// The half height, then the radius.
    Capsule(f32, f32),
    Cylinder(f32, f32),
    Hull(Vec<[f32; 3]>),
    Mesh(Vec<[f32; 3]>, Vec<[u32; 3]>),
    HeightField(Vec<f32>, u32, [f32; 2]),
    Voxels(f32, Vec<([i32; 3], f32)>),
    /// The position and rotation of each part.
    Compound(Vec<([f32; 3], [f32; 4])>),
    /// Since version 2: the friction and restitution of cells of the voxels that follow.
    CellSurfaces(Vec<([i32; 3], [f32; 2])>),
    /// Since version 2: those of each part of the compound that follows.
    PartSurfaces(Vec<Option<[f32; 2]>>),
    /// Since version 2. It follows the whole shape of a body that has one.
    SurfaceVelocity([f32; 3]),
}

pub(super) fn write(shape: &Shape, items: &mut Vec<Item>) {
    let pair = |surface: Surface| [surface.friction, surface.restitution];
    match shape {
        Shape::Voxels(voxels) if voxels.surfaces().next().is_some() => {
            items.push(Item::CellSurfaces(
                voxels.surfaces().map(|(cell, it)| (cell, pair(it))).collect(),
            ));
        }
        Shape::Compound(parts) if parts.iter().any(|part| part.surface().is_some()) => {
            items.push(Item::PartSurfaces(
                parts.iter().map(|part| part.surface().map(pair)).collect(),
            ));
        }
        _ => {}
    }
    items.push(match shape {
        Shape::Cuboid { half_extents } => Item::Cuboid(*half_extents),
        Shape::Sphere { radius } => Item::Sphere(*radius),
        Shape::Capsule { half_height, radius } => Item::Capsule(*half_height, *radius),
        Shape::Cylinder { half_height, radius } => Item::Cylinder(*half_height, *radius),
        Shape::Hull(points) => Item::Hull(points.to_vec()),
        Shape::Mesh(mesh) => Item::Mesh(mesh.vertices().into(), mesh.triangles().into()),
        Shape::HeightField(field) => {
            Item::HeightField(field.heights().into(), field.columns() as u32, field.spacing())
        }
        Shape::Voxels(voxels) => Item::Voxels(voxels.size(), voxels.cells().collect()),
        Shape::Compound(parts) => {
            Item::Compound(parts.iter().map(|part| (part.position(), part.rotation())).collect())
        }
        _ => unreachable!("a world takes no other shape"),
    });
    if let Shape::Compound(parts) = shape {
        parts.iter().for_each(|part| write(part.shape(), items));
    }
}

pub(super) fn read(items: &mut impl Iterator<Item = Item>, depth: u32) -> Result<Shape, Error> {
    ensure(depth <= MAX_NESTING)?;
    let surface = |[friction, restitution]: [f32; 2]| Surface::new(friction, restitution);
    let (mut item, mut cell_surfaces, mut part_surfaces) = (items.next(), Vec::new(), Vec::new());
    match item {
        Some(Item::CellSurfaces(surfaces)) => (cell_surfaces, item) = (surfaces, items.next()),
        Some(Item::PartSurfaces(surfaces)) => (part_surfaces, item) = (surfaces, items.next()),
        _ => {}
    }
    Ok(match item.ok_or_else(damaged)? {
        Item::CellSurfaces(_) | Item::PartSurfaces(_) | Item::SurfaceVelocity(_) => {
            return Err(damaged());
        }
        Item::Cuboid(half_extents) => Shape::cuboid(half_extents),
        Item::Sphere(radius) => Shape::sphere(radius),
        Item::Capsule(half_height, radius) => Shape::capsule(half_height, radius),
        Item::Cylinder(half_height, radius) => Shape::cylinder(half_height, radius),
        Item::Hull(points) => Shape::hull(points),
        Item::Mesh(vertices, triangles) => Shape::Mesh(Mesh::new(vertices, triangles)),
        Item::HeightField(heights, columns, spacing) => {
            Shape::HeightField(HeightField::new(heights, columns as usize, spacing))
        }
        Item::Voxels(size, cells) => {
            let mut voxels = Voxels::new(size);
            cells.into_iter().for_each(|(cell, weight)| voxels.set(cell, weight));
            cell_surfaces
                .into_iter()
                .for_each(|(cell, it)| voxels.set_surface(cell, Some(surface(it))));
            Shape::Voxels(voxels)
        }
        Item::Compound(poses) => {
            let mut surfaces = part_surfaces.into_iter();
            let part = |(position, rotation)| {
                let part = Part::new(read(items, depth + 1)?).at(position).rotated(rotation);
                Ok(surfaces
                    .next()
                    .flatten()
                    .map(surface)
                    .into_iter()
                    .fold(part, Part::with_surface))
            };
            Shape::compound(poses.into_iter().map(part).collect::<Result<Vec<_>, Error>>()?)
        }
    })
}
