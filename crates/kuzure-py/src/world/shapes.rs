//! The shapes of many bodies at once.

use kuzure::{HeightField, Mesh, Part, Shape, Surface};
use pyo3::prelude::*;

use crate::support::{Table, rows};

/// A part's shape, position and rotation, and its friction and restitution.
type PartFields<'py> = (Shapes<'py>, [f32; 3], [f32; 4], Option<[f32; 2]>);

/// A kind of shape; three sizes for each body; and the numbers, triangles and parts that they all share.
#[derive(FromPyObject)]
pub struct Shapes<'py>(
    String,
    Table<'py, f32>,
    Table<'py, f32>,
    Table<'py, u32>,
    Vec<PartFields<'py>>,
);

impl Shapes<'_> {
    /// The shape of each body.
    pub fn each(&self) -> PyResult<impl Iterator<Item = Shape>> {
        let Self(kind, sizes, shared, triangles, parts) = self;
        let common = match &**kind {
            "hull" => Some(Shape::hull(rows::<_, 3>(shared)?.iter().copied())),
            "mesh" => Some(Shape::Mesh(Mesh::new(rows(shared)?, rows(triangles)?))),
            "compound" => Some(compound(parts)?),
            _ => None,
        };
        let (heights, columns) = (shared.as_slice()?, shared.as_array().ncols());
        let sized = move |[a, b, c]: [f32; 3]| match &**kind {
            "box" => Shape::cuboid([a, b, c]),
            "sphere" => Shape::sphere(a),
            "capsule" => Shape::capsule(a, b),
            "cylinder" => Shape::cylinder(a, b),
            _ => Shape::HeightField(HeightField::new(heights, columns, [a, b])),
        };
        Ok(rows(sizes)?.iter().map(move |&size| common.clone().unwrap_or_else(|| sized(size))))
    }
}

fn compound(fields: &[PartFields]) -> PyResult<Shape> {
    let mut parts = Vec::new();
    for (shapes, position, rotation, surface) in fields {
        let surface = surface.map(|[friction, restitution]| Surface::new(friction, restitution));
        let placed = shapes.each()?.map(|shape| Part::new(shape).at(*position).rotated(*rotation));
        parts.extend(placed.map(|part| surface.into_iter().fold(part, Part::with_surface)));
    }
    Ok(Shape::compound(parts))
}
