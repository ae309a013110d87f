//! The toss: bars are thrown up from below the picture, collide, show the time at the top of their
//! flight, and fall.

mod face;

use kuzure_core::frames::Recording;
use kuzure_core::math::{Aabb, Vec3};
use kuzure_rigid::Settings;

use super::ClockCamera;
use crate::error::Error;
use crate::history::solve;
use crate::options::{Ending, Options};
use crate::tuning::clock::{
    CLOCK_CAMERA_DISTANCE, CLOCK_FPS, CLOCK_LEAD, FACE_FILL, FACE_HEIGHT, LAYER_ATTEMPTS,
    LAYER_COLORS, LAYER_PITCH,
};
use crate::view::View;

/// The box that a picture of this aspect ratio shows, through all the layers.
pub(super) fn bounds(aspect: f32) -> Aabb {
    let height = (face::SIZE[0] / FACE_FILL[0] / aspect).max(face::SIZE[1] / FACE_FILL[1]);
    let (half, depth) = (0.5 * height * aspect, CLOCK_LEAD as f32 * LAYER_PITCH);
    Aabb {
        min: Vec3::new(-half, -FACE_HEIGHT * height, -depth),
        max: Vec3::new(half, (1.0 - FACE_HEIGHT) * height, depth),
    }
}

/// The camera whose picture is `bounds` at the farthest layer, and smaller in front of it.
pub(super) fn camera(bounds: Aabb) -> ClockCamera {
    let distance = CLOCK_CAMERA_DISTANCE * face::SIZE[0];
    let target = Vec3 { z: bounds.min.z, ..bounds.centre() };
    let fov = 2.0 * libm::atanf(0.5 * bounds.size().y / distance);
    ClockCamera { eye: target + Vec3::new(0.0, 0.0, distance), target, fov }
}

/// The part of `bounds` that is wholly in the camera's view.
pub(super) fn visible(bounds: Aabb) -> Aabb {
    let shrink = 1.0 - bounds.size().z / (CLOCK_CAMERA_DISTANCE * face::SIZE[0]);
    let half = bounds.size().component_mul(Vec3::new(0.5 * shrink, 0.5 * shrink, 0.5));
    Aabb::from_half_extents(bounds.centre(), half)
}

/// The motion of a second of the day, from [`CLOCK_LEAD`] seconds before it.
pub(super) fn layer(
    second: u32,
    seed: u64,
    color: Option<[u8; 3]>,
    bounds: Aabb,
) -> Result<Recording, Error> {
    let plane = second as usize % LAYER_COLORS.len();
    let z = (plane as f32 + 0.5 - CLOCK_LEAD as f32) * LAYER_PITCH;
    let bars = face::bars(second, z, color.unwrap_or(LAYER_COLORS[plane]));
    let mut options = Options {
        planar: true,
        land_at: Some(CLOCK_LEAD as f32),
        clearance: 0.0,
        forward: Settings::default().threads(1),
        ..Options::new(Ending::Passing, View::within(bounds))
    };
    for attempt in 0..LAYER_ATTEMPTS {
        options.seed =
            (seed.wrapping_mul(LAYER_ATTEMPTS) ^ attempt).rotate_left(20) ^ u64::from(second);
        let history = match solve(&bars, &options, &()) {
            Ok(history) if history.report().opens_in_flight => continue,
            other => other?,
        };
        let mut recording = Recording::default();
        history.play(&mut recording, &())?;
        if recording.frame_count() < 2 * CLOCK_LEAD as usize * CLOCK_FPS {
            return Ok(recording);
        }
    }
    Err(Error::Unsolvable("the bars cannot cross the picture in time; make it less tall"))
}
