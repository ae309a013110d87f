//! Perspective projection, for the camera and for the sun.
//!
//! View space has x to the right, y down and z forward. Inverse depth, 1/z, is affine in screen
//! space on any plane, which makes boxes cheap to rasterise.

use kuzure_core::math::{Mat3, Real, Vec3};
use kuzure_core::shape::Primitive;

use crate::camera::View;
use crate::drawable::{Drawable, Geometry};

/// Maps the world to a grid of pixels.
#[derive(Clone, Copy)]
pub struct Projection {
    pub eye: Vec3,
    pub axes: Mat3,
    /// The focal length in pixels.
    pub focal_length: f32,
    /// The principal point, in pixels.
    pub centre: [f32; 2],
}

/// A drawable in view space.
#[derive(Clone, Copy)]
pub struct ViewDrawable {
    pub primitive: Primitive,
    /// A triangle's vertices are relative to the eye.
    pub geometry: Geometry,
    pub centre: Vec3,
    /// The first is the normal of a triangle.
    pub axes: [Vec3; 3],
}

/// An affine function of screen position.
#[derive(Clone, Copy, Default)]
pub struct ScreenPlane {
    pub per_x: f32,
    pub per_y: f32,
    /// The value at the principal point.
    pub constant: f32,
}

impl ScreenPlane {
    /// The value at an offset in pixels from the principal point.
    #[inline(always)]
    pub fn at<F: Real>(&self, x: F, y: F) -> F {
        x.times(self.per_x) + (y.times(self.per_y) + x.splat(self.constant))
    }
}

impl Projection {
    pub fn new(view: &View, focal_length: f32, centre: [f32; 2]) -> Self {
        let axes = view.axes();
        Self { eye: view.eye().into(), axes: Mat3 { y: -axes.y, ..axes }, focal_length, centre }
    }

    pub fn point_in_view(&self, point: Vec3) -> Vec3 {
        self.axes.transpose_mul(point - self.eye)
    }

    pub fn drawable_in_view(&self, drawable: &Drawable) -> ViewDrawable {
        let Mat3 { x, y, z } = drawable.pose.rotation.matrix();
        let mut axes = [x, y, z].map(|axis| self.axes.transpose_mul(axis));
        let (centre, mut geometry) =
            (self.point_in_view(drawable.pose.position), drawable.geometry);
        if let Geometry::Triangle(corners) = &mut geometry {
            let [a, b, c] = corners.map(|it| axes[0] * it.x + axes[1] * it.y + axes[2] * it.z);
            axes[0] = (b - a).cross(c - a).normalized();
            // Adjacent triangles round their vertices differently, so each is enlarged by 0.1% to
            // close cracks.
            let centroid = (a + b + c) * (1.0 / 3.0);
            *corners = [a, b, c].map(|corner| centre + corner + (corner - centroid) * 1e-3);
        }
        ViewDrawable { primitive: drawable.primitive, geometry, centre, axes }
    }

    /// The point at z = 1 that projects to a screen position.
    #[inline(always)]
    pub fn ray(&self, x: f32, y: f32) -> Vec3 {
        let scale = 1.0 / self.focal_length;
        Vec3::new((x - self.centre[0]) * scale, (y - self.centre[1]) * scale, 1.0)
    }

    /// The inverse depth of the plane of points whose dot product with `normal` is `offset`.
    #[inline(always)]
    pub fn plane(&self, normal: Vec3, offset: f32) -> ScreenPlane {
        let inverse = 1.0 / offset;
        let scale = inverse / self.focal_length;
        ScreenPlane {
            per_x: normal.x * scale,
            per_y: normal.y * scale,
            constant: normal.z * inverse,
        }
    }
}
