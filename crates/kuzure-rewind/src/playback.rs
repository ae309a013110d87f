//! Plays a past forward, and hands the formed target to the ordinary world.

use kuzure_core::frames::{FrameSink, Motion, StreamHeader};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_rigid::{Body, BodyId, BodyRef, World};

use crate::error::Error;
use crate::flight::GRAVITY_VECTOR;
use crate::history::History;
use crate::options::{Ending, Options};
use crate::sampler::Sampler;
use crate::tuning::{
    DROP_PATIENCE, DROP_SPIN, GRAVITY, MAX_DROP_THROW, MAX_SECONDS, SINGLE_STEP_TIME_SCALE, SURFACE,
};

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
        let header = StreamHeader {
            dt: self.report().dt,
            gravity: GRAVITY_VECTOR,
            planar: self.scene.planar,
            ground: self.scene.has_floor.then_some(SURFACE),
        };
        sink.begin(&header)?;
        self.play_past(sink, progress)?;
        self.play_future(&header, sink, progress)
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

    /// A piece's state on screen: at full size, and with time running forward.
    fn motion(&self, piece: usize, time: f64) -> Motion {
        let (body, time_scale) = (&self.scene.bodies[piece], self.timing.time_scale as f32);
        let (state, length_scale) =
            (self.past.paths[piece].at(body, time), time_scale * time_scale);
        let Pose { position, rotation } = state.pose;
        Motion {
            pose: Pose {
                position: (position - rotation.rotate(body.centre)) * length_scale,
                rotation,
            },
            velocity: state.velocity * -time_scale,
            angular_velocity: state.spin * (-1.0 / time_scale),
            energy: state.energy() * length_scale * self.actors[piece].mass,
        }
    }

    fn play_future(
        &self,
        header: &StreamHeader,
        sink: &mut dyn FrameSink,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let Options { ending, hold, freeze, drop_out, .. } = self.options;
        let frames = |seconds: f32| (seconds / header.dt).round() as usize;
        let mut motions: Vec<Motion> =
            self.order().iter().map(|&piece| self.motion(piece, 0.0)).collect();
        if ending == Ending::Passing {
            return self.simulate(header, &mut motions, frames(MAX_SECONDS), sink, progress);
        }
        if freeze {
            for motion in &mut motions {
                (motion.velocity, motion.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
            }
            for frame in 0..frames(hold) {
                let mut stopping = motions.iter().enumerate().filter(|_| frame == 0);
                stopping.try_for_each(|(actor, motion)| sink.moved(actor, motion))?;
                sink.end_frame()?;
            }
        } else {
            self.simulate(header, &mut motions, frames(hold), sink, progress)?;
        }
        if drop_out {
            // The floor goes as a trapdoor would: it tips the pieces, or they would fall as one.
            let mut sampler = Sampler::new(self.options.seed, header.planar);
            let spin = DROP_SPIN / self.timing.time_scale as f32;
            motions
                .iter_mut()
                .for_each(|it| it.angular_velocity += sampler.rotation_vector() * spin);
            self.scatter_if_seen_from_above(&mut motions);
            let header = StreamHeader { ground: None, ..*header };
            self.simulate(&header, &mut motions, frames(MAX_SECONDS), sink, progress)?;
        }
        Ok(())
    }

    /// Pieces that fall away from the camera never leave the picture, so they are also thrown outward.
    fn scatter_if_seen_from_above(&self, motions: &mut [Motion]) {
        let time_scale = self.timing.time_scale as f32;
        let spheres = Vec::from_iter(self.order().iter().zip(&*motions).map(|(&piece, motion)| {
            let body = &self.scene.bodies[piece];
            let centre = motion.pose.position * time_scale.powi(-2)
                + motion.pose.rotation.rotate(body.centre);
            (centre, body.radius)
        }));
        let bounds = spheres.iter().fold(Aabb::EMPTY, |all, &(centre, radius)| {
            all.union(Aabb::from_half_extents(centre, Vec3::splat(radius)))
        });
        let outward = |centre: Vec3| {
            let level = Vec3 { y: 0.0, ..centre - bounds.centre() };
            if level == Vec3::ZERO { Vec3::new(1.0, 0.0, 0.0) } else { level.normalized() }
        };
        let all_leave = |speed: f32, seconds: f32| {
            let fall = GRAVITY_VECTOR * (0.5 * seconds * seconds);
            spheres.iter().all(|&(centre, radius)| {
                self.scene.view.hides(centre + outward(centre) * (speed * seconds) + fall, radius)
            })
        };
        let size = bounds.size().length();
        let fall_time = (2.0 * size / GRAVITY).sqrt();
        if all_leave(0.0, DROP_PATIENCE * fall_time) {
            return;
        }
        let mut speeds = (1..=MAX_DROP_THROW).map(|sizes| sizes as f32 * size / fall_time);
        let speed = speeds.find(|&speed| all_leave(speed, fall_time)).unwrap_or_default();
        for (motion, &(centre, _)) in motions.iter_mut().zip(&spheres) {
            motion.velocity += outward(centre) * (speed * time_scale);
        }
    }

    /// Runs the actors forward from `motions`, and leaves their last motions there. With no
    /// ground, each goes once it is out of sight, and the run ends when none is left.
    fn simulate(
        &self,
        header: &StreamHeader,
        motions: &mut [Motion],
        frames: usize,
        sink: &mut dyn FrameSink,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        if frames == 0 {
            return Ok(());
        }
        let settings = self.options.forward.clone().gravity(header.gravity);
        let mut world = World::new(settings.planar(header.planar).ground(header.ground))?;
        let mut present: Vec<(usize, BodyId)> = Vec::new();
        for (actor, &piece) in self.order().iter().enumerate() {
            present.push((actor, world.add(self.forward_body(piece, &motions[actor]))?));
        }
        // A wall sags by the same length at any scale, unless small pieces get shorter steps.
        let is_at_rest = self.options.ending == Ending::Rest;
        let substeps = if is_at_rest {
            (SINGLE_STEP_TIME_SCALE / self.timing.time_scale).ceil() as u32
        } else {
            1
        };
        for frame in 0..frames {
            report_progress(progress, "falling", frame, frames)?;
            if header.ground.is_none() {
                self.remove_hidden(&mut world, &mut present, sink)?;
            }
            (0..substeps).try_for_each(|_| world.step(header.dt / substeps as f32))?;
            for &(actor, id) in &present {
                motions[actor] = body_motion(&world.body(id)?);
                sink.moved(actor, &motions[actor])?;
            }
            sink.end_frame()?;
            if present.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// A piece as it is in the formed target.
    fn forward_body(&self, piece: usize, motion: &Motion) -> Body {
        let actor = &self.actors[piece];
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
    fn remove_hidden(
        &self,
        world: &mut World,
        present: &mut Vec<(usize, BodyId)>,
        sink: &mut dyn FrameSink,
    ) -> Result<(), Error> {
        let shrink = (1.0 / (self.timing.time_scale * self.timing.time_scale)) as f32;
        for (actor, id) in std::mem::take(present) {
            let centre = Vec3::from(world.body(id)?.center_of_mass()) * shrink;
            if self.scene.view.hides(centre, 1.01 * self.scene.bodies[self.order()[actor]].radius) {
                world.remove(id)?;
                sink.despawn(actor)?;
            } else {
                present.push((actor, id));
            }
        }
        Ok(())
    }
}
