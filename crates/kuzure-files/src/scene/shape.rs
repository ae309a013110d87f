//! The keys of a shape.

use kuzure_core::shape::{Part, Shape};

use crate::document::{Fault, Field};

const TYPES: [&str; 3] = ["box", "sphere", "compound"];

/// The key that gives the size, for each of the [`TYPES`].
const SIZES: [&str; 3] = ["half_extents", "radius", "parts"];

/// Reads a shape. An override may leave out what the shape `before` already says.
pub(super) fn read(before: Option<&Shape>, table: &Field) -> Result<Shape, Fault> {
    let entries = table.table(&["type", SIZES[0], SIZES[1], SIZES[2]])?;
    let name = match (table.get("type"), before) {
        (Some(name), _) => name.word("shape", &TYPES)?,
        (None, Some(Shape::Cuboid { .. })) => "box",
        (None, Some(Shape::Sphere { .. })) => "sphere",
        (None, Some(Shape::Compound(_))) => "compound",
        (None, _) => return Err(table.fault("needs a `type`: box, sphere or compound")),
    };
    let size_key = SIZES[TYPES.iter().take_while(|&&other| other != name).count()];
    if let Some((_, stray)) = entries.iter().find(|(key, _)| !["type", size_key].contains(key)) {
        return Err(stray.fault(format_args!("is no key of a {name}, which has `{size_key}`")));
    }
    let size =
        table.get(size_key).ok_or_else(|| table.fault(format_args!("needs `{size_key}`")))?;
    match name {
        "box" => {
            let mut half = match before {
                Some(&Shape::Cuboid { half_extents }) => half_extents,
                _ => [0.0; 3],
            };
            size.vector(&mut half, Field::positive)?;
            if half.contains(&0.0) {
                return Err(size.fault("needs all of x, y and z"));
            }
            Ok(Shape::cuboid(half))
        }
        "sphere" => Ok(Shape::sphere(size.positive()?)),
        _ => {
            let parts: Vec<Part> =
                size.items()?.map(|item| part(&item)).collect::<Result<_, _>>()?;
            if parts.is_empty() {
                return Err(size.fault("needs at least one part"));
            }
            Ok(Shape::compound(parts))
        }
    }
}

fn part(table: &Field) -> Result<Part, Fault> {
    let (mut shape, mut position, mut turn) = (None, [0.0; 3], [0.0, 0.0, 0.0, 1.0]);
    for (key, field) in table.table(&["shape", "position", "rotation"])? {
        match key {
            "shape" => shape = Some(read(None, &field)?),
            "position" => field.vector(&mut position, Field::number)?,
            _ => rotation(&mut turn, &field)?,
        }
    }
    let shape = shape.ok_or_else(|| table.fault("needs a `shape`"))?;
    Ok(Part::new(shape).at(position).rotated(turn))
}

/// Sets a quaternion, which may have any length but 0.
pub(super) fn rotation(rotation: &mut [f32; 4], field: &Field) -> Result<(), Fault> {
    field.vector(rotation, Field::number)?;
    if *rotation == [0.0; 4] {
        return Err(field.fault("is a zero quaternion; no rotation is [0, 0, 0, 1]"));
    }
    Ok(())
}
