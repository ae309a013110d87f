//! Plays a past forward, and hands the formed target to the ordinary world.

use kuzure_core::frames::{FrameSink, Motion, StreamHeader};
use kuzure_core::math::Pose;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_rigid::{Body, BodyId, BodyRef, World};

use crate::error::Error;
use crate::flight::FALL;
use crate::history::History;
use crate::options::Ending;
use crate::tuning::{FIRM_STRETCH, MAX_SECONDS, SURFACE};

/// The state of a body of the forward world.
pub(crate) fn body_motion(body: &BodyRef) -> Motion {
    Motion {
        pose: Pose { position: body.position().into(), rotation: body.rotation().into() },
        velocity: body.velocity().into(),
        angular_velocity: body.angular_velocity().into(),
        energy: body.energy(),
    }
}

impl History {
    /// Sends the whole stream to a sink: an empty frame, the past, and the hold.
    pub fn play(&self, sink: &mut dyn FrameSink, progress: &dyn Progress) -> Result<(), Error> {
        let stage = StreamHeader {
            dt: self.report().dt,
            gravity: FALL,
            planar: self.model.planar,
            ground: self.model.has_floor.then_some(SURFACE),
        };
        sink.begin(&stage)?;
        self.play_past(sink, progress)?;
        self.play_future(&stage, sink, progress)
    }

    fn play_past(&self, sink: &mut dyn FrameSink, progress: &dyn Progress) -> Result<(), Error> {
        let formed = self.timing.formed_frame;
        for frame in 0..=formed {
            report_progress(progress, "playing", frame, formed)?;
            let time = self.timing.time_of(frame);
            for (actor, &piece) in self.order().iter().enumerate() {
                let first = self.timing.first_frame(self.past.ends[piece]);
                if frame < first {
                    break;
                } else if frame == first {
                    sink.spawn(&self.actors[piece], &self.motion(piece, time))?;
                } else if self.past.paths[piece].moves_by(self.timing.time_of(frame - 1)) {
                    sink.moved(actor, &self.motion(piece, time))?;
                }
            }
            sink.end_frame()?;
        }
        Ok(())
    }

    /// A piece as the audience sees it: at full size, and with time running forward.
    fn motion(&self, piece: usize, time: f64) -> Motion {
        let (solid, stretch) = (&self.model.solids[piece], self.timing.stretch as f32);
        let (state, length) = (self.past.paths[piece].at(solid, time), stretch * stretch);
        let Pose { position, rotation } = state.pose;
        Motion {
            pose: Pose { position: (position - rotation.rotate(solid.centre)) * length, rotation },
            velocity: state.velocity * -stretch,
            angular_velocity: state.spin * (-1.0 / stretch),
            energy: state.energy() * length * self.actors[piece].mass,
        }
    }

    fn play_future(
        &self,
        stage: &StreamHeader,
        sink: &mut dyn FrameSink,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let passing = self.options.ending == Ending::Passing;
        let seconds = if passing { MAX_SECONDS } else { self.options.hold };
        let frames = (seconds / stage.dt).round() as usize;
        if frames == 0 {
            return Ok(());
        }
        let settings = self.options.forward.clone().gravity(stage.gravity);
        let mut world = World::new(settings.planar(stage.planar).ground(stage.ground))?;
        let mut present: Vec<(usize, BodyId)> = Vec::new();
        for (actor, &piece) in self.order().iter().enumerate() {
            present.push((actor, world.add(self.body(piece))?));
        }
        // A wall sags by the same length at any scale, unless small pieces get shorter steps.
        let stands = self.options.ending == Ending::Rest;
        let splits = if stands { (FIRM_STRETCH / self.timing.stretch).ceil() as u32 } else { 1 };
        for frame in 0..frames {
            report_progress(progress, "falling", frame, frames)?;
            if passing {
                self.retire(&mut world, &mut present, sink)?;
            }
            (0..splits).try_for_each(|_| world.step(stage.dt / splits as f32))?;
            for &(actor, id) in &present {
                sink.moved(actor, &body_motion(&world.body(id)?))?;
            }
            sink.end_frame()?;
            if present.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// A piece as it is in the formed target.
    fn body(&self, piece: usize) -> Body {
        let (actor, motion) = (&self.actors[piece], self.motion(piece, 0.0));
        Body::new(actor.shape.clone())
            .at(motion.pose.position)
            .rotated(motion.pose.rotation)
            .velocity(motion.velocity)
            .angular_velocity(motion.angular_velocity)
            .mass(actor.mass)
            .friction(actor.surface.friction)
            .restitution(actor.surface.restitution)
    }

    /// Removes the pieces that the last frame showed to be out of sight.
    fn retire(
        &self,
        world: &mut World,
        present: &mut Vec<(usize, BodyId)>,
        sink: &mut dyn FrameSink,
    ) -> Result<(), Error> {
        let shrink = (1.0 / (self.timing.stretch * self.timing.stretch)) as f32;
        for (actor, id) in std::mem::take(present) {
            let centre = kuzure_core::math::Vec3::from(world.body(id)?.center_of_mass()) * shrink;
            if self.model.view.hides(centre, 1.01 * self.model.solids[self.order()[actor]].radius) {
                world.remove(id)?;
                sink.despawn(actor)?;
            } else {
                present.push((actor, id));
            }
        }
        Ok(())
    }
}
