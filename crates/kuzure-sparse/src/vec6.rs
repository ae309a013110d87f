//! Vectors of six numbers. Every sum has one fixed order, so vectorising it changes no bit.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg, Sub, SubAssign};

/// A displacement and a rotation, a linear and an angular velocity, or a force and a torque.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct Vec6(pub [f64; 6]);

macro_rules! element_wise {
    ($a:expr, $operator:tt, $b:expr) => {{
        let (a, b) = ($a.0, $b.0);
        Vec6([
            a[0] $operator b[0], a[1] $operator b[1], a[2] $operator b[2],
            a[3] $operator b[3], a[4] $operator b[4], a[5] $operator b[5],
        ])
    }};
}

impl Vec6 {
    /// The zero vector.
    pub const ZERO: Self = Self([0.0; 6]);

    /// The vector with these linear and angular parts.
    #[inline(always)]
    pub fn new([x, y, z]: [f64; 3], [a, b, c]: [f64; 3]) -> Self {
        Self([x, y, z, a, b, c])
    }

    /// The first three elements.
    #[inline(always)]
    pub fn linear(self) -> [f64; 3] {
        [self.0[0], self.0[1], self.0[2]]
    }

    /// The last three elements.
    #[inline(always)]
    pub fn angular(self) -> [f64; 3] {
        [self.0[3], self.0[4], self.0[5]]
    }

    /// The element-wise product.
    #[inline(always)]
    pub fn mul_elements(self, other: Self) -> Self {
        element_wise!(self, *, other)
    }

    /// The inner product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        let [a, b, c, d, e, f] = self.mul_elements(other).0;
        (a + c + e) + (b + d + f)
    }

    /// The inner product with itself.
    #[inline(always)]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    /// Whether no element is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.0.iter().all(|element| element.is_finite())
    }
}

impl Add for Vec6 {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        element_wise!(self, +, other)
    }
}

impl Sub for Vec6 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        element_wise!(self, -, other)
    }
}

impl Mul<f64> for Vec6 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: f64) -> Self {
        self.mul_elements(Self([scale; 6]))
    }
}

impl Neg for Vec6 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl AddAssign for Vec6 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec6 {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Index<usize> for Vec6 {
    type Output = f64;
    #[inline(always)]
    fn index(&self, row: usize) -> &f64 {
        &self.0[row]
    }
}

impl IndexMut<usize> for Vec6 {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut f64 {
        &mut self.0[row]
    }
}
