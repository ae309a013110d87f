//! The keys of a body.

use kuzure_core::frames::Surface;
use kuzure_core::shape::BodyKind;

use super::{BodySpec, Weight, shape};
use crate::document::{Fault, Field, Value};

const KEYS: [&str; 16] = [
    "shape",
    "kind",
    "position",
    "rotation",
    "velocity",
    "angular_velocity",
    "density",
    "mass",
    "friction",
    "restitution",
    "lock_rotation",
    "linear_damping",
    "angular_damping",
    "name",
    "color",
    "remove_at",
];

/// A list replaces all bodies. A table changes those that its keys pick: by index, by name, or
/// all of them with `*`.
pub(super) fn apply_all(bodies: &mut Vec<BodySpec>, field: &Field) -> Result<(), Fault> {
    if !matches!(field.value(), Value::Table(_)) {
        *bodies = field.items()?.map(|item| read(&item)).collect::<Result<_, _>>()?;
        return Ok(());
    }
    if bodies.is_empty() {
        return Err(field.fault("must be a list; in TOML, start each body with [[bodies]]"));
    }
    let last = bodies.len() - 1;
    for (key, change) in field.entries() {
        let (index, mut found) = (key.parse::<usize>().ok(), false);
        for (at, body) in bodies.iter_mut().enumerate() {
            if index.map_or(key == "*" || body.name.as_deref() == Some(key), |index| at == index) {
                if let Some(shape) = change.get("shape") {
                    body.shape = shape::read(Some(&body.shape), &shape)?;
                }
                apply(body, &change)?;
                found = true;
            }
        }
        if !found {
            let ways = format!("use an index from 0 to {last}, a body's name, or *");
            return Err(change.fault(format_args!("is no body; {ways}")));
        }
    }
    Ok(())
}

fn read(field: &Field) -> Result<BodySpec, Fault> {
    let Some(shape) = field.get("shape") else {
        field.table(&KEYS)?;
        return Err(field.fault("needs a `shape`"));
    };
    let mut body = BodySpec::new(shape::read(None, &shape)?, [0.0; 3]);
    apply(&mut body, field)?;
    Ok(body)
}

/// Applies every key but the shape.
fn apply(body: &mut BodySpec, table: &Field) -> Result<(), Fault> {
    for (key, field) in table.table(&KEYS)? {
        match key {
            "kind" => body.kind = kind(&field)?,
            "position" => field.vector(&mut body.position, Field::number)?,
            "rotation" => shape::rotation(&mut body.rotation, &field)?,
            "velocity" => field.vector(&mut body.velocity, Field::number)?,
            "angular_velocity" => field.vector(&mut body.angular_velocity, Field::number)?,
            "density" => body.weight = Weight::Density(field.positive()?),
            "mass" if table.get("density").is_some() => {
                return Err(field.fault("and `density` are both given; keep one"));
            }
            "mass" => body.weight = Weight::Mass(field.positive()?),
            "friction" | "restitution" => surface(&mut body.surface, key, &field)?,
            "lock_rotation" => body.lock_rotation = field.flag()?,
            "linear_damping" => body.linear_damping = field.not_negative()?,
            "angular_damping" => body.angular_damping = field.not_negative()?,
            "name" => body.name = Some(field.text()?.into()),
            "color" => body.color = Some(field.color()?),
            "remove_at" => body.remove_at = Some(field.not_negative()?),
            _ => {}
        }
    }
    Ok(())
}

/// Sets the friction or the restitution, as `key` says.
pub(super) fn surface(surface: &mut Surface, key: &str, field: &Field) -> Result<(), Fault> {
    match key {
        "friction" => surface.friction = field.not_negative()?,
        _ => surface.restitution = field.share()?,
    }
    Ok(())
}

fn kind(field: &Field) -> Result<BodyKind, Fault> {
    Ok(match field.word("kind", &["dynamic", "static", "kinematic"])? {
        "dynamic" => BodyKind::Dynamic,
        "static" => BodyKind::Static,
        _ => BodyKind::Kinematic,
    })
}
