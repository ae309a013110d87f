//! Scenes: from files, from code and from voxel models.

mod options;

use std::path::{Path, PathBuf};

use kuzure_core::progress::Progress;
use kuzure_files::scene::SceneSpec;
use kuzure_scenes::ball;
use kuzure_scenes::built_in;
use kuzure_scenes::scene::{BaseScene, build_world};

use crate::{BodyId, JobError, Model, ModelOptions, Settings, World};
pub use kuzure_scenes::scene::ModelReport;
pub use options::SceneOptions;

/// Bodies and settings, from which to make a [`World`].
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
        let is_bare_name = path.extension().is_none() && path.file_name() == Some(path.as_os_str());
        if is_bare_name && !path.is_file() {
            return Self::built_in(&name, options, progress);
        }
        let bytes = kuzure_files::read(path).map_err(JobError::file)?;
        Ok(Self {
            file: Some(path.into()),
            ..Self::read(&name, &bytes, Some(path), options, progress)?
        })
    }

    /// Reads the bytes of a TOML or JSON scene, or of a voxel [`Model`]. Errors carry the `name`.
    pub fn parse(
        name: &str,
        bytes: &[u8],
        options: &SceneOptions,
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        Self::read(name, bytes, None, options, progress)
    }

    fn read(
        name: &str,
        bytes: &[u8],
        path: Option<&Path>,
        options: &SceneOptions,
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        options.build.validate().map_err(JobError::new)?;
        #[cfg(feature = "unfall")]
        if options.build.voxel_size.is_none()
            && let Some(mesh) = crate::mesh::find(name, bytes, path)?
        {
            let (base, notes) =
                crate::mesh::as_shards(mesh, &options.build, options.ball, progress)?;
            return Self::finish(name, base, &notes, options);
        }
        if Model::takes(name, bytes) {
            let model = Model::read(name, bytes, path, &ModelOptions::default())?;
            let base = BaseScene::from_model(&model.inner, &options.build, progress);
            return Self::finish(name, base.map_err(JobError::new)?, model.notes(), options);
        }
        let spec = SceneSpec::parse(name, bytes).map_err(JobError::file)?;
        Self::finish(name, spec.into(), &[], options)
    }

    /// Makes one of the scenes that [`Scene::catalogue`] lists.
    pub fn built_in(
        name: &str,
        options: &SceneOptions,
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        options.build.validate().map_err(JobError::new)?;
        let entry = built_in::find(name).map_err(JobError::file)?;
        let base = entry.build(&options.build, progress).map_err(JobError::new)?;
        Self::finish(entry.name, base, &[], options)
    }

    /// The name of each built-in scene, and a line about it.
    pub fn catalogue() -> impl Iterator<Item = (&'static str, &'static str)> {
        built_in::ALL.iter().map(|entry| (entry.name, entry.description))
    }

    /// Applies the overrides and adds the ball.
    fn finish(
        name: &str,
        base: BaseScene,
        notes: &[String],
        options: &SceneOptions,
    ) -> Result<Self, JobError> {
        let build = &options.build;
        let notes = [notes, &base.ignored_options(name, build)].concat();
        let mut scene =
            Self { spec: base.spec, name: name.into(), file: None, model: base.model, notes };
        // The ball is aimed at the scene after its overrides, so the ball's own come last.
        let is_ball_key = |key: &str| options.ball && key.split('.').nth(1) == Some(ball::NAME);
        build.apply_overrides(&mut scene.spec, &|key| !is_ball_key(key)).map_err(JobError::file)?;
        if options.ball {
            let (world, _) = scene.world(Settings::default())?;
            let ball = ball::thrown_at_bodies(&world, build.seed)
                .ok_or_else(|| JobError::new("the ball has no dynamic body to hit"))?;
            scene.spec.bodies.push(ball);
            build.apply_overrides(&mut scene.spec, &is_ball_key).map_err(JobError::file)?;
        }
        Ok(scene)
    }

    /// A world that holds the scene at time 0, and the id of each body, in order. Its
    /// [joints](World::joints) are in order too, and each has its index as its user data.
    ///
    /// `base` gives the settings that a scene lacks: the threads and the SIMD path. The caller
    /// must remove bodies at their `remove_at`.
    pub fn world(&self, base: Settings) -> Result<(World, Vec<BodyId>), JobError> {
        build_world(&self.spec, &self.name, base).map_err(JobError::new)
    }

    /// The source file, if any. No output may replace it.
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

    /// Warnings for the user, such as about an option that had no effect.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
