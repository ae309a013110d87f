//! Outputs that appear whole or not at all.
//!
//! An output is written in a hidden folder beside its place, and then renamed. Making that folder
//! is also the proof, before any work, that the place can be written.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::FileError;

/// A file or folder in the making. Dropping it leaves nothing behind.
#[derive(Debug)]
pub struct Staged {
    target: PathBuf,
    draft: PathBuf,
    _scratch: TempDir,
}

impl Staged {
    /// Prepares to write a file, in a folder that exists.
    pub fn file(target: &Path) -> Result<Self, FileError> {
        // Through a link, the file that it points to is replaced.
        let target = if target.is_symlink() {
            target.canonicalize().unwrap_or(target.into())
        } else {
            target.into()
        };
        let refusal = match fs::metadata(&target) {
            Ok(found) if found.is_dir() => "it is a folder; end the path with / to write frames",
            Ok(found) if !found.is_file() => "it is not an ordinary file",
            Ok(found) if found.permissions().readonly() => "it is read-only",
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(failure(&target, &error));
            }
            _ => return Self::within(parent(&target), &target),
        };
        Err(failure(&target, &io::Error::other(refusal)))
    }

    /// Prepares to write files into a folder, which is made, with its parents, if need be.
    pub fn folder(target: &Path) -> Result<Self, FileError> {
        let target: PathBuf = target.components().collect();
        let home = target.ancestors().find(|place| place.exists()).unwrap_or(Path::new("."));
        if !home.is_dir() {
            let refusal = format!("{} is a file, not a folder", home.display());
            return Err(failure(&target, &io::Error::other(refusal)));
        }
        let staged = Self::within(home, &target)?;
        fs::create_dir(&staged.draft).map_err(|error| staged.failure(&error))?;
        Ok(staged)
    }

    fn within(home: &Path, target: &Path) -> Result<Self, FileError> {
        let scratch =
            tempfile::Builder::new().prefix(".kuzure-").tempdir_in(home).map_err(|error| {
                let absent =
                    io::Error::other(format!("the folder {} does not exist", home.display()));
                failure(target, if home.exists() { &error } else { &absent })
            })?;
        // An encoder may choose its format by the extension.
        let draft =
            scratch.path().join("draft").with_extension(target.extension().unwrap_or_default());
        Ok(Self { target: target.into(), draft, _scratch: scratch })
    }

    /// Where the output will be.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Where to write the file, or the folder to fill.
    pub fn draft(&self) -> &Path {
        &self.draft
    }

    /// An error of the system, as a failure to write this output.
    pub fn failure(&self, error: &io::Error) -> FileError {
        failure(&self.target, error)
    }

    /// Writes the draft of a file.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, File::create(&self.draft)?);
        fill(&mut out)?;
        out.flush()
    }

    /// Puts the output in its place. In a folder that exists, files of the same names are
    /// replaced and all others stay.
    pub fn commit(self) -> Result<(), FileError> {
        self.rename().map_err(|error| self.failure(&error))
    }

    fn rename(&self) -> io::Result<()> {
        if !(self.draft.is_dir() && self.target.is_dir()) {
            fs::create_dir_all(parent(&self.target))?;
            return fs::rename(&self.draft, &self.target);
        }
        let entries = fs::read_dir(&self.draft)?.map(|entry| Ok(entry?.file_name()));
        let names = entries.collect::<io::Result<Vec<_>>>()?;
        if let Some(name) = names.iter().find(|name| self.target.join(name).is_dir()) {
            return Err(io::Error::other(format!(
                "a folder named {} is in the way",
                name.display()
            )));
        }
        names.iter().try_for_each(|name| fs::rename(self.draft.join(name), self.target.join(name)))
    }
}

/// Refuses an output that is one of the inputs, by whatever name.
pub fn spare<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), FileError> {
    let real = |path: &Path| path.canonicalize().ok();
    match real(output) {
        Some(target) if inputs.into_iter().filter_map(real).any(|input| input == target) => {
            Err(FileError::new(output.display(), "the output would replace the input"))
        }
        _ => Ok(()),
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn failure(target: &Path, error: &io::Error) -> FileError {
    FileError::io(target, "write it", error)
}
