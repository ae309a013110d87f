//! One convex part of a shape.

use std::f64::consts::PI;
use std::sync::Arc;

use kuzure_core::math::{Aabb, Pose, Real, Sym3, Vec3};
use kuzure_core::shape::{self, Primitive, Shape};

use super::facet::{self, Facet};
use super::hull::Hull;
use crate::error::Error;

/// What a solid's core is.
#[derive(Clone, Debug, Default)]
pub(crate) enum Form {
    /// Its whole box. That is a point for a ball, and a line along y for a capsule.
    #[default]
    Box,
    Cylinder,
    Hull(Arc<Hull>),
    Facet(Arc<Facet>),
}

/// All points within `radius` of a core, which lies in a box around the origin.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solid {
    pub form: Form,
    pub half: Vec3,
    pub radius: f32,
}

/// How a solid's volume is spread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bulk {
    pub volume: f64,
    pub centre: Vec3,
    /// The mean of r rᵀ about that centre.
    pub spread: Sym3<f64>,
}

/// The convex parts of a shape whose sizes have been checked, in order.
pub(crate) fn solids(shape: &Shape) -> Result<Vec<(Solid, Pose)>, Error> {
    let (mut all, mut fault) = (Vec::new(), None);
    shape::for_each_leaf(shape, &Pose::IDENTITY, &mut |leaf, pose| {
        let mut add = |solid: Solid, local: Pose| all.push((solid, pose.compose(&local)));
        match *leaf {
            Shape::Capsule { half_height, radius } => {
                add(
                    Solid { form: Form::Box, half: Vec3::new(0.0, half_height, 0.0), radius },
                    Pose::IDENTITY,
                );
            }
            Shape::Cylinder { half_height, radius } => {
                let half = Vec3::new(radius, half_height, radius);
                add(Solid { form: Form::Cylinder, half, radius: 0.0 }, Pose::IDENTITY);
            }
            Shape::Hull(ref points) => match Hull::solid(points) {
                Ok((solid, position)) => add(solid, Pose { position, ..Pose::IDENTITY }),
                Err(error) => fault = Some(error),
            },
            Shape::Mesh(_) | Shape::HeightField(_) => facet::for_each(leaf, add),
            _ => shape::for_each_primitive(leaf, &pose, &mut |part, pose| {
                all.push((part.into(), pose))
            }),
        }
    });
    fault.map_or(Ok(all), Err)
}

impl From<Primitive> for Solid {
    fn from(part: Primitive) -> Self {
        match part {
            Primitive::Cuboid(half) => Self { half, ..Self::default() },
            Primitive::Sphere(radius) => Self { radius, ..Self::default() },
        }
    }
}

impl Solid {
    pub fn is_box(&self) -> bool {
        matches!(self.form, Form::Box) && self.radius == 0.0
    }

    /// Its smallest width, in metres. A triangle has none, and counts as being as thick as it is long.
    pub fn thickness(&self) -> f32 {
        match &self.form {
            Form::Box | Form::Cylinder => 2.0 * (self.half.min_element() + self.radius),
            Form::Hull(hull) => hull.thickness,
            Form::Facet(_) => (2.0 * self.half.max_element()).min(1.0),
        }
    }

    /// An axis-aligned box around it.
    pub fn bounds(&self, pose: &Pose) -> Aabb {
        Aabb::from_half_extents(
            pose.position,
            pose.rotation.matrix().abs() * self.half + Vec3::splat(self.radius),
        )
    }

    /// The point of the core that is furthest in a direction.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let furthest = |points: &mut dyn Iterator<Item = Vec3>| {
            points.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap_or_default()
        };
        match &self.form {
            Form::Box => self.half.component_mul(direction.to_array().map(Real::sign).into()),
            Form::Cylinder => {
                let rim = Vec3 { y: 0.0, ..direction }.normalized() * self.half.x;
                Vec3 { y: self.half.y * direction.y.sign(), ..rim }
            }
            Form::Hull(hull) => hull.support(direction),
            Form::Facet(facet) => furthest(&mut facet.corners.into_iter()),
        }
    }

    /// The same for the solid at a pose.
    pub fn support_at(&self, pose: &Pose, direction: Vec3) -> Vec3 {
        pose.transform(self.support(pose.rotation.inverse().rotate(direction)))
    }

    pub fn bulk(&self) -> Bulk {
        let (half, r) = (self.half.to_f64(), f64::from(self.radius));
        let (volume, spread) = match &self.form {
            Form::Box if r == 0.0 => {
                (8.0 * half.x * half.y * half.z, half.component_mul(half) * (1.0 / 3.0))
            }
            Form::Box => {
                let (h, ends) = (half.y, 4.0 / 3.0 * PI * r * r * r);
                let rod = 2.0 * PI * r * r * h;
                let across = (rod * r * r / 4.0 + ends * r * r / 5.0) / (rod + ends);
                let along = (rod * h * h / 3.0 + ends * (h * h + 0.75 * h * r + r * r / 5.0))
                    / (rod + ends);
                (rod + ends, Vec3::new(across, along, across))
            }
            Form::Cylinder => {
                let square = half.component_mul(half);
                (
                    2.0 * PI * square.x * half.y,
                    square.component_mul(Vec3::new(0.25, 1.0 / 3.0, 0.25)),
                )
            }
            Form::Hull(hull) => return hull.bulk,
            Form::Facet(_) => (0.0, Vec3::splat(0.0)),
        };
        Bulk { volume, centre: Vec3::ZERO, spread: Sym3::from_diagonal(spread) }
    }
}
