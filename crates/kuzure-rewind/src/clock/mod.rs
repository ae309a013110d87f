//! The clock: each second, tumbling bars meet as the time and fall apart.
//!
//! Every second is a layer of its own: a plane in which bars are thrown up from below the picture,
//! collide, show the time at the top of their flight, and fall.

mod face;
mod film;

use kuzure_core::frames::Recording;
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::shape::Shape;
use kuzure_rigid::Settings;

use crate::error::Error;
use crate::history::solve;
use crate::options::{Ending, Options};
use crate::tuning::{
    CLOCK_ASPECTS, CLOCK_FPS, CLOCK_LEAD, FACE_FILL, FACE_HEIGHT, LAYER_ATTEMPTS, LAYER_COLORS,
    LAYER_PITCH,
};
use crate::view::View;
pub use film::{Film, FilmCamera};

/// Seconds in a day.
pub const DAY: u32 = 86_400;

/// The bars of a clock at any time of day. It caches one layer for each plane.
#[derive(Clone, Debug)]
pub struct Clock {
    view: [[f32; 2]; 2],
    seed: u64,
    /// The latest second that was computed in each plane, and its motion.
    layers: [Option<(u32, Recording)>; LAYER_COLORS.len()],
}

/// One bar of a `Clock`: a box that turns only about z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bar {
    /// Its centre, in metres. Each second has a z of its own.
    pub position: [f32; 3],
    /// A unit quaternion `[x, y, z, w]`.
    pub rotation: [f32; 4],
    /// Half of its length along each of its axes, in metres.
    pub half_extents: [f32; 3],
    /// The colour of its second, in sRGB.
    pub color: [u8; 3],
    /// The seconds since it showed the time. They are negative while it is on its way.
    pub age: f32,
}

impl Clock {
    /// A clock for a picture that is `aspect` times as wide as it is high, from 0.4 to 40.
    pub fn new(aspect: f32, seed: u64) -> Result<Self, Error> {
        if !CLOCK_ASPECTS.contains(&aspect) {
            let (min, max) = CLOCK_ASPECTS.into_inner();
            return Err(Error::Invalid(format!(
                "a clock must be from {min} to {max} times as wide as it is high, not {aspect}"
            )));
        }
        let height = (face::SIZE[0] / FACE_FILL[0] / aspect).max(face::SIZE[1] / FACE_FILL[1]);
        let half = 0.5 * height * aspect;
        let view = [[-half, -FACE_HEIGHT * height], [half, (1.0 - FACE_HEIGHT) * height]];
        Ok(Self { view, seed, layers: Default::default() })
    }

    /// The least and the greatest x and y of the picture, in metres. No bar appears or vanishes
    /// between them.
    pub fn view(&self) -> [[f32; 2]; 2] {
        self.view
    }

    /// The bars at a time, given in seconds since any midnight. On the first call, and once a
    /// second after that, it computes a second's motion.
    pub fn bars(&mut self, time: f64) -> Result<Vec<Bar>, Error> {
        if !time.is_finite() {
            return Err(Error::Invalid(format!("the time must be finite, not {time}")));
        }
        let (time, mut bars) = (time.rem_euclid(DAY.into()), Vec::new());
        for ahead in 1..=2 * CLOCK_LEAD {
            let second = (time as u32 + DAY + ahead - CLOCK_LEAD) % DAY;
            let age = time.fract() + f64::from(CLOCK_LEAD) - f64::from(ahead);
            let frame = (age + f64::from(CLOCK_LEAD)) * CLOCK_FPS as f64;
            bars.extend(self.layer(second)?.tracks().iter().filter_map(|track| {
                let (pose, actor) = (track.pose_at(frame)?, track.actor());
                let Shape::Cuboid { half_extents } = actor.shape else { return None };
                let (position, rotation) = (pose.position.into(), pose.rotation.into());
                Some(Bar { position, rotation, half_extents, color: actor.color, age: age as f32 })
            }));
        }
        Ok(bars)
    }

    /// The box that the picture shows, through all the layers.
    fn bounds(&self) -> Aabb {
        let ([[left, bottom], [right, top]], depth) = (self.view, CLOCK_LEAD as f32 * LAYER_PITCH);
        Aabb { min: Vec3::new(left, bottom, -depth), max: Vec3::new(right, top, depth) }
    }

    /// The motion of a second of the day, from [`CLOCK_LEAD`] seconds before it.
    fn layer(&mut self, second: u32) -> Result<&Recording, Error> {
        let plane = second as usize % LAYER_COLORS.len();
        let layer = match self.layers[plane].take() {
            Some(layer) if layer.0 == second => layer,
            _ => (second, self.solve_layer(second)?),
        };
        Ok(&self.layers[plane].insert(layer).1)
    }

    fn solve_layer(&self, second: u32) -> Result<Recording, Error> {
        let plane = second as usize % LAYER_COLORS.len();
        let z = (plane as f32 + 0.5 - CLOCK_LEAD as f32) * LAYER_PITCH;
        let bars = face::bars(second, z, LAYER_COLORS[plane]);
        let mut options = Options {
            planar: true,
            land_at: Some(CLOCK_LEAD as f32),
            clearance: 0.0,
            forward: Settings::default().threads(1),
            ..Options::new(Ending::Passing, View::within(self.bounds()))
        };
        for attempt in 0..LAYER_ATTEMPTS {
            options.seed = (self.seed.wrapping_mul(LAYER_ATTEMPTS) ^ attempt).rotate_left(20)
                ^ u64::from(second);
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
}
