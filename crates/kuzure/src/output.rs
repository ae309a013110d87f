//! The files that a job writes.

use std::path::{Path, PathBuf};

use kuzure_core::executor::Executor;
use kuzure_core::frames::Recording;
use kuzure_core::progress::Progress;
use kuzure_files::model::StagedModels;
use kuzure_files::staged::{Offer, OutputKind};
use kuzure_render::{Floor, Options, OutputFiles};

use crate::{JobError, Scene};

/// The files that a job writes, and how its pictures look.
///
/// | A path that ends in | Gets |
/// |---|---|
/// | `.png` | the last frame |
/// | `.gif`, `.mp4`, `.mov`, `.webm` | an animation; a video needs `ffmpeg` on the path |
/// | `.html` | a player that works offline |
/// | `.glb` | glTF 2.0 |
/// | `.json` | the trajectory |
/// | `.csv` | the time, pose, velocity and energy of each body |
/// | `/` | numbered PNG frames with a flip book |
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Outputs {
    paths: Vec<PathBuf>,
    /// Whether the job has taken the paths of voxel models out.
    has_models: bool,
    look: Options,
    camera: Option<String>,
    camera_to: Option<String>,
    // An animation keeps its own value of each of these that is not given.
    background: Option<[u8; 3]>,
    floor: Option<Floor>,
    shadow: Option<f32>,
    speed: Option<f64>,
    shutter: Option<f32>,
}

impl Outputs {
    /// Adds an output, whose ending chooses its format.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// The size of pictures in pixels. The default is 640 by 360.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.look.size = [width, height];
        self
    }

    /// Frames a second in animations. The default is 30. Trajectories always hold every step.
    pub fn fps(mut self, fps: f64) -> Self {
        self.look.fps = fps;
        self
    }

    /// Where to look from: `auto`, `front`, `back`, `left`, `right`, `top`, `iso`, `low`, `high`,
    /// `AZIMUTH,ELEVATION[,ZOOM]`, or an eye and a target as `X,Y,Z:X,Y,Z[:FOV]`. Angles here are
    /// in degrees.
    pub fn camera(self, camera: impl Into<String>) -> Self {
        Self { camera: Some(camera.into()), ..self }
    }

    /// A view, in the words of [`camera`](Self::camera), that the camera eases to by the last frame.
    pub fn camera_to(self, camera: impl Into<String>) -> Self {
        Self { camera_to: Some(camera.into()), ..self }
    }

    /// The colour of the backdrop, in sRGB. The floor follows it, and loses its grid.
    pub fn background(self, color: [u8; 3]) -> Self {
        Self { background: Some(color), ..self }
    }

    /// The colour of the floor in sRGB, or `None` not to draw it. It still collides.
    pub fn floor(self, color: Option<[u8; 3]>) -> Self {
        Self { floor: Some(color.map_or(Floor::Hidden, Floor::Color)), ..self }
    }

    /// How dark shadows are, from 0 to the default of 1.
    pub fn shadow(self, darkness: f32) -> Self {
        Self { shadow: Some(darkness), ..self }
    }

    /// How fast time passes in pictures and animations: 0.25 is slow motion.
    pub fn speed(self, factor: f64) -> Self {
        Self { speed: Some(factor), ..self }
    }

    /// Motion blur: the degrees of each frame's 360 for which the shutter is open. Film uses 180.
    pub fn shutter(self, degrees: f32) -> Self {
        Self { shutter: Some(degrees), ..self }
    }

    /// Leaves out the backdrop, and keeps only the shadows of the ground.
    pub fn transparent(mut self, transparent: bool) -> Self {
        self.look.transparent = transparent;
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Finds, before any work, every reason why an output could not be written.
    pub(crate) fn prepare(&self, scene: &Scene) -> Result<Pending, JobError> {
        self.prepare_for(&scene.name, scene.file())
    }

    /// The same for a subject of any kind, which may have come from files.
    pub(crate) fn prepare_for<'a>(
        &self,
        name: &str,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Pending, JobError> {
        let files = self.stage(OutputFiles::RECORDING, name, inputs)?;
        Ok(Pending { look: files.options.clone(), files })
    }

    pub(crate) fn stage<'a>(
        &self,
        kinds: &'static [OutputKind],
        name: &str,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<OutputFiles, JobError> {
        let offer = Offer { kinds, has_models: self.has_models };
        let files = OutputFiles::new(&self.paths, &Vec::from_iter(inputs), offer, self.look(name)?);
        files.map_err(JobError::new)
    }

    /// These outputs' look over an animation's `own`, which stays where they say nothing.
    pub(crate) fn look_over(&self, own: &Options) -> Result<Options, JobError> {
        let Options { size, fps, transparent, .. } = self.look;
        let mut look = Options { size, fps, transparent, ..own.clone() };
        if let Some(camera) = &self.camera {
            (look.camera, look.hold) = (camera.parse().map_err(JobError::new)?, None);
        }
        if let Some(camera) = &self.camera_to {
            look.camera_to = Some(camera.parse().map_err(JobError::new)?);
        }
        look.backdrop.background = self.background.or(own.backdrop.background);
        look.backdrop.floor = self.floor.unwrap_or(own.backdrop.floor);
        look.backdrop.shadow = self.shadow.unwrap_or(own.backdrop.shadow);
        look.speed = self.speed.unwrap_or(own.speed);
        look.shutter = self.shutter.unwrap_or(own.shutter);
        look.check().map_err(JobError::new)?;
        Ok(look)
    }

    /// The options of the pictures of a subject.
    pub(crate) fn look(&self, name: &str) -> Result<Options, JobError> {
        let title = Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into();
        self.look_over(&Options { title, ..Options::default() })
    }
}

/// The staged outputs of a job that makes a recording.
pub(crate) struct Pending {
    files: OutputFiles,
    pub look: Options,
}

impl Pending {
    pub fn write(
        mut self,
        recording: &Recording,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), JobError> {
        self.files.options = self.look;
        self.files.write_recording(recording, executor, progress).map_err(JobError::new)
    }
}

/// The staged `.vox` and `.schem` outputs of a job.
pub(crate) struct Remains(StagedModels);

impl Remains {
    pub fn take(outputs: &mut Outputs, model: &crate::Model) -> Result<Self, JobError> {
        let inputs = Vec::from_iter(model.inputs());
        outputs.has_models = true;
        StagedModels::extract(&mut outputs.paths, &inputs).map(Self).map_err(JobError::new)
    }

    pub fn draft(&self, model: impl FnOnce() -> kuzure_voxel::Model) -> Result<(), JobError> {
        self.0.write(model).map_err(JobError::new)
    }

    pub fn commit(self) -> Result<(), JobError> {
        self.0.commit().map_err(JobError::new)
    }
}
