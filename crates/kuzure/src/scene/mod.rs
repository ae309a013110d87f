//! Scenes: from files, from code and from voxel models.

mod ball;
mod built_in;
mod model;
mod options;
mod world;

use std::path::{Path, PathBuf};

use kuzure_core::progress::Progress;
use kuzure_files::scene::SceneSpec;
use kuzure_files::{FileError, words};

use crate::{JobError, Model, ModelOptions};
pub(crate) use built_in::castle;
pub use model::ModelReport;
pub use options::SceneOptions;

/// Bodies and settings, from which to make a [`World`](crate::World).
///
/// ```
/// use kuzure::{Scene, SceneOptions, Settings};
///
/// let options = SceneOptions::default().pieces(3).set("bodies.2.velocity", "[1, 0, 0]");
/// let scene = Scene::built_in("tower", &options, &())?;
/// let (mut world, bodies) = scene.world(Settings::default())?;
/// world.step(scene.dt())?;
/// assert!(world.body(bodies[2])?.velocity()[0] > 0.0);
/// # Ok::<(), kuzure::JobError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) spec: SceneSpec,
    pub(crate) name: String,
    file: Option<PathBuf>,
    model: Option<ModelReport>,
    notes: Vec<String>,
}

impl Scene {
    /// Opens a scene file or a voxel model. Where there is no such file, `input` may be the name
    /// of a built-in scene.
    pub fn open(
        input: impl AsRef<Path>,
        options: &SceneOptions,
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        let path = input.as_ref();
        let name = path.to_string_lossy();
        let bare_word = path.extension().is_none() && path.file_name() == Some(path.as_os_str());
        if bare_word && !path.is_file() {
            return Self::built_in(&name, options, progress);
        }
        let bytes = kuzure_files::read(path).map_err(JobError::file)?;
        Ok(Self { file: Some(path.into()), ..Self::parse(&name, &bytes, options, progress)? })
    }

    /// Reads the bytes of a TOML or JSON scene, or of a voxel [`Model`]. Errors carry the `name`.
    pub fn parse(
        name: &str,
        bytes: &[u8],
        options: &SceneOptions,
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        options.check()?;
        let draft = if kuzure_files::model::is_model(name, bytes) {
            let model = Model::parse(name, bytes, &ModelOptions::default())?;
            Draft { notes: model.notes().into(), ..model::bricks(&model.inner, options, progress)? }
        } else {
            SceneSpec::parse(name, bytes).map_err(JobError::file)?.into()
        };
        Self::finish(name, draft, options)
    }

    /// Makes one of the scenes that [`Scene::catalogue`] lists.
    pub fn built_in(
        name: &str,
        options: &SceneOptions,
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        options.check()?;
        let Some(entry) = built_in::ALL.iter().find(|entry| words::same(name, entry.name)) else {
            let advice = words::advice(name, &built_in::ALL.map(|entry| entry.name));
            let cause = format!("there is no such file or built-in scene; {advice}");
            return Err(JobError::file(FileError::new(name, cause)));
        };
        Self::finish(entry.name, entry.make(options, progress)?, options)
    }

    /// The name of each built-in scene, and a line about it.
    pub fn catalogue() -> impl Iterator<Item = (&'static str, &'static str)> {
        built_in::ALL.iter().map(|entry| (entry.name, entry.about))
    }

    /// Applies the overrides and throws the ball.
    fn finish(name: &str, draft: Draft, options: &SceneOptions) -> Result<Self, JobError> {
        let Draft { mut spec, model, counted, mut notes } = draft;
        if options.pieces.is_some() && !counted {
            notes.push(format!("{name} lists its own bodies, so the number of pieces is ignored"));
        }
        if options.voxel_size.is_some() && model.is_none() {
            notes.push(format!("{name} has no voxels, so the voxel size is ignored"));
        }

        // A type decides which keys there are, so it goes first. The ball is aimed by the scene
        // as it is after the overrides, and only then can it be changed itself.
        let mut overrides: Vec<_> = options.overrides.iter().collect();
        overrides.sort_by_key(|(key, _)| !words::same(key, "solver.type"));
        let of_ball = |key: &str| options.ball && key.split('.').nth(1) == Some(ball::NAME);
        let apply = |spec: &mut SceneSpec, ball: bool| {
            let mut chosen = overrides.iter().filter(|(key, _)| of_ball(key) == ball);
            chosen.try_for_each(|(key, value)| spec.set(key, value)).map_err(JobError::file)
        };
        apply(&mut spec, false)?;
        let mut scene = Self { spec, name: name.into(), file: None, model, notes };
        if options.ball {
            let ball = ball::aimed_at(&scene, options.seed)?;
            scene.spec.bodies.push(ball);
            apply(&mut scene.spec, true)?;
        }
        Ok(scene)
    }

    /// The file that it came from, if any. No output may replace that.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The length of a step, in seconds.
    pub fn dt(&self) -> f32 {
        self.spec.dt
    }

    /// How the bricks were made, if the scene came from voxels.
    pub fn model(&self) -> Option<&ModelReport> {
        self.model.as_ref()
    }

    /// What a user should be told, such as an option that had no effect.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// A scene before its overrides and its ball.
struct Draft {
    spec: SceneSpec,
    model: Option<ModelReport>,
    /// Whether the number of pieces had a say in it.
    counted: bool,
    notes: Vec<String>,
}

impl From<SceneSpec> for Draft {
    fn from(spec: SceneSpec) -> Self {
        Self { spec, model: None, counted: false, notes: Vec::new() }
    }
}
