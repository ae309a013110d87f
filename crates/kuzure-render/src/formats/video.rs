//! Video, made by piping frames to `ffmpeg`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use kuzure_core::executor::Executor;

use super::FrameEncoder;
use crate::error::Error;
use crate::options::Options;
use crate::raster::Image;

/// `setparams` tags the frames, which newer versions of `ffmpeg` prefer to the encoder's options.
const FILTERS: [&str; 2] = [
    "scale=out_color_matrix=bt709:flags=accurate_rnd+bitexact",
    "setparams=color_primaries=bt709:color_trc=iec61966-2-1:colorspace=bt709",
];

/// An encoder's bytes depend on its number of threads, so that number is fixed.
const ENCODING: &str =
    "-threads 4 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -fflags +bitexact";

/// How a video is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// H.264 in MP4. Players take it only with even sides, so an odd side repeats its last pixels.
    H264,
    /// ProRes 4444 in QuickTime.
    ProRes,
    /// VP9 in WebM.
    Vp9,
}

impl Codec {
    /// The encoder, its options, and its pixel format without and with alpha.
    fn arguments(self) -> (&'static str, &'static str, [&'static str; 2]) {
        match self {
            Self::H264 => {
                ("libx264", "-preset fast -crf 17 -movflags +faststart -f mp4", ["yuv420p"; 2])
            }
            Self::ProRes => (
                "prores_ks",
                "-profile:v 4444 -vendor apl0 -f mov",
                ["yuv444p10le", "yuva444p10le"],
            ),
            Self::Vp9 => {
                ("libvpx-vp9", "-crf 20 -b:v 0 -cpu-used 4 -f webm", ["yuv420p", "yuva420p"])
            }
        }
    }

    fn side(self, side: usize) -> usize {
        side.next_multiple_of(if self == Self::H264 { 2 } else { 1 })
    }
}

/// Fails unless `ffmpeg` runs and has the encoder.
pub fn find_ffmpeg(codec: Codec) -> Result<(), Error> {
    let (encoder, ..) = codec.arguments();
    let encoders = ffmpeg_command().args(["-v", "error", "-encoders"]).output();
    if String::from_utf8_lossy(&encoders.map_err(cannot_start)?.stdout).contains(encoder) {
        return Ok(());
    }
    let advice = "install a build that has it, or write a GIF instead";
    Err(Error::Ffmpeg(format!("the `ffmpeg` on PATH lacks the {encoder} encoder; {advice}")))
}

/// `ffmpeg` gets a process group of its own, so that Ctrl-C reaches only this process, which
/// cancels the job and then stops `ffmpeg`.
fn ffmpeg_command() -> Command {
    let mut command = Command::new("ffmpeg");
    command.stdin(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// Whether the file's top-level boxes end exactly at its end, and include the `moov` index.
fn is_complete(path: &Path) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let (length, mut offset, mut has_index) = (file.metadata()?.len(), 0_u64, false);
    while offset < length {
        let mut header = [[0; 4]; 2];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(header.as_flattened_mut())?;
        let mut size = u64::from(u32::from_be_bytes(header[0]));
        if size == 1 {
            let mut large_size = [0; 8];
            file.read_exact(&mut large_size)?;
            size = u64::from_be_bytes(large_size);
        }
        // `ffmpeg` leaves a size of 0 until it has finished the box.
        if size < 8 {
            return Ok(false);
        }
        has_index |= header[1] == *b"moov";
        offset = offset.saturating_add(size);
    }
    Ok(has_index && offset == length)
}

fn cannot_start(error: io::Error) -> Error {
    Error::Ffmpeg(match error.kind() {
        io::ErrorKind::NotFound => {
            "a video needs `ffmpeg`, which is not on PATH; install it, or write a GIF instead"
                .into()
        }
        _ => format!("cannot start `ffmpeg`: {error}"),
    })
}

pub struct Video {
    codec: Codec,
    ffmpeg: Child,
    /// Drains standard error, so that `ffmpeg` never blocks on a full pipe.
    stderr_reader: Option<JoinHandle<Vec<u8>>>,
    size: [usize; 2],
    path: PathBuf,
}

impl Video {
    pub fn new(codec: Codec, path: &Path, options: &Options) -> Result<Self, Error> {
        let size = options.size.map(|side| side as usize);
        let [width, height] = size.map(|side| codec.side(side));
        let (encoder, encoding, pixel_formats) = codec.arguments();
        let pixels = usize::from(options.transparent);
        let filter = FILTERS.join(&format!(",format={},", pixel_formats[pixels]));
        // With this prefix no name is taken for an option or a protocol.
        let mut file = OsString::from("file:");
        file.push(path);
        let mut ffmpeg = ffmpeg_command()
            .args([
                "-v",
                "error",
                "-y",
                "-f",
                "rawvideo",
                "-pixel_format",
                ["rgb0", "rgba"][pixels],
            ])
            .args(["-video_size", &format!("{width}x{height}")])
            .args([
                "-framerate",
                &options.fps.to_string(),
                "-i",
                "pipe:0",
                "-vf",
                &filter,
                "-c:v",
                encoder,
            ])
            .args(ENCODING.split_whitespace().chain(encoding.split_whitespace()))
            .arg(file)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(cannot_start)?;
        let stderr = ffmpeg.stderr.take();
        let mut video = Self { ffmpeg, codec, stderr_reader: None, size, path: path.into() };
        video.stderr_reader = Some(thread::Builder::new().spawn(move || {
            let mut messages = Vec::new();
            _ = stderr.map(|mut pipe| pipe.read_to_end(&mut messages));
            messages
        })?);
        Ok(video)
    }

    /// Closes the input, and waits for `ffmpeg` to exit.
    fn close(&mut self) -> Result<(), Error> {
        let status = self.ffmpeg.wait()?;
        let messages = self.stderr_reader.take().and_then(|it| it.join().ok()).unwrap_or_default();
        // A message with status 0 may be only a warning, but some versions also exit with 0 when
        // they could not write the end of the file.
        if status.success() && (messages.is_empty() || is_complete(&self.path).unwrap_or(false)) {
            return Ok(());
        }
        let messages = String::from_utf8_lossy(&messages);
        Err(Error::Ffmpeg(format!("`ffmpeg` failed ({status}): {}", messages.trim())))
    }

    fn padded(&self, image: &Image) -> Image {
        let [width, height] = self.size;
        let mut even = Vec::with_capacity((width + 1) * (height + 1));
        for y in 0..self.codec.side(height) {
            let row = &image[y.min(height - 1) * width..][..width];
            even.extend_from_slice(row);
            even.extend_from_slice(&row[2 * width - self.codec.side(width)..]);
        }
        even
    }
}

impl FrameEncoder for Video {
    fn add(&mut self, _: usize, images: &[Image], _: &Executor) -> Result<(), Error> {
        for image in images {
            let even = self.padded(image);
            let sent = self.ffmpeg.stdin.as_mut().map(|pipe| pipe.write_all(even.as_flattened()));
            if let Some(Err(error)) = sent {
                // The message of `ffmpeg` explains more than a broken pipe does.
                return self.close().and(Err(error.into()));
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        self.close()
    }
}

impl Drop for Video {
    /// After an error or a cancellation, `ffmpeg` must not go on writing.
    fn drop(&mut self) {
        _ = self.ffmpeg.kill();
        _ = self.ffmpeg.wait();
    }
}
