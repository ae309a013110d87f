//! The keys of a body.

use kuzure_core::frames::Surface;
use kuzure_core::shape::BodyKind;

use super::{BodySpec, Weight, shape};
use crate::document::{Field, ParseError, Value};

const KEYS: [&str; 24] = [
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
    "gravity_scale",
    "layers",
    "mask",
    "surface_velocity",
    "sensor",
    "report_contacts",
    "asleep",
    "user_data",
    "name",
    "color",
    "remove_at",
];

/// A list replaces all bodies. A table changes those that its keys select.
pub(super) fn apply_all(bodies: &mut Vec<BodySpec>, field: &Field) -> Result<(), ParseError> {
    if !matches!(field.value(), Value::Table(_)) {
        *bodies = field.items()?.map(|item| read(&item)).collect::<Result<_, _>>()?;
        return Ok(());
    }
    super::change_each(
        bodies,
        |body| body.name.as_deref(),
        field,
        "body",
        |body, change| {
            if let Some(shape) = change.get("shape") {
                body.shape = shape::read(Some(&body.shape), &shape)?;
            }
            apply(body, change)
        },
    )
}

fn read(field: &Field) -> Result<BodySpec, ParseError> {
    let Some(shape) = field.get("shape") else {
        field.table(&KEYS)?;
        return Err(field.error("needs a `shape`"));
    };
    let mut body = BodySpec::new(shape::read(None, &shape)?, [0.0; 3]);
    apply(&mut body, field)?;
    Ok(body)
}

/// Applies every key but the shape.
fn apply(body: &mut BodySpec, table: &Field) -> Result<(), ParseError> {
    for (key, field) in table.table(&KEYS)? {
        match key {
            "kind" => body.kind = kind(&field)?,
            "position" => field.vector(&mut body.position, Field::number)?,
            "rotation" => shape::rotation(&mut body.rotation, &field)?,
            "velocity" => field.vector(&mut body.velocity, Field::number)?,
            "angular_velocity" => field.vector(&mut body.angular_velocity, Field::number)?,
            "density" => body.weight = Weight::Density(field.positive()?),
            "mass" if table.get("density").is_some() => {
                return Err(field.error("and `density` are both given; keep one"));
            }
            "mass" => body.weight = Weight::Mass(field.positive()?),
            "friction" | "restitution" => surface(&mut body.surface, key, &field)?,
            "lock_rotation" => body.lock_rotation = field.boolean()?,
            "linear_damping" => body.linear_damping = field.not_negative()?,
            "angular_damping" => body.angular_damping = field.not_negative()?,
            "gravity_scale" => body.gravity_scale = field.number()?,
            "layers" => body.layers = field.unsigned(0, u32::MAX)?,
            "mask" => body.mask = field.unsigned(0, u32::MAX)?,
            "surface_velocity" => field.vector(&mut body.surface_velocity, Field::number)?,
            "sensor" => body.sensor = field.boolean()?,
            "report_contacts" => body.report_contacts = field.boolean()?,
            "asleep" => body.asleep = field.boolean()?,
            "user_data" => body.user_data = field.unsigned(0, u32::MAX)?.into(),
            "name" => body.name = Some(field.text()?.into()),
            "color" => body.color = Some(field.color()?),
            "remove_at" => body.remove_at = Some(field.not_negative()?),
            _ => {}
        }
    }
    Ok(())
}

/// Sets the friction or the restitution, as `key` says.
pub(crate) fn surface(surface: &mut Surface, key: &str, field: &Field) -> Result<(), ParseError> {
    match key {
        "friction" => surface.friction = field.not_negative()?,
        _ => surface.restitution = field.fraction()?,
    }
    Ok(())
}

pub(crate) fn kind(field: &Field) -> Result<BodyKind, ParseError> {
    Ok(match field.keyword("kind", &["dynamic", "static", "kinematic"])? {
        "dynamic" => BodyKind::Dynamic,
        "static" => BodyKind::Static,
        _ => BodyKind::Kinematic,
    })
}
