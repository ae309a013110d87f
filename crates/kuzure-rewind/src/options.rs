//! What the caller asks for.

use std::sync::Arc;

use kuzure_core::frames::Skin;
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{self, Primitive, Shape};
use kuzure_rigid::Settings;

use crate::body::thickness;
use crate::error::{Error, require};
use crate::tuning::{CLEARANCE, MAX_CLEARANCE, MAX_SECONDS};
use crate::view::View;

/// One piece of the target. Pieces may touch, but not overlap.
#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// Its shape.
    pub shape: Shape,
    /// Where it is in the formed target. The floor is at y = 0.
    pub pose: Pose,
    /// Its mass in kilograms, or `None` for the density of water. With [`Ending::Instant`], all
    /// pieces that have `None` weigh the same: what the median piece would.
    pub mass: Option<f32>,
    /// Its colour in sRGB.
    pub color: [u8; 3],
    /// Its name, if it has one.
    pub name: Option<String>,
    /// What is drawn in place of its shape, if anything.
    pub skin: Option<Arc<Skin>>,
}

impl Piece {
    /// A grey, unturned piece with the density of water.
    pub fn new(shape: Shape, position: impl Into<Vec3>) -> Self {
        let pose = Pose { position: position.into(), rotation: Quat::IDENTITY };
        Self { shape, pose, mass: None, color: [160; 3], name: None, skin: None }
    }

    /// Says why the piece cannot be used, if it cannot.
    pub(crate) fn check(&self) -> Result<(), String> {
        let is_positive = |value: f32| value > 0.0 && value.is_finite();
        let (mut parts, mut are_valid) = (0, true);
        let primitives =
            shape::for_each_primitive(&self.shape, &Pose::IDENTITY, &mut |part, pose| {
                let sizes = match part {
                    Primitive::Cuboid(half) => half.to_array(),
                    Primitive::Sphere(radius) => [radius; 3],
                };
                parts += 1;
                are_valid &= sizes.into_iter().all(is_positive) && pose.position.is_finite();
            });
        match (&self.shape, primitives) {
            (Shape::Hull(points), _) => {
                are_valid = points.iter().all(|&point| Vec3::from(point).is_finite());
                parts = usize::from(are_valid && thickness(&self.shape) > 0.0);
            }
            (_, Err(other)) => {
                return Err(format!("it has a {}; use boxes and spheres, or one hull", other.0));
            }
            _ => {}
        }
        if parts == 0 || !are_valid {
            Err("its shape must have a positive, finite size".into())
        } else if !self.pose.position.is_finite()
            || Quat::from_unnormalised(self.pose.rotation.into()).is_none()
        {
            Err("its position and rotation must be finite, and the rotation not zero".into())
        } else if !self.mass.is_none_or(is_positive) {
            Err("its mass must be positive and finite".into())
        } else {
            Ok(())
        }
    }
}

/// How the pieces become the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// They meet for a moment, in the air or on the floor, and then fall by ordinary physics.
    Instant,
    /// They land one by one and stay. The target must stand at every stage.
    Rest,
    /// They meet for a moment with no floor below, and fall out of the view. The scene keeps its
    /// scale, so that several such layers can share a picture, as the seconds of a clock do.
    Passing,
}

/// What to [`solve`](crate::solve) for.
#[derive(Clone, Debug)]
pub struct Options {
    /// How the pieces become the target.
    pub ending: Ending,
    /// The space in which no piece may appear or vanish.
    pub view: View,
    /// Whether all motion is in x and y.
    pub planar: bool,
    /// The seed that chooses among the possible pasts.
    pub seed: u64,
    /// Seconds from the empty first frame to the formed target, or `None` for a natural pace.
    pub land_at: Option<f32>,
    /// Seconds that follow the formed target. [`Ending::Passing`] runs until the view is empty.
    pub hold: f32,
    /// With [`Ending::Rest`], the share of the take over which pieces come to rest: 0 lands all
    /// that can at once. `None` builds the target at a steady pace.
    pub stagger: Option<f32>,
    /// Whether the hold is a still of the formed target.
    pub freeze: bool,
    /// Whether the floor goes after the hold, so that the take ends empty.
    pub drop_out: bool,
    /// The gap that is cut between pieces that touch, as a fraction of their thickness.
    /// [`Ending::Rest`] cuts only their sides. With 0, the caller must have left gaps.
    pub clearance: f32,
    /// The world that takes over from the formed target. Gravity, ground and `planar` are ignored.
    pub forward: Settings,
}

impl Options {
    /// Three dimensions, seed 0, a natural pace and a hold of 2 s.
    pub fn new(ending: Ending, view: View) -> Self {
        Self {
            ending,
            view,
            planar: false,
            seed: 0,
            land_at: None,
            hold: 2.0,
            stagger: None,
            freeze: false,
            drop_out: false,
            clearance: CLEARANCE,
            forward: Settings::default(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let within = |name: &str, value: f32, max: f32| {
            require((0.0..=max).contains(&value), || {
                format!("`{name}` must be from 0 to {max}, not {value}")
            })
        };
        within("land_at", self.land_at.unwrap_or(0.0), MAX_SECONDS)?;
        within("hold", self.hold, MAX_SECONDS)?;
        within("stagger", self.stagger.unwrap_or(0.0), 1.0)?;
        within("clearance", self.clearance, MAX_CLEARANCE)
    }
}
