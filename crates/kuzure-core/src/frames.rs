//! The stream of events that a simulation sends to whatever draws or stores it.
//!
//! A stream is one [`Sink::begin`], then frames. A frame is any number of spawns, despawns and
//! moves, closed by [`Sink::end_frame`]. An actor that is not moved stays as it was, so there is
//! no fixed table of bodies and sleepers cost nothing.

use std::io;

use crate::math::{Pose, Vec3};
use crate::shape::{BodyKind, Shape};

/// What holds for a whole stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    /// Seconds between frames.
    pub dt: f32,
    /// Acceleration of free fall, in m/s².
    pub gravity: Vec3,
    /// Whether all motion is in x and y.
    pub planar: bool,
    /// The endless floor at y = 0, if there is one.
    pub ground: Option<Surface>,
}

/// How a surface grips and bounces.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// Grips like stone on stone, and does not bounce.
    fn default() -> Self {
        Self::new(0.6, 0.0)
    }
}

/// What never changes about a body in a stream.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    /// Its shape.
    pub shape: Shape,
    /// What moves it.
    pub kind: BodyKind,
    /// Its mass in kilograms; 0 unless it is dynamic.
    pub mass: f32,
    /// Its surface.
    pub surface: Surface,
    /// Its colour in sRGB.
    pub color: [u8; 3],
    /// Its name, if it has one.
    pub name: Option<String>,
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
pub trait Sink {
    /// Opens the stream.
    fn begin(&mut self, stage: &Stage) -> io::Result<()>;
    /// A new actor is present from this frame on.
    fn spawn(&mut self, actor: &Actor, motion: &Motion) -> io::Result<()>;
    /// An actor is absent from this frame on.
    fn despawn(&mut self, actor: usize) -> io::Result<()>;
    /// An actor has a new state in this frame.
    fn moved(&mut self, actor: usize, motion: &Motion) -> io::Result<()>;
    /// Closes a frame.
    fn end_frame(&mut self) -> io::Result<()>;
}

/// A whole stream, kept in memory.
#[derive(Clone, Debug)]
pub struct Recording {
    stage: Stage,
    tracks: Vec<Track>,
    frames: usize,
}

/// The life of one actor in a [`Recording`].
#[derive(Clone, Debug)]
pub struct Track {
    actor: Actor,
    /// The frames in which the state changed, ascending, and the state from each on.
    keys: Vec<(u32, Motion)>,
    gone_at: Option<usize>,
}

impl Default for Recording {
    fn default() -> Self {
        let stage = Stage { dt: 1.0 / 60.0, gravity: Vec3::ZERO, planar: false, ground: None };
        Self { stage, tracks: Vec::new(), frames: 0 }
    }
}

impl Recording {
    /// What holds for the whole recording.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// The actors, in the order in which they spawned.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The number of finished frames. The first is the state at time 0.
    pub fn frame_count(&self) -> usize {
        self.frames
    }

    /// Seconds from the first frame to the last.
    pub fn duration(&self) -> f64 {
        self.frames.saturating_sub(1) as f64 * f64::from(self.stage.dt)
    }

    /// A copy with only the first so many actors.
    pub fn first(&self, actors: usize) -> Self {
        let tracks = self.tracks.iter().take(actors).cloned().collect();
        Self { stage: self.stage.clone(), tracks, frames: self.frames }
    }

    /// Sorts the tracks of a finished recording by `ranks`, which has a number for each.
    pub fn reorder(&mut self, ranks: &[usize]) {
        let mut ranked: Vec<_> = ranks.iter().zip(self.tracks.drain(..)).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        self.tracks.extend(ranked.into_iter().map(|(_, track)| track));
    }

    fn track(&mut self, actor: usize) -> io::Result<&mut Track> {
        let absent = || io::Error::other(format!("actor {actor} is not in the recording"));
        self.tracks.get_mut(actor).filter(|track| track.gone_at.is_none()).ok_or_else(absent)
    }
}

impl Track {
    /// What never changes about the actor.
    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// The actor's state in a frame, if it is present then.
    pub fn at(&self, frame: usize) -> Option<&Motion> {
        if self.gone_at.is_some_and(|gone| frame >= gone) {
            return None;
        }
        let known = self.keys.partition_point(|&(from, _)| from as usize <= frame);
        self.keys[..known].last().map(|(_, motion)| motion)
    }

    /// The actor's pose at a moment that is counted in frames and may lie between two.
    pub fn pose_at(&self, frame: f64) -> Option<Pose> {
        // A time that is a whole frame but for rounding must not fall into the frame before.
        let whole = (frame + 1e-3).floor();
        let (before, share) = (self.at(whole as usize)?.pose, (frame - whole) as f32);
        Some(match self.at(whole as usize + 1) {
            Some(Motion { pose: after, .. }) if share > 1e-3 && *after != before => Pose {
                position: before.position + (after.position - before.position) * share,
                rotation: before.rotation.blend(after.rotation, share),
            },
            _ => before,
        })
    }
}

impl Sink for Recording {
    fn begin(&mut self, stage: &Stage) -> io::Result<()> {
        *self = Self { stage: stage.clone(), tracks: Vec::new(), frames: 0 };
        Ok(())
    }

    fn spawn(&mut self, actor: &Actor, motion: &Motion) -> io::Result<()> {
        let keys = vec![(self.frames as u32, *motion)];
        self.tracks.push(Track { actor: actor.clone(), keys, gone_at: None });
        Ok(())
    }

    fn despawn(&mut self, actor: usize) -> io::Result<()> {
        self.track(actor)?.gone_at = Some(self.frames);
        Ok(())
    }

    fn moved(&mut self, actor: usize, motion: &Motion) -> io::Result<()> {
        let frame = self.frames as u32;
        let keys = &mut self.track(actor)?.keys;
        if keys.last().is_none_or(|(_, last)| last != motion) {
            keys.push((frame, *motion));
        }
        Ok(())
    }

    fn end_frame(&mut self) -> io::Result<()> {
        self.frames += 1;
        Ok(())
    }
}
