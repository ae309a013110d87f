//! From the description of a body to what the world stores, and back.

use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::{BodyKind, Shape, Voxels};

use super::definition::{Body, BodyProperties, MassSpec, WATER};
use super::{
    Activity, BodyInfo, BodyState, ExternalForce, SpatialVec, check_shape, collider_shapes,
};
use crate::error::{self, Error};
use crate::ids::NONE;
use crate::tuning::{MASS_RANGE, MAX_MAGNITUDE, MAX_RECYCLE_DISTANCE, RECYCLE_FRACTION};
use kuzure_geometry::contact::PackedPose;
use kuzure_geometry::mass::MassProperties;
use kuzure_geometry::shape::{ColliderShape, Core};

/// A body that has been checked.
pub(crate) struct BuiltBody {
    pub info: BodyInfo,
    pub state: BodyState,
    /// Its parts, unless it is made of voxels.
    pub parts: Vec<(ColliderShape, Pose)>,
    pub is_asleep: bool,
}

impl Body {
    pub(crate) fn build(self, planar: bool) -> Result<BuiltBody, Error> {
        check_shape(&self.shape)?;
        super::surfaces::own_surfaces(&self.shape).into_iter().try_for_each(error::surface)?;
        self.properties.check()?;
        let belt = error::vector("surface_velocity", self.properties.surface_velocity)?;
        if belt != Vec3::ZERO && self.kind != BodyKind::Kinematic {
            return Err(error::invalid("surface_velocity", "needs a kinematic body"));
        }
        let position = error::vector("position", self.position)?;
        let pose = PackedPose { position, radius: 0.0, rotation: error::rotation(self.rotation)? };
        let velocity = SpatialVec::new(
            error::vector("velocity", self.velocity)?,
            error::vector("angular_velocity", self.angular_velocity)?,
        );
        let (parts, mass_properties, thinnest) = if let Shape::Voxels(voxels) = &self.shape {
            (Vec::new(), voxel_mass(voxels, self.kind)?, voxels.size())
        } else {
            let parts = collider_shapes(&self.shape)?;
            let thinnest =
                parts.iter().map(|(convex, _)| convex.thickness()).fold(f32::MAX, f32::min);
            let mass_properties = MassProperties::of_parts(&parts);
            (parts, mass_properties, thinnest)
        };
        let is_dynamic = self.kind == BodyKind::Dynamic;
        if is_dynamic && parts.iter().any(|(convex, _)| matches!(convex.core, Core::Mesh(_))) {
            let problem = "must be static or kinematic for a mesh or height field; a dynamic body can be made of hulls";
            return Err(error::invalid("kind", problem));
        }

        let (Self { shape, kind, properties, .. }, density) =
            (self.clone(), self.mass_spec.density(mass_properties.volume)?);
        let mut info =
            BodyInfo { shape, kind, properties, density, centre: Vec3::ZERO, first_collider: NONE };
        let activity =
            Activity::disturbed(position, (RECYCLE_FRACTION * thinnest).min(MAX_RECYCLE_DISTANCE));
        let mut state = BodyState { pose, activity, ..BodyState::default() };
        if is_dynamic {
            (state.inv_mass.damping, state.mass.damping) =
                (properties.linear_damping, properties.angular_damping);
            state.external = ExternalForce {
                gravity_scale: properties.gravity_scale,
                ..ExternalForce::default()
            };
        }
        info.update_mass(&mut state, &mass_properties)?;
        state.velocity = info.allowed_velocity(velocity, planar);
        Ok(BuiltBody {
            info,
            is_asleep: self.is_asleep && is_dynamic && state.velocity == SpatialVec::default(),
            state,
            parts,
        })
    }

    /// The description of a body as it is now.
    pub(crate) fn of(info: &BodyInfo, state: &BodyState) -> Self {
        let Pose { position, rotation } = info.pose(&state.pose);
        Self {
            shape: info.shape.clone(),
            kind: info.kind,
            position: position.into(),
            rotation: rotation.into(),
            velocity: state.velocity.linear.into(),
            angular_velocity: state.velocity.angular.into(),
            mass_spec: MassSpec::Known(info.density),
            properties: info.properties,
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

impl MassSpec {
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

impl BodyProperties {
    fn check(&self) -> Result<(), Error> {
        error::between("linear_damping", self.linear_damping, 0.0, MAX_MAGNITUDE)?;
        error::between("angular_damping", self.angular_damping, 0.0, MAX_MAGNITUDE)?;
        error::between("gravity_scale", self.gravity_scale, -1e3, 1e3)?;
        error::surface(self.surface)
    }
}
