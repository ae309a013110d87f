//! A perspective camera.

use kuzure_core::math::{Aabb, Mat3, Quat, Vec3};

/// A perspective camera with a resolved position and direction. It does not roll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub(crate) target: Vec3,
    pub(crate) distance: f32,
    pub(crate) azimuth: f32,
    pub(crate) elevation: f32,
    /// The tangent of half the vertical field of view.
    pub(crate) tan_half_fov: f32,
    /// The picture's width over its height.
    pub(crate) aspect: f32,
}

impl View {
    /// The view that is `share` of the way to another, on an orbit about the target.
    pub(crate) fn toward(&self, other: &Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        let tan_half_fov = mix(self.tan_half_fov, other.tan_half_fov);
        Self {
            target: self.target + (other.target - self.target) * share,
            distance: mix(self.half_height(), other.half_height()) / tan_half_fov,
            azimuth: mix(self.azimuth, other.azimuth),
            elevation: mix(self.elevation, other.elevation),
            tan_half_fov,
            aspect: self.aspect,
        }
    }

    /// This view from so far back that it shows all that a camera sees near its target while it
    /// moves to `other`.
    pub fn covering(&self, other: &Self) -> Self {
        let mut distance = self.distance;
        for view in (1..=8).map(|step| self.toward(other, step as f32 / 8.0)) {
            let seen = Vec3::new(view.aspect, 1.0, 1.0) * view.half_height();
            for corner in Aabb::from_half_extents(Vec3::ZERO, seen).corners() {
                let Vec3 { x, y, z } = self.point_in_view(view.target + view.axes() * corner);
                let needed = (x.abs() / self.aspect).max(y.abs()) / self.tan_half_fov;
                distance = distance.max(self.distance + needed - z);
            }
        }
        Self { distance, ..*self }
    }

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
        2.0 * libm::atanf(self.tan_half_fov)
    }

    /// Where a point in front of the camera appears: `[0, 0]` is the picture's top left corner
    /// and `[1, 1]` its bottom right.
    pub fn project(&self, point: [f32; 3]) -> Option<[f32; 2]> {
        let Vec3 { x, y, z } = self.point_in_view(point.into());
        let height = 2.0 * z * self.tan_half_fov;
        (z > 0.0).then(|| [0.5 + x / (height * self.aspect), 0.5 - y / height])
    }

    /// Whether all of a box is in the picture.
    pub fn holds(&self, bounds: Aabb) -> bool {
        let inside =
            |point: [f32; 2]| point.iter().all(|coordinate| (0.0..=1.0).contains(coordinate));
        bounds.corners().iter().all(|&corner| self.project(corner.into()).is_some_and(inside))
    }

    /// Conservative frustum test: `false` means that all of the sphere is out of view.
    pub fn may_see(&self, centre: [f32; 3], radius: f32) -> bool {
        let Vec3 { x, y, z } = self.point_in_view(centre.into());
        let within = |offset: f32, slope: f32| {
            offset.abs() - z * slope <= radius * (1.0 + slope * slope).sqrt()
        };
        z >= -radius && within(x, self.tan_half_fov * self.aspect) && within(y, self.tan_half_fov)
    }

    /// The outward normals of the frustum's four side planes, which pass through the eye.
    pub fn sides(&self) -> [Vec3; 4] {
        let Mat3 { x: right, y: up, z: forward } = self.axes();
        let (tall, wide) = (self.tan_half_fov, self.tan_half_fov * self.aspect);
        [(up, tall), (-up, tall), (right, wide), (-right, wide)]
            .map(|(side, slope)| (side - forward * slope).normalized())
    }

    /// The camera's rotation. With the identity it looks along -z.
    pub(crate) fn rotation(&self) -> Quat {
        Quat::from_rotation_vector(Vec3::new(0.0, self.azimuth, 0.0))
            * Quat::from_rotation_vector(Vec3::new(-self.elevation, 0.0, 0.0))
    }

    /// The right, up and forward axes.
    pub(crate) fn axes(&self) -> Mat3 {
        let Mat3 { x, y, z } = self.rotation().matrix();
        Mat3 { x, y, z: -z }
    }

    /// Half of the picture's height at the target, in metres.
    pub(crate) fn half_height(&self) -> f32 {
        self.distance * self.tan_half_fov
    }

    fn point_in_view(&self, point: Vec3) -> Vec3 {
        self.axes().transpose_mul(point - self.eye().into())
    }
}

/// The unit vector at an azimuth from +z toward +x, and an elevation above the horizon.
pub(crate) fn direction(azimuth: f32, elevation: f32) -> Vec3 {
    let ((x, z), (y, horizontal)) = (libm::sincosf(azimuth), libm::sincosf(elevation));
    Vec3::new(x * horizontal, y, z * horizontal)
}
