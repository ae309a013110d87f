//! The clock: each second, tumbling pieces meet as the time and fall apart.
//!
//! Every second is a layer of its own: a planar world that is solved alone, from the time and the
//! seed.

mod film;
mod floor;
mod picture;
mod toss;

use std::str::FromStr;

use kuzure_core::frames::Recording;
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::Shape;

use crate::error::Error;
use crate::tuning::clock::{
    CLOCK_ASPECTS, CLOCK_FPS, CLOCK_LEAD, DOLLY, FUTURE_FRAMES, LAYER_COLORS, STEPS_IN_ADVANCE,
};
pub use crate::tuning::clock::{FOG_COLOR, WALL_COLOR};
pub use film::Film;
use floor::Search;
pub use picture::{ClockCamera, Quad};

/// Seconds in a day.
pub const DAY: u32 = 86_400;

/// How the pieces of a clock come to show the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClockStyle {
    /// Blocks bounce and slide on a floor between two walls, stand as the time, and topple. The
    /// seconds follow each other in depth.
    Floor,
    /// Bars are tossed up from below the picture, and show the time at the top of their flight.
    Toss,
}

impl FromStr for ClockStyle {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match &*text.trim().to_ascii_lowercase() {
            "floor" => Ok(Self::Floor),
            "toss" => Ok(Self::Toss),
            _ => Err(format!("the style must be floor or toss, not {text:?}")),
        }
    }
}

/// The bars of a clock at any time of day. It caches the layers that are present.
#[derive(Clone, Debug)]
pub struct Clock {
    style: ClockStyle,
    aspect: f32,
    seed: u64,
    color: Option<[u8; 3]>,
    /// The camera of its pictures.
    pub camera: ClockCamera,
    /// The latest seconds that were computed, and their motion.
    layers: [Option<(u32, Recording)>; LAYER_COLORS.len()],
    /// On a floor, the search for the next layer to appear.
    next: Option<Search>,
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

/// The hours, minutes and seconds of a second of the day.
fn fields(second: u32) -> [u32; 3] {
    [second / 3600, second / 60 % 60, second % 60]
}

impl Clock {
    /// A clock for a picture that is `aspect` times as wide as it is high, from 0.4 to 40.
    pub fn new(style: ClockStyle, aspect: f32, seed: u64) -> Result<Self, Error> {
        if !CLOCK_ASPECTS.contains(&aspect) {
            let (min, max) = CLOCK_ASPECTS.into_inner();
            return Err(Error::Invalid(format!(
                "a clock must be from {min} to {max} times as wide as it is high, not {aspect}"
            )));
        }
        let camera = match style {
            ClockStyle::Floor => floor::camera(aspect),
            ClockStyle::Toss => toss::camera(toss::bounds(aspect)),
        };
        Ok(Self {
            style,
            aspect,
            seed,
            color: None,
            camera,
            layers: Default::default(),
            next: None,
        })
    }

    /// The clock with one colour for all of its seconds.
    pub fn color(self, color: [u8; 3]) -> Self {
        Self { color: Some(color), layers: Default::default(), ..self }
    }

    /// How its pieces come to show the time.
    pub fn style(&self) -> ClockStyle {
        self.style
    }

    /// The width of its picture over the height.
    pub fn aspect(&self) -> f32 {
        self.aspect
    }

    /// What the picture of a toss shows, or the space between the walls of the present second.
    pub fn bounds(&self) -> Aabb {
        match self.style {
            ClockStyle::Floor => floor::BOUNDS,
            ClockStyle::Toss => toss::bounds(self.aspect),
        }
    }

    /// The bars at a time, given in seconds since any midnight. It computes the seconds that it lacks.
    pub fn bars(&mut self, time: f64) -> Result<Vec<Bar>, Error> {
        if !time.is_finite() {
            return Err(Error::Invalid(format!("the time must be finite, not {time}")));
        }
        let (time, mut bars, mut latest) = (time.rem_euclid(DAY.into()), Vec::new(), 0);
        for ahead in 1..=2 * CLOCK_LEAD {
            let second = (time as u32 + DAY + ahead - CLOCK_LEAD) % DAY;
            let age = time.fract() + f64::from(CLOCK_LEAD) - f64::from(ahead);
            let z = if self.style == ClockStyle::Floor { DOLLY.speed * age as f32 } else { 0.0 };
            if DOLLY.visibility(z) == 0.0 {
                continue;
            }
            latest = second;
            let frame = (age + f64::from(CLOCK_LEAD)) * CLOCK_FPS as f64;
            bars.extend(self.layer(second)?.tracks().iter().filter_map(|track| {
                let (Pose { position, rotation }, actor) = (track.pose_at(frame)?, track.actor());
                let Shape::Cuboid { half_extents } = actor.shape else { return None };
                let position = (position + Vec3::new(0.0, 0.0, z)).into();
                let (rotation, color) = (rotation.into(), actor.color);
                Some(Bar { position, rotation, half_extents, color, age: age as f32 })
            }));
        }
        if self.style == ClockStyle::Floor {
            let mut search = self.take_search((latest + 1) % DAY);
            search.advance(STEPS_IN_ADVANCE)?;
            self.next = Some(search);
        }
        Ok(bars)
    }

    /// The motion of a second of the day, from [`CLOCK_LEAD`] seconds before it.
    fn layer(&mut self, second: u32) -> Result<&Recording, Error> {
        let slot = second as usize % self.layers.len();
        let layer = match self.layers[slot].take() {
            Some(layer) if layer.0 == second => layer,
            _ => (second, self.solve_layer(second, FUTURE_FRAMES)?),
        };
        Ok(&self.layers[slot].insert(layer).1)
    }

    fn take_search(&mut self, second: u32) -> Search {
        let begun = self.next.take_if(|search| search.second == second);
        begun.unwrap_or_else(|| Search::new(second, self.seed))
    }

    /// A toss lasts until its bars have left, and a floor for `future` frames after its time.
    fn solve_layer(&mut self, second: u32, future: usize) -> Result<Recording, Error> {
        match self.style {
            ClockStyle::Floor => self.take_search(second).finish(self.color, future),
            ClockStyle::Toss => toss::layer(second, self.seed, self.color, self.bounds()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_solved_in_advance_does_not_change_the_motion() {
        let new = || Clock::new(ClockStyle::Floor, 2.0, 5).unwrap();
        let mut running = new();
        (0..40).for_each(|frame| drop(running.bars(86_396.0 + 0.1 * f64::from(frame)).unwrap()));
        assert_eq!(running.bars(0.25).unwrap(), new().bars(0.25).unwrap());
    }
}
