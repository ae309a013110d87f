//! One forward simulation of a pour, until every piece sleeps.

use kuzure_core::frames::{Actor, FrameSink, Recording, StreamHeader, Surface, Track};
use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::BodyKind;
use kuzure_rigid::{Body, BodyRef, Settings, Solver, World};

use super::bin::Bin;
use super::emitter::Release;
use crate::error::Error;
use crate::playback::body_motion;
use crate::tuning::{
    GRAVITY, MAX_PILE_LOAD, PILE_DT, PILE_SURFACE, PILE_TIMEOUT, SETTLED_TOLERANCE,
};
use crate::view::Frustum;

/// A simulated pour. Its actors are the walls and then the pieces, and have no colours yet.
pub(super) struct Settled {
    pub recording: Recording,
    /// The first frame from which every piece stays in its place.
    pub frame: usize,
}

pub(super) struct Simulation<'a> {
    pub bin: Bin,
    /// Metres in a cell.
    pub cell_size: f32,
    pub frustum: Frustum,
    pub settings: &'a Settings,
    pub new_recording: fn() -> Recording,
}

impl Simulation<'_> {
    /// The height of release in metres: above the bin, and off screen.
    pub fn drop_height(&self) -> Result<f32, Error> {
        let (inside, eye) = (self.bin.inside(), self.frustum.eye);
        let (middle, half) =
            (inside.centre() * self.cell_size, inside.size() * (0.5 * self.cell_size));
        let top = self.frustum.normals[0];
        let nearest =
            top.dot(Vec3 { y: 0.0, ..middle } - eye) - top.abs().dot(Vec3 { y: 0.0, ..half });
        if top.y < 0.05 {
            return Err(Error::Invalid(
                "the camera sees all that is above the pile; tilt it down".into(),
            ));
        }
        Ok(((self.cell_size - nearest) / top.y).max(self.cell_size * (inside.max.y + 1.0)))
    }

    pub fn settle(&self, releases: &[Release], progress: &dyn Progress) -> Result<Settled, Error> {
        let header = StreamHeader {
            dt: PILE_DT,
            gravity: Vec3::new(0.0, -GRAVITY, 0.0),
            planar: self.bin.planar,
            ground: Some(Surface::default()),
        };
        let settings = self.settings.clone().gravity(header.gravity).ground(header.ground);
        let mut world =
            World::new(settings.planar(header.planar).solver(Solver::Soft).sleep(true))?;
        let mut recording = (self.new_recording)();
        recording.begin(&header)?;
        for wall in self.bin.walls() {
            let body = Body::cuboid(wall.size() * (0.5 * self.cell_size))
                .at(wall.centre() * self.cell_size);
            spawn(&mut world, &mut recording, body.kind(BodyKind::Static))?;
        }

        let (height, mut released) = (self.drop_height()?, 0);
        let steps =
            (self.bin.inside().max.y / (self.cell_size * MAX_PILE_LOAD)).sqrt().ceil() as usize;
        let limit = releases.last().map_or(0.0, |release| release.time) + PILE_TIMEOUT;
        loop {
            recording.end_frame()?;
            let moves = |body: BodyRef| body.kind() == BodyKind::Dynamic && !body.is_asleep();
            if released == releases.len() && !world.bodies().any(moves) {
                return Ok(Settled { frame: self.settled_frame(&recording), recording });
            }
            let now = recording.frame_count() as f32 * PILE_DT;
            if now > limit {
                return Err(Error::Unsolvable("the pile does not come to rest; try another seed"));
            }
            report_progress(progress, "pouring", released, releases.len())?;
            (0..steps).try_for_each(|_| world.step(PILE_DT / steps as f32))?;
            for (actor, body) in world.bodies().enumerate() {
                recording.moved(actor, &body_motion(&body))?;
            }
            for release in releases[released..].iter().take_while(|release| release.time <= now) {
                // The piece was released between two frames, and has yet to reach the drop height.
                let rise = release.speed * (PILE_DT - (now - release.time));
                let body =
                    release.body.clone().at(Vec3 { y: height + rise, ..release.ground_point });
                spawn(&mut world, &mut recording, body.velocity([0.0, -release.speed, 0.0]))?;
                released += 1;
            }
        }
    }

    fn settled_frame(&self, recording: &Recording) -> usize {
        let last = recording.frame_count() - 1;
        let arrival = |track: &Track| {
            let last_pose = track.at(last)?.pose;
            let elsewhere = |&frame: &usize| {
                track.at(frame).is_none_or(|now| {
                    let rotation =
                        2.0 * (now.pose.rotation * last_pose.rotation.inverse()).v.length();
                    rotation.max((now.pose.position - last_pose.position).length() / self.cell_size)
                        > SETTLED_TOLERANCE
                })
            };
            (0..last).rfind(elsewhere).map(|frame| frame + 1)
        };
        recording.tracks().iter().filter_map(arrival).max().unwrap_or(0)
    }
}

fn spawn(world: &mut World, recording: &mut Recording, body: Body) -> Result<(), Error> {
    let id =
        world.add(body.friction(PILE_SURFACE.friction).restitution(PILE_SURFACE.restitution))?;
    let body = world.body(id)?;
    let (shape, kind, mass) = (body.shape().clone(), body.kind(), body.mass());
    let actor =
        Actor { shape, kind, mass, surface: PILE_SURFACE, color: [0; 3], name: None, skin: None };
    Ok(recording.spawn(&actor, &body_motion(&body))?)
}
