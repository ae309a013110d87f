//! Perspective, for the camera and for the sun.
//!
//! A lens has its own frame: x to the right, y down and z ahead. *Nearness* is 1/z. It is linear
//! across the picture on any plane, which is what makes boxes cheap to draw.

use kuzure_core::math::{Mat3, Real, Vec3};
use kuzure_core::shape::Primitive;

use crate::camera::View;
use crate::solids::{Form, Solid};

/// Maps the world to a grid of pixels.
#[derive(Clone, Copy)]
pub struct Lens {
    pub eye: Vec3,
    pub axes: Mat3,
    /// Pixels for a metre at a distance of a metre.
    pub focal: f32,
    /// The place in the grid that is straight ahead.
    pub centre: [f32; 2],
}

/// A solid in the frame of a lens.
#[derive(Clone, Copy)]
pub struct Seen {
    pub primitive: Primitive,
    /// The corners of a triangle are from the eye.
    pub form: Form,
    pub centre: Vec3,
    /// The first is the normal of a triangle.
    pub axes: [Vec3; 3],
}

/// A value that changes evenly across the picture.
#[derive(Clone, Copy, Default)]
pub struct Slope {
    pub per_x: f32,
    pub per_y: f32,
    /// The value straight ahead.
    pub ahead: f32,
}

impl Slope {
    /// The value at so many pixels from straight ahead.
    #[inline(always)]
    pub fn at<F: Real>(&self, x: F, y: F) -> F {
        x.times(self.per_x) + (y.times(self.per_y) + x.splat(self.ahead))
    }
}

impl Lens {
    pub fn new(view: &View, focal: f32, centre: [f32; 2]) -> Self {
        let axes = view.axes();
        Self { eye: view.eye().into(), axes: Mat3 { y: -axes.y, ..axes }, focal, centre }
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes.transpose_mul(point - self.eye)
    }

    pub fn see(&self, solid: &Solid) -> Seen {
        let Mat3 { x, y, z } = solid.pose.rotation.matrix();
        let mut axes = [x, y, z].map(|axis| self.axes.transpose_mul(axis));
        let (centre, mut form) = (self.local(solid.pose.position), solid.form);
        if let Form::Triangle(corners) = &mut form {
            let [a, b, c] = corners.map(|it| axes[0] * it.x + axes[1] * it.y + axes[2] * it.z);
            axes[0] = (b - a).cross(c - a).normalized();
            // Neighbours round their corners differently, so each overlaps the next by a hair.
            let middle = (a + b + c) * (1.0 / 3.0);
            *corners = [a, b, c].map(|corner| centre + corner + (corner - middle) * 1e-3);
        }
        Seen { primitive: solid.primitive, form, centre, axes }
    }

    /// The point at z = 1 that appears at a place in the grid.
    #[inline(always)]
    pub fn ray(&self, x: f32, y: f32) -> Vec3 {
        let scale = 1.0 / self.focal;
        Vec3::new((x - self.centre[0]) * scale, (y - self.centre[1]) * scale, 1.0)
    }

    /// The nearness of the plane of points whose dot product with `normal` is `offset`.
    #[inline(always)]
    pub fn plane(&self, normal: Vec3, offset: f32) -> Slope {
        let ahead = 1.0 / offset;
        let scale = ahead / self.focal;
        Slope { per_x: normal.x * scale, per_y: normal.y * scale, ahead: normal.z * ahead }
    }
}
