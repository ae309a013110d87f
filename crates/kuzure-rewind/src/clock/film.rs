//! Consecutive seconds of the clock as one stream of frames, and the camera that shows them.

use kuzure_core::frames::{FrameSink, Recording};
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::progress::{Progress, report_progress};

use super::{Clock, DAY, face};
use crate::error::Error;
use crate::tuning::{CLOCK_CAMERA_DISTANCE, CLOCK_FPS, CLOCK_LEAD};

/// The solved layers of consecutive seconds.
pub struct Film {
    /// The seconds of the day that are shown.
    seconds: Vec<u32>,
    layers: Vec<Recording>,
}

/// A perspective camera in front of the clock.
pub struct FilmCamera {
    /// Its position.
    pub eye: Vec3,
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// A box that contains the face and is wholly in view.
    pub visible: Aabb,
}

impl Clock {
    /// Solves `count` seconds, from a second of the day on.
    pub fn film(&self, first: u32, count: u32, progress: &dyn Progress) -> Result<Film, Error> {
        let seconds: Vec<u32> = (first..first + count).map(|second| second % DAY).collect();
        let mut layers = Vec::new();
        for &second in &seconds {
            report_progress(progress, "rewinding", layers.len(), seconds.len())?;
            layers.push(self.solve_layer(second)?);
        }
        Ok(Film { seconds, layers })
    }

    /// The camera whose picture is the clock's view at the farthest layer, and smaller in front of it.
    pub fn camera(&self) -> FilmCamera {
        let (bounds, distance) = (self.bounds(), CLOCK_CAMERA_DISTANCE * face::SIZE[0]);
        let target = Vec3 { z: bounds.min.z, ..bounds.centre() };
        let shrink = 1.0 - bounds.size().z / distance;
        let half = bounds.size().component_mul(Vec3::new(0.5 * shrink, 0.5 * shrink, 0.5));
        FilmCamera {
            eye: target + Vec3::new(0.0, 0.0, distance),
            target,
            fov: 2.0 * libm::atanf(0.5 * bounds.size().y / distance),
            visible: Aabb::from_half_extents(bounds.centre(), half),
        }
    }
}

impl Film {
    /// The times that are shown, such as `23:59:59`.
    pub fn times(&self) -> Vec<String> {
        let text = |&second| face::fields(second).map(|field| format!("{field:02}")).join(":");
        self.seconds.iter().map(text).collect()
    }

    /// The frame that shows each time.
    pub fn formed_frames(&self) -> Vec<usize> {
        (0..self.layers.len()).map(|index| index * CLOCK_FPS).collect()
    }

    /// Records the layers a second apart, from the moment when the first is formed.
    pub fn record(&self, recording: &mut Recording) -> std::io::Result<()> {
        recording.begin(self.layers[0].header())?;
        // For each bar of each layer, its actor in the recording while it is present.
        let mut actors: Vec<_> =
            self.layers.iter().map(|layer| vec![None; layer.tracks().len()]).collect();
        let lead = CLOCK_LEAD as usize * CLOCK_FPS;
        for frame in 0..=self.layers.len() * CLOCK_FPS {
            let (first, last) =
                (frame.saturating_sub(lead) / CLOCK_FPS, (frame + lead) / CLOCK_FPS);
            for (index, layer) in self.layers.iter().enumerate().take(last + 1).skip(first) {
                for (track, actor) in layer.tracks().iter().zip(&mut actors[index]) {
                    let motion = track.at(frame + lead - index * CLOCK_FPS);
                    recording.set_motion(actor, motion, || track.actor().clone())?;
                }
            }
            recording.end_frame()?;
        }
        Ok(())
    }
}
