//! The keys at the top of a scene.

use kuzure_core::frames::Surface;

use super::{SURFACE, SceneSpec, SolverSpec, VERSION, body, joint};
use crate::document::{Field, ParseError, Value};

const KEYS: [&str; 11] = [
    "version", "gravity", "dt", "seconds", "planar", "ground", "sleep", "solver", "bodies",
    "joints", "$schema",
];

/// Far more sweeps than convergence needs, and few enough that a typo does not look like a hang.
const MAX_ITERATIONS: u32 = 100_000;

/// The time steps that the engine accepts, in seconds.
const DT_RANGE: std::ops::RangeInclusive<f32> = 1e-7..=1.0;

pub(super) fn apply(scene: &mut SceneSpec, root: &Field) -> Result<(), ParseError> {
    // These are checked first, or a file of another format or version would be reported as unknown
    // keys.
    if let Some(format) = root.get("format") {
        let name = format.text()?.escape_debug();
        return Err(format.error(format_args!("says that this is a {name} file, not a scene")));
    }
    root.get("version").map_or(Ok(()), |field| check_version(&field, VERSION))?;
    for (key, field) in root.table(&KEYS)? {
        match key {
            "gravity" => field.vector(&mut scene.gravity, Field::number)?,
            "dt" => {
                scene.dt =
                    field.number_where(|dt| DT_RANGE.contains(&dt), "from 1e-7 to 1 second")?
            }
            "seconds" => scene.seconds = field.not_negative()?,
            "planar" => scene.planar = field.boolean()?,
            "ground" => scene.ground = ground(scene.ground, &field)?,
            "sleep" => scene.sleep = field.boolean()?,
            "solver" => solver(&mut scene.solver, &field)?,
            "bodies" => body::apply_all(&mut scene.bodies, &field)?,
            _ => {}
        }
    }
    // Joints name bodies, so they are read last.
    root.get("joints")
        .map_or(Ok(()), |field| joint::apply_all(&mut scene.joints, &scene.bodies, &field))
}

/// Refuses a file from a later release.
pub(crate) fn check_version(field: &Field, latest: u32) -> Result<(), ParseError> {
    let version = field.unsigned(1, u32::MAX)?;
    if version > latest {
        let advice = format!("this Kuzure reads up to {latest}; update it to open the file");
        return Err(field.error(format_args!("is {version}, but {advice}")));
    }
    Ok(())
}

fn ground(before: Option<Surface>, field: &Field) -> Result<Option<Surface>, ParseError> {
    let mut surface = before.unwrap_or(SURFACE);
    if !matches!(field.value(), Value::Table(_)) {
        let present = field.boolean().map_err(|_| field.must_be("true, false or a table"))?;
        return Ok(present.then_some(surface));
    }
    for (key, field) in field.table(&["friction", "restitution"])? {
        body::surface(&mut surface, key, &field)?;
    }
    Ok(Some(surface))
}

fn solver(solver: &mut SolverSpec, field: &Field) -> Result<(), ParseError> {
    let named = |name: &Field| {
        Ok(match name.keyword("solver", &["auto", "soft", "exact", "classic"])? {
            "auto" => SolverSpec::Auto { budget: None },
            "soft" => SolverSpec::Soft,
            "exact" => SolverSpec::Exact,
            _ => SolverSpec::Classic { iterations: None, slop: None, percent: None },
        })
    };
    if let Value::Text(_) = field.value() {
        *solver = named(field)?;
        return Ok(());
    }
    let entries = field.table(&["type", "budget", "iterations", "slop", "percent"])?;
    if let Some(name) = field.get("type") {
        let chosen = named(&name)?;
        if std::mem::discriminant(&chosen) != std::mem::discriminant(solver) {
            *solver = chosen;
        }
    }
    for (key, field) in entries {
        match (key, &mut *solver) {
            ("type", _) => {}
            ("budget", SolverSpec::Auto { budget }) => *budget = Some(field.unsigned(0, u32::MAX)?),
            ("iterations", SolverSpec::Classic { iterations, .. }) => {
                *iterations = Some(field.unsigned(1, MAX_ITERATIONS)?);
            }
            ("slop", SolverSpec::Classic { slop, .. }) => *slop = Some(field.not_negative()?),
            ("percent", SolverSpec::Classic { percent, .. }) => *percent = Some(field.fraction()?),
            _ => {
                let owner = if key == "budget" { "auto" } else { "classic" };
                return Err(field.error(format_args!("needs `solver.type` to be `{owner}`")));
            }
        }
    }
    Ok(())
}
