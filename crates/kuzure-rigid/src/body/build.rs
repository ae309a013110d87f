//! From the description of a body to what the world stores, and back.

use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::{BodyKind, Shape};

use super::definition::{Amount, Body, Traits, WATER};
use super::{Distribution, Info, Load, Place, Rest, State, Twist, check_shape};
use crate::contact::NONE;
use crate::error::{self, Error};
use crate::geometry::{self, Form, Solid};
use crate::tuning::{DRIFT_SHARE, MASS_RANGE, MAX_DRIFT, MAX_MAGNITUDE};

/// A body that has been checked.
pub(crate) struct Built {
    pub info: Info,
    pub state: State,
    /// Its parts, unless it is made of voxels.
    pub solids: Vec<(Solid, Pose)>,
    pub is_asleep: bool,
}

impl Body {
    pub(crate) fn build(self, planar: bool) -> Result<Built, Error> {
        check_shape(&self.shape)?;
        self.traits.check()?;
        let position = error::vector("position", self.position)?;
        let place = Place { position, radius: 0.0, rotation: error::rotation(self.rotation)? };
        let velocity = Twist::new(
            error::vector("velocity", self.velocity)?,
            error::vector("angular_velocity", self.angular_velocity)?,
        );
        let (solids, spread, thinnest) = if let Shape::Voxels(voxels) = &self.shape {
            (Vec::new(), Distribution::of_voxels(voxels, self.kind)?, voxels.size())
        } else {
            let solids = geometry::solids(&self.shape)?;
            let thinnest =
                solids.iter().map(|(solid, _)| solid.thickness()).fold(f32::MAX, f32::min);
            let spread = Distribution::of_solids(&solids);
            (solids, spread, thinnest)
        };
        let is_dynamic = self.kind == BodyKind::Dynamic;
        if is_dynamic && solids.iter().any(|(solid, _)| matches!(solid.form, Form::Facet(_))) {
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
            solids,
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
