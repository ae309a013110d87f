//! Recorded motion, to read or to render.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kuzure_core::frames::{FrameSink, Recording, StreamHeader};
use kuzure_core::progress::Progress;
use kuzure_render::{Options, OutputFiles};

use crate::machine::executor;
use crate::run::{actor, motion};
use crate::{BodyId, JobError, Outputs, World};

/// The poses of some bodies, frame by frame. Bodies are numbered from 0 in the order in which they appear.
///
/// ```
/// use kuzure::{Animation, Body, Outputs, World};
///
/// let mut world = World::default();
/// world.add(Body::sphere(0.5).at([0.0, 2.0, 0.0]))?;
/// let mut animation = Animation::new(&world, 1.0 / 60.0);
/// for _ in 0..30 {
///     world.step(1.0 / 60.0)?;
///     animation.capture(&world);
/// }
/// let gif = animation.encode("gif", &Outputs::default().size(64, 36), &())?;
/// assert!(gif.starts_with(b"GIF") && animation.frame_count() == 31);
/// # Ok::<(), kuzure::JobError>(())
/// ```
#[derive(Clone)]
pub struct Animation {
    recording: Arc<Recording>,
    options: Options,
    actors: BTreeMap<BodyId, usize>,
    file: Option<PathBuf>,
    threads: Option<usize>,
}

impl std::fmt::Debug for Animation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Animation").field("frames", &self.frame_count()).finish_non_exhaustive()
    }
}

impl Animation {
    /// Starts with a world as it is now. Frames are to be `dt` seconds apart.
    pub fn new(world: &World, dt: f32) -> Self {
        let (gravity, planar, ground) = (world.gravity().into(), world.is_planar(), world.ground());
        let mut recording = Recording::default();
        _ = recording.begin(&StreamHeader { dt, gravity, planar, ground });
        let mut animation = Self::of(recording, Options::default());
        animation.capture(world);
        animation
    }

    pub(crate) fn of(recording: Recording, options: Options) -> Self {
        Self {
            recording: Arc::new(recording),
            options,
            actors: BTreeMap::new(),
            file: None,
            threads: None,
        }
    }

    /// Reads a trajectory file. It holds no velocities or energies, so those are 0 in a `.csv` of it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, JobError> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let (recording, hints) = kuzure_files::trajectory::read(path).map_err(JobError::file)?;
        let options =
            hints.camera.into_iter().fold(Outputs::default(), Outputs::camera).look(&name);
        let options =
            options.map_err(|cause| JobError::file(kuzure_files::FileError::new(&name, cause)))?;
        let (ruin, is_printed, dolly) = (hints.ruin, hints.is_printed, hints.dolly);
        let options = Options { ruin, is_printed, dolly, ..options };
        Ok(Self { file: Some(path.into()), ..Self::of(recording, options) })
    }

    /// Adds a frame. A body keeps the shape that it first had; a [`Part`](crate::Part) can have a colour.
    pub fn capture(&mut self, world: &World) {
        // A recording refuses only an actor that is not in it.
        let recording = Arc::make_mut(&mut self.recording);
        self.actors.retain(|&id, &mut at| world.body(id).is_ok() || recording.despawn(at).is_err());
        for body in world.bodies() {
            let next = recording.tracks().len();
            _ = match *self.actors.entry(body.id()).or_insert(next) {
                new if new == next => recording.spawn(&actor(&body, new), &motion(&body)),
                known => recording.moved(known, &motion(&body)),
            };
        }
        _ = recording.end_frame();
    }

    /// The number of frames.
    pub fn frame_count(&self) -> usize {
        self.recording.frame_count()
    }

    /// Seconds between frames.
    pub fn dt(&self) -> f32 {
        self.recording.header().dt
    }

    /// The number of bodies that ever appear.
    pub fn body_count(&self) -> usize {
        self.recording.tracks().len()
    }

    /// A body's position in metres and its rotation `[x, y, z, w]`, if it is present in that frame.
    pub fn pose(&self, frame: usize, body: usize) -> Option<([f32; 3], [f32; 4])> {
        let pose = self.recording.tracks().get(body)?.at(frame)?.pose;
        (frame < self.frame_count()).then(|| (pose.position.into(), pose.rotation.into()))
    }

    /// A body's shape, and its colour in sRGB.
    pub fn body(&self, body: usize) -> Option<(&crate::Shape, [u8; 3])> {
        self.recording.tracks().get(body).map(|it| (&it.actor().shape, it.actor().color))
    }

    /// The threads that render it. The default is one a core, and the result is the same.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Writes the outputs. After an error none of them is left half written.
    pub fn save(&self, outputs: &Outputs, progress: &dyn Progress) -> Result<(), JobError> {
        let mut files =
            outputs.stage(OutputFiles::RECORDING, &self.options.title, self.file.as_deref())?;
        files.options = outputs.look_over(&self.options)?;
        files
            .write_recording(&self.recording, &executor(self.threads)?, progress)
            .map_err(JobError::new)
    }

    /// The bytes of a `png`, `gif`, `html` or `glb` file. `outputs` gives the look, and needs no path.
    pub fn encode(
        &self,
        format: &str,
        outputs: &Outputs,
        progress: &dyn Progress,
    ) -> Result<Vec<u8>, JobError> {
        let (options, executor) = (outputs.look_over(&self.options)?, executor(self.threads)?);
        kuzure_render::encode(&self.recording, &options, format, &executor, progress)
            .map_err(JobError::new)
    }

    /// The last frame as rows of sRGB pixels with straight alpha, from the top.
    pub fn pixels(&self, outputs: &Outputs) -> Result<Vec<[u8; 4]>, JobError> {
        kuzure_render::still(&self.recording, &outputs.look_over(&self.options)?)
            .map_err(JobError::new)
    }
}
