//! Which format a path asks for.

use std::path::{Path, is_separator};

use kuzure_files::FileError;
use kuzure_render::Format;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Picture(Format),
    Trajectory,
    Table,
}

const EXTENSIONS: [(&str, Kind); 7] = [
    ("png", Kind::Picture(Format::Png)),
    ("gif", Kind::Picture(Format::Gif)),
    ("mp4", Kind::Picture(Format::Mp4)),
    ("html", Kind::Picture(Format::Html)),
    ("glb", Kind::Picture(Format::Glb)),
    ("json", Kind::Trajectory),
    ("csv", Kind::Table),
];

impl Kind {
    pub const FRAMES: Self = Self::Picture(Format::Frames);

    pub fn of(path: &Path) -> Result<Self, FileError> {
        if path.to_string_lossy().ends_with(is_separator) {
            return Ok(Self::FRAMES);
        }
        let extension = path.extension().unwrap_or_default();
        let known = EXTENSIONS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name));
        known.map(|&(_, kind)| kind).ok_or_else(|| {
            let all = EXTENSIONS.map(|(name, _)| name).join(", .");
            let cause = format!(
                "unknown kind of output; end the path in .{all}, or / for a folder of frames"
            );
            FileError::new(path.display(), cause)
        })
    }
}
