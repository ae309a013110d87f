//! Vectors and axis-aligned boxes.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use super::Real;

/// A vector in three dimensions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct Vec3<T = f32> {
    pub x: T,
    pub y: T,
    pub z: T,
}

impl<T: Copy> Vec3<T> {
    /// A vector from its components.
    #[inline(always)]
    pub const fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    /// The same value on every axis.
    #[inline(always)]
    pub const fn splat(value: T) -> Self {
        Self::new(value, value, value)
    }

    /// The components as `[x, y, z]`.
    #[inline(always)]
    pub const fn to_array(self) -> [T; 3] {
        [self.x, self.y, self.z]
    }
}

impl<T: Real> Vec3<T> {
    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The Euclidean length.
    #[inline(always)]
    pub fn length(self) -> T {
        self.dot(self).sqrt()
    }

    /// The unit vector in this direction, or zero for a zero vector.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        self * self.length().inverse_or_zero()
    }

    /// The product, axis by axis.
    #[inline(always)]
    pub fn component_mul(self, by: Self) -> Self {
        Self::new(self.x * by.x, self.y * by.y, self.z * by.z)
    }

    /// The absolute value on each axis.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    /// The smaller value on each axis.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.simd_min(other.x), self.y.simd_min(other.y), self.z.simd_min(other.z))
    }

    /// The larger value on each axis.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.simd_max(other.x), self.y.simd_max(other.y), self.z.simd_max(other.z))
    }

    /// The smallest component.
    #[inline(always)]
    pub fn min_element(self) -> T {
        self.x.simd_min(self.y).simd_min(self.z)
    }

    /// The largest component.
    #[inline(always)]
    pub fn max_element(self) -> T {
        self.x.simd_max(self.y).simd_max(self.z)
    }

    /// `yes` where the mask holds and `no` elsewhere.
    #[inline(always)]
    pub fn select(mask: T::Mask, yes: Self, no: Self) -> Self {
        Self::new(
            T::select(mask, yes.x, no.x),
            T::select(mask, yes.y, no.y),
            T::select(mask, yes.z, no.z),
        )
    }

    /// Two unit vectors that make a right-handed frame `(first, second, self)` with this unit
    /// vector. The method is from Duff and others, "Building an Orthonormal Basis, Revisited",
    /// with its seam moved off the plane z = 0, in which so many normals lie.
    #[inline(always)]
    pub fn tangents(self) -> (Self, Self) {
        let one = self.z.splat(1.0);
        let sign = (self.z + one.splat(0.9)).sign();
        let a = -one / (sign + self.z);
        let b = self.x * self.y * a;
        let first = Self::new(one + sign * self.x * self.x * a, sign * b, -(sign * self.x));
        (first, Self::new(b, sign + self.y * self.y * a, -self.y))
    }
}

impl Vec3 {
    /// The zero vector.
    pub const ZERO: Self = Self::splat(0.0);

    /// The unit vector along an axis, of which x is 0.
    #[inline]
    pub fn unit(axis: usize) -> Self {
        Self::new(f32::from(axis == 0), f32::from(axis == 1), f32::from(axis == 2))
    }

    /// Whether no component is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }

    /// The same vector in double precision.
    #[inline]
    pub fn to_f64(self) -> Vec3<f64> {
        Vec3::new(self.x.into(), self.y.into(), self.z.into())
    }
}

impl Vec3<f64> {
    /// The nearest vector in single precision.
    #[inline]
    pub fn to_f32(self) -> Vec3 {
        Vec3::new(self.x as f32, self.y as f32, self.z as f32)
    }
}

impl<T: Copy> From<[T; 3]> for Vec3<T> {
    #[inline(always)]
    fn from([x, y, z]: [T; 3]) -> Self {
        Self::new(x, y, z)
    }
}

impl<T: Copy> From<Vec3<T>> for [T; 3] {
    #[inline(always)]
    fn from(vector: Vec3<T>) -> Self {
        vector.to_array()
    }
}

impl<T: Real> Add for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<T: Real> Sub for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<T: Real> Mul<T> for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<T: Real> Neg for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<T: Real> AddAssign for Vec3<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Real> SubAssign for Vec3<T> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the smallest coordinates.
    pub min: Vec3,
    /// The corner with the largest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box that holds nothing and overlaps nothing.
    pub const EMPTY: Self =
        Self { min: Vec3::splat(f32::INFINITY), max: Vec3::splat(f32::NEG_INFINITY) };

    /// The box that reaches `half` from `centre` on each axis.
    #[inline]
    pub fn from_half_extents(centre: Vec3, half: Vec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    /// The smallest box that holds some points.
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    /// Whether the box `start` comes within rounding of this one, as it moves up to `length` along
    /// `direction`.
    pub fn is_crossed(&self, start: &Self, direction: Vec3, length: f32) -> bool {
        let (low, high) = ((self.min - start.max).to_array(), (self.max - start.min).to_array());
        let (mut enter, mut leave) = (0.0_f32, length);
        for (axis, speed) in direction.to_array().into_iter().enumerate() {
            let (a, b) = ((low[axis] - 1e-4) / speed, (high[axis] + 1e-4) / speed);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        enter <= leave * 1.000_01
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        ordered(self.min, other.max) & ordered(other.min, self.max)
    }

    /// Whether `other` lies wholly inside.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        ordered(self.min, other.min) & ordered(other.max, self.max)
    }

    /// The middle of the box.
    #[inline]
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of the box on each axis.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// Its eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        let Self { min, max } = self;
        std::array::from_fn(|corner| {
            let pick = |bit: usize, low, high| if corner & bit == 0 { low } else { high };
            Vec3::new(pick(1, min.x, max.x), pick(2, min.y, max.y), pick(4, min.z, max.z))
        })
    }
}

#[inline]
fn ordered(low: Vec3, high: Vec3) -> bool {
    (low.x <= high.x) & (low.y <= high.y) & (low.z <= high.z)
}
