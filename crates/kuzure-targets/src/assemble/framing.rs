//! What the camera frames. It is fixed before any motion is known, so that pieces can start off screen.

use kuzure_core::math::{Aabb, Vec3};

use crate::tuning::FRAMING_MARGIN;

/// The default camera's place around its subject.
#[derive(Clone, Copy, Debug)]
pub struct Orbit {
    /// Degrees about the vertical, from the front.
    pub azimuth: f32,
    /// Degrees above the horizontal.
    pub elevation: f32,
    /// The magnification, where 1 just fits the subject.
    pub zoom: f32,
    /// The vertical field of view in degrees, if not the usual one.
    pub lens: Option<f32>,
}

impl Orbit {
    /// Square on and through a long lens, so that printed artwork keeps its outline.
    pub(super) const PRINT: Self =
        Self { azimuth: 0.0, elevation: 0.0, zoom: 0.84, lens: Some(12.0) };
    /// The same, for artwork on the floor.
    pub(super) const FLAT_PRINT: Self = Self { elevation: 90.0, zoom: 0.74, ..Self::PRINT };
    pub(super) const PLANAR: Self = Self { azimuth: 0.0, elevation: 6.0, zoom: 0.86, lens: None };
    pub(super) const THIN: Self = Self { azimuth: 14.0, elevation: 11.0, zoom: 0.88, lens: None };
    pub(super) const DEEP: Self = Self { azimuth: 32.0, elevation: 20.0, zoom: 0.9, lens: None };
    pub(super) const FLOOR: Self = Self { azimuth: 0.0, elevation: 56.0, zoom: 0.9, lens: None };
    pub(super) const BIN: Self = Self { azimuth: 6.0, elevation: 7.0, zoom: 1.0, lens: None };
}

/// What a camera must show.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    /// The box that must be in view: the subject, the floor beneath it and a margin.
    pub bounds: Aabb,
    /// The camera to use unless the user gives one.
    pub orbit: Orbit,
    /// Whether all motion is in x and y.
    pub planar: bool,
}

impl Framing {
    pub(super) fn new(subject: Aabb, orbit: Orbit, planar: bool) -> Self {
        let margin = Vec3::splat(FRAMING_MARGIN * subject.size().max_element());
        let bounds =
            Aabb { min: Vec3 { y: 0.0, ..subject.min } - margin, max: subject.max + margin };
        Self { bounds, orbit, planar }
    }
}
