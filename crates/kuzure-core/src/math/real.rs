//! The number that kernels are generic over.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// One real number, or one in each lane of a SIMD register.
///
/// It offers only operations that round the same way on every instruction set.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The result of a comparison: one truth value a lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    /// A constant of the same type. `self` only proves that the processor has these lanes.
    fn splat(self, value: f32) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// Where `self < other`.
    fn simd_lt(self, other: Self) -> Self::Mask;
    /// `yes` where the mask holds and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// The mask as one bit a lane, the first lane lowest.
    fn bitmask(mask: Self::Mask) -> u32;

    /// Where `self > other`.
    #[inline(always)]
    fn simd_gt(self, other: Self) -> Self::Mask {
        other.simd_lt(self)
    }

    /// The smaller of the two. Processors disagree on `min` for zeros and NaN; this does not.
    #[inline(always)]
    fn simd_min(self, other: Self) -> Self {
        Self::select(self.simd_lt(other), self, other)
    }

    /// The larger of the two, on the same terms as [`Real::simd_min`].
    #[inline(always)]
    fn simd_max(self, other: Self) -> Self {
        Self::select(self.simd_gt(other), self, other)
    }

    /// `self`, brought within `-limit..=limit`.
    #[inline(always)]
    fn clamp_abs(self, limit: Self) -> Self {
        self.simd_min(limit).simd_max(-limit)
    }

    /// `self` times a constant.
    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        self * self.splat(factor)
    }

    /// −1 where `self` is negative and 1 elsewhere.
    #[inline(always)]
    fn sign(self) -> Self {
        Self::select(self.simd_lt(self.splat(0.0)), self.splat(-1.0), self.splat(1.0))
    }

    /// `1 / self`, or 0 where `self` is too small or negative to have a useful inverse.
    #[inline(always)]
    fn inverse_or_zero(self) -> Self {
        Self::select(self.simd_gt(self.splat(1e-30)), self.splat(1.0) / self, self.splat(0.0))
    }

    /// The inverse of a pivot that is over `floor`, and 0 for any other.
    #[inline(always)]
    fn pivot_inverse(self, floor: Self) -> Self {
        Self::select(self.simd_gt(floor), self.inverse_or_zero(), self.splat(0.0))
    }
}

macro_rules! scalar_real {
    ($float:ty) => {
        impl Real for $float {
            type Mask = bool;

            #[inline(always)]
            fn splat(self, value: f32) -> Self {
                value.into()
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                <$float>::sqrt(self)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                <$float>::abs(self)
            }
            #[inline(always)]
            fn simd_lt(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn select(mask: bool, yes: Self, no: Self) -> Self {
                if mask { yes } else { no }
            }
            #[inline(always)]
            fn bitmask(mask: bool) -> u32 {
                mask.into()
            }
        }
    };
}

scalar_real!(f32);
scalar_real!(f64);
