//! Voxel models: opening, describing and saving them.

mod blocks;
mod options;

use std::path::{Path, PathBuf};

use kuzure_core::progress::{Progress, report_progress};
use kuzure_files::FileError;
use kuzure_files::staged::{Staged, spare};

use crate::JobError;
pub use kuzure_voxel::{BlockCount, ModelInfo};
pub use options::ModelOptions;

/// A building of voxels, with its materials, scale and ground.
///
/// It comes from a MagicaVoxel `.vox`, a Minecraft `.schem`, `.schematic`, `.litematic`, `.nbt` or
/// `.mcstructure`, or a structure file in JSON. The format is detected from the content.
///
/// ```
/// use kuzure::{Model, ModelOptions};
///
/// let file = br#"{"voxels": [[0, 0, 0, "stone"], [0, 1, 0, "stone"]]}"#;
/// let model = Model::parse("post.json", file, &ModelOptions::default().material("wood"))?;
/// assert_eq!(model.info().size, [1, 2, 1]);
/// assert_eq!(model.info().mass, 1200.0);
/// # Ok::<(), kuzure::JobError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) inner: kuzure_voxel::Model,
    pub(crate) name: String,
    file: Option<PathBuf>,
    materials_file: Option<PathBuf>,
    notes: Vec<String>,
}

impl Model {
    /// Opens a file. Where there is none of that name, `castle` is the built-in castle.
    pub fn open(
        input: impl AsRef<Path>,
        options: &ModelOptions,
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        let path = input.as_ref();
        let name = path.to_string_lossy();
        options.0.validate().map_err(JobError::new)?;
        let model = if name.eq_ignore_ascii_case("castle") && !path.is_file() {
            Self::castle(options)?
        } else {
            let bytes = kuzure_files::read(path).map_err(JobError::file)?;
            Self { file: Some(path.into()), ..Self::read(&name, &bytes, Some(path), options)? }
        };
        report_progress(progress, "reading", 1, 1).map_err(JobError::cancelled)?;
        Ok(model)
    }

    /// Reads the bytes of a file. Errors carry the `name`.
    pub fn parse(name: &str, bytes: &[u8], options: &ModelOptions) -> Result<Self, JobError> {
        options.0.validate().map_err(JobError::new)?;
        Self::read(name, bytes, None, options)
    }

    /// Whether [`read`](Self::read) is the reader for a file.
    pub(crate) fn takes(name: &str, bytes: &[u8]) -> bool {
        #[cfg(feature = "unfall")]
        if kuzure_targets::is_mesh(name, bytes) {
            return true;
        }
        kuzure_files::model::is_model(name, bytes)
    }

    /// `path` is where the file lies, since a mesh may name others beside it.
    #[cfg_attr(not(feature = "unfall"), expect(unused_variables))]
    pub(crate) fn read(
        name: &str,
        bytes: &[u8],
        path: Option<&Path>,
        options: &ModelOptions,
    ) -> Result<Self, JobError> {
        #[cfg(feature = "unfall")]
        if let Some((inner, notes)) = crate::mesh::as_voxels(name, bytes, path)? {
            let model = Self::finish(name, inner, options)?;
            return Ok(Self { notes: [notes, model.notes].concat(), ..model });
        }
        let inner = kuzure_files::model::parse(name, bytes).map_err(JobError::file)?;
        Self::finish(name, inner, options)
    }

    /// The built-in castle.
    pub fn castle(options: &ModelOptions) -> Result<Self, JobError> {
        options.0.validate().map_err(JobError::new)?;
        Self::finish("castle", kuzure_scenes::built_in::castle(), options)
    }

    fn finish(
        name: &str,
        mut inner: kuzure_voxel::Model,
        options: &ModelOptions,
    ) -> Result<Self, JobError> {
        let notes = options.0.apply(&mut inner).map_err(JobError::new)?;
        let materials_file = options.0.materials.clone();
        Ok(Self { inner, name: name.into(), file: None, materials_file, notes })
    }

    /// The model's size, mass and block counts.
    pub fn info(&self) -> ModelInfo {
        self.inner.info()
    }

    /// Writes the model to each path, as `.vox` or `.schem` by its extension. After an error, none
    /// of the files has changed.
    pub fn save(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), JobError> {
        let staged = paths.into_iter().map(|path| self.stage(path.as_ref()));
        let staged = staged.collect::<Result<Vec<_>, _>>()?;
        staged.into_iter().try_for_each(Staged::commit).map_err(JobError::file)
    }

    /// A note for each kind of thing that a file of this name would not keep, such as the materials
    /// in a `.vox`. A name of any other kind than a model has none.
    pub fn losses(&self, path: impl AsRef<Path>) -> Vec<String> {
        kuzure_files::model::losses(&self.inner, path.as_ref())
    }

    /// The bytes that [`save`](Self::save) would write under a name that ends in `.vox` or `.schem`.
    pub fn encode(&self, name: &str) -> Result<Vec<u8>, JobError> {
        let mut bytes = Vec::new();
        let written = writer(name.as_ref())?(&self.inner, &mut bytes);
        written.map_err(|error| JobError::file(FileError::new(name, error)))?;
        Ok(bytes)
    }

    /// Writes the model to a temporary file beside `path`.
    fn stage(&self, path: &Path) -> Result<Staged, JobError> {
        let write = writer(path)?;
        spare(path, self.inputs()).map_err(JobError::file)?;
        let staged = Staged::file(path).map_err(JobError::file)?;
        let written = staged.write(|out| write(&self.inner, out));
        written.map_err(|error| JobError::file(staged.failure(&error)))?;
        Ok(staged)
    }

    /// Refuses a model whose blocks are too far apart to be bodies of one world.
    #[cfg(feature = "render")]
    pub(crate) fn check_span(&self) -> Result<(), JobError> {
        let span =
            self.inner.solid_bounds().map_or(0, |it| it.size().into_iter().fold(0, i32::max));
        if span < MAX_SPAN {
            return Ok(());
        }
        let cause = format!("it spans {span} voxels, and what moves must span under {MAX_SPAN}");
        Err(JobError::file(FileError::new(&self.name, cause)))
    }

    /// The source files.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.file.iter().chain(&self.materials_file).map(PathBuf::as_path)
    }

    /// The name that it was opened or parsed under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The source file, if any. No output may replace it.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Warnings for the user, such as the names of unknown blocks.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// The span in voxels at which single precision no longer tells a voxel's faces apart.
#[cfg(feature = "render")]
const MAX_SPAN: i32 = 1 << 21;

fn writer(path: &Path) -> Result<kuzure_files::model::Writer, JobError> {
    let unknown = "unknown kind of output; end the path in .vox or .schem";
    kuzure_files::model::writer(path)
        .ok_or_else(|| JobError::file(FileError::new(path.display(), unknown)))
}
