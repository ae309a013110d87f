//! The camera that the user asks for.

use std::str::FromStr;

use kuzure_core::math::Vec3;

use crate::error::{Error, require};

/// Each preset's name, azimuth and elevation in degrees.
const PRESETS: [(&str, f32, f32); 8] = [
    ("front", 0.0, 8.0),
    ("back", 180.0, 8.0),
    ("left", -90.0, 8.0),
    ("right", 90.0, 8.0),
    ("top", 0.0, 90.0),
    ("iso", 45.0, 35.26),
    ("low", 30.0, 5.0),
    ("high", 30.0, 50.0),
];

/// A camera setting. The default chooses the angles from the shape of the action.
///
/// As text it is `auto`, a preset (`front`, `back`, `left`, `right`, `top`, `iso`, `low`,
/// `high`), `AZIMUTH,ELEVATION[,ZOOM]`, or an eye and a target, `X,Y,Z:X,Y,Z[:FOV]`. Angles in
/// the text are degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Camera(pub(crate) CameraMode);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum CameraMode {
    #[default]
    Auto,
    Orbit {
        azimuth: f32,
        elevation: f32,
        zoom: f32,
    },
    LookAt {
        eye: Vec3,
        target: Vec3,
        fov: f32,
    },
}

impl Camera {
    /// Frames the action from `azimuth` radians round from +z toward +x and `elevation` radians
    /// above the horizon. A `zoom` of 1 just holds the action, and 2 shows it twice as large.
    pub fn orbit(azimuth: f32, elevation: f32, zoom: f32) -> Result<Self, Error> {
        require(azimuth.is_finite(), || "the camera's azimuth must be finite".into())?;
        require(elevation.abs() <= 90f32.to_radians(), || {
            "the camera's elevation must be from -90 to 90 degrees".into()
        })?;
        require((0.01..=100.0).contains(&zoom), || {
            "the camera's zoom must be from 0.01 to 100".into()
        })?;
        Ok(Self(CameraMode::Orbit { azimuth, elevation, zoom }))
    }

    /// Looks from `eye` at `target`, with `fov` radians from the picture's bottom to its top.
    pub fn look_at(eye: [f32; 3], target: [f32; 3], fov: f32) -> Result<Self, Error> {
        let (eye, target) = (Vec3::from(eye), Vec3::from(target));
        require(eye.length() < 1e9 && target.length() < 1e9, || {
            "the camera's eye and target must be within 1e9 m of the origin".into()
        })?;
        require((eye - target).length() > 1e-6, || {
            "the camera's eye and target must be different points".into()
        })?;
        require((1f32.to_radians()..=150f32.to_radians()).contains(&fov), || {
            "the camera's field of view must be from 1 to 150 degrees".into()
        })?;
        Ok(Self(CameraMode::LookAt { eye, target, fov }))
    }

    /// The camera that sees the same picture of a scene that was enlarged about the origin.
    #[must_use]
    pub fn scaled(self, scale: f32) -> Self {
        match self.0 {
            CameraMode::LookAt { eye, target, fov } => {
                Self(CameraMode::LookAt { eye: eye * scale, target: target * scale, fov })
            }
            _ => self,
        }
    }
}

impl FromStr for Camera {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase();
        let orbit = |azimuth: f32, elevation: f32, zoom| {
            Self::orbit(azimuth.to_radians(), elevation.to_radians(), zoom)
        };
        if name == "auto" {
            return Ok(Self::default());
        }
        if let Some(&(_, azimuth, elevation)) = PRESETS.iter().find(|preset| preset.0 == name) {
            return orbit(azimuth, elevation, 1.0);
        }
        let numbers = |group: &str| -> Option<Vec<f32>> {
            group.split(',').map(|number| number.trim().parse().ok()).collect()
        };
        let groups: Option<Vec<_>> = name.split(':').map(numbers).collect();
        match groups.iter().flatten().map(Vec::as_slice).collect::<Vec<_>>()[..] {
            [&[azimuth, elevation]] => orbit(azimuth, elevation, 1.0),
            [&[azimuth, elevation, zoom]] => orbit(azimuth, elevation, zoom),
            [&[x, y, z], &[a, b, c]] => Self::look_at([x, y, z], [a, b, c], 30f32.to_radians()),
            [&[x, y, z], &[a, b, c], &[fov]] => {
                Self::look_at([x, y, z], [a, b, c], fov.to_radians())
            }
            _ => Err(Error::Invalid(format!(
                "`{text}` is not a camera; give auto, {}, AZIMUTH,ELEVATION[,ZOOM] in degrees \
                 such as 30,20, or EYE:TARGET[:FOV] such as 8,4,12:0,1,0",
                PRESETS.map(|preset| preset.0).join(", ")
            ))),
        }
    }
}
