//! The clock: each second, tumbling bars meet as the time and fall apart.
//!
//! Every second is a layer of its own: a plane in which bars are thrown up from below the picture,
//! collide, show the time at the top of their flight, and fall.

mod face;
#[cfg(feature = "unfall")]
mod film;

use kuzure_core::frames::Recording;
use kuzure_core::math::{Aabb, Vec3};
use kuzure_rewind::{Ending, Options, View};

use crate::rewinding::failure;
use crate::{JobError, Settings, Shape};
#[cfg(feature = "unfall")]
pub use film::{ClockOptions, ClockReport, clock};

const DAY: u32 = 86_400;

/// Frames in a second of a layer.
const RATE: usize = 60;

/// A layer begins this many seconds before its own, and is gone as many after.
const LEAD: u32 = 3;

/// The colours of the layers in turn. There is one for each that can be present at once.
const COLORS: [[u8; 3]; 2 * LEAD as usize] =
    [[240, 84, 60], [36, 124, 232], [244, 150, 20], [132, 84, 226], [16, 168, 122], [226, 60, 150]];

/// Metres from one layer's plane to the next.
const LAYER_PITCH: f32 = 1.1 * face::THICKNESS;

/// The share of the picture's width, and of its height, that the face takes at most.
const FILL: [f32; 2] = [0.88, 0.5];

/// The share of the picture's height that is below the middle of the face.
const ALTITUDE: f32 = 0.58;

/// The shapes of picture, as width over height, that bars can cross within [`LEAD`].
const ASPECTS: std::ops::RangeInclusive<f32> = 0.4..=40.0;

/// The pasts that are tried for one second. Nearly always the first is quick enough.
const TRIES: u64 = 16;

/// The bars of a clock at any time of day, in constant memory.
///
/// It reads no clock itself, and what it shows depends only on the time that it is asked for. So
/// the time may jump, as it does after a sleep or at midnight.
///
/// ```
/// let mut clock = kuzure::Clock::new(16.0 / 9.0, 0)?;
/// let bars = clock.bars(11.0 * 3600.0 + 11.0 * 60.0 + 11.0)?;
/// // Six ones of two bars each, and two colons.
/// assert_eq!(bars.iter().filter(|bar| bar.age == 0.0).count(), 16);
/// # Ok::<(), kuzure::JobError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Clock {
    view: [[f32; 2]; 2],
    seed: u64,
    /// The latest second that was computed in each plane, and its motion.
    layers: [Option<(u32, Recording)>; COLORS.len()],
}

/// One bar of a [`Clock`]: a box that turns only about z.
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
    pub fn new(aspect: f32, seed: u64) -> Result<Self, JobError> {
        if !ASPECTS.contains(&aspect) {
            let (least, most) = ASPECTS.into_inner();
            return Err(JobError::new(format!(
                "a clock must be from {least} to {most} times as wide as it is high, not {aspect}"
            )));
        }
        let height = (face::SIZE[0] / FILL[0] / aspect).max(face::SIZE[1] / FILL[1]);
        let half = 0.5 * height * aspect;
        let view = [[-half, -ALTITUDE * height], [half, (1.0 - ALTITUDE) * height]];
        Ok(Self { view, seed, layers: Default::default() })
    }

    /// The least and the greatest x and y of the picture, in metres. No bar appears or vanishes
    /// between them.
    pub fn view(&self) -> [[f32; 2]; 2] {
        self.view
    }

    /// The bars at a time, given in seconds since any midnight. On the first call, and once a
    /// second after that, it computes a second's motion.
    pub fn bars(&mut self, time: f64) -> Result<Vec<Bar>, JobError> {
        if !time.is_finite() {
            return Err(JobError::new(format!("the time must be finite, not {time}")));
        }
        let (time, mut bars) = (time.rem_euclid(DAY.into()), Vec::new());
        for ahead in 1..=2 * LEAD {
            let second = (time as u32 + DAY + ahead - LEAD) % DAY;
            let age = time.fract() + f64::from(LEAD) - f64::from(ahead);
            let frame = (age + f64::from(LEAD)) * RATE as f64;
            bars.extend(self.layer(second)?.tracks().iter().filter_map(|track| {
                let (pose, actor) = (track.pose_at(frame)?, track.actor());
                let Shape::Cuboid { half_extents } = actor.shape else { return None };
                let (position, rotation) = (pose.position.into(), pose.rotation.into());
                Some(Bar { position, rotation, half_extents, color: actor.color, age: age as f32 })
            }));
        }
        Ok(bars)
    }

    /// The space that the picture shows, through all the layers.
    fn space(&self) -> Aabb {
        let ([[left, bottom], [right, top]], depth) = (self.view, LEAD as f32 * LAYER_PITCH);
        Aabb { min: Vec3::new(left, bottom, -depth), max: Vec3::new(right, top, depth) }
    }

    /// The motion of a second of the day, from [`LEAD`] seconds before it.
    fn layer(&mut self, second: u32) -> Result<&Recording, JobError> {
        let plane = second as usize % COLORS.len();
        let layer = match self.layers[plane].take() {
            Some(layer) if layer.0 == second => layer,
            _ => (second, self.solve(second)?),
        };
        Ok(&self.layers[plane].insert(layer).1)
    }

    fn solve(&self, second: u32) -> Result<Recording, JobError> {
        let plane = second as usize % COLORS.len();
        let z = (plane as f32 + 0.5 - LEAD as f32) * LAYER_PITCH;
        let bars = face::bars(second, z, COLORS[plane]);
        let mut options = Options {
            planar: true,
            land_at: Some(LEAD as f32),
            clearance: 0.0,
            forward: Settings::default().threads(1),
            ..Options::new(Ending::Passing, View::within(self.space()))
        };
        for attempt in 0..TRIES {
            options.seed =
                (self.seed.wrapping_mul(TRIES) ^ attempt).rotate_left(20) ^ u64::from(second);
            let history = match kuzure_rewind::solve(&bars, &options, &()) {
                Err(kuzure_rewind::Error::TooEarly { .. }) => continue,
                other => other.map_err(failure)?,
            };
            let mut recording = Recording::default();
            history.play(&mut recording, &()).map_err(failure)?;
            if recording.frame_count() < 2 * LEAD as usize * RATE {
                return Ok(recording);
            }
        }
        Err(JobError::new("the bars cannot cross the picture in time; make it less tall"))
    }
}
