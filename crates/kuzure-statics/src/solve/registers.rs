//! Short vectors of fixed length, on whichever instruction set is running.
//!
//! The engine's lanes hold one body each. Here a register holds the unknowns of one body, since a
//! sweep cannot take two at a time. Entries never mix, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x2, f64x4};
use kuzure_core::lanes::{Scalar, Simd as Choice, SimdLanes, SimdLevel};

/// Numbers in one or more registers.
pub trait Pack<A>: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn array(self) -> A;
}

/// An instruction set, as `with_registers!` hands it out.
pub trait Registers: Copy {
    type Eight: Pack<[f32; 8]>;
    type Four: Pack<[f64; 4]>;
    type Two: Pack<[f64; 2]>;

    fn eight(self, values: [f32; 8]) -> Self::Eight;
    fn four(self, values: [f64; 4]) -> Self::Four;
    fn two(self, values: [f64; 2]) -> Self::Two;
}

/// Numbers in no particular register.
#[derive(Clone, Copy)]
pub struct Plain<T, const N: usize>([T; N]);

macro_rules! entrywise {
    ($($name:ident $method:ident),+) => {$(
        impl<T: Copy + $name<Output = T>, const N: usize> $name for Plain<T, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|at| self.0[at].$method(other.0[at])))
            }
        }
    )+};
}

entrywise!(Add add, Sub sub, Mul mul);

macro_rules! packs {
    ($($name:ident $make:ident $vector:ident [$number:ty; $len:literal]),+) => {
        $(impl Pack<[$number; $len]> for Plain<$number, $len> {
            #[inline(always)]
            fn array(self) -> [$number; $len] {
                self.0
            }
        }

        impl<S: Simd> Pack<[$number; $len]> for $vector<S> {
            #[inline(always)]
            fn array(self) -> [$number; $len] {
                self.to_array()
            }
        })+

        impl Registers for Scalar {
            $(type $name = Plain<$number, $len>;

            #[inline(always)]
            fn $make(self, values: [$number; $len]) -> Self::$name {
                Plain(values)
            })+
        }

        impl<S: Simd> Registers for SimdLanes<S> {
            $(type $name = $vector<S>;

            #[inline(always)]
            fn $make(self, values: [$number; $len]) -> Self::$name {
                $vector::load_array(self.token(), values)
            })+
        }
    };
}

packs!(Eight eight f32x8 [f32; 8], Four four f64x4 [f64; 4], Two two f64x2 [f64; 2]);

/// The path with the same registers of up to 256 bits, which is all that these kernels use.
#[inline]
pub fn plainest(path: SimdLevel) -> SimdLevel {
    match path.simd() {
        Choice::Sse4_2 => SimdLevel::new(Choice::Sse2).unwrap_or(path),
        Choice::Avx512 => SimdLevel::new(Choice::Avx2).unwrap_or(path),
        _ => path,
    }
}

/// Like `with_lanes!`, but compiles the kernel only for the [`plainest`] paths.
macro_rules! with_registers {
    ($path:expr, $on:ident => $kernel:expr) => {
        match $crate::solve::registers::plainest($path) {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            kuzure_core::lanes::SimdLevel::Sse2($on) => $on.enable(
                #[inline(always)]
                || $kernel,
            ),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            kuzure_core::lanes::SimdLevel::Avx2($on) => $on.enable(
                #[inline(always)]
                || $kernel,
            ),
            #[cfg(target_arch = "aarch64")]
            kuzure_core::lanes::SimdLevel::Neon($on) => $on.enable(
                #[inline(always)]
                || $kernel,
            ),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            kuzure_core::lanes::SimdLevel::Simd128($on) => $on.enable(
                #[inline(always)]
                || $kernel,
            ),
            _ => {
                let $on = kuzure_core::lanes::Scalar;
                $kernel
            }
        }
    };
}

pub(crate) use with_registers;
