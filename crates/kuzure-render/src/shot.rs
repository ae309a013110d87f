//! What is decided once for a recording and shared by its outputs.

use std::collections::HashSet;
use std::sync::OnceLock;

use kuzure_core::frames::{Recording, Track};
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::BodyKind;

use crate::backdrop::Floor;
use crate::camera::{View, direction};
use crate::drawable::{DrawableId, Drawables, is_valid_pose};
use crate::error::{Error, require};
use crate::framing::{Action, find_occluders, fit};
use crate::options::Options;
use crate::raster::Mipmaps;
use crate::tuning;

/// The most frames in an animation: over an hour at 240 a second.
const MAX_FRAMES: f64 = 1e6;

/// A recording with its camera and frame timing.
pub struct Shot<'a> {
    pub recording: &'a Recording,
    pub options: &'a Options,
    pub drawables: Drawables<'a>,
    pub view: View,
    /// Where a moving camera ends.
    pub last_view: Option<View>,
    mipmaps: OnceLock<Mipmaps>,
    /// The drawables that are translucent.
    pub translucent: HashSet<DrawableId>,
    /// The length of a typical body, in metres.
    pub typical_size: f32,
    /// The number of frames at the options' rate. The last one shows the recording's end.
    pub frames: usize,
}

impl<'a> Shot<'a> {
    /// The options must have been checked.
    pub fn new(recording: &'a Recording, options: &'a Options) -> Result<Self, Error> {
        require(recording.frame_count() > 0, || "the recording has no frames to show".into())?;
        let (dt, planar) = (recording.header().dt, recording.header().planar);
        require(dt.is_finite() && dt >= 0.0, || format!("cannot show steps of {dt} s"))?;
        // `dt` is an `f32`, so 180 steps of 1/60 s sum to slightly more than 3 s.
        let intervals = (recording.duration() / options.speed * options.fps * (1.0 - 2e-7)).ceil();
        let drawables = Drawables::new(recording);
        let action = Action::of(&drawables, options);
        let view = fit(&action, planar, options)?;
        // With a fixed framing, the walls are meant to be seen from that side only.
        let at_last = |camera| fit(&action, planar, &Options { camera, ..options.clone() });
        let last_view = options.camera_to.map(at_last).transpose()?;
        let mut translucent = find_occluders(&action, &view, planar || options.hold.is_some());
        translucent.retain(|_| options.dolly.is_none());
        translucent.extend(
            options.translucent_actors.iter().flat_map(|&it| drawables.of(it)).map(|part| part.id),
        );
        let frames = (intervals as usize).saturating_add(1);
        Ok(Self {
            recording,
            options,
            drawables,
            view,
            last_view,
            mipmaps: OnceLock::new(),
            translucent,
            typical_size: action.typical_size,
            frames,
        })
    }

    /// Refuses a recording that is too long to animate.
    pub fn check_length(&self) -> Result<(), Error> {
        require(self.frames as f64 <= MAX_FRAMES, || {
            format!(
                "{:.0} s at {} frames a second is more than the limit of {MAX_FRAMES} frames",
                self.recording.duration() / self.options.speed,
                self.options.fps
            )
        })
    }

    /// The time that an output frame shows, in frames of the recording.
    pub fn source_frame(&self, frame: f64) -> f64 {
        if frame + 1.0 >= self.frames as f64 {
            return (self.recording.frame_count() - 1) as f64;
        }
        frame * self.options.speed / (self.options.fps * f64::from(self.recording.header().dt))
    }

    /// The camera at a frame of the film. It starts and stops gently.
    pub fn view_at(&self, frame: f64) -> View {
        let share = (frame / (self.frames - 1).max(1) as f64).min(1.0) as f32;
        let eased = share * share * (3.0 - 2.0 * share);
        self.last_view.map_or(self.view, |last| self.view.toward(&last, eased))
    }

    /// A pose in a frame of the recording, as seen from the dolly, unless its fog hides it. The
    /// static bodies that a dolly passes are its floor.
    pub fn carry(&self, track: &Track, pose: Pose, frame: f64) -> Option<Pose> {
        let Some(dolly) = self.options.dolly else { return Some(pose) };
        let is_hidden =
            self.options.backdrop.floor == Floor::Hidden && track.actor().kind == BodyKind::Static;
        let time = frame * f64::from(self.recording.header().dt);
        dolly.carry(pose, time).filter(|_| !is_hidden)
    }

    pub fn mipmaps(&self) -> &Mipmaps {
        self.mipmaps.get_or_init(|| Mipmaps::new(&self.drawables))
    }

    /// An actor's pose in each output frame. Successive quaternions lie in the same hemisphere, so
    /// that players can interpolate them.
    pub fn poses(&self, track: &Track) -> Vec<Option<Pose>> {
        let mut last = Quat::IDENTITY;
        let pose = |frame| {
            let frame = self.source_frame(frame as f64);
            let pose = track.pose_at(frame).filter(is_valid_pose)?;
            let Pose { position, rotation } = self.carry(track, pose, frame)?;
            let sign = 1f32.copysign(rotation.dot(last));
            last = Quat { v: rotation.v * sign, w: rotation.w * sign }.normalized();
            Some(Pose { position, rotation: last })
        };
        (0..self.frames).map(pose).collect()
    }

    /// Whether there is a ground.
    pub fn has_ground(&self) -> bool {
        self.recording.header().ground.is_some() && self.options.backdrop.floor != Floor::Hidden
    }

    /// The azimuth and elevation of the sun.
    pub fn sun_angles(&self) -> (f32, f32) {
        (self.view.azimuth + tuning::SUN_AZIMUTH_OFFSET, tuning::SUN_ELEVATION)
    }

    /// The unit vector toward the sun.
    pub fn sun(&self) -> Vec3 {
        let (azimuth, elevation) = self.sun_angles();
        direction(azimuth, elevation)
    }

    /// Metres between the lines on the ground: 1, 2 or 5 times a power of ten.
    pub fn grid_spacing(&self) -> f32 {
        let max_spacing = self.view.half_height() / 3.0;
        let decade = libm::exp10f(libm::log10f(max_spacing).floor());
        decade * [5.0, 2.0].into_iter().find(|step| step * decade <= max_spacing).unwrap_or(1.0)
    }
}
