//! The flags that commands share.

use color::{Srgb, parse_color};
use std::path::PathBuf;

use clap::Args;
use kuzure::{Outputs, RunOptions, Simd};

/// Applies a flag to a builder, if it was given.
pub fn apply_flag<B, T>(builder: B, flag: Option<T>, apply: impl FnOnce(B, T) -> B) -> B {
    match flag {
        Some(value) => apply(builder, value),
        None => builder,
    }
}

#[derive(Args)]
#[command(next_help_heading = "Common")]
pub struct CommonFlags {
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,
    /// The seed of everything random
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Threads to use; the result is the same [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// auto, scalar, sse2, sse4.2, avx2, avx512 or neon; the result is the same
    #[arg(long, value_name = "PATH", default_value = "auto")]
    pub simd: Simd,
}

impl CommonFlags {
    /// Gives a job its threads and instruction set, through its two builders.
    pub fn apply<B>(&self, options: B, threads: fn(B, usize) -> B, simd: fn(B, Simd) -> B) -> B {
        apply_flag(simd(options, self.simd), self.threads, threads)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Length")]
pub struct RunFlags {
    /// Steps to take
    #[arg(long, value_name = "N", conflicts_with = "seconds")]
    steps: Option<u64>,
    /// Seconds to simulate [default: the scene's]
    #[arg(long, value_name = "S")]
    seconds: Option<f64>,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// A .png, .gif, .mp4, .mov, .webm, .html, .glb, .json or .csv file, or FOLDER/ for frames; may repeat
    #[arg(short = 'o', long = "output", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Size of pictures in pixels [default: 640x360]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,
    /// Frames per second in animations [default: 30]
    #[arg(long, value_name = "N", value_parser = rate)]
    pub fps: Option<f64>,
    #[arg(
        long,
        value_name = "VIEW",
        allow_hyphen_values = true,
        help = "\
        auto, front, back, left, right, top, iso, low, high, AZIMUTH,ELEVATION[,ZOOM] in degrees, \
        or an eye and a target as X,Y,Z:X,Y,Z[:FOV]"
    )]
    pub camera: Option<String>,
    /// A view that the camera eases to, in the words of --camera
    #[arg(long, value_name = "VIEW", allow_hyphen_values = true)]
    camera_to: Option<String>,
    /// The colour of the backdrop, and of the floor unless that is given
    #[arg(long, value_name = "COLOR", value_parser = color)]
    background: Option<[u8; 3]>,
    /// The colour of the floor, or none; it still collides
    #[arg(long, value_name = "COLOR", value_parser = floor)]
    floor: Option<FloorColor>,
    /// How dark shadows are, from 0 to 1 [default: 1]
    #[arg(long, value_name = "SHARE")]
    shadow: Option<f32>,
    /// How fast time passes; 0.25 is slow motion [default: 1]
    #[arg(long, value_name = "FACTOR")]
    speed: Option<f64>,
    /// Motion blur, from 0 to 360; film uses 180 [default: 0]
    #[arg(long, value_name = "DEGREES")]
    shutter: Option<f32>,
    /// Make the background transparent, and keep the shadows
    #[arg(long)]
    transparent: bool,
}

/// `None` is for no floor.
type FloorColor = Option<[u8; 3]>;

impl RunFlags {
    pub fn options(&self) -> RunOptions {
        let options = RunOptions::default().outputs(self.output.outputs());
        apply_flag(
            apply_flag(options, self.steps, RunOptions::steps),
            self.seconds,
            RunOptions::seconds,
        )
    }
}

impl OutputFlags {
    pub fn outputs(&self) -> Outputs {
        let outputs = self.paths.iter().fold(Outputs::default(), Outputs::path);
        let outputs = apply_flag(outputs, self.size, |outputs, (w, h)| outputs.size(w, h));
        let outputs = apply_flag(outputs, self.fps, Outputs::fps);
        let outputs = apply_flag(outputs, self.camera_to.as_ref(), Outputs::camera_to);
        let outputs = apply_flag(outputs, self.background, Outputs::background);
        let outputs = apply_flag(outputs, self.floor, Outputs::floor);
        let outputs = apply_flag(outputs, self.shadow, Outputs::shadow);
        let outputs = apply_flag(outputs, self.speed, Outputs::speed);
        let outputs = apply_flag(outputs, self.shutter, Outputs::shutter);
        apply_flag(outputs, self.camera.as_ref(), Outputs::camera).transparent(self.transparent)
    }

    /// The paths, as text.
    pub fn names(&self) -> Vec<String> {
        self.paths.iter().map(|path| path.to_string_lossy().into()).collect()
    }

    /// What was written, for a summary.
    pub fn written(&self) -> String {
        if self.paths.is_empty() {
            return "nothing; add -o out.gif to see it".into();
        }
        self.names().join(", ")
    }
}

pub fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text.split_once(['x', 'X', '×']);
    let sides = sides.and_then(|(w, h)| w.trim().parse().ok().zip(h.trim().parse().ok()));
    sides.ok_or("give a width and a height, such as 640x360")
}

/// An opaque CSS colour. The `#` may be left out, since a shell reads it as a comment.
pub fn color(text: &str) -> Result<[u8; 3], &'static str> {
    let hash = if text.trim().bytes().all(|byte| byte.is_ascii_hexdigit()) { "#" } else { "" };
    let color = parse_color(&format!("{hash}{}", text.trim()));
    match color.map(|it| it.to_alpha_color::<Srgb>().to_rgba8().to_u8_array()) {
        Ok([red, green, blue, 255]) => Ok([red, green, blue]),
        _ => Err("give an opaque colour, such as e6786e or white"),
    }
}

fn floor(text: &str) -> Result<FloorColor, &'static str> {
    if text.trim().eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    color(text).map(Some).map_err(|_| "give an opaque colour, such as 20242c or black, or none")
}

/// A number, or a fraction such as 24000/1001.
fn rate(text: &str) -> Result<f64, &'static str> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let parts = above.trim().parse::<f64>().ok().zip(below.trim().parse::<f64>().ok());
    parts
        .map(|(above, below)| above / below)
        .ok_or("give a number, or a fraction such as 24000/1001")
}
