//! Renders into a job's staged output files, and commits them when all are written.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use kuzure_core::executor::Executor;
use kuzure_core::frames::Recording;
use kuzure_core::progress::{Cancelled, Progress};
use kuzure_files::staged::{Offer, OutputKind, Staged, StagedOutputs};
use kuzure_files::{FileError, csv, trajectory};

use crate::camera::Camera;
use crate::chart::{Chart, HeatMap, render_chart};
use crate::error::Error;
use crate::formats::video::Codec;
use crate::job::{Format, Output, render, view};
use crate::options::Options;

/// The outputs of a job, checked and staged.
#[derive(Debug)]
pub struct OutputFiles {
    staged: StagedOutputs,
    /// The options to render with.
    pub options: Options,
}

impl OutputFiles {
    /// What a heat map can be written as.
    pub const HEAT_MAP: &[OutputKind] = &[OutputKind::Png, OutputKind::Html];
    /// What a flat, animated chart can be written as.
    pub const CHART: &[OutputKind] = {
        use OutputKind::{Frames, Gif, Html, Mov, Mp4, Png, Webm};
        &[Png, Gif, Mp4, Mov, Webm, Html, Frames]
    };
    /// What a recording can be written as.
    pub const RECORDING: &[OutputKind] = {
        use OutputKind::{Csv, Frames, Gif, Glb, Html, Mov, Mp4, Png, Trajectory, Webm};
        &[Png, Gif, Mp4, Mov, Webm, Html, Frames, Glb, Trajectory, Csv]
    };

    /// Refuses, before any work, each output that could not be written.
    pub fn new(
        paths: &[PathBuf],
        inputs: &[&Path],
        offer: Offer,
        options: Options,
    ) -> Result<Self, FileError> {
        let check = |path: &Path, kind| match picture_format(kind).map(|it| it.check(&options)) {
            Some(Err(Error::Ffmpeg(cause))) => {
                Err(FileError::new(path.display(), &cause).caused_by(io::Error::other(cause)))
            }
            Some(Err(error)) => Err(FileError::new(path.display(), error)),
            _ => Ok(()),
        };
        Ok(Self { staged: StagedOutputs::new(paths, inputs, offer, &check)?, options })
    }

    /// Whether any output shows more than a still.
    pub fn is_animated(&self) -> bool {
        self.staged.iter().any(|(kind, _)| kind != OutputKind::Png)
    }

    /// Writes a recording to every output.
    pub fn write_recording(
        self,
        recording: &Recording,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let options = &self.options;
        self.write_pictures(&|outputs| {
            render(recording, options, outputs, executor, progress).map(drop)
        })?;
        let bodies = || match options.first_overlay {
            Some(first) if first < recording.tracks().len() => {
                Cow::Owned(recording.truncated(first))
            }
            _ => Cow::Borrowed(recording),
        };
        for (kind, staged) in self.staged.iter() {
            let written = match kind {
                OutputKind::Trajectory => {
                    let hints = view_hints(recording, options)?;
                    staged.write(|out| trajectory::write(&bodies(), &hints, out, progress))
                }
                OutputKind::Csv => staged.write(|out| csv::write(&bodies(), out, progress)),
                _ => continue,
            };
            written.map_err(|error| write_error(staged, error))?;
        }
        recording.check()?;
        Ok(self.staged.commit()?)
    }

    /// Writes a chart to every output.
    pub fn write_chart(
        self,
        chart: &dyn Chart,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let options = &self.options;
        self.write_pictures(&|outputs| render_chart(chart, options, outputs, executor, progress))?;
        Ok(self.staged.commit()?)
    }

    /// Writes a heat map to every output.
    pub fn write_heat_map(
        self,
        map: &HeatMap,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        self.write_pictures(&|outputs| map.render(&self.options, outputs, executor, progress))?;
        Ok(self.staged.commit()?)
    }

    /// Passes all the picture outputs to one call of `render`, so that they share their frames.
    fn write_pictures(
        &self,
        render: &dyn Fn(Vec<Output>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut pictures = Vec::new();
        for (kind, staged) in self.staged.iter() {
            let Some(format) = picture_format(kind) else { continue };
            let is_stream = !matches!(format, Format::Video(_) | Format::Frames);
            let file = is_stream.then(|| File::create(staged.draft()).map(BufWriter::new));
            let file = file.transpose().map_err(|error| write_error(staged, error))?;
            pictures.push((format, staged, file));
        }
        let Some(&(_, first, _)) = pictures.first() else { return Ok(()) };
        let outputs = pictures.iter_mut().map(|(format, staged, file)| match (format, file) {
            (Format::Png, Some(file)) => Output::Png(file),
            (Format::Gif, Some(file)) => Output::Gif(file),
            (Format::Html, Some(file)) => Output::Html(file),
            (_, Some(file)) => Output::Glb(file),
            (Format::Video(codec), None) => Output::Video(*codec, staged.draft()),
            (_, None) => Output::Frames(staged.draft()),
        });
        let explain = |cause: &dyn std::fmt::Display| format!("cannot write the pictures: {cause}");
        render(outputs.collect()).map_err(|error| match error {
            Error::Io(error) if pictures.len() == 1 => write_error(first, error),
            Error::Io(error) => io::Error::new(error.kind(), explain(&error)).into(),
            Error::Invalid(cause) => Error::Invalid(explain(&cause)),
            Error::Ffmpeg(cause) => Error::Ffmpeg(explain(&cause)),
            other => other,
        })?;
        pictures.into_iter().try_for_each(|(_, staged, file)| {
            file.map_or(Ok(()), |mut file| file.flush()).map_err(|error| write_error(staged, error))
        })
    }
}

fn picture_format(kind: OutputKind) -> Option<Format> {
    match kind {
        OutputKind::Png => Some(Format::Png),
        OutputKind::Gif => Some(Format::Gif),
        OutputKind::Mp4 => Some(Format::Video(Codec::H264)),
        OutputKind::Mov => Some(Format::Video(Codec::ProRes)),
        OutputKind::Webm => Some(Format::Video(Codec::Vp9)),
        OutputKind::Html => Some(Format::Html),
        OutputKind::Glb => Some(Format::Glb),
        OutputKind::Frames => Some(Format::Frames),
        OutputKind::Trajectory | OutputKind::Csv => None,
    }
}

/// A trajectory stores its camera, unless automatic framing would find the same one again.
fn view_hints(recording: &Recording, options: &Options) -> Result<trajectory::ViewHints, Error> {
    let is_chosen = options.hold.is_some() || options.camera != Camera::default();
    let camera = is_chosen.then(|| view(recording, options)).transpose()?.map(|view| {
        let ([x, y, z], [a, b, c]) = (view.eye(), view.target());
        format!("{x},{y},{z}:{a},{b},{c}:{}", view.fov().to_degrees())
    });
    let &Options { ruin, is_printed, dolly, .. } = options;
    Ok(trajectory::ViewHints { camera, ruin, is_printed, dolly })
}

fn write_error(staged: &Staged, error: io::Error) -> Error {
    error.downcast::<Cancelled>().map_or_else(|error| staged.failure(&error).into(), Error::from)
}
