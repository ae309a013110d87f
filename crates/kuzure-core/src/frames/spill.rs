//! The part of a long recording that is on disk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Motion;
use crate::math::Pose;

/// An actor's state from a frame on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Keyframe {
    pub frame: u32,
    pub motion: Motion,
}

/// A keyframe as it is stored in the file.
type Words = [u32; 15];

impl Keyframe {
    /// The state in a frame, from keyframes in ascending order.
    pub fn find(keys: &[Self], frame: usize) -> Option<Motion> {
        keys[..keys.partition_point(|key| key.frame as usize <= frame)].last().map(|key| key.motion)
    }

    fn pack(&self) -> Words {
        let Motion { pose, velocity: v, angular_velocity: w, energy } = self.motion;
        let (at, q) = (pose.position, pose.rotation);
        let floats =
            [0.0, at.x, at.y, at.z, q.v.x, q.v.y, q.v.z, q.w, v.x, v.y, v.z, w.x, w.y, w.z, energy];
        let mut words = floats.map(f32::to_bits);
        words[0] = self.frame;
        words
    }

    fn unpack(words: &Words) -> Self {
        let [_, x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz, energy] =
            words.map(f32::from_bits);
        let pose = Pose { position: [x, y, z].into(), rotation: [qx, qy, qz, qw].into() };
        let (velocity, angular_velocity) = ([vx, vy, vz].into(), [wx, wy, wz].into());
        Self { frame: words[0], motion: Motion { pose, velocity, angular_velocity, energy } }
    }
}

/// A file that all the tracks of a recording share. It is made when it is first needed.
#[derive(Debug)]
pub(super) struct SpillFile {
    pub capacity: usize,
    open: fn() -> io::Result<File>,
    file: Mutex<Option<File>>,
    /// The first read error, which [`Track::at`](super::Track::at) cannot return.
    read_error: OnceLock<String>,
}

impl SpillFile {
    pub fn new(capacity: usize, open: fn() -> io::Result<File>) -> Self {
        Self { capacity, open, file: Mutex::default(), read_error: OnceLock::new() }
    }

    pub fn check(&self) -> io::Result<()> {
        self.read_error.get().map_or(Ok(()), |cause| Err(io::Error::other(cause.clone())))
    }

    fn with_file<T>(&self, action: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let opened = file.take().map_or_else(self.open, Ok);
        opened.and_then(|opened| action(file.insert(opened))).map_err(|error| {
            let folder = std::env::temp_dir();
            let place = format!("the temporary folder {}", folder.display());
            io::Error::other(format!("cannot keep the recording in {place}: {error}"))
        })
    }
}

/// Keyframes that are contiguous in the file.
#[derive(Clone, Copy, Debug)]
struct Chunk {
    first_frame: u32,
    count: u32,
    offset: u64,
}

/// One track's keyframes in the spill file.
#[derive(Debug)]
pub(super) struct SpilledKeys {
    spill: Arc<SpillFile>,
    chunks: Vec<Chunk>,
    /// The index of the chunk that was read last, and its keyframes.
    cached: Mutex<(Option<usize>, Vec<Keyframe>)>,
}

impl Clone for SpilledKeys {
    fn clone(&self) -> Self {
        Self { chunks: self.chunks.clone(), ..Self::new_in(&self.spill) }
    }
}

impl SpilledKeys {
    pub fn new_in(spill: &Arc<SpillFile>) -> Self {
        Self { spill: spill.clone(), chunks: Vec::new(), cached: Mutex::default() }
    }

    /// Adds at least one key.
    pub fn push(&mut self, keys: &[Keyframe]) -> io::Result<()> {
        let words: Vec<Words> = keys.iter().map(Keyframe::pack).collect();
        let offset = self.spill.with_file(|file| {
            let end = file.seek(SeekFrom::End(0))?;
            file.write_all(bytemuck::cast_slice(&words)).map(|()| end)
        })?;
        self.chunks.push(Chunk { first_frame: keys[0].frame, count: keys.len() as u32, offset });
        Ok(())
    }

    pub fn at(&self, frame: usize) -> Option<Motion> {
        let index = self.chunks.partition_point(|chunk| chunk.first_frame as usize <= frame);
        let index = index.checked_sub(1)?;
        let mut cached = self.cached.lock().unwrap_or_else(PoisonError::into_inner);
        if cached.0 != Some(index) {
            let store_error = |error: io::Error| self.spill.read_error.set(error.to_string());
            *cached = (Some(index), self.read(self.chunks[index]).map_err(store_error).ok()?);
        }
        Keyframe::find(&cached.1, frame)
    }

    fn read(&self, chunk: Chunk) -> io::Result<Vec<Keyframe>> {
        let mut words = vec![Words::default(); chunk.count as usize];
        self.spill.with_file(|file| {
            file.seek(SeekFrom::Start(chunk.offset))?;
            file.read_exact(bytemuck::cast_slice_mut(&mut words))
        })?;
        Ok(words.iter().map(Keyframe::unpack).collect())
    }
}
