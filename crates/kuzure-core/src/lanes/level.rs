//! Naming an instruction set, and running a kernel on it.

use std::fmt;
use std::str::FromStr;

use fearless_simd::Level;

use super::SimdLanes;

/// An instruction set for the engine's kernels. Every one gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simd {
    /// The widest that the processor has.
    #[default]
    Auto,
    /// One lane, on any processor.
    Scalar,
    /// Four lanes, on any 64-bit x86.
    Sse2,
    /// Four lanes, on x86.
    Sse4_2,
    /// Eight lanes, on x86.
    Avx2,
    /// Sixteen lanes, on x86 from Ice Lake and Zen 4 on.
    Avx512,
    /// Four lanes, on 64-bit Arm.
    Neon,
    /// Four lanes, in WebAssembly that was built with `simd128`.
    Simd128,
}

impl Simd {
    /// Every choice. On any one processor, later ones are faster.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Scalar,
        Self::Sse2,
        Self::Sse4_2,
        Self::Avx2,
        Self::Avx512,
        Self::Neon,
        Self::Simd128,
    ];

    /// Whether this processor can run it.
    pub fn is_available(self) -> bool {
        SimdLevel::new(self).is_some()
    }

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Scalar => "scalar",
            Self::Sse2 => "sse2",
            Self::Sse4_2 => "sse4.2",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
            Self::Simd128 => "simd128",
        }
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that is not one of [`Simd`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown instruction set `{}`; use one of {}", .0, Vec::from_iter(Simd::ALL.iter().map(|simd| simd.name())).join(", "))]
pub struct UnknownSimd(String);

impl FromStr for Simd {
    type Err = UnknownSimd;

    fn from_str(name: &str) -> Result<Self, UnknownSimd> {
        let known = Self::ALL.iter().copied().find(|simd| simd.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| UnknownSimd(name.into()))
    }
}

/// Declares [`SimdLevel`] from a list of `Variant(token) = detection` under each platform's condition.
macro_rules! simd_levels {
    ($(#[$platform:meta] $name:ident($token:ident) = $detect:ident,)+) => {
        /// An instruction set that this processor has.
        #[derive(Clone, Copy, Debug)]
        #[allow(missing_docs)]
        pub enum SimdLevel {
            Scalar,
            $(#[$platform] $name(SimdLanes<fearless_simd::$token>),)+
        }

        impl SimdLevel {
            /// The level for `simd`, if this processor has it.
            pub fn new(simd: Simd) -> Option<Self> {
                match simd {
                    Simd::Auto => Some(Self::default()),
                    Simd::Scalar => Some(Self::Scalar),
                    $(#[$platform] Simd::$name => Level::new().$detect().map(SimdLanes).map(Self::$name),)+
                    _ => None,
                }
            }

            /// The level's name, which is never [`Simd::Auto`].
            pub fn simd(self) -> Simd {
                match self {
                    Self::Scalar => Simd::Scalar,
                    $(#[$platform] Self::$name(_) => Simd::$name,)+
                }
            }
        }
    };
}

simd_levels! {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Sse2(Sse2) = as_sse2,
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Sse4_2(Sse4_2) = as_sse4_2,
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Avx2(Avx2) = as_avx2,
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Avx512(Avx512) = as_avx512,
    #[cfg(target_arch = "aarch64")] Neon(Neon) = as_neon,
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))] Simd128(WasmSimd128) = as_wasm_simd128,
}

impl Default for SimdLevel {
    /// The widest level that this processor has.
    fn default() -> Self {
        Simd::ALL[1..].iter().rev().find_map(|&simd| Self::new(simd)).unwrap_or(Self::Scalar)
    }
}

/// Evaluates `$kernel` with `$lanes` bound to the [`Lanes`](crate::lanes::Lanes) of a [`SimdLevel`].
#[macro_export]
macro_rules! with_lanes {
    ($level:expr, $lanes:ident => $kernel:expr) => {
        $crate::with_lanes!(@match $level, $lanes => $kernel;
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Sse2,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Sse4_2,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Avx2,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))] Avx512,
            #[cfg(target_arch = "aarch64")] Neon,
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))] Simd128
        )
    };
    (@match $level:expr, $lanes:ident => $kernel:expr; $(#[$platform:meta] $name:ident),+) => {
        match $level {
            $crate::lanes::SimdLevel::Scalar => {
                let $lanes = $crate::lanes::Scalar;
                $kernel
            }
            $(#[$platform]
            $crate::lanes::SimdLevel::$name($lanes) => $lanes.enable(#[inline(always)] || $kernel),)+
        }
    };
}
