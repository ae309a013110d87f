//! Checking the sizes in a shape.

use kuzure_core::math::Pose;
use kuzure_core::shape::{HeightField, Mesh, Shape};
use kuzure_geometry::shape::{self as geometry, ColliderShape};

use crate::error::{self, Error};
use crate::tuning::{MAX_CELL, MAX_MAGNITUDE, MIN_SIZE};

/// Compounds within compounds may go this deep, which bounds every walk over a shape.
pub(crate) const MAX_NESTING: u32 = 16;

/// The most points of a hull. Collision visits each of its corners many times.
const MAX_POINTS: usize = 10_000;

/// The most triangles in a mesh or height field. Each takes about 50 bytes in a world.
const MAX_TRIANGLES: usize = 1 << 23;

pub(crate) fn check_shape(shape: &Shape) -> Result<(), Error> {
    check(shape, MAX_NESTING)
}

/// The convex parts of a shape that has passed [`check_shape`].
pub(crate) fn collider_shapes(shape: &Shape) -> Result<Vec<(ColliderShape, Pose)>, Error> {
    geometry::collider_shapes(shape).map_err(|flat| error::invalid("points", flat.to_string()))
}

pub(crate) fn check_cell(cell: [i32; 3], weight: f32) -> Result<(), Error> {
    if cell.iter().any(|part| !(-MAX_CELL..=MAX_CELL).contains(part)) {
        return Err(error::invalid(
            "cell",
            format!("must be within {MAX_CELL} of 0, not {cell:?}"),
        ));
    }
    error::between("weight", weight, 0.0, MAX_MAGNITUDE).map(drop)
}

fn size(name: &'static str, value: f32) -> Result<(), Error> {
    error::between(name, value, MIN_SIZE, MAX_MAGNITUDE).map(drop)
}

fn count(name: &'static str, count: usize, most: usize) -> Result<(), Error> {
    match count {
        0 => Err(error::invalid(name, "must not be empty")),
        _ if count > most => {
            Err(error::invalid(name, format!("must number at most {most}, not {count}")))
        }
        _ => Ok(()),
    }
}

fn points(name: &'static str, points: &[[f32; 3]]) -> Result<(), Error> {
    points.iter().try_for_each(|&point| error::vector(name, point).map(drop))
}

fn check(shape: &Shape, nesting: u32) -> Result<(), Error> {
    match shape {
        Shape::Cuboid { half_extents } => {
            half_extents.iter().try_for_each(|&half| size("half_extents", half))
        }
        Shape::Sphere { radius } => size("radius", *radius),
        Shape::Capsule { half_height, radius } | Shape::Cylinder { half_height, radius } => {
            size("half_height", *half_height).and(size("radius", *radius))
        }
        Shape::Hull(corners) => {
            count("points", corners.len(), MAX_POINTS).and(points("points", corners))
        }
        Shape::Mesh(mesh) => check_mesh(mesh),
        Shape::HeightField(field) => check_field(field),
        Shape::Voxels(_) if nesting < MAX_NESTING => {
            Err(error::invalid("parts", "must not hold voxels, which make a body of their own"))
        }
        Shape::Voxels(voxels) => {
            size("size", voxels.size())?;
            voxels.cells().try_for_each(|(cell, weight)| check_cell(cell, weight))
        }
        Shape::Compound(parts) if parts.is_empty() => {
            Err(error::invalid("parts", "must hold at least one shape"))
        }
        Shape::Compound(_) if nesting == 0 => {
            Err(error::invalid("parts", format!("must not nest more than {MAX_NESTING} deep")))
        }
        Shape::Compound(parts) => parts.iter().try_for_each(|part| {
            error::vector("position", part.position())?;
            error::rotation(part.rotation())?;
            check(part.shape(), nesting - 1)
        }),
        _ => Err(error::invalid("shape", "is of a kind that cannot collide")),
    }
}

fn check_mesh(mesh: &Mesh) -> Result<(), Error> {
    count("triangles", mesh.triangles().len(), MAX_TRIANGLES)
        .and(points("vertices", mesh.vertices()))?;
    let vertices = mesh.vertices().len();
    match mesh.triangles().iter().flatten().find(|&&index| index as usize >= vertices) {
        Some(index) => Err(error::invalid(
            "triangles",
            format!("must index the {vertices} vertices from 0, not {index}"),
        )),
        None => Ok(()),
    }
}

fn check_field(field: &HeightField) -> Result<(), Error> {
    let (heights, columns) = (field.heights(), field.columns());
    if columns < 2 || heights.len() / columns < 2 || heights.len() % columns != 0 {
        let problem = format!(
            "must fill two or more rows of two or more; {} do not fill rows of {columns}",
            heights.len()
        );
        return Err(error::invalid("heights", problem));
    }
    count("heights", heights.len(), MAX_TRIANGLES / 2)?;
    field.spacing().into_iter().try_for_each(|spacing| size("spacing", spacing))?;
    heights.iter().try_for_each(|&height| {
        error::between("heights", height, -MAX_MAGNITUDE, MAX_MAGNITUDE).map(drop)
    })
}
