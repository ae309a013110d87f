//! 6×6 matrices. Every sum has one fixed order, so vectorising it changes no bit.

use std::ops::{Index, IndexMut, Neg};

use kuzure_core::lanes::Scalar;

use crate::Vec6;
use crate::simd::inverse_cholesky;

/// A 6×6 matrix, stored by columns: `matrix[column][row]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct Mat6(pub [Vec6; 6]);

impl Mat6 {
    /// The zero matrix.
    pub const ZERO: Self = Self([Vec6::ZERO; 6]);
    /// The identity matrix.
    pub const IDENTITY: Self = Self::from_diagonal(Vec6([1.0; 6]));

    /// The diagonal matrix with these elements.
    pub const fn from_diagonal(diagonal: Vec6) -> Self {
        let (mut matrix, mut row) = (Self::ZERO, 0);
        while row < 6 {
            matrix.0[row].0[row] = diagonal.0[row];
            row += 1;
        }
        matrix
    }

    /// The matrix with these rows.
    #[inline(always)]
    pub fn from_rows(rows: [Vec6; 6]) -> Self {
        Self(rows).transposed()
    }

    /// The matrix of a linear map.
    #[inline(always)]
    pub fn from_linear_map(map: impl Fn(Vec6) -> Vec6) -> Self {
        Self::IDENTITY.map_columns(map)
    }

    /// Applies `map` to each column. For a linear map `M`, this is `M self`.
    #[inline(always)]
    pub fn map_columns(&self, map: impl Fn(Vec6) -> Vec6) -> Self {
        let mut mapped = Self::ZERO;
        for column in 0..6 {
            mapped[column] = map(self[column]);
        }
        mapped
    }

    /// The diagonal.
    #[inline]
    pub fn diagonal(&self) -> Vec6 {
        Vec6(std::array::from_fn(|row| self[row][row]))
    }

    /// `selfᵀ`.
    #[inline(always)]
    pub fn transposed(&self) -> Self {
        let mut transposed = Self::ZERO;
        for column in 0..6 {
            for row in 0..6 {
                transposed[column][row] = self[row][column];
            }
        }
        transposed
    }

    /// `self x`.
    #[inline(always)]
    pub fn mul_vec(&self, x: Vec6) -> Vec6 {
        let mut sum = self[0] * x[0];
        for column in 1..6 {
            sum += self[column] * x[column];
        }
        sum
    }

    /// `selfᵀ x`.
    #[inline(always)]
    pub fn transpose_mul_vec(&self, x: Vec6) -> Vec6 {
        let mut product = Vec6::ZERO;
        for row in 0..6 {
            product[row] = self[row].dot(x);
        }
        product
    }

    /// `self b`.
    #[inline(always)]
    pub fn mul_mat(&self, b: &Self) -> Self {
        let mut product = Self::ZERO;
        for column in 0..6 {
            product[column] = self.mul_vec(b[column]);
        }
        product
    }

    /// `selfᵀ b`.
    #[inline(always)]
    pub fn transpose_mul_mat(&self, b: &Self) -> Self {
        self.transposed().mul_mat(b)
    }

    /// `self bᵀ`.
    #[inline(always)]
    pub fn mul_mat_transpose(&self, b: &Self) -> Self {
        self.mul_mat(&b.transposed())
    }

    /// `self += scale other`.
    #[inline(always)]
    pub fn add_scaled(&mut self, other: &Self, scale: f64) {
        for column in 0..6 {
            self[column] += other[column] * scale;
        }
    }

    /// `self⁻¹`, if the matrix is symmetric positive definite.
    pub fn inverse(&self) -> Option<Self> {
        let root = inverse_cholesky(Scalar, self, f64::NEG_INFINITY)?;
        Some(root.mul_mat_transpose(&root))
    }
}

impl Neg for Mat6 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self.map_columns(Vec6::neg)
    }
}

impl Index<usize> for Mat6 {
    type Output = Vec6;
    #[inline(always)]
    fn index(&self, column: usize) -> &Vec6 {
        &self.0[column]
    }
}

impl IndexMut<usize> for Mat6 {
    #[inline(always)]
    fn index_mut(&mut self, column: usize) -> &mut Vec6 {
        &mut self.0[column]
    }
}
