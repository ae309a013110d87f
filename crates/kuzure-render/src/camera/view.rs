//! A camera with nothing left to choose.

use kuzure_core::math::{Aabb, Mat3, Quat, Vec3};

use crate::solids::corners;

/// A camera with nothing left to choose. It does not roll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub(crate) target: Vec3,
    pub(crate) distance: f32,
    pub(crate) azimuth: f32,
    pub(crate) elevation: f32,
    /// Half of the picture's height at a distance of 1.
    pub(crate) slope: f32,
    /// The picture's width over its height.
    pub(crate) aspect: f32,
}

impl View {
    /// Where the camera is.
    pub fn eye(&self) -> [f32; 3] {
        (self.target + direction(self.azimuth, self.elevation) * self.distance).into()
    }

    /// The point in the middle of the picture, as far away as the action.
    pub fn target(&self) -> [f32; 3] {
        self.target.into()
    }

    /// Radians from the picture's bottom to its top.
    pub fn fov(&self) -> f32 {
        2.0 * libm::atanf(self.slope)
    }

    /// Where a point in front of the camera appears: `[0, 0]` is the picture's top left corner
    /// and `[1, 1]` its bottom right.
    pub fn project(&self, point: [f32; 3]) -> Option<[f32; 2]> {
        let Vec3 { x, y, z } = self.local(point.into());
        let height = 2.0 * z * self.slope;
        (z > 0.0).then(|| [0.5 + x / (height * self.aspect), 0.5 - y / height])
    }

    /// Whether all of a box is in the picture.
    pub fn holds(&self, bounds: Aabb) -> bool {
        let inside = |place: [f32; 2]| place.iter().all(|share| (0.0..=1.0).contains(share));
        corners(bounds).iter().all(|&corner| self.project(corner.into()).is_some_and(inside))
    }

    /// Whether any of a ball may be in the picture. `false` is certain.
    pub fn may_see(&self, centre: [f32; 3], radius: f32) -> bool {
        let Vec3 { x, y, z } = self.local(centre.into());
        let within =
            |off: f32, slope: f32| off.abs() - z * slope <= radius * (1.0 + slope * slope).sqrt();
        z >= -radius && within(x, self.slope * self.aspect) && within(y, self.slope)
    }

    /// The normals that point out of the picture's four sides. Each side passes through the eye.
    pub fn sides(&self) -> [Vec3; 4] {
        let Mat3 { x: right, y: up, z: ahead } = self.axes();
        let (tall, wide) = (self.slope, self.slope * self.aspect);
        [(up, tall), (-up, tall), (right, wide), (-right, wide)]
            .map(|(side, slope)| (side - ahead * slope).normalized())
    }

    /// The rotation of a camera that, unturned, looks along -z.
    pub(crate) fn rotation(&self) -> Quat {
        Quat::from_rotation_vector(Vec3::new(0.0, self.azimuth, 0.0))
            * Quat::from_rotation_vector(Vec3::new(-self.elevation, 0.0, 0.0))
    }

    /// Right, up and ahead.
    pub(crate) fn axes(&self) -> Mat3 {
        let Mat3 { x, y, z } = self.rotation().matrix();
        Mat3 { x, y, z: -z }
    }

    /// Metres from the target to the top of the picture.
    pub(crate) fn reach(&self) -> f32 {
        self.distance * self.slope
    }

    fn local(&self, point: Vec3) -> Vec3 {
        self.axes().transpose_mul(point - self.eye().into())
    }
}

/// The unit vector at an azimuth from +z toward +x, and an elevation above the horizon.
pub(crate) fn direction(azimuth: f32, elevation: f32) -> Vec3 {
    let ((x, z), (y, level)) = (libm::sincosf(azimuth), libm::sincosf(elevation));
    Vec3::new(x * level, y, z * level)
}
