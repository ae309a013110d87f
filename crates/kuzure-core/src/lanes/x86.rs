//! Row transposes for AVX2 and AVX-512. Portable shuffles cross 128-bit halves, at twice the cost.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86")]
use std::arch::x86::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::{Avx2, Avx512, SimdInto};

use super::LaneRecord;
use super::wide::{Transpose, Wide};

/// Transposes the 4×4 block in each 128 bits of four registers.
macro_rules! transposed {
    ($low:ident, $high:ident, $shuffle:ident, $rows:expr) => {{
        let [a, b, c, d] = $rows;
        let (ab_low, ab_high, cd_low, cd_high) = ($low(a, b), $high(a, b), $low(c, d), $high(c, d));
        [
            $shuffle::<0x44>(ab_low, cd_low),
            $shuffle::<0xee>(ab_low, cd_low),
            $shuffle::<0x44>(ab_high, cd_high),
            $shuffle::<0xee>(ab_high, cd_high),
        ]
    }};
}

/// An array of `$body` for each of the listed indices. Loops this long are not always unrolled.
macro_rules! unrolled {
    ($index:ident in [$($value:literal),+] => $body:expr) => {
        [$({ let $index: usize = $value; $body }),+]
    };
}

#[inline(always)]
fn transpose_256(_: Avx2, rows: [__m256; 4]) -> [__m256; 4] {
    // SAFETY: the token proves that the processor has AVX2.
    unsafe { transposed!(_mm256_unpacklo_ps, _mm256_unpackhi_ps, _mm256_shuffle_ps, rows) }
}

#[inline(always)]
fn transpose_512(_: Avx512, rows: [__m512; 4]) -> [__m512; 4] {
    // SAFETY: the token proves that the processor has AVX-512.
    unsafe { transposed!(_mm512_unpacklo_ps, _mm512_unpackhi_ps, _mm512_shuffle_ps, rows) }
}

impl Transpose for Avx2 {
    #[inline(always)]
    fn load_transposed<R: LaneRecord>(self, row: impl Fn(usize) -> R) -> [Wide<Self>; 8] {
        let rows: [[__m128; 2]; 8] =
            unrolled!(i in [0, 1, 2, 3, 4, 5, 6, 7] => bytemuck::must_cast(row(i)));
        let halves = unrolled!(half in [0, 1] => transpose_256(self, unrolled!(i in [0, 1, 2, 3] => {
            // SAFETY: `self` proves that the processor has AVX2.
            unsafe { _mm256_set_m128(rows[i + 4][half], rows[i][half]) }
        })));
        unrolled!(i in [0, 1, 2, 3, 4, 5, 6, 7] => Wide(halves[i / 4][i % 4].simd_into(self)))
    }

    #[inline(always)]
    fn store_transposed<R: LaneRecord>(
        self,
        fields: [Wide<Self>; 8],
        mut put: impl FnMut(usize, R),
    ) {
        let [low, high]: [[[__m128; 2]; 4]; 2] = unrolled!(half in [0, 1] => {
            let part = unrolled!(i in [0, 1, 2, 3] => fields[4 * half + i].0.into());
            bytemuck::must_cast(transpose_256(self, part))
        });
        unrolled!(i in [0, 1, 2, 3, 4, 5, 6, 7] => {
            put(i, bytemuck::must_cast([low[i % 4][i / 4], high[i % 4][i / 4]]));
        });
    }
}

impl Transpose for Avx512 {
    #[inline(always)]
    fn load_transposed<R: LaneRecord>(self, row: impl Fn(usize) -> R) -> [Wide<Self>; 8] {
        // Each register holds rows i and i + 4 of one group of eight.
        let [first, second] = unrolled!(group in [0, 8] => transpose_512(self, unrolled!(i in [0, 1, 2, 3] => {
            let low: __m256 = bytemuck::must_cast(row(group + i));
            let high: __m256 = bytemuck::must_cast(row(group + i + 4));
            // SAFETY: `self` proves that the processor has AVX-512.
            unsafe { _mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high) }
        })));
        unrolled!(i in [0, 1, 2, 3, 4, 5, 6, 7] => {
            let (first, second) = (first[i % 4], second[i % 4]);
            // SAFETY: `self` proves that the processor has AVX-512.
            let field = unsafe {
                if i < 4 {
                    _mm512_shuffle_f32x4::<0x88>(first, second)
                } else {
                    _mm512_shuffle_f32x4::<0xdd>(first, second)
                }
            };
            Wide(field.simd_into(self))
        })
    }

    #[inline(always)]
    fn store_transposed<R: LaneRecord>(
        self,
        fields: [Wide<Self>; 8],
        mut put: impl FnMut(usize, R),
    ) {
        const ORDER: [i32; 16] = [0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23];
        unrolled!(group in [0, 8] => {
            let mixed = unrolled!(i in [0, 1, 2, 3] => {
                // SAFETY: `self` proves that the processor has AVX-512.
                unsafe {
                    let offset = _mm512_set1_epi32(group as i32);
                    let order = _mm512_add_epi32(bytemuck::must_cast(ORDER), offset);
                    _mm512_permutex2var_ps(fields[i].0.into(), order, fields[i + 4].0.into())
                }
            });
            let rows: [[__m256; 2]; 4] = bytemuck::must_cast(transpose_512(self, mixed));
            unrolled!(i in [0, 1, 2, 3, 4, 5, 6, 7] => {
                put(group + i, bytemuck::must_cast(rows[i % 4][i / 4]));
            })
        });
    }
}
