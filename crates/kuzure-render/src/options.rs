//! Render options, and their limits.

use kuzure_core::frames::Dolly;
use kuzure_core::lanes::Simd;
use kuzure_core::math::Aabb;

use crate::backdrop::Backdrop;
use crate::camera::Camera;
use crate::error::{Error, require};

/// The longest side of a picture, in pixels.
const MAX_SIDE: u32 = 8192;
/// The most pixels in a picture. Rendering takes about 80 bytes for each.
const MAX_PIXELS: u32 = 4096 * 4096;
const FPS_RANGE: std::ops::RangeInclusive<f64> = 1.0..=240.0;

/// How to show a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Frames a second, from 1 to 240.
    pub fps: f64,
    /// The camera.
    pub camera: Camera,
    /// Leave out the backdrop, and keep only the shadows of the ground.
    pub transparent: bool,
    /// Where the camera eases to, by the last frame.
    pub camera_to: Option<Camera>,
    /// The travel of a camera that moves through layers, and its fog.
    pub dolly: Option<Dolly>,
    /// The vertical field of view in radians of a camera that orbits, if not the usual one.
    pub lens: Option<f32>,
    /// What the bodies are seen against.
    pub backdrop: Backdrop,
    /// The seconds of the recording that pass in one of the film.
    pub speed: f64,
    /// The degrees of each frame's 360 for which the shutter is open.
    pub shutter: f32,
    /// Whether the faces of boxes that look at the camera show their exact colour.
    pub is_printed: bool,
    /// A box to frame instead of the action. A camera that would crop it is refused.
    pub hold: Option<Aabb>,
    /// The static bodies are the subject, as in a collapsing building, and are never translucent.
    pub ruin: bool,
    /// The actors from this index on are overlays, such as arrows. The camera does not follow them.
    pub first_overlay: Option<usize>,
    /// Actors to draw translucent.
    pub translucent_actors: Vec<usize>,
    /// The time in seconds that a PNG shows, if not the end.
    pub still: Option<f64>,
    /// The time in seconds that glTF shows where its animation is not played.
    pub poster: f64,
    /// The instruction set to render with. Every one gives the same bytes.
    pub simd: Simd,
    /// The title of web pages and the name of the glTF scene.
    pub title: String,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            size: [640, 360],
            fps: 30.0,
            camera: Camera::default(),
            transparent: false,
            camera_to: None,
            dolly: None,
            lens: None,
            backdrop: Backdrop::default(),
            speed: 1.0,
            shutter: 0.0,
            is_printed: false,
            hold: None,
            ruin: false,
            first_overlay: None,
            translucent_actors: Vec::new(),
            still: None,
            poster: 0.0,
            simd: Simd::Auto,
            title: "Kuzure".into(),
        }
    }
}

impl Options {
    /// Refuses settings that no format can use.
    pub fn check(&self) -> Result<(), Error> {
        check_size(self.size)?;
        require(FPS_RANGE.contains(&self.fps), || {
            let (min, max) = FPS_RANGE.into_inner();
            format!("cannot show {} frames a second; choose from {min} to {max}", self.fps)
        })?;
        let within = |name: &str, value: f64, [min, max]: [f64; 2]| {
            require((min..=max).contains(&value), || {
                format!("{name} must be from {min} to {max}, not {}", value as f32)
            })
        };
        within("the speed", self.speed, [0.01, 100.0])?;
        within("the shutter's angle", self.shutter.into(), [0.0, 360.0])?;
        within("the shadow", self.backdrop.shadow.into(), [0.0, 1.0])?;
        require(self.simd.is_available(), || format!("this processor lacks {}", self.simd))?;
        let is_valid = |hold: Aabb| hold.size().is_finite() && hold.size().min_element() >= 0.0;
        require(self.hold.is_none_or(is_valid), || {
            "the box to hold in view needs finite corners, the least one first".into()
        })
    }
}

pub(crate) fn check_size([width, height]: [u32; 2]) -> Result<(), Error> {
    let side = 1..=MAX_SIDE;
    require(side.contains(&width) && side.contains(&height) && width * height <= MAX_PIXELS, || {
        format!(
            "cannot make a picture of {width}x{height}; each side must be from 1 to {MAX_SIDE} \
             pixels, and the area at most that of 4096x4096"
        )
    })
}
