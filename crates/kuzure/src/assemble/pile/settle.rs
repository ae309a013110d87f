//! One forward simulation of a pour, until all is still.

use kuzure_core::frames::{Actor, FrameSink, Recording, StreamHeader, Surface, Track};
use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_render::View;

use super::bin::Bin;
use super::rain::Drop;
use crate::run::motion;
use crate::{Body, BodyKind, BodyRef, JobError, Settings, Solver, World};

pub(super) const DT: f32 = 1.0 / 60.0;
pub(super) const GRAVITY: f32 = 9.8;

/// Slippery, so that pieces pack closely, and dull, so that they stay in the bin.
const SURFACE: Surface = Surface::new(0.2, 0.0);

/// A piece is in its place when it is this near to where it ends, in cells or radians.
const STILL: f32 = 0.008;

/// The height in cells, over the metres in a cell, at which the lowest pieces sink a seventh into
/// each other. A higher pile is stepped more often, which stiffens its contacts.
const BURDEN: f32 = 130.0;

/// Seconds after the last drop in which the pile must have fallen asleep.
const PATIENCE: f32 = 30.0;

/// A simulated pour. Its actors are the walls and then the pieces, and have no colours yet.
pub(super) struct Settled {
    pub recording: Recording,
    /// The first frame from which every piece stays in its place.
    pub formed_frame: usize,
}

pub(super) struct Pour<'a> {
    pub bin: Bin,
    /// Metres in a cell.
    pub cell: f32,
    pub view: View,
    pub settings: &'a Settings,
}

impl Pour<'_> {
    /// The height from which pieces are let go: over the bin, and out of sight.
    pub fn height(&self) -> Result<f32, JobError> {
        let (inside, eye) = (self.bin.inside(), Vec3::from(self.view.eye()));
        let (middle, half) = (inside.centre() * self.cell, inside.size() * (0.5 * self.cell));
        let top = self.view.sides()[0];
        let nearest =
            top.dot(Vec3 { y: 0.0, ..middle } - eye) - top.abs().dot(Vec3 { y: 0.0, ..half });
        if top.y < 0.05 {
            return Err(JobError::new("the camera sees all that is above the pile; tilt it down"));
        }
        Ok(((self.cell - nearest) / top.y).max(self.cell * (inside.max.y + 1.0)))
    }

    pub fn settle(&self, drops: &[Drop], progress: &dyn Progress) -> Result<Settled, JobError> {
        let stage = StreamHeader {
            dt: DT,
            gravity: Vec3::new(0.0, -GRAVITY, 0.0),
            planar: self.bin.planar,
            ground: Some(Surface::default()),
        };
        let settings = self.settings.clone().gravity(stage.gravity).ground(stage.ground);
        let mut world = World::new(settings.planar(stage.planar).solver(Solver::Soft).sleep(true))?;
        let mut recording = kuzure_files::recording();
        recording.begin(&stage).map_err(JobError::new)?;
        for wall in self.bin.walls() {
            let body = Body::cuboid(wall.size() * (0.5 * self.cell)).at(wall.centre() * self.cell);
            spawn(&mut world, &mut recording, body.kind(BodyKind::Static))?;
        }

        let (height, mut dropped) = (self.height()?, 0);
        let steps = (self.bin.inside().max.y / (self.cell * BURDEN)).sqrt().ceil() as usize;
        let limit = drops.last().map_or(0.0, |drop| drop.time) + PATIENCE;
        loop {
            recording.end_frame().map_err(JobError::new)?;
            let moves = |body: BodyRef| body.kind() == BodyKind::Dynamic && !body.is_asleep();
            if dropped == drops.len() && !world.bodies().any(moves) {
                return Ok(Settled { formed_frame: self.formed_frame(&recording), recording });
            }
            let now = recording.frame_count() as f32 * DT;
            if now > limit {
                return Err(JobError::new("the pile does not come to rest; try another seed"));
            }
            report_progress(progress, "pouring", dropped, drops.len())
                .map_err(JobError::cancelled)?;
            (0..steps).try_for_each(|_| world.step(DT / steps as f32))?;
            for (actor, body) in world.bodies().enumerate() {
                recording.moved(actor, &motion(&body)).map_err(JobError::new)?;
            }
            for drop in drops[dropped..].iter().take_while(|drop| drop.time <= now) {
                // It was let go between two frames, and has yet to reach the height.
                let rise = drop.speed * (DT - (now - drop.time));
                let body = drop.body.clone().at(Vec3 { y: height + rise, ..drop.foot });
                spawn(&mut world, &mut recording, body.velocity([0.0, -drop.speed, 0.0]))?;
                dropped += 1;
            }
        }
    }

    fn formed_frame(&self, recording: &Recording) -> usize {
        let last = recording.frame_count() - 1;
        let arrival = |track: &Track| {
            let place = track.at(last)?.pose;
            let elsewhere = |&frame: &usize| {
                track.at(frame).is_none_or(|now| {
                    let turn = 2.0 * (now.pose.rotation * place.rotation.inverse()).v.length();
                    turn.max((now.pose.position - place.position).length() / self.cell) > STILL
                })
            };
            (0..last).rfind(elsewhere).map(|frame| frame + 1)
        };
        recording.tracks().iter().filter_map(arrival).max().unwrap_or(0)
    }
}

fn spawn(world: &mut World, recording: &mut Recording, body: Body) -> Result<(), JobError> {
    let id = world.add(body.friction(SURFACE.friction).restitution(SURFACE.restitution))?;
    let body = world.body(id)?;
    let (shape, kind, mass) = (body.shape().clone(), body.kind(), body.mass());
    let actor = Actor { shape, kind, mass, surface: SURFACE, color: [0; 3], name: None };
    recording.spawn(&actor, &motion(&body)).map_err(JobError::new)
}
