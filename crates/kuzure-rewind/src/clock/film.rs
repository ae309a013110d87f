//! Consecutive seconds of the clock as one stream of frames.

use std::time::Duration;

use kuzure_core::clock::now;
use kuzure_core::frames::{Actor, Dolly, FrameSink, Motion, Recording};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::{BodyKind, Shape};

use super::{Clock, ClockStyle, DAY, fields, floor, toss};
use crate::error::Error;
use crate::tuning::clock::{BLOCK_SURFACE, CLOCK_FPS, CLOCK_LEAD, DOLLY, FUTURE_FRAMES};

const FPS: i64 = CLOCK_FPS as i64;
const LEAD: i64 = CLOCK_LEAD as i64;

/// What was recorded of consecutive seconds.
pub struct Film {
    /// The times that are shown, such as `23:59:59`.
    pub times: Vec<String>,
    /// The frame that shows each.
    pub formed_frames: Vec<usize>,
    /// A box around the first time, in which nothing appears or vanishes.
    pub view: Aabb,
    /// The camera's travel, if it moves.
    pub dolly: Option<Dolly>,
    /// The mean time that a second took to solve.
    pub solve_time: Duration,
}

/// A layer while it is being recorded.
struct Playing {
    /// Seconds from the film's first time to its own.
    index: i64,
    motion: Recording,
    /// For each of its pieces, the actor in the film while it is present.
    actors: Vec<Option<usize>>,
    /// The film's last frame that has it.
    last_frame: i64,
}

impl Clock {
    /// Records `count` seconds, from the moment when the second `first` of the day is formed.
    /// `walls` is the colour of the floors and walls.
    pub fn film(
        &mut self,
        [first, count]: [u32; 2],
        walls: [u8; 3],
        recording: &mut Recording,
        progress: &dyn Progress,
    ) -> Result<Film, Error> {
        let second = |index: i64| (i64::from(first) + index).rem_euclid(DAY.into()) as u32;
        let (end, has_floor) = (i64::from(count), self.style == ClockStyle::Floor);
        // On a floor, the seconds on either side of the film's own are in the picture too.
        let indices = if has_floor { -1..end + LEAD } else { 0..end };
        let (mut waiting, mut playing) = (indices.clone().peekable(), Vec::new());
        let mut solve_time = Duration::ZERO;
        for frame in 0..=end * FPS {
            report_progress(progress, "rewinding", (frame / FPS) as usize, count as usize)?;
            while let Some(index) = waiting.next_if(|index| (index - LEAD) * FPS <= frame) {
                // The first time's blocks stay, so that none vanishes in the film's `view`.
                let future = match (has_floor, index) {
                    (false, _) => LEAD * FPS,
                    (true, 0) => end * FPS,
                    (true, _) => FUTURE_FRAMES as i64,
                };
                let start = now();
                let motion = self.solve_layer(second(index), future as usize)?;
                solve_time += now() - start;
                let actors = vec![None; motion.tracks().len()];
                playing.push(Playing { index, motion, actors, last_frame: index * FPS + future });
            }
            if frame == 0 {
                recording.begin(playing[0].motion.header())?;
            }
            for layer in &mut playing {
                layer.record(frame, has_floor, recording)?;
            }
            if has_floor && frame == 0 {
                indices.clone().try_for_each(|index| record_tray(index, walls, recording))?;
            }
            playing.retain(|layer| frame <= layer.last_frame);
            recording.end_frame()?;
        }
        let text = |index| fields(second(index)).map(|field| format!("{field:02}")).join(":");
        Ok(Film {
            times: (0..end).map(text).collect(),
            formed_frames: (0..end).map(|index| (index * FPS) as usize).collect(),
            view: if has_floor { self.bounds() } else { toss::visible(self.bounds()) },
            dolly: has_floor.then_some(DOLLY),
            solve_time: solve_time / indices.count() as u32,
        })
    }
}

/// Where a layer of the floor clock is.
fn place(index: i64) -> Vec3 {
    Vec3::new(0.0, 0.0, -DOLLY.speed * index as f32)
}

impl Playing {
    fn record(
        &mut self,
        frame: i64,
        has_floor: bool,
        recording: &mut Recording,
    ) -> Result<(), Error> {
        let mut own = (frame + (LEAD - self.index) * FPS) as usize;
        let mut offset = Vec3::ZERO;
        if has_floor {
            (own, offset) = (own.min(self.motion.frame_count() - 1), place(self.index));
        }
        for (track, actor) in self.motion.tracks().iter().zip(&mut self.actors) {
            let mut motion = track.at(own).filter(|_| frame <= self.last_frame);
            motion.iter_mut().for_each(|motion| motion.pose.position += offset);
            recording.set_motion(actor, motion, || track.actor().clone())?;
        }
        Ok(())
    }
}

fn record_tray(index: i64, color: [u8; 3], recording: &mut Recording) -> std::io::Result<()> {
    for (slab, name) in floor::tray().into_iter().zip(["floor", "wall", "wall"]) {
        let actor = Actor {
            shape: Shape::cuboid(slab.size() * 0.5),
            kind: BodyKind::Static,
            mass: 0.0,
            surface: BLOCK_SURFACE,
            color,
            name: Some(name.into()),
            skin: None,
        };
        let pose = Pose { position: slab.centre() + place(index), ..Pose::IDENTITY };
        let (velocity, angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        recording.spawn(&actor, &Motion { pose, velocity, angular_velocity, energy: 0.0 })?;
    }
    Ok(())
}
