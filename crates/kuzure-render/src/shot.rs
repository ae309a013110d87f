//! All that is decided once for a recording and shared by its outputs.

use std::collections::BTreeSet;

use kuzure_core::frames::{Recording, Track};
use kuzure_core::math::{Pose, Quat, Vec3};

use crate::camera::{Action, View, direction, fit};
use crate::error::{Error, require};
use crate::options::Options;
use crate::solids::{PartId, Parts, is_sound};
use crate::{glass, look};

/// The most frames in an animation: over an hour at 240 a second.
const MAX_FRAMES: f64 = 1e6;

/// A recording, and how it is to be seen.
pub struct Shot<'a> {
    pub recording: &'a Recording,
    pub options: &'a Options,
    pub parts: Parts<'a>,
    pub view: View,
    /// The solids to see through.
    pub glass: BTreeSet<PartId>,
    /// The length of a typical body, in metres.
    pub grain: f32,
    /// The number of frames at the options' rate. The last one shows the recording's end.
    pub frames: usize,
}

impl<'a> Shot<'a> {
    /// The options must have been checked.
    pub fn new(recording: &'a Recording, options: &'a Options) -> Result<Self, Error> {
        require(recording.frame_count() > 0, || "the recording has no frames to show".into())?;
        let (dt, planar) = (recording.header().dt, recording.header().planar);
        require(dt.is_finite() && dt >= 0.0, || format!("cannot show steps of {dt} s"))?;
        // The step is an f32, so three seconds of steps are a hair more than three seconds.
        let intervals = (recording.duration() * options.fps * (1.0 - 2e-7)).ceil();
        let parts = Parts::new(recording);
        let action = Action::of(&parts, options);
        let view = fit(&action, planar, options)?;
        // A stage that was set for one camera has walls that are meant to be seen from it.
        let mut glass = glass::choose(&action, &view, planar || options.hold.is_some());
        glass.extend(options.see_through.iter().flat_map(|&it| parts.of(it)).map(|part| part.id));
        let frames = (intervals as usize).saturating_add(1);
        Ok(Self { recording, options, parts, view, glass, grain: action.grain, frames })
    }

    /// Refuses a recording that is too long to animate.
    pub fn check_length(&self) -> Result<(), Error> {
        require(self.frames as f64 <= MAX_FRAMES, || {
            format!(
                "{:.0} s at {} frames a second is more than the limit of {MAX_FRAMES} frames",
                self.recording.duration(),
                self.options.fps
            )
        })
    }

    /// The moment that a frame shows, counted in frames of the recording.
    pub fn moment(&self, frame: usize) -> f64 {
        if frame + 1 >= self.frames {
            return (self.recording.frame_count() - 1) as f64;
        }
        frame as f64 / (self.options.fps * f64::from(self.recording.header().dt))
    }

    /// An actor's pose in each frame. Of the two quaternions for a rotation, each pose has the one
    /// nearer to the last, so that players can blend them.
    pub fn poses(&self, track: &Track) -> Vec<Option<Pose>> {
        let mut last = Quat::IDENTITY;
        let pose = |frame| {
            let Pose { position, rotation } = track.pose_at(self.moment(frame)).filter(is_sound)?;
            let sign = 1f32.copysign(rotation.dot(last));
            last = Quat { v: rotation.v * sign, w: rotation.w * sign }.normalized();
            Some(Pose { position, rotation: last })
        };
        (0..self.frames).map(pose).collect()
    }

    /// Whether there is a ground.
    pub fn has_ground(&self) -> bool {
        self.recording.header().ground.is_some()
    }

    /// The azimuth and elevation of the sun.
    pub fn sun_angles(&self) -> (f32, f32) {
        (self.view.azimuth + look::SUN_TURN, look::SUN_ELEVATION)
    }

    /// The unit vector toward the sun.
    pub fn sun(&self) -> Vec3 {
        let (azimuth, elevation) = self.sun_angles();
        direction(azimuth, elevation)
    }

    /// Metres between the lines on the ground: 1, 2 or 5 times a power of ten.
    pub fn grid(&self) -> f32 {
        let wanted = self.view.reach() / 3.0;
        let decade = libm::exp10f(libm::log10f(wanted).floor());
        decade * [5.0, 2.0].into_iter().find(|step| step * decade <= wanted).unwrap_or(1.0)
    }
}
