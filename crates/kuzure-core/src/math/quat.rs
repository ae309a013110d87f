//! Rotations and poses.

use std::ops::Mul;

use super::{Mat3, Real, Vec3};

/// A rotation, as a unit quaternion. As an array it is `[x, y, z, w]`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Quat<T = f32> {
    /// The vector part.
    pub v: Vec3<T>,
    /// The scalar part.
    pub w: T,
}

impl<T: Real> Quat<T> {
    /// The opposite rotation.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        Self { v: -self.v, w: self.w }
    }

    /// The four-dimensional dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.v.dot(other.v) + self.w * other.w
    }

    /// The same rotation at unit length.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        let scale = self.w.splat(1.0) / self.dot(self).sqrt();
        Self { v: self.v * scale, w: self.w * scale }
    }

    /// The vector, rotated.
    #[inline(always)]
    pub fn rotate(self, vector: Vec3<T>) -> Vec3<T> {
        let half = self.v.cross(vector);
        let twice = half + half;
        vector + twice * self.w + self.v.cross(twice)
    }

    /// The same rotation as a matrix.
    #[inline(always)]
    pub fn matrix(self) -> Mat3<T> {
        let Vec3 { x, y, z } = self.v;
        let (one, twice) = (x.splat(1.0), self.v + self.v);
        let (xx, yy, zz) = (x * twice.x, y * twice.y, z * twice.z);
        let (xy, xz, yz) = (x * twice.y, x * twice.z, y * twice.z);
        let w = twice * self.w;
        Mat3 {
            x: Vec3::new(one - (yy + zz), xy + w.z, xz - w.y),
            y: Vec3::new(xy - w.z, one - (xx + zz), yz + w.x),
            z: Vec3::new(xz + w.y, yz - w.x, one - (xx + yy)),
        }
    }
}

impl Quat {
    /// No rotation.
    pub const IDENTITY: Self = Self { v: Vec3::ZERO, w: 1.0 };

    /// The rotation about `vector` by its length in radians.
    pub fn from_rotation_vector(vector: Vec3) -> Self {
        let (sin, cos) = libm::sincosf(0.5 * vector.length());
        Self { v: vector.normalized() * sin, w: cos }
    }

    /// The rotation that any finite, non-zero quaternion stands for.
    pub fn from_unnormalised(parts: [f32; 4]) -> Option<Self> {
        let length =
            parts.iter().map(|&part| f64::from(part) * f64::from(part)).sum::<f64>().sqrt();
        (length.is_finite() && length > 0.0)
            .then(|| parts.map(|part| (f64::from(part) / length) as f32).into())
    }

    /// The rotation a `share` of the way to `other`, for rotations that are close together.
    pub fn nlerp(self, other: Self, share: f32) -> Self {
        let (keep, take) = (1.0 - share, share * self.dot(other).sign());
        Self { v: self.v * keep + other.v * take, w: self.w * keep + other.w * take }.normalized()
    }
}

impl<T: Real> Mul for Quat<T> {
    type Output = Self;

    /// The rotation `other`, followed by `self`.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            v: other.v * self.w + self.v * other.w + self.v.cross(other.v),
            w: self.w * other.w - self.v.dot(other.v),
        }
    }
}

impl<T: Copy> From<[T; 4]> for Quat<T> {
    #[inline(always)]
    fn from([x, y, z, w]: [T; 4]) -> Self {
        Self { v: Vec3::new(x, y, z), w }
    }
}

impl<T: Copy> From<Quat<T>> for [T; 4] {
    #[inline(always)]
    fn from(Quat { v, w }: Quat<T>) -> Self {
        [v.x, v.y, v.z, w]
    }
}

/// Where something is and how it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The place of its origin, in metres.
    pub position: Vec3,
    /// Its rotation about that origin.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, not turned.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// A local point in the outer frame.
    #[inline]
    pub fn transform(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation.rotate(point)
    }

    /// The outer frame, as a pose in this one.
    #[inline]
    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.inverse();
        Self { position: -rotation.rotate(self.position), rotation }
    }

    /// A local pose in the outer frame.
    #[inline]
    pub fn compose(&self, local: &Self) -> Self {
        Self { position: self.transform(local.position), rotation: self.rotation * local.rotation }
    }
}
