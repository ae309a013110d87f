//! Voxel models: opening them, and saying what they hold.

mod blocks;
mod info;
mod options;

use std::path::{Path, PathBuf};

use kuzure_core::progress::{Progress, report_progress};
use kuzure_files::FileError;
use kuzure_files::staged::{Staged, spare};

use crate::JobError;
pub use info::{BlockCount, ModelInfo};
pub use options::ModelOptions;

/// The names in a note, beyond which the rest are only counted.
const NAMES_SHOWN: usize = 8;

/// A building of voxels, with its materials, scale and ground.
///
/// It comes from a MagicaVoxel `.vox`, a Minecraft `.schem`, `.schematic`, `.litematic`, `.nbt` or
/// `.mcstructure`, or a structure file in JSON. The content tells which, not the name.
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
        options.check()?;
        let model = if name.eq_ignore_ascii_case("castle") && !path.is_file() {
            Self::castle(options)?
        } else {
            let bytes = kuzure_files::read(path).map_err(JobError::file)?;
            Self { file: Some(path.into()), ..Self::parse(&name, &bytes, options)? }
        };
        report_progress(progress, "reading", 1, 1).map_err(JobError::cancelled)?;
        Ok(model)
    }

    /// Reads the bytes of a file. Errors carry the `name`.
    pub fn parse(name: &str, bytes: &[u8], options: &ModelOptions) -> Result<Self, JobError> {
        options.check()?;
        let inner = kuzure_files::model::parse(name, bytes).map_err(JobError::file)?;
        Self::finish(name, inner, options)
    }

    /// The built-in castle.
    pub fn castle(options: &ModelOptions) -> Result<Self, JobError> {
        options.check()?;
        Self::finish("castle", crate::scene::castle(), options)
    }

    fn finish(
        name: &str,
        mut inner: kuzure_voxel::Model,
        options: &ModelOptions,
    ) -> Result<Self, JobError> {
        let idle = options.apply(&mut inner)?;
        let notes = [
            ("unknown blocks are guessed at by their names", &inner.unknown),
            ("these keys of the materials file name no block of the model", &idle),
        ];
        let notes = notes.into_iter().filter(|(_, names)| !names.is_empty());
        let notes = notes.map(|(what, names)| format!("{what}: {}", listing(names))).collect();
        Ok(Self {
            inner,
            name: name.into(),
            file: None,
            materials_file: options.materials.clone(),
            notes,
        })
    }

    /// What the model holds.
    pub fn info(&self) -> ModelInfo {
        ModelInfo::of(&self.inner)
    }

    /// Writes the model to each path, as `.vox` or `.schem` by its ending. After an error, none
    /// of the files has changed.
    pub fn save(&self, paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), JobError> {
        let drafts = paths.into_iter().map(|path| self.draft(path.as_ref()));
        let drafts = drafts.collect::<Result<Vec<_>, _>>()?;
        drafts.into_iter().try_for_each(Staged::commit).map_err(JobError::file)
    }

    /// Writes the model under a hidden name.
    pub(crate) fn draft(&self, path: &Path) -> Result<Staged, JobError> {
        let unknown = "unknown kind of output; end the path in .vox or .schem";
        let write = kuzure_files::model::writer(path)
            .ok_or_else(|| JobError::file(FileError::new(path.display(), unknown)))?;
        spare(path, self.inputs()).map_err(JobError::file)?;
        let staged = Staged::file(path).map_err(JobError::file)?;
        let written = staged.write(|out| write(&self.inner, out));
        written.map_err(|error| JobError::file(staged.failure(&error)))?;
        Ok(staged)
    }

    /// The files that it was made from.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.file.iter().chain(&self.materials_file).map(PathBuf::as_path)
    }

    /// The name that it was opened or parsed under.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The file that it came from, if any. No output may replace that.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// What a user should be told, such as the names of unknown blocks.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

fn listing(names: &[String]) -> String {
    let shown: Vec<_> =
        names.iter().take(NAMES_SHOWN).map(|name| name.escape_debug().to_string()).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{}, and {more} more", shown.join(", ")),
    }
}
