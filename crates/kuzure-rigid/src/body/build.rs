//! From the description of a body to what the world stores, and back.

use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::{BodyKind, Shape, Voxels};

use super::definition::{Amount, Body, Traits, WATER};
use super::{Info, Load, PackedPose, Rest, State, Twist, check_shape, convex_parts};
use crate::contact::NONE;
use crate::error::{self, Error};
use crate::tuning::{DRIFT_SHARE, MASS_RANGE, MAX_DRIFT, MAX_MAGNITUDE};
use kuzure_geometry::convex::{ConvexShape, Core};
use kuzure_geometry::mass::MassProperties;

/// A body that has been checked.
pub(crate) struct Built {
    pub info: Info,
    pub state: State,
    /// Its parts, unless it is made of voxels.
    pub parts: Vec<(ConvexShape, Pose)>,
    pub is_asleep: bool,
}

impl Body {
    pub(crate) fn build(self, planar: bool) -> Result<Built, Error> {
        check_shape(&self.shape)?;
        self.traits.check()?;
        let position = error::vector("position", self.position)?;
        let place = PackedPose { position, radius: 0.0, rotation: error::rotation(self.rotation)? };
        let velocity = Twist::new(
            error::vector("velocity", self.velocity)?,
            error::vector("angular_velocity", self.angular_velocity)?,
        );
        let (parts, spread, thinnest) = if let Shape::Voxels(voxels) = &self.shape {
            (Vec::new(), voxel_mass(voxels, self.kind)?, voxels.size())
        } else {
            let parts = convex_parts(&self.shape)?;
            let thinnest =
                parts.iter().map(|(convex, _)| convex.thickness()).fold(f32::MAX, f32::min);
            let spread = MassProperties::of_parts(&parts);
            (parts, spread, thinnest)
        };
        let is_dynamic = self.kind == BodyKind::Dynamic;
        if is_dynamic && parts.iter().any(|(convex, _)| matches!(convex.core, Core::Triangle(_))) {
            let problem = "must be static or kinematic for a mesh or height field; a dynamic body can be made of hulls";
            return Err(error::invalid("kind", problem));
        }

        let (Self { shape, kind, traits, .. }, density) =
            (self.clone(), self.amount.density(spread.volume)?);
        let mut info = Info { shape, kind, traits, density, centre: Vec3::ZERO, collider: NONE };
        let rest = Rest::disturbed(position, (DRIFT_SHARE * thinnest).min(MAX_DRIFT));
        let mut state = State { place, rest, ..State::default() };
        if is_dynamic {
            (state.inverse.damping, state.direct.damping) =
                (traits.linear_damping, traits.angular_damping);
            state.load = Load { gravity_scale: traits.gravity_scale, ..Load::default() };
        }
        info.reweigh(&mut state, &spread)?;
        state.velocity = info.allowed(velocity, planar);
        Ok(Built {
            info,
            is_asleep: self.is_asleep && is_dynamic && state.velocity == Twist::default(),
            state,
            parts,
        })
    }

    /// The description of a body as it is now.
    pub(crate) fn of(info: &Info, state: &State) -> Self {
        let Pose { position, rotation } = info.pose(&state.place);
        Self {
            shape: info.shape.clone(),
            kind: info.kind,
            position: position.into(),
            rotation: rotation.into(),
            velocity: state.velocity.linear.into(),
            angular_velocity: state.velocity.angular.into(),
            amount: Amount::Known(info.density),
            traits: info.traits,
            is_asleep: false,
        }
    }
}

/// The mass properties of a voxel body.
pub(crate) fn voxel_mass(voxels: &Voxels, kind: BodyKind) -> Result<MassProperties, Error> {
    match kind {
        // Terrain is large, changes often, and needs no mass.
        BodyKind::Static => Ok(MassProperties::default()),
        _ if voxels.is_empty() => {
            Err(error::invalid("shape", "must have a cell, unless its body is static"))
        }
        _ => Ok(MassProperties::of_voxels(voxels)),
    }
}

impl Amount {
    fn density(self, volume: f64) -> Result<f64, Error> {
        let check =
            |name, value| error::between(name, value, MASS_RANGE.0, MASS_RANGE.1).map(f64::from);
        match self {
            Self::Density(density) => check("density", density),
            Self::Mass(mass) => check("mass", mass)
                .map(|mass| if volume > 0.0 { mass / volume } else { WATER.into() }),
            Self::Known(density) => Ok(density),
        }
    }
}

impl Traits {
    fn check(&self) -> Result<(), Error> {
        error::between("linear_damping", self.linear_damping, 0.0, MAX_MAGNITUDE)?;
        error::between("angular_damping", self.angular_damping, 0.0, MAX_MAGNITUDE)?;
        error::between("gravity_scale", self.gravity_scale, -1e3, 1e3)?;
        check_surface(self.surface)
    }
}

pub(crate) fn check_surface(surface: Surface) -> Result<(), Error> {
    error::between("friction", surface.friction, 0.0, MAX_MAGNITUDE)?;
    error::between("restitution", surface.restitution, 0.0, 1.0).map(drop)
}
