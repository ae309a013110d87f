//! The camera, which is set before any motion is known, so that pieces can start out of its sight.

use kuzure_core::frames::{FrameSink, Recording, StreamHeader};
use kuzure_core::math::{Aabb, Vec3};
use kuzure_render::{Camera, Options, View};

use crate::JobError;

/// The room around the subject that is certain to be in view, as a share of its longest side.
const MARGIN: f32 = 0.02;

/// How the default camera looks at a subject: azimuth and elevation in degrees, and zoom.
#[derive(Clone, Copy)]
pub(super) struct Angle(f32, f32, f32);

impl Angle {
    pub const PLANAR: Self = Self(0.0, 6.0, 0.86);
    pub const SIGN: Self = Self(14.0, 11.0, 0.88);
    pub const SOLID: Self = Self(32.0, 20.0, 0.9);
    pub const FLOOR: Self = Self(0.0, 56.0, 0.9);
    pub const BIN: Self = Self(6.0, 7.0, 1.0);
}

/// A look that holds the subject and the floor beneath it.
pub(super) fn framing(look: &Options, subject: Aabb, angle: Angle) -> Result<Options, JobError> {
    let margin = Vec3::splat(MARGIN * subject.size().max_element());
    let hold = Aabb { min: Vec3 { y: 0.0, ..subject.min } - margin, max: subject.max + margin };
    let mut look = Options { hold: Some(hold), ..look.clone() };
    if look.camera == Camera::default() {
        let Angle(azimuth, elevation, zoom) = angle;
        look.camera = Camera::orbit(azimuth.to_radians(), elevation.to_radians(), zoom)
            .map_err(JobError::new)?;
    }
    Ok(look)
}

/// The look that shows the same picture of a scene that was enlarged about the origin.
pub(super) fn scaled(look: &Options, scale: f32) -> Options {
    let hold = look.hold.map(|hold| Aabb { min: hold.min * scale, max: hold.max * scale });
    Options { hold, camera: look.camera.scaled(scale), ..look.clone() }
}

/// The camera that a look will have.
pub(super) fn view(look: &Options, planar: bool) -> Result<View, JobError> {
    let mut empty = Recording::default();
    empty.begin(&StreamHeader { planar, ..empty.header().clone() }).map_err(JobError::new)?;
    kuzure_render::view(&empty, look).map_err(JobError::new)
}
