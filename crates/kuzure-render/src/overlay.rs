//! Arrows and ropes: actors that are in pictures and not in the world.
//!
//! An actor cannot change its shape, so lengths are quantised, and an overlay is respawned when its
//! quantised length changes.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::io;

use kuzure_core::frames::{Actor, FrameSink, Motion, Surface};
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::{BodyKind, Part, Shape};

use crate::tuning::{ARROW_LENGTH_RATIO, ARROW_LENGTHS, MAX_ARROWS, ROPE_LENGTH_RATIO};

/// A kind of vector that `RunOptions::show` draws as arrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Show {
    /// The normal at each point of contact, in yellow.
    Contacts,
    /// The force at each point of contact and at each joint, in red.
    Forces,
    /// The velocity of each body, in blue.
    Velocity,
}

/// How a segment is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Style {
    /// A line with no head.
    Rope,
    /// An arrow in the colour of its kind.
    Arrow(Show),
}

/// One arrow or rope in one frame.
pub struct Segment<K> {
    /// Identifies the segment from frame to frame, among those of its style.
    pub key: K,
    /// The start, in metres.
    pub origin: Vec3,
    /// From the start to the end, in metres.
    pub vector: Vec3,
}

/// A style, and a length as a power of that style's ratio.
type ShapeKey = (Style, i32);

/// The overlay actors of a stream.
pub struct Overlay<K> {
    /// The size of a typical body in metres, which sets thicknesses and the range of lengths.
    typical_size: f32,
    shapes: BTreeMap<ShapeKey, Shape>,
    actors: BTreeMap<(ShapeKey, K), usize>,
    next_actor: usize,
}

impl<K: Copy + Ord> Overlay<K> {
    /// An overlay whose actors are numbered from `first_actor`.
    pub fn new(typical_size: f32, first_actor: usize) -> Self {
        Self {
            typical_size,
            shapes: BTreeMap::new(),
            actors: BTreeMap::new(),
            next_actor: first_actor,
        }
    }

    /// Spawns, moves and despawns actors in the open frame, so that it shows these segments.
    pub fn update(
        &mut self,
        sink: &mut dyn FrameSink,
        layers: impl IntoIterator<Item = (Style, Vec<Segment<K>>)>,
    ) -> io::Result<()> {
        let mut previous = std::mem::take(&mut self.actors);
        for (style, mut segments) in layers {
            self.limit(style, &mut segments);
            let ratio = if style == Style::Rope { ROPE_LENGTH_RATIO } else { ARROW_LENGTH_RATIO };
            for Segment { key, origin, vector } in segments {
                let exponent = (libm::logf(vector.length()) / libm::logf(ratio)).ceil();
                let (shape_key, zero) = ((style, exponent as i32), Vec3::ZERO);
                let pose =
                    Pose { position: origin, rotation: rotation_from_y(vector.normalized()) };
                let motion = Motion { pose, velocity: zero, angular_velocity: zero, energy: 0.0 };
                let index = if let Some(index) = previous.remove(&(shape_key, key)) {
                    sink.moved(index, &motion)?;
                    index
                } else {
                    let length = libm::powf(ratio, exponent);
                    let make = || shape(style != Style::Rope, length, self.typical_size);
                    let shape = self.shapes.entry(shape_key).or_insert_with(make).clone();
                    sink.spawn(&actor(style, shape), &motion)?;
                    self.next_actor += 1;
                    self.next_actor - 1
                };
                self.actors.insert((shape_key, key), index);
            }
        }
        previous.into_values().try_for_each(|index| sink.despawn(index))
    }

    /// Drops segments that are too short to see, and bounds the number and length of arrows.
    fn limit(&self, style: Style, segments: &mut Vec<Segment<K>>) {
        let [shortest, longest] = ARROW_LENGTHS.map(|length| length * self.typical_size);
        segments.retain(|segment| segment.vector.is_finite() && segment.vector.length() > shortest);
        if style != Style::Rope {
            segments.sort_by(|a, b| b.vector.length().total_cmp(&a.vector.length()));
            segments.truncate(MAX_ARROWS);
            for Segment { vector, .. } in segments {
                *vector = *vector * (longest / vector.length()).min(1.0);
            }
        }
    }
}

/// The shortest rotation from y to a unit vector.
fn rotation_from_y(to: Vec3) -> Quat {
    Quat::from_unnormalised([to.z, 0.0, -to.x, 1.0 + to.y])
        .filter(|_| to.y > -0.999_999)
        .unwrap_or([1.0, 0.0, 0.0, 0.0].into())
}

/// An arrow or a rope from the origin along y.
fn shape(has_head: bool, length: f32, typical_size: f32) -> Shape {
    let head = if has_head { (0.2 * typical_size).min(0.5 * length) } else { 0.0 };
    let half = 0.5 * (length - head);
    let shaft = Part::new(Shape::cylinder(half, 0.025 * typical_size)).at([0.0, half, 0.0]);
    let rim = (0..6).map(|corner| {
        let (sin, cos) = libm::sincosf(TAU * corner as f32 / 6.0);
        [0.07 * typical_size * cos, 2.0 * half, 0.07 * typical_size * sin]
    });
    let tip = has_head.then(|| Part::new(Shape::hull(rim.chain([[0.0, length, 0.0]]))));
    Shape::compound([shaft].into_iter().chain(tip))
}

fn actor(style: Style, shape: Shape) -> Actor {
    let (name, color) = match style {
        Style::Arrow(Show::Contacts) => ("contacts/arrow", [250, 200, 20]),
        Style::Arrow(Show::Forces) => ("forces/arrow", [230, 30, 30]),
        Style::Arrow(Show::Velocity) => ("velocity/arrow", [20, 90, 240]),
        Style::Rope => ("ropes/rope", [120, 95, 70]),
    };
    let (kind, surface) = (BodyKind::Kinematic, Surface::default());
    Actor { shape, kind, mass: 0.0, surface, color, name: Some(name.into()), skin: None }
}
