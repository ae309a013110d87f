//! H.264 video, made by piping frames to `ffmpeg`.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use kuzure_core::executor::Executor;

use super::FrameEncoder;
use crate::error::Error;
use crate::options::Options;
use crate::raster::Image;

/// Players take only 4:2:0 video, whose sides are even. An odd side repeats its last pixels.
const FILTER: &str = "scale=out_color_matrix=bt709:flags=accurate_rnd+bitexact,format=yuv420p";
/// The encoder's bytes depend on its number of threads, so that number is fixed.
const ENCODING: &str = "-c:v libx264 -preset fast -crf 17 -threads 4 -colorspace bt709 \
    -color_primaries bt709 -color_trc iec61966-2-1 -movflags +faststart -fflags +bitexact -f mp4";

/// Fails unless `ffmpeg` runs and can encode H.264.
pub fn find_ffmpeg() -> Result<(), Error> {
    let encoders = Command::new("ffmpeg").args(["-v", "error", "-encoders"]).output();
    if String::from_utf8_lossy(&encoders.map_err(cannot_start)?.stdout).contains("libx264") {
        return Ok(());
    }
    let advice = "install a build that has it, or write a GIF instead";
    Err(Error::Ffmpeg(format!("the `ffmpeg` on PATH lacks the libx264 encoder; {advice}")))
}

fn cannot_start(error: io::Error) -> Error {
    Error::Ffmpeg(match error.kind() {
        io::ErrorKind::NotFound => {
            "an MP4 needs `ffmpeg`, which is not on PATH; install it, or write a GIF instead".into()
        }
        _ => format!("cannot start `ffmpeg`: {error}"),
    })
}

pub struct Mp4 {
    ffmpeg: Child,
    /// Drains standard error, so that `ffmpeg` never blocks on a full pipe.
    stderr_reader: Option<JoinHandle<Vec<u8>>>,
    size: [usize; 2],
}

impl Mp4 {
    pub fn new(path: &Path, options: &Options) -> Result<Self, Error> {
        let size = options.size.map(|side| side as usize);
        let [width, height] = size.map(|side| side.next_multiple_of(2));
        // With this prefix no name is taken for an option or a protocol.
        let mut file = OsString::from("file:");
        file.push(path);
        let mut ffmpeg = Command::new("ffmpeg")
            .args(["-v", "error", "-y", "-f", "rawvideo", "-pixel_format", "rgb0"])
            .args(["-video_size", &format!("{width}x{height}")])
            .args(["-framerate", &options.fps.to_string(), "-i", "pipe:0", "-vf", FILTER])
            .args(ENCODING.split_whitespace())
            .arg(file)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(cannot_start)?;
        let stderr = ffmpeg.stderr.take();
        let mut video = Self { ffmpeg, stderr_reader: None, size };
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
        // Some versions exit with 0 when they could not write the end of the file.
        if status.success() && messages.is_empty() {
            return Ok(());
        }
        let messages = String::from_utf8_lossy(&messages);
        Err(Error::Ffmpeg(format!("`ffmpeg` failed ({status}): {}", messages.trim())))
    }

    fn pad_to_even(&self, image: &Image) -> Image {
        let [width, height] = self.size;
        let mut even = Vec::with_capacity((width + 1) * (height + 1));
        for y in 0..height.next_multiple_of(2) {
            let row = &image[y.min(height - 1) * width..][..width];
            even.extend_from_slice(row);
            even.extend_from_slice(&row[width - width % 2..]);
        }
        even
    }
}

impl FrameEncoder for Mp4 {
    fn add(&mut self, _: usize, images: &[Image], _: &Executor) -> Result<(), Error> {
        for image in images {
            let even = self.pad_to_even(image);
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

impl Drop for Mp4 {
    /// After an error or a cancellation, `ffmpeg` must not go on writing.
    fn drop(&mut self) {
        _ = self.ffmpeg.kill();
        _ = self.ffmpeg.wait();
    }
}
