//! A stored stream, with random access to its frames.

use std::fs::File;
use std::io;
use std::sync::Arc;

use super::spill::{Keyframe, SpillFile, SpilledKeys};
use super::{Actor, FrameSink, Motion, StreamHeader};
use crate::math::{Pose, Vec3};

/// A whole stream. By default it is all in memory.
#[derive(Clone, Debug)]
pub struct Recording {
    header: StreamHeader,
    tracks: Vec<Track>,
    frames: usize,
    /// Keyframes added since the last spill to disk.
    unspilled: usize,
    spill: Option<Arc<SpillFile>>,
}

/// The keyframes of one actor in a [`Recording`].
#[derive(Clone, Debug)]
pub struct Track {
    actor: Actor,
    /// The keyframes in memory, in ascending order.
    keys: Vec<Keyframe>,
    /// The earlier keyframes, which are on disk.
    earlier: Option<Box<SpilledKeys>>,
    despawned_at: Option<usize>,
}

impl Default for Recording {
    fn default() -> Self {
        let header =
            StreamHeader { dt: 1.0 / 60.0, gravity: Vec3::ZERO, planar: false, ground: None };
        Self { header, tracks: Vec::new(), frames: 0, unspilled: 0, spill: None }
    }
}

impl Recording {
    /// A recording that spills to a file after every `capacity` keyframes. `open` creates the file.
    pub fn spilling(capacity: usize, open: fn() -> io::Result<File>) -> Self {
        Self { spill: Some(Arc::new(SpillFile::new(capacity, open))), ..Self::default() }
    }

    /// Fails if any read from the spill file has failed.
    pub fn check(&self) -> io::Result<()> {
        self.spill.as_ref().map_or(Ok(()), |spill| spill.check())
    }

    /// The settings of the whole recording.
    pub fn header(&self) -> &StreamHeader {
        &self.header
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
        self.frames.saturating_sub(1) as f64 * f64::from(self.header.dt)
    }

    /// A copy with only the first `actors` actors.
    pub fn truncated(&self, actors: usize) -> Self {
        let tracks = self.tracks.iter().take(actors).cloned().collect();
        Self { header: self.header.clone(), tracks, spill: self.spill.clone(), ..*self }
    }

    /// Sorts the tracks of a finished recording by `ranks`, which has a number for each.
    pub fn reorder(&mut self, ranks: &[usize]) {
        let mut ranked: Vec<_> = ranks.iter().zip(self.tracks.drain(..)).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        self.tracks.extend(ranked.into_iter().map(|(_, track)| track));
    }

    /// Spawns, moves or despawns an actor, so that it has `motion` in this frame. `index` holds its
    /// index while it is present. `actor` is called when it spawns.
    pub fn set_motion(
        &mut self,
        index: &mut Option<usize>,
        motion: Option<Motion>,
        actor: impl FnOnce() -> Actor,
    ) -> io::Result<()> {
        match (*index, motion) {
            (Some(index), Some(motion)) => self.moved(index, &motion),
            (None, Some(motion)) => {
                *index = Some(self.tracks.len());
                self.spawn(&actor(), &motion)
            }
            (_, None) => index.take().map_or(Ok(()), |index| self.despawn(index)),
        }
    }

    fn track(&mut self, actor: usize) -> io::Result<&mut Track> {
        let absent = || io::Error::other(format!("actor {actor} is not in the recording"));
        self.tracks.get_mut(actor).filter(|track| track.despawned_at.is_none()).ok_or_else(absent)
    }
}

impl Track {
    /// The constant properties of the actor.
    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// The actor's state in a frame, if it is present then.
    pub fn at(&self, frame: usize) -> Option<Motion> {
        if self.despawned_at.is_some_and(|gone| frame >= gone) {
            return None;
        }
        Keyframe::find(&self.keys, frame).or_else(|| self.earlier.as_ref()?.at(frame))
    }

    /// The actor's pose at a fractional frame, interpolated.
    pub fn pose_at(&self, frame: f64) -> Option<Pose> {
        // A time that is a whole frame but for rounding must not fall into the frame before.
        let whole = (frame + 1e-3).floor();
        let (before, fraction) = (self.at(whole as usize)?.pose, (frame - whole) as f32);
        Some(match self.at(whole as usize + 1) {
            Some(Motion { pose: after, .. }) if fraction > 1e-3 && after != before => Pose {
                position: before.position + (after.position - before.position) * fraction,
                rotation: before.rotation.nlerp(after.rotation, fraction),
            },
            _ => before,
        })
    }
}

impl FrameSink for Recording {
    fn begin(&mut self, header: &StreamHeader) -> io::Result<()> {
        *self = Self { header: header.clone(), spill: self.spill.take(), ..Self::default() };
        Ok(())
    }

    fn spawn(&mut self, actor: &Actor, motion: &Motion) -> io::Result<()> {
        let keys = vec![Keyframe { frame: self.frames as u32, motion: *motion }];
        self.tracks.push(Track { actor: actor.clone(), keys, earlier: None, despawned_at: None });
        Ok(())
    }

    fn despawn(&mut self, actor: usize) -> io::Result<()> {
        self.track(actor)?.despawned_at = Some(self.frames);
        Ok(())
    }

    fn moved(&mut self, actor: usize, motion: &Motion) -> io::Result<()> {
        let frame = self.frames as u32;
        let keys = &mut self.track(actor)?.keys;
        if keys.last().is_none_or(|last| last.motion != *motion) {
            keys.push(Keyframe { frame, motion: *motion });
            self.unspilled += 1;
        }
        Ok(())
    }

    fn end_frame(&mut self) -> io::Result<()> {
        self.frames += 1;
        let Some(spill) = self.spill.as_ref().filter(|spill| self.unspilled >= spill.capacity)
        else {
            return Ok(());
        };
        self.unspilled = 0;
        // A track with few keyframes is not worth a disk access.
        for track in self.tracks.iter_mut().filter(|track| track.keys.len() > 16) {
            let earlier = track.earlier.get_or_insert_with(|| Box::new(SpilledKeys::new_in(spill)));
            let newest = track.keys.len() - 1;
            earlier.push(&track.keys[..newest])?;
            track.keys = vec![track.keys[newest]];
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frames::Surface;
    use crate::shape::{BodyKind, Shape};

    fn record(mut recording: Recording) -> io::Result<Recording> {
        let motion = |x: usize| Motion {
            pose: Pose { position: Vec3::new(x as f32, 1.0, 2.0), ..Pose::IDENTITY },
            velocity: Vec3::new(3.0, 4.0, 5.0),
            angular_velocity: Vec3::new(6.0, 7.0, 8.0),
            energy: 9.0,
        };
        let (shape, kind, surface) = (Shape::sphere(1.0), BodyKind::Dynamic, Surface::default());
        let actor =
            Actor { shape, kind, mass: 1.0, surface, color: [0; 3], name: None, skin: None };
        for frame in 0..500 {
            // Actor n comes in frame n, and then moves in every (n + 1)th frame.
            for index in 0..frame.min(9) {
                recording.moved(index, &motion(frame / (index + 1)))?;
            }
            if frame < 9 {
                recording.spawn(&actor, &motion(0))?;
            }
            recording.end_frame()?;
        }
        Ok(recording)
    }

    #[test]
    fn a_spilled_recording_reads_as_one_in_memory() {
        let plain = record(Recording::default()).unwrap();
        let spilled = record(Recording::spilling(100, tempfile::tempfile)).unwrap();
        assert!(spilled.tracks.iter().all(|track| track.keys.len() < 60));
        for frame in (0..502).chain((0..502).map(|frame| frame * 37 % 502)) {
            for (plain, spilled) in plain.tracks().iter().zip(spilled.tracks()) {
                assert_eq!(plain.at(frame), spilled.at(frame), "frame {frame}");
            }
        }
        spilled.check().unwrap();
    }

    #[test]
    fn a_disk_that_fails_is_an_error() {
        let full = record(Recording::spilling(100, || Err(io::ErrorKind::StorageFull.into())));
        assert!(full.unwrap_err().to_string().contains("temporary folder"));

        let write_only = || File::create(tempfile::NamedTempFile::new()?.path());
        let unreadable = record(Recording::spilling(100, write_only)).unwrap();
        assert!(unreadable.tracks()[0].at(5).is_none() && unreadable.check().is_err());
    }
}
