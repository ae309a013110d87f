//! The stream of events that a simulation sends to whatever draws or stores it.
//!
//! A stream is one [`FrameSink::begin`], then frames. A frame is any number of spawns, despawns and
//! moves, closed by [`FrameSink::end_frame`]. An actor that is not moved stays as it was, so there is
//! no fixed table of bodies and sleeping bodies cost nothing.

mod dolly;
mod recording;
mod skin;
mod spill;

use std::io;
use std::sync::Arc;

use crate::math::{Pose, Vec3};
use crate::shape::{BodyKind, Shape};
pub use dolly::Dolly;
pub use recording::{Recording, Track};
pub use skin::{Facet, Paint, PaintTable, Skin, SkinVertex, Texture};

/// The settings of a whole stream.
#[derive(Clone, Debug, PartialEq)]
pub struct StreamHeader {
    /// Seconds between frames.
    pub dt: f32,
    /// Acceleration of free fall, in m/s².
    pub gravity: Vec3,
    /// Whether all motion is in x and y.
    pub planar: bool,
    /// The infinite ground plane at y = 0, if there is one.
    pub ground: Option<Surface>,
}

/// The friction and restitution of a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "PhysicsMaterial")]
pub struct Surface {
    /// The coefficient of friction.
    pub friction: f32,
    /// The coefficient of restitution.
    pub restitution: f32,
}

impl Surface {
    /// A surface with these coefficients.
    pub const fn new(friction: f32, restitution: f32) -> Self {
        Self { friction, restitution }
    }
}

impl Default for Surface {
    /// The friction of stone on stone, and no restitution.
    fn default() -> Self {
        Self::new(0.6, 0.0)
    }
}

/// The constant properties of a body in a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    /// Its shape.
    pub shape: Shape,
    /// Dynamic, static or kinematic.
    pub kind: BodyKind,
    /// Its mass in kilograms; 0 unless it is dynamic.
    pub mass: f32,
    /// Its surface.
    pub surface: Surface,
    /// Its colour in sRGB.
    pub color: [u8; 3],
    /// Its name, if it has one.
    pub name: Option<String>,
    /// What is drawn in place of its shape, if anything.
    pub skin: Option<Arc<Skin>>,
}

/// The state of an actor in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// The pose of its shape.
    pub pose: Pose,
    /// The velocity of its centre of mass, in m/s.
    pub velocity: Vec3,
    /// Its angular velocity, in rad/s.
    pub angular_velocity: Vec3,
    /// Kinetic plus potential energy, in joules.
    pub energy: f32,
}

/// Receives a stream. Actors are numbered from 0 in the order in which they spawn.
pub trait FrameSink {
    /// Opens the stream.
    fn begin(&mut self, header: &StreamHeader) -> io::Result<()>;
    /// A new actor is present from this frame on.
    fn spawn(&mut self, actor: &Actor, motion: &Motion) -> io::Result<()>;
    /// An actor is absent from this frame on.
    fn despawn(&mut self, actor: usize) -> io::Result<()>;
    /// An actor has a new state in this frame.
    fn moved(&mut self, actor: usize, motion: &Motion) -> io::Result<()>;
    /// Closes a frame.
    fn end_frame(&mut self) -> io::Result<()>;
}
