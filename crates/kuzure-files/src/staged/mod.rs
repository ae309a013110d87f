//! Atomic outputs.
//!
//! An output is written as a draft in a hidden folder beside its target, and then renamed. Creating
//! that folder also proves, before any work, that the target can be written.

mod folder;
mod outputs;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::FileError;
pub use folder::FolderKind;
use folder::{EarlierOutput, INDEX};
pub use outputs::{Offer, OutputKind, StagedOutputs};

/// The draft of a file or folder. Dropping it deletes the draft.
#[derive(Debug)]
pub struct Staged {
    target: PathBuf,
    draft: PathBuf,
    _scratch: TempDir,
}

impl Staged {
    /// Prepares to write a file, in a folder that exists.
    pub fn file(target: &Path) -> Result<Self, FileError> {
        // Through a symbolic link, the file that it points to is replaced.
        let target = if target.is_symlink() {
            target.canonicalize().unwrap_or(target.into())
        } else {
            target.into()
        };
        let refusal = match fs::metadata(&target) {
            Ok(metadata) if metadata.is_dir() => {
                "it is a folder; end the path with / to write frames"
            }
            Ok(metadata) if !metadata.is_file() => "it is not an ordinary file",
            Ok(metadata) if metadata.permissions().readonly() => "it is read-only",
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                return Err(failure(&target, &error));
            }
            _ => return Self::with_draft_in(parent(&target), &target),
        };
        Err(failure(&target, &io::Error::other(refusal)))
    }

    /// Prepares to write files into a folder, which is made, with its parents, if need be.
    /// Refuses a folder in which the output would replace a file that Kuzure did not write.
    pub fn folder(target: &Path, kind: FolderKind) -> Result<Self, FileError> {
        let target: PathBuf = target.components().collect();
        let existing =
            target.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."));
        if !existing.is_dir() {
            let refusal = format!("{} is a file, not a folder", existing.display());
            return Err(failure(&target, &io::Error::other(refusal)));
        }
        if target.is_dir() {
            let checked = EarlierOutput::read(&target).check_before_writing(kind);
            checked.map_err(|error| failure(&target, &error))?;
        }
        let staged = Self::with_draft_in(existing, &target)?;
        fs::create_dir(&staged.draft).map_err(|error| staged.failure(&error))?;
        Ok(staged)
    }

    fn with_draft_in(existing: &Path, target: &Path) -> Result<Self, FileError> {
        let scratch =
            tempfile::Builder::new().prefix(".kuzure-").tempdir_in(existing).map_err(|error| {
                let absent =
                    io::Error::other(format!("the folder {} does not exist", existing.display()));
                failure(target, if existing.exists() { &error } else { &absent })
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

    /// An I/O error, as a failure to write this output.
    pub fn failure(&self, error: &io::Error) -> FileError {
        failure(&self.target, error)
    }

    /// Writes the draft of a file.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, File::create(&self.draft)?);
        fill(&mut out)?;
        out.flush()
    }

    /// Refuses a draft folder that would replace a file that Kuzure did not write.
    fn check_commit(&self) -> Result<(), FileError> {
        if !self.merges_folders() {
            return Ok(());
        }
        let earlier = EarlierOutput::read(&self.target);
        self.draft_names()
            .and_then(|names| names.iter().try_for_each(|name| earlier.check_replace(name)))
            .map_err(|error| self.failure(&error))
    }

    /// Moves the draft to the target. In a folder that exists, Kuzure's earlier output is replaced
    /// and all other files stay.
    pub fn commit(self) -> Result<(), FileError> {
        self.check_commit()?;
        self.rename().map_err(|error| self.failure(&error))
    }

    fn merges_folders(&self) -> bool {
        self.draft.is_dir() && self.target.is_dir()
    }

    fn draft_names(&self) -> io::Result<BTreeSet<String>> {
        let entries = fs::read_dir(&self.draft)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    }

    fn rename(&self) -> io::Result<()> {
        if !self.merges_folders() {
            fs::create_dir_all(parent(&self.target))?;
            return fs::rename(&self.draft, &self.target);
        }
        let mut names = self.draft_names()?;
        // Leftover frames of a longer output would play on after the new ones.
        for frame in EarlierOutput::read(&self.target).frames() {
            if !names.contains(frame) {
                fs::remove_file(self.target.join(frame))?;
            }
        }
        // The flip book goes first, so that it lists the frames even if the rest is interrupted.
        let mut in_order = names.take(INDEX).into_iter().chain(names);
        in_order.try_for_each(|name| fs::rename(self.draft.join(&name), self.target.join(&name)))
    }
}

/// Refuses an output that is one of the inputs, under any name.
pub fn spare<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), FileError> {
    let canonical = |path: &Path| path.canonicalize().ok();
    match canonical(output) {
        Some(target) if inputs.into_iter().filter_map(canonical).any(|input| input == target) => {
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
