//! The whole job: from a recording to any number of outputs.

use std::io::Write;
use std::path::Path;

use kuzure_core::executor::Executor;
use kuzure_core::frames::Recording;
use kuzure_core::progress::{Progress, report_progress};

use crate::camera::View;
use crate::drawable::Drawables;
use crate::error::{Error, require};
use crate::formats::{
    FrameEncoder,
    frames::Frames,
    gif::Gif,
    glb, html, png,
    video::{self, Codec},
};
use crate::framing::{Action, fit};
use crate::options::Options;
use crate::sequence::FrameSequence;
use crate::shot::Shot;

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The last frame.
    Png,
    /// An animation that loops.
    Gif,
    /// A video, which `ffmpeg` encodes.
    Video(Codec),
    /// One self-contained WebGL player.
    Html,
    /// Binary glTF 2.0.
    Glb,
    /// Numbered PNG files and a flip book.
    Frames,
}

impl Format {
    /// Refuses, before any work, options that this format cannot honour, or a missing `ffmpeg`.
    pub fn check(self, options: &Options) -> Result<(), Error> {
        options.check()?;
        if let Self::Video(codec) = self {
            require(!options.transparent || codec != Codec::H264, || {
                "an MP4 cannot be transparent; write .mov, .webm or numbered PNG frames instead"
                    .into()
            })?;
            video::find_ffmpeg(codec)?;
        }
        Ok(())
    }
}

/// A [`Format`], and where to write it. After an error it may be partly written.
#[allow(missing_docs)]
pub enum Output<'a> {
    Png(&'a mut dyn Write),
    Gif(&'a mut dyn Write),
    Html(&'a mut dyn Write),
    Glb(&'a mut dyn Write),
    /// A video, at a path.
    Video(Codec, &'a Path),
    /// A folder, created if need be, for `index.html` and `0000.png`, `0001.png` and so on.
    Frames(&'a Path),
}

impl Output<'_> {
    fn format(&self) -> Format {
        match self {
            Self::Png(_) => Format::Png,
            Self::Gif(_) => Format::Gif,
            Self::Html(_) => Format::Html,
            Self::Glb(_) => Format::Glb,
            Self::Video(codec, _) => Format::Video(*codec),
            Self::Frames(_) => Format::Frames,
        }
    }
}

/// What [`render`] did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The camera that was used.
    pub view: View,
    /// The length of an animation, in frames.
    pub frames: usize,
    /// How many frames were rendered, for all the outputs together.
    pub rendered: usize,
}

/// The camera that [`render`] would use.
///
/// With [`Options::hold`] the view depends only on the options and on whether the world is planar,
/// so the recording needs no frames yet.
pub fn view(recording: &Recording, options: &Options) -> Result<View, Error> {
    options.check()?;
    fit(&Action::of(&Drawables::new(recording), options), recording.header().planar, options)
}

/// The pixels that a PNG would hold: rows from the top, in sRGB with straight alpha.
pub fn still(recording: &Recording, options: &Options) -> Result<Vec<[u8; 4]>, Error> {
    options.check()?;
    Ok(FrameSequence::new(&Shot::new(recording, options)?, &Executor::new(1)).still().clone())
}

/// The bytes of a `png`, `gif`, `html` or `glb` file of a recording.
pub fn encode(
    recording: &Recording,
    options: &Options,
    format: &str,
    executor: &Executor,
    progress: &dyn Progress,
) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let output = match &*format.to_ascii_lowercase() {
        "png" => Output::Png(&mut bytes),
        "gif" => Output::Gif(&mut bytes),
        "html" => Output::Html(&mut bytes),
        "glb" => Output::Glb(&mut bytes),
        _ => {
            let cause = format!("the format must be png, gif, html or glb, not {format:?}");
            return Err(Error::Invalid(cause));
        }
    };
    render(recording, options, vec![output], executor, progress)?;
    recording.check()?;
    Ok(bytes)
}

/// Writes a recording to every output, rendering each frame at most once.
pub fn render<'a>(
    recording: &Recording,
    options: &Options,
    outputs: impl IntoIterator<Item = Output<'a>>,
    executor: &Executor,
    progress: &dyn Progress,
) -> Result<Report, Error> {
    let outputs: Vec<_> = outputs.into_iter().collect();
    options.check()?;
    outputs.iter().try_for_each(|output| output.format().check(options))?;
    let shot = Shot::new(recording, options)?;
    if outputs.iter().any(|output| output.format() != Format::Png) {
        shot.check_length()?;
    }
    report_progress(progress, "rendering", 0, shot.frames)?;

    let mut sequence = FrameSequence::new(&shot, executor);
    let mut encoders: Vec<Box<dyn FrameEncoder + '_>> = Vec::new();
    for output in outputs {
        match output {
            Output::Png(out) => png::write_image(out, options, sequence.still())?,
            Output::Gif(out) => {
                encoders.push(Box::new(Gif::new(out, &shot, &sequence.palette_frames())?))
            }
            Output::Html(out) => html::write(out, &shot, progress)?,
            Output::Glb(out) => glb::write(out, &shot, progress)?,
            Output::Video(codec, path) => {
                encoders.push(Box::new(video::Video::new(codec, path, options)?))
            }
            Output::Frames(folder) => {
                encoders.push(Box::new(Frames::new(folder, options, shot.frames)?))
            }
        }
    }
    let rendered = sequence.encode(encoders, progress)?;
    Ok(Report { view: shot.view, frames: shot.frames, rendered })
}
