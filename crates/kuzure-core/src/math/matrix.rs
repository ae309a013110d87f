//! General and symmetric 3×3 matrices.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Real, Vec3};

/// A 3×3 matrix, as its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Mat3<T = f32> {
    pub x: Vec3<T>,
    pub y: Vec3<T>,
    pub z: Vec3<T>,
}

impl<T: Real> Mat3<T> {
    /// The matrix with rows and columns swapped. For a rotation, its inverse.
    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self {
            x: Vec3::new(self.x.x, self.y.x, self.z.x),
            y: Vec3::new(self.x.y, self.y.y, self.z.y),
            z: Vec3::new(self.x.z, self.y.z, self.z.z),
        }
    }

    /// The same as a symmetric matrix, from the entries on and above the diagonal.
    #[inline(always)]
    pub fn upper(self) -> Sym3<T> {
        let Self { x, y, z } = self;
        Sym3 { diagonal: Vec3::new(x.x, y.y, z.z), off_diagonal: Vec3::new(z.y, z.x, y.x) }
    }

    /// The matrix that takes `v` to this one times `arm × v`.
    #[inline(always)]
    pub fn times_cross(self, arm: Vec3<T>) -> Self {
        let Self { x, y, z } = self;
        Self { x: y * arm.z - z * arm.y, y: z * arm.x - x * arm.z, z: x * arm.y - y * arm.x }
    }

    /// The absolute value of each entry.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    /// The vector's component along each column: the transpose times the vector.
    #[inline(always)]
    pub fn transpose_mul(self, vector: Vec3<T>) -> Vec3<T> {
        Vec3::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }
}

impl<T: Real> Mul<Vec3<T>> for Mat3<T> {
    type Output = Vec3<T>;
    #[inline(always)]
    fn mul(self, vector: Vec3<T>) -> Vec3<T> {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }
}

impl<T: Real> Mul for Mat3<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { x: self * other.x, y: self * other.y, z: self * other.z }
    }
}

impl<T: Real> Add for Mat3<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<T: Real> Sub for Mat3<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<T: Real> Neg for Mat3<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, y: -self.y, z: -self.z }
    }
}

/// A symmetric 3×3 matrix, such as an inertia tensor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Sym3<T = f32> {
    /// The entries xx, yy and zz.
    pub diagonal: Vec3<T>,
    /// The entries yz, xz and xy: each is in the place of the axis that it does not name.
    pub off_diagonal: Vec3<T>,
}

impl<T: Real> Sym3<T> {
    /// The matrix with this diagonal and nothing else.
    #[inline(always)]
    pub fn from_diagonal(diagonal: Vec3<T>) -> Self {
        Self { diagonal, off_diagonal: Vec3::splat(diagonal.x.splat(0.0)) }
    }

    /// The outer product of a vector with itself.
    #[inline(always)]
    pub fn outer(v: Vec3<T>) -> Self {
        Self {
            diagonal: v.component_mul(v),
            off_diagonal: Vec3::new(v.y * v.z, v.x * v.z, v.x * v.y),
        }
    }

    /// The same as a general matrix.
    #[inline(always)]
    pub fn matrix(self) -> Mat3<T> {
        let (d, o) = (self.diagonal, self.off_diagonal);
        Mat3 {
            x: Vec3::new(d.x, o.z, o.y),
            y: Vec3::new(o.z, d.y, o.x),
            z: Vec3::new(o.y, o.x, d.z),
        }
    }

    /// The sum of the diagonal.
    #[inline(always)]
    pub fn trace(self) -> T {
        self.diagonal.x + self.diagonal.y + self.diagonal.z
    }

    /// An inverse of a positive semi-definite matrix, by LDLᵀ. It leaves out each axis whose pivot
    /// is under `tolerance` times its diagonal entry.
    #[inline(always)]
    pub fn generalised_inverse(self, tolerance: f32) -> Self {
        let (d, o) = (self.diagonal, self.off_diagonal);
        let x = d.x.pivot_inverse(d.x.abs().times(tolerance));
        let (xy, xz) = (o.z * x, o.y * x);
        let y = (d.y - xy * o.z).pivot_inverse(d.y.abs().times(tolerance));
        let coupling = o.x - xy * o.y;
        let yz = coupling * y;
        let z = (d.z - xz * o.y - yz * coupling).pivot_inverse(d.z.abs().times(tolerance));
        let corner = xy * yz - xz;
        Self {
            diagonal: Vec3::new(x + xy * xy * y + corner * corner * z, y + yz * yz * z, z),
            off_diagonal: Vec3::new(-(yz * z), corner * z, -(xy * y) - corner * yz * z),
        }
    }

    /// Every entry times `factor`.
    #[inline(always)]
    pub fn scaled(self, factor: T) -> Self {
        Self { diagonal: self.diagonal * factor, off_diagonal: self.off_diagonal * factor }
    }

    /// `R S Rᵀ`: the same tensor, seen from outside a frame with the axes `R`.
    #[inline(always)]
    pub fn rotated(self, axes: Mat3<T>) -> Self {
        let rows = axes.transposed();
        let (x, y, z) = (self * rows.x, self * rows.y, self * rows.z);
        Self {
            diagonal: Vec3::new(rows.x.dot(x), rows.y.dot(y), rows.z.dot(z)),
            off_diagonal: Vec3::new(rows.y.dot(z), rows.x.dot(z), rows.x.dot(y)),
        }
    }

    /// The inverse of a positive definite matrix.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        // Scaling first keeps the determinant, a cube, within range.
        let scale = self.diagonal.max_element().inverse_or_zero();
        let Self { diagonal: d, off_diagonal: m } = self.scaled(scale);
        let adjugate = Self {
            diagonal: Vec3::new(d.y * d.z, d.x * d.z, d.x * d.y) - m.component_mul(m),
            off_diagonal: Vec3::new(m.y * m.z, m.x * m.z, m.x * m.y) - d.component_mul(m),
        };
        let determinant = d.x * adjugate.diagonal.x
            + m.z * adjugate.off_diagonal.z
            + m.y * adjugate.off_diagonal.y;
        adjugate.scaled(scale * determinant.inverse_or_zero())
    }
}

impl Sym3 {
    /// The same matrix in double precision.
    #[inline]
    pub fn to_f64(self) -> Sym3<f64> {
        Sym3 { diagonal: self.diagonal.to_f64(), off_diagonal: self.off_diagonal.to_f64() }
    }
}

impl Sym3<f64> {
    /// The nearest matrix in single precision.
    #[inline]
    pub fn to_f32(self) -> Sym3 {
        Sym3 { diagonal: self.diagonal.to_f32(), off_diagonal: self.off_diagonal.to_f32() }
    }
}

impl<T: Real> Add for Sym3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            off_diagonal: self.off_diagonal + other.off_diagonal,
        }
    }
}

impl<T: Real> Sub for Sym3<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal - other.diagonal,
            off_diagonal: self.off_diagonal - other.off_diagonal,
        }
    }
}

impl<T: Real> Mul<Vec3<T>> for Sym3<T> {
    type Output = Vec3<T>;
    #[inline(always)]
    fn mul(self, v: Vec3<T>) -> Vec3<T> {
        let Self { diagonal: d, off_diagonal: m } = self;
        Vec3::new(
            d.x * v.x + m.z * v.y + m.y * v.z,
            m.z * v.x + d.y * v.y + m.x * v.z,
            m.y * v.x + m.x * v.y + d.z * v.z,
        )
    }
}
