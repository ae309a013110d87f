//! The outputs of one job, which are committed together.

use std::path::{Path, PathBuf, is_separator};

use super::{FolderKind, Staged, spare};
use crate::FileError;

/// The format that an output's path asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum OutputKind {
    Png,
    Gif,
    Mp4,
    /// ProRes 4444 video.
    Mov,
    /// VP9 video.
    Webm,
    Html,
    Glb,
    Frames,
    Trajectory,
    Csv,
}

const EXTENSIONS: [(&str, OutputKind); 9] = [
    ("png", OutputKind::Png),
    ("gif", OutputKind::Gif),
    ("mp4", OutputKind::Mp4),
    ("mov", OutputKind::Mov),
    ("webm", OutputKind::Webm),
    ("html", OutputKind::Html),
    ("glb", OutputKind::Glb),
    ("json", OutputKind::Trajectory),
    ("csv", OutputKind::Csv),
];

/// The outputs that a job can write.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    /// The kinds that are staged here.
    pub kinds: &'static [OutputKind],
    /// Whether it also writes voxel models, which are staged apart.
    pub has_models: bool,
}

impl Offer {
    fn kind_of(self, path: &Path) -> Result<OutputKind, FileError> {
        let has_frames = self.kinds.contains(&OutputKind::Frames);
        if has_frames && path.to_string_lossy().ends_with(is_separator) {
            return Ok(OutputKind::Frames);
        }
        let offered = EXTENSIONS.into_iter().filter(|(_, kind)| self.kinds.contains(kind));
        let extension = path.extension().unwrap_or_default();
        let known = offered.clone().find(|(name, _)| extension.eq_ignore_ascii_case(name));
        known.map(|(_, kind)| kind).ok_or_else(|| {
            let models = ["vox", "schem"].into_iter().filter(|_| self.has_models);
            let all = Vec::from_iter(offered.map(|(name, _)| name).chain(models)).join(", .");
            let frames = if has_frames { ", or / for a folder of frames" } else { "" };
            let cause =
                format!("unknown kind of output for this job; end the path in .{all}{frames}");
            FileError::new(path.display(), cause)
        })
    }
}

/// The drafts of a job's outputs.
#[derive(Debug)]
pub struct StagedOutputs(Vec<(OutputKind, Staged)>);

impl StagedOutputs {
    /// Stages each path, unless it is one of the `inputs` or `check` refuses it.
    pub fn new(
        paths: &[PathBuf],
        inputs: &[&Path],
        offer: Offer,
        check: &dyn Fn(&Path, OutputKind) -> Result<(), FileError>,
    ) -> Result<Self, FileError> {
        let stage = |path: &PathBuf| {
            let kind = offer.kind_of(path)?;
            spare(path, inputs.iter().copied())?;
            check(path, kind)?;
            match kind {
                OutputKind::Frames => Ok((kind, Staged::folder(path, FolderKind::Frames)?)),
                _ => Ok((kind, Staged::file(path)?)),
            }
        };
        paths.iter().map(stage).collect::<Result<_, _>>().map(Self)
    }

    /// Each output, in the order of the paths.
    pub fn iter(&self) -> impl Iterator<Item = (OutputKind, &Staged)> {
        self.0.iter().map(|(kind, staged)| (*kind, staged))
    }

    /// Moves every draft to its target, or none if one would replace somebody else's file.
    pub fn commit(self) -> Result<(), FileError> {
        self.iter().try_for_each(|(_, staged)| staged.check_commit())?;
        self.0.into_iter().try_for_each(|(_, staged)| staged.commit())
    }
}
