//! SIMD vectors whose length is the same on every instruction set.
//!
//! [`Lanes`](super::Lanes) gives each lane a body of its own. Here one vector holds the unknowns of
//! one body, for kernels that must visit bodies in sequence. All operations are element-wise, so
//! every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x2, f64x4};

use super::{Scalar, SimdLanes, SimdLevel};

/// The elements of the array `A`, in one or more registers.
pub trait FixedVector<A>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    /// The elements.
    fn into_array(self) -> A;
}

/// An instruction set, as [`with_fixed_lanes!`](crate::with_fixed_lanes) provides it.
pub trait FixedLanes: Copy {
    /// Eight `f32`.
    type F32x8: FixedVector<[f32; 8]>;
    /// Four `f64`.
    type F64x4: FixedVector<[f64; 4]>;
    /// Two `f64`.
    type F64x2: FixedVector<[f64; 2]>;

    /// Loads eight `f32`.
    fn f32x8(self, values: [f32; 8]) -> Self::F32x8;
    /// Loads four `f64`.
    fn f64x4(self, values: [f64; 4]) -> Self::F64x4;
    /// Loads two `f64`.
    fn f64x2(self, values: [f64; 2]) -> Self::F64x2;
}

/// The vector of [`Scalar`]: an array with element-wise operators.
#[derive(Clone, Copy, Debug)]
pub struct ScalarVector<A>(A);

/// The elements are written out: `array::from_fn` in each operation multiplies compile time.
macro_rules! scalar_operator {
    ($array:ty, $operator:ident::$method:ident, $($index:literal)+) => {
        impl $operator for ScalarVector<$array> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self([$(self.0[$index].$method(other.0[$index])),+])
            }
        }
    };
}

macro_rules! fixed_vectors {
    ($($name:ident, $vector:ident, $array:ty, $($index:literal)+;)+) => {
        $(scalar_operator!($array, Add::add, $($index)+);
        scalar_operator!($array, Sub::sub, $($index)+);
        scalar_operator!($array, Mul::mul, $($index)+);

        impl FixedVector<$array> for ScalarVector<$array> {
            #[inline(always)]
            fn into_array(self) -> $array {
                self.0
            }
        }

        impl<S: Simd> FixedVector<$array> for $vector<S> {
            #[inline(always)]
            fn into_array(self) -> $array {
                self.to_array()
            }
        })+

        impl FixedLanes for Scalar {
            $(type $name = ScalarVector<$array>;

            #[inline(always)]
            fn $vector(self, values: $array) -> Self::$name {
                ScalarVector(values)
            })+
        }

        impl<S: Simd> FixedLanes for SimdLanes<S> {
            $(type $name = $vector<S>;

            #[inline(always)]
            fn $vector(self, values: $array) -> Self::$name {
                $vector::load_array(self.token(), values)
            })+
        }
    };
}

fixed_vectors! {
    F32x8, f32x8, [f32; 8], 0 1 2 3 4 5 6 7;
    F64x4, f64x4, [f64; 4], 0 1 2 3;
    F64x2, f64x2, [f64; 2], 0 1;
}

impl SimdLevel {
    /// The lowest level with the same registers of up to 256 bits, which is all that
    /// [`FixedLanes`] uses.
    #[inline]
    pub fn for_fixed_lanes(self) -> Self {
        match self.simd() {
            super::Simd::Sse4_2 => Self::new(super::Simd::Sse2).unwrap_or(self),
            super::Simd::Avx512 => Self::new(super::Simd::Avx2).unwrap_or(self),
            _ => self,
        }
    }
}

/// Evaluates `$kernel` with `$lanes` bound to the [`FixedLanes`] of a [`SimdLevel`].
///
/// Unlike [`with_lanes!`](crate::with_lanes), it compiles no copy for SSE4.2 or AVX-512.
#[macro_export]
macro_rules! with_fixed_lanes {
    ($level:expr, $lanes:ident => $kernel:expr) => {
        $crate::with_fixed_lanes!(@match $level, $lanes => $kernel;
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Sse2,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Avx2,
            #[cfg(target_arch = "aarch64")] Neon,
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))] Simd128
        )
    };
    (@match $level:expr, $lanes:ident => $kernel:expr; $(#[$platform:meta] $name:ident),+) => {
        match $crate::lanes::SimdLevel::for_fixed_lanes($level) {
            $(#[$platform]
            $crate::lanes::SimdLevel::$name($lanes) => $lanes.enable(#[inline(always)] || $kernel),)+
            _ => {
                let $lanes = $crate::lanes::Scalar;
                $kernel
            }
        }
    };
}
