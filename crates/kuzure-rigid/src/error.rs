//! What can go wrong, and the checks that find it.

use kuzure_core::frames::Surface;
use kuzure_core::lanes::Simd;
use kuzure_core::math::{Quat, Vec3};

use crate::ids::BodyId;
use crate::tuning::MAX_MAGNITUDE;

/// Why a call failed. Unless the variant says otherwise, the world is as it was before.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is not finite, or is out of its range.
    #[error("`{name}` {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The value's name, as a scene file spells it.
        name: &'static str,
        /// What it must be, and what it was.
        problem: String,
    },
    /// The id is of a body that was removed, or that this world never had.
    #[error("no such body: it was removed, or belongs to another world")]
    NoSuchBody,
    /// The id is of a joint that broke or was removed, or that this world never had.
    #[error("no such joint: it broke, was removed, or belongs to another world")]
    NoSuchJoint,
    /// The bytes cannot be restored, for this reason.
    #[error("the snapshot cannot be restored: {0}")]
    BadSnapshot(String),
    /// In a backward step, undoing the losses at a contact took it over
    /// [`Backward::max_speed`](crate::Backward::max_speed). The step was completed.
    #[error(
        "speeds ran away to {speed:.0} m/s, because the materials lose too much to be run backward \
         (restitution {restitution}, friction {friction}); use a restitution nearer 1 and less \
         friction, or a shorter run"
    )]
    #[non_exhaustive]
    RanAway {
        /// The speed of the two bodies against each other, in m/s.
        speed: f32,
        /// The contact's restitution.
        restitution: f32,
        /// The contact's friction.
        friction: f32,
    },
    /// In a backward step, two bodies had parted in a bounce that their restitution of 0 rules out.
    /// `None` is the ground. The step was completed, with the two coming to rest on each other.
    #[error(
        "a bounce must be undone, but the materials have restitution 0; give them some, such as 0.9"
    )]
    NoBounce([Option<BodyId>; 2]),
    /// This processor lacks the instruction set that was asked for.
    #[error("this processor has no {0}; use `auto` for the widest that it has")]
    SimdUnavailable(Simd),
}

pub(crate) fn invalid(name: &'static str, problem: impl Into<String>) -> Error {
    Error::Invalid { name, problem: problem.into() }
}

/// Checks that a number is in `low..=high`, and so finite.
pub(crate) fn between(name: &'static str, value: f32, low: f32, high: f32) -> Result<f32, Error> {
    let rule = if (low..=high).contains(&value) {
        return Ok(value);
    } else if !value.is_finite() {
        "finite".into()
    } else if value <= 0.0 && low > 0.0 {
        "positive".into()
    } else if value < low {
        format!("at least {low:?}")
    } else {
        format!("at most {high:?}")
    };
    Err(invalid(name, format!("must be {rule}, not {value:?}")))
}

/// Checks each component of a vector against the largest magnitude that the engine takes.
pub(crate) fn vector(name: &'static str, value: [f32; 3]) -> Result<Vec3, Error> {
    for component in value {
        between(name, component, -MAX_MAGNITUDE, MAX_MAGNITUDE)?;
    }
    Ok(value.into())
}

/// Checks and normalises a quaternion.
pub(crate) fn rotation(value: [f32; 4]) -> Result<Quat, Error> {
    let problem = || format!("must be a finite quaternion other than zero, not {value:?}");
    Quat::from_unnormalised(value).ok_or_else(|| invalid("rotation", problem()))
}

/// Checks and normalises a direction.
pub(crate) fn direction(name: &'static str, value: [f32; 3]) -> Result<Vec3, Error> {
    let [x, y, z] = value;
    let problem = || format!("must be a finite vector other than zero, not {value:?}");
    Quat::from_unnormalised([x, y, z, 0.0])
        .map(|unit| unit.v)
        .ok_or_else(|| invalid(name, problem()))
}

/// Checks a surface's friction and restitution.
pub(crate) fn surface(surface: Surface) -> Result<(), Error> {
    between("friction", surface.friction, 0.0, MAX_MAGNITUDE)?;
    between("restitution", surface.restitution, 0.0, 1.0).map(drop)
}
