//! Outputs that have been checked and wait for their recording.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use kuzure_core::executor::Executor;
use kuzure_core::frames::Recording;
use kuzure_core::progress::{Cancelled, Progress};
use kuzure_files::staged::{FolderKind, Staged, spare};
use kuzure_files::{FileError, table, trajectory};
use kuzure_render::{Camera, Error, Flat, Format, Options, Output, render, render_flat};

use super::kind::Kind;
use crate::JobError;

pub(crate) struct Pending {
    outputs: Vec<(Kind, Staged)>,
    pub look: Options,
}

impl Pending {
    pub(super) fn new(
        paths: &[PathBuf],
        inputs: &[&Path],
        look: Options,
    ) -> Result<Self, JobError> {
        let stage = |path: &PathBuf| {
            let kind = Kind::of(path)?;
            spare(path, inputs.iter().copied())?;
            if let Kind::Picture(format) = kind {
                format.check(&look).map_err(|error| FileError::new(path.display(), error))?;
            }
            Ok((
                kind,
                if kind == Kind::FRAMES {
                    Staged::folder(path, FolderKind::Frames)
                } else {
                    Staged::file(path)
                }?,
            ))
        };
        let outputs = paths.iter().map(stage).collect::<Result<_, _>>().map_err(JobError::file)?;
        Ok(Self { outputs, look })
    }

    /// Refuses every output but PNG files and web pages, for a subject that does not move.
    pub fn only_stills(&self, subject: &str) -> Result<(), JobError> {
        let still = |kind| matches!(kind, Kind::Picture(Format::Png | Format::Html));
        self.outputs.iter().find(|output| !still(output.0)).map_or(Ok(()), |(_, staged)| {
            let cause = format!("{subject} is a .png or an .html file");
            Err(JobError::file(FileError::new(staged.target().display(), cause)))
        })
    }

    /// Has `draw` make every still, and only then puts any in its place.
    pub fn write_stills(
        self,
        draw: impl FnOnce(&Options, Vec<Output<'_>>) -> Result<(), Error>,
    ) -> Result<(), JobError> {
        let mut files = vec![Vec::new(); self.outputs.len()];
        let outputs = self.outputs.iter().zip(&mut files).map(|((kind, _), file)| match kind {
            Kind::Picture(Format::Png) => Output::Png(file),
            _ => Output::Html(file),
        });
        draw(&self.look, outputs.collect()).map_err(|error| match error {
            Error::Cancelled(cancelled) => JobError::cancelled(cancelled),
            error => JobError::new(format!("cannot draw the picture: {error}")),
        })?;
        for ((_, staged), file) in self.outputs.iter().zip(&files) {
            staged.write(|out| out.write_all(file)).map_err(|error| failure(staged, error))?;
        }
        self.outputs.into_iter().try_for_each(|(_, staged)| staged.commit().map_err(JobError::file))
    }

    /// Writes every output, and only then puts any in its place.
    pub fn write(
        self,
        recording: &Recording,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), JobError> {
        self.draw(|outputs| render(recording, &self.look, outputs, executor, progress).map(drop))?;
        for (kind, staged) in &self.outputs {
            let bodies = || match self.look.first_mark {
                Some(first) if first < recording.tracks().len() => {
                    Cow::Owned(recording.truncated(first))
                }
                _ => Cow::Borrowed(recording),
            };
            match kind {
                Kind::Trajectory => {
                    let staging = staging(recording, &self.look)?;
                    staged.write(|out| trajectory::write(&bodies(), &staging, out, progress))
                }
                Kind::Table => staged.write(|out| table::write(&bodies(), out, progress)),
                Kind::Picture(_) => continue,
            }
            .map_err(|error| failure(staged, error))?;
        }
        recording.check().map_err(JobError::new)?;
        self.commit()
    }

    /// Refuses the outputs that a chart cannot be written to.
    pub fn expect_flat(&self) -> Result<(), JobError> {
        let of_bodies =
            |kind| matches!(kind, Kind::Picture(Format::Glb) | Kind::Trajectory | Kind::Table);
        let cause = "this model makes flat pictures; end the path in .png, .gif, .mp4, .html or /";
        match self.outputs.iter().find(|&&(kind, _)| of_bodies(kind)) {
            Some((_, staged)) => {
                Err(JobError::file(FileError::new(staged.target().display(), cause)))
            }
            None => Ok(()),
        }
    }

    /// Whether any output shows more than a still.
    pub fn is_animated(&self) -> bool {
        self.outputs.iter().any(|&(kind, _)| kind != Kind::Picture(Format::Png))
    }

    /// As [`Pending::write`], for a chart.
    pub fn write_flat(
        self,
        flat: &dyn Flat,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), JobError> {
        self.draw(|outputs| render_flat(flat, &self.look, outputs, executor, progress))?;
        self.commit()
    }

    fn commit(self) -> Result<(), JobError> {
        let checked = self.outputs.iter().try_for_each(|(_, staged)| staged.check_commit());
        checked.map_err(JobError::file)?;
        self.outputs.into_iter().try_for_each(|(_, staged)| staged.commit().map_err(JobError::file))
    }

    /// Makes all the pictures in one pass, so that they share their frames.
    fn draw(&self, paint: impl FnOnce(Vec<Output>) -> Result<(), Error>) -> Result<(), JobError> {
        let mut pictures = Vec::new();
        for (kind, staged) in &self.outputs {
            if let Kind::Picture(format) = *kind {
                let stream = !matches!(format, Format::Mp4 | Format::Frames);
                let file =
                    stream.then(|| File::create(staged.draft()).map(BufWriter::new)).transpose();
                pictures.push((format, staged, file.map_err(|error| failure(staged, error))?));
            }
        }
        let Some(&(_, first, _)) = pictures.first() else { return Ok(()) };
        let outputs = pictures.iter_mut().map(|(format, staged, file)| match (format, file) {
            (Format::Png, Some(file)) => Output::Png(file),
            (Format::Gif, Some(file)) => Output::Gif(file),
            (Format::Html, Some(file)) => Output::Html(file),
            (_, Some(file)) => Output::Glb(file),
            (Format::Mp4, None) => Output::Mp4(staged.draft()),
            (_, None) => Output::Frames(staged.draft()),
        });
        match paint(outputs.collect()) {
            Ok(()) => {}
            Err(Error::Cancelled(cancelled)) => return Err(JobError::cancelled(cancelled)),
            Err(Error::Io(error)) if pictures.len() == 1 => return Err(failure(first, error)),
            Err(error) => return Err(JobError::new(format!("cannot write the pictures: {error}"))),
        }
        pictures.into_iter().try_for_each(|(_, staged, file)| {
            file.map_or(Ok(()), |mut file| file.flush()).map_err(|error| failure(staged, error))
        })
    }
}

/// A camera is kept unless it only follows the action, which can be done again.
fn staging(recording: &Recording, look: &Options) -> Result<trajectory::Staging, JobError> {
    let is_chosen = look.hold.is_some() || look.camera != Camera::default();
    let view = is_chosen.then(|| kuzure_render::view(recording, look)).transpose();
    let camera = view.map_err(JobError::new)?.map(|view| {
        let ([x, y, z], [a, b, c]) = (view.eye(), view.target());
        format!("{x},{y},{z}:{a},{b},{c}:{}", view.fov().to_degrees())
    });
    Ok(trajectory::Staging { camera, ruin: look.ruin })
}

fn failure(staged: &Staged, error: io::Error) -> JobError {
    match error.downcast::<Cancelled>() {
        Ok(cancelled) => JobError::cancelled(cancelled),
        Err(error) => JobError::file(staged.failure(&error)),
    }
}
