//! Vectors and blocks in SIMD registers, for the products in which a factorisation spends its time.
//!
//! The products have the same bits as those of [`Mat6`].

use std::ops::{Add, Sub};

use kuzure_core::lanes::{FixedLanes, FixedVector};

use crate::{Mat6, Vec6};

/// An array of `$body` for the indices 0 to 5. Constant indices keep the operands in registers.
macro_rules! unrolled {
    ($index:ident => $body:expr) => {
        unrolled!(@each $index => $body; 0, 1, 2, 3, 4, 5)
    };
    (@each $index:ident => $body:expr; $($value:literal),+) => {
        [$({ let $index: usize = $value; $body }),+]
    };
}

/// A [`Vec6`] in registers of four and two elements.
#[derive(Clone, Copy)]
pub struct SimdVec6<L: FixedLanes>(L::F64x4, L::F64x2);

impl<L: FixedLanes> SimdVec6<L> {
    /// Loads a vector.
    #[inline(always)]
    pub fn load(lanes: L, &Vec6([a, b, c, d, e, f]): &Vec6) -> Self {
        Self(lanes.f64x4([a, b, c, d]), lanes.f64x2([e, f]))
    }

    /// The elements.
    #[inline(always)]
    pub fn to_vec6(self) -> Vec6 {
        let ([a, b, c, d], [e, f]) = (self.0.into_array(), self.1.into_array());
        Vec6([a, b, c, d, e, f])
    }

    /// The vector times a number.
    #[inline(always)]
    pub fn scaled(self, lanes: L, scale: f64) -> Self {
        Self(self.0 * lanes.f64x4([scale; 4]), self.1 * lanes.f64x2([scale; 2]))
    }

    #[inline(always)]
    fn mul_elements(self, other: Self) -> Self {
        Self(self.0 * other.0, self.1 * other.1)
    }
}

impl<L: FixedLanes> Add for SimdVec6<L> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<L: FixedLanes> Sub for SimdVec6<L> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

/// A [`Mat6`] in registers, as the left operand of products.
#[derive(Clone, Copy)]
pub struct SimdMat6<L: FixedLanes> {
    lanes: L,
    columns: [SimdVec6<L>; 6],
}

impl<L: FixedLanes> SimdMat6<L> {
    /// Loads a matrix.
    #[inline(always)]
    pub fn load(lanes: L, matrix: &Mat6) -> Self {
        Self { lanes, columns: unrolled!(column => SimdVec6::load(lanes, &matrix[column])) }
    }

    /// `self x`.
    #[inline(always)]
    pub fn mul_vec(&self, x: &Vec6) -> SimdVec6<L> {
        let mut sum = self.columns[0].scaled(self.lanes, x[0]);
        for column in 1..6 {
            sum = sum + self.columns[column].scaled(self.lanes, x[column]);
        }
        sum
    }

    /// `self` times a row of `b`.
    #[inline(always)]
    fn mul_row(&self, b: &Mat6, row: usize) -> SimdVec6<L> {
        self.mul_vec(&Vec6(unrolled!(column => b[column][row])))
    }

    /// `self b`.
    #[inline(always)]
    pub fn mul_mat(&self, b: &Mat6) -> Mat6 {
        let mut product = Mat6::ZERO;
        for column in 0..6 {
            product[column] = self.mul_vec(&b[column]).to_vec6();
        }
        product
    }

    /// `self bᵀ`.
    #[inline(always)]
    pub fn mul_mat_transpose(&self, b: &Mat6) -> Mat6 {
        let mut product = Mat6::ZERO;
        for column in 0..6 {
            product[column] = self.mul_row(b, column).to_vec6();
        }
        product
    }

    /// `sum += self b`.
    #[inline(always)]
    pub fn add_mul_mat(&self, b: &Mat6, sum: &mut Mat6) {
        for column in 0..6 {
            let old = SimdVec6::load(self.lanes, &sum[column]);
            sum[column] = (old + self.mul_vec(&b[column])).to_vec6();
        }
    }

    /// `sum -= self b`.
    #[inline(always)]
    pub fn sub_mul_mat(&self, b: &Mat6, sum: &mut Mat6) {
        for column in 0..6 {
            let old = SimdVec6::load(self.lanes, &sum[column]);
            sum[column] = (old - self.mul_vec(&b[column])).to_vec6();
        }
    }

    /// `sum -= self bᵀ`.
    #[inline(always)]
    pub fn sub_mul_mat_transpose(&self, b: &Mat6, sum: &mut Mat6) {
        for column in 0..6 {
            let old = SimdVec6::load(self.lanes, &sum[column]);
            sum[column] = (old - self.mul_row(b, column)).to_vec6();
        }
    }
}

/// The sum of `aᵀ x` over pairs of a block `a` and a vector `x`.
#[inline(always)]
pub(crate) fn sum_transpose_mul_vec<'a, L: FixedLanes>(
    lanes: L,
    terms: impl Iterator<Item = (&'a Mat6, &'a Vec6)>,
) -> Vec6 {
    let mut sums = [SimdVec6::load(lanes, &Vec6::ZERO); 6];
    for (a, x) in terms {
        let x = SimdVec6::load(lanes, x);
        sums = unrolled!(row => sums[row] + SimdVec6::load(lanes, &a[row]).mul_elements(x));
    }
    Vec6(unrolled!(row => {
        let [a, b, c, d] = sums[row].0.into_array();
        let [even, odd] = (lanes.f64x2([a, b]) + lanes.f64x2([c, d]) + sums[row].1).into_array();
        even + odd
    }))
}

/// The upper triangular `R` with `R Rᵀ = a⁻¹`, if `a` is positive definite once every scalar pivot
/// below `pivot_floor` is raised to it.
#[inline(always)]
#[allow(unused_assignments, reason = "the last pivot has no column after it")]
pub(crate) fn inverse_cholesky<L: FixedLanes>(
    lanes: L,
    a: &Mat6,
    pivot_floor: f64,
) -> Option<Mat6> {
    let mut schur = SimdMat6::load(lanes, a).columns;
    let mut root = SimdMat6::load(lanes, &Mat6::IDENTITY).columns;
    let inverse_pivots = unrolled!(pivot => {
        let elements = schur[pivot].to_vec6();
        let inverse = 1.0 / if elements[pivot] < pivot_floor { pivot_floor } else { elements[pivot] };
        for column in pivot + 1..6 {
            let multiplier = elements[column] * inverse;
            schur[column] = schur[column] - schur[pivot].scaled(lanes, multiplier);
            root[column] = root[column] - root[pivot].scaled(lanes, multiplier);
        }
        inverse
    });
    let is_definite =
        inverse_pivots.iter().all(|&inverse| inverse > 0.0 && inverse < f64::INFINITY);
    let root =
        unrolled!(column => root[column].scaled(lanes, inverse_pivots[column].sqrt()).to_vec6());
    is_definite.then_some(Mat6(root))
}
