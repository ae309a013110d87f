//! The keys of a shape.

use kuzure_core::shape::{HeightField, Mesh, Part, Shape, Voxels};

use crate::document::{Field, ParseError};

/// Each type, and its keys.
const TYPES: [(&str, &[&str]); 9] = [
    ("box", &["half_extents"]),
    ("sphere", &["radius"]),
    ("capsule", &["half_height", "radius"]),
    ("cylinder", &["half_height", "radius"]),
    ("hull", &["points"]),
    ("mesh", &["vertices", "triangles"]),
    ("height_field", &["heights", "spacing"]),
    ("voxels", &["size", "cells"]),
    ("compound", &["parts"]),
];

/// The largest cell coordinate that the engine accepts.
const MAX_CELL: i32 = 1 << 20;

/// Reads a shape. An override may leave out the type, and any key, that the shape `before` has.
pub(crate) fn read(before: Option<&Shape>, table: &Field) -> Result<Shape, ParseError> {
    let mut keys: Vec<_> =
        TYPES.iter().flat_map(|(_, keys)| keys.iter().copied()).chain(["type"]).collect();
    keys.sort_unstable();
    keys.dedup();
    let (entries, names) = (table.table(&keys)?, TYPES.map(|(name, _)| name));
    let name = match (table.get("type"), before) {
        (Some(name), _) => name.keyword("shape", &names)?,
        (None, Some(before)) => name_of(before),
        (None, None) => {
            return Err(table.error(format_args!("needs a `type`: {}", names.join(", "))));
        }
    };
    let own_keys = TYPES.iter().find(|(other, _)| *other == name).map_or(&[][..], |(_, keys)| keys);
    if let Some((_, foreign)) =
        entries.iter().find(|(key, _)| *key != "type" && !own_keys.contains(key))
    {
        return Err(foreign.error(format_args!(
            "is no key of a {name}, which has `{}`",
            own_keys.join("` and `")
        )));
    }
    let required = |key: &str| required(table, key);
    let size = |key: &str, before: Option<f32>| match before {
        Some(size) if table.get(key).is_none() => Ok(size),
        _ => required(key)?.positive(),
    };
    let previous_sizes = match before {
        Some(
            &(Shape::Capsule { half_height, radius } | Shape::Cylinder { half_height, radius }),
        ) => [Some(half_height), Some(radius)],
        _ => [None; 2],
    };
    Ok(match name {
        "box" => cuboid(before, &required("half_extents")?)?,
        "sphere" => Shape::sphere(size("radius", None)?),
        "capsule" => Shape::capsule(
            size("half_height", previous_sizes[0])?,
            size("radius", previous_sizes[1])?,
        ),
        "cylinder" => Shape::cylinder(
            size("half_height", previous_sizes[0])?,
            size("radius", previous_sizes[1])?,
        ),
        "hull" => Shape::hull(list(&required("points")?, point)?),
        "mesh" => mesh(before, table)?,
        "height_field" => height_field(before, table)?,
        "voxels" => match before {
            Some(Shape::Voxels(old)) => {
                let size = size("size", Some(old.size()))?;
                table
                    .get("cells")
                    .map_or_else(|| Ok(resized(old, size)), |cells| voxels(size, &cells))?
            }
            _ => voxels(size("size", Some(1.0))?, &required("cells")?)?,
        },
        _ => Shape::compound(list(&required("parts")?, part)?),
    })
}

fn required<'a>(table: &'a Field, key: &str) -> Result<Field<'a>, ParseError> {
    table.get(key).ok_or_else(|| table.error(format_args!("needs `{key}`")))
}

fn name_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Cuboid { .. } => "box",
        Shape::Sphere { .. } => "sphere",
        Shape::Capsule { .. } => "capsule",
        Shape::Cylinder { .. } => "cylinder",
        Shape::Hull(_) => "hull",
        Shape::Mesh(_) => "mesh",
        Shape::HeightField(_) => "height_field",
        Shape::Voxels(_) => "voxels",
        _ => "compound",
    }
}

/// A list that is not empty.
fn list<T>(
    field: &Field,
    read: impl Fn(&Field) -> Result<T, ParseError>,
) -> Result<Vec<T>, ParseError> {
    let items: Vec<T> = field.items()?.map(|item| read(&item)).collect::<Result<_, _>>()?;
    if items.is_empty() { Err(field.error("needs at least one entry")) } else { Ok(items) }
}

pub(super) fn point(field: &Field) -> Result<[f32; 3], ParseError> {
    let mut point = [0.0; 3];
    field.vector(&mut point, Field::number).map(|()| point)
}

fn cuboid(before: Option<&Shape>, size: &Field) -> Result<Shape, ParseError> {
    let mut half =
        if let Some(&Shape::Cuboid { half_extents }) = before { half_extents } else { [0.0; 3] };
    size.vector(&mut half, Field::positive)?;
    if half.contains(&0.0) {
        Err(size.error("needs all of x, y and z"))
    } else {
        Ok(Shape::cuboid(half))
    }
}

fn mesh(before: Option<&Shape>, table: &Field) -> Result<Shape, ParseError> {
    let vertices = match before {
        Some(Shape::Mesh(old)) if table.get("vertices").is_none() => old.vertices().to_vec(),
        _ => list(&required(table, "vertices")?, point)?,
    };
    if let (Some(Shape::Mesh(old)), None) = (before, table.get("triangles")) {
        return Ok(Shape::Mesh(Mesh::new(vertices, old.triangles().to_vec())));
    }
    let triangles = list(&required(table, "triangles")?, |triangle| {
        let corners = list(triangle, |index| index.unsigned(0, vertices.len() as u32 - 1))?;
        <[u32; 3]>::try_from(corners).map_err(|_| triangle.must_be("three indices"))
    })?;
    Ok(Shape::Mesh(Mesh::new(vertices, triangles)))
}

fn height_field(before: Option<&Shape>, table: &Field) -> Result<Shape, ParseError> {
    let old = if let Some(Shape::HeightField(old)) = before { Some(old) } else { None };
    let (heights, columns) = match old {
        Some(old) if table.get("heights").is_none() => (old.heights().to_vec(), old.columns()),
        _ => grid(&required(table, "heights")?)?,
    };
    let mut steps = old.map_or([1.0; 2], HeightField::spacing);
    match table.get("spacing").as_ref().map(|field| (field, field.number())) {
        Some((field, Ok(_))) => steps = [field.positive()?; 2],
        Some((field, Err(_))) => field.vector(&mut steps, Field::positive)?,
        None => {}
    }
    Ok(Shape::HeightField(HeightField::new(heights, columns, steps)))
}

/// Rows of heights as one list, and the length of a row.
fn grid(heights: &Field) -> Result<(Vec<f32>, usize), ParseError> {
    let rows = list(heights, |row| list(row, |height| height.number()))?;
    let columns = rows[0].len();
    if let Some((row, _)) = heights.items()?.zip(&rows).find(|(_, row)| row.len() != columns) {
        return Err(row.must_be(format_args!("as long as the first row, which has {columns}")));
    } else if rows.len() < 2 || columns < 2 {
        return Err(heights.error("needs at least two rows of two"));
    }
    Ok((rows.concat(), columns))
}

fn resized(old: &Voxels, size: f32) -> Shape {
    let mut voxels = Voxels::new(size);
    old.cells().for_each(|(cell, density)| voxels.set(cell, density));
    Shape::Voxels(voxels)
}

fn voxels(size: f32, cells: &Field) -> Result<Shape, ParseError> {
    let mut voxels = Voxels::new(size);
    for cell in cells.items()? {
        let parts: Vec<Field> = cell.items()?.collect();
        let ([x, y, z] | [x, y, z, _]) = &parts[..] else {
            return Err(cell.must_be("x, y, z and perhaps a weight"));
        };
        let [x, y, z] = [x, y, z].map(|part| part.integer(-MAX_CELL, MAX_CELL));
        voxels.set([x?, y?, z?], parts.get(3).map_or(Ok(1.0), Field::positive)?);
    }
    Ok(Shape::Voxels(voxels))
}

fn part(table: &Field) -> Result<Part, ParseError> {
    let (mut shape, mut position, mut orientation) = (None, [0.0; 3], [0.0, 0.0, 0.0, 1.0]);
    let (mut color, mut own_surface) = (None, None);
    let keys = ["shape", "position", "rotation", "color", "friction", "restitution"];
    for (key, field) in table.table(&keys)? {
        match key {
            "friction" | "restitution" => {
                super::body::surface(own_surface.get_or_insert_default(), key, &field)?
            }
            "color" => color = Some(field.color()?),
            "shape" => shape = Some(read(None, &field)?),
            "position" => field.vector(&mut position, Field::number)?,
            _ => rotation(&mut orientation, &field)?,
        }
    }
    let shape = shape.ok_or_else(|| table.error("needs a `shape`"))?;
    let part =
        color.into_iter().fold(Part::new(shape).at(position).rotated(orientation), Part::colored);
    Ok(own_surface.into_iter().fold(part, Part::with_surface))
}

/// Sets a quaternion, which may have any length but 0.
pub(super) fn rotation(rotation: &mut [f32; 4], field: &Field) -> Result<(), ParseError> {
    field.vector(rotation, Field::number)?;
    if *rotation == [0.0; 4] {
        return Err(field.error("is a zero quaternion; no rotation is [0, 0, 0, 1]"));
    }
    Ok(())
}
