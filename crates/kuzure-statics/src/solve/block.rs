//! Vectors of six numbers and 6×6 matrices.

#![allow(clippy::needless_range_loop, reason = "indexed loops of fixed length vectorise")]

/// A displacement and a rotation, or a force and a torque.
pub type Six = [f64; 6];

/// A matrix, as its columns.
pub type Block = [Six; 6];

/// The zero matrix.
pub const ZERO: Block = [[0.0; 6]; 6];

/// The work of one product of two blocks.
pub const PRODUCT: u64 = 5;

/// `a + b`.
#[inline(always)]
pub fn plus(mut a: Six, b: &Six) -> Six {
    for row in 0..6 {
        a[row] += b[row];
    }
    a
}

/// `a - b`.
#[inline(always)]
pub fn minus(mut a: Six, b: &Six) -> Six {
    for row in 0..6 {
        a[row] -= b[row];
    }
    a
}

/// `a` times a number.
#[inline(always)]
pub fn scaled(mut a: Six, factor: f64) -> Six {
    for row in 0..6 {
        a[row] *= factor;
    }
    a
}

/// The products of matching entries.
#[inline(always)]
pub fn entrywise(mut a: Six, b: &Six) -> Six {
    for row in 0..6 {
        a[row] *= b[row];
    }
    a
}

/// The sum of the entries.
#[inline(always)]
pub fn total(a: Six) -> f64 {
    (a[0] + a[2] + a[4]) + (a[1] + a[3] + a[5])
}

/// The inner product.
#[inline(always)]
pub fn dot(a: &Six, b: &Six) -> f64 {
    total(entrywise(*a, b))
}

/// `a x`.
#[inline(always)]
pub fn apply(a: &Block, x: &Six) -> Six {
    let mut sum = scaled(a[0], x[0]);
    for column in 1..6 {
        sum = plus(sum, &scaled(a[column], x[column]));
    }
    sum
}

/// `a b`.
#[inline(always)]
pub fn product(a: &Block, b: &Block) -> Block {
    let mut out = ZERO;
    for column in 0..6 {
        out[column] = apply(a, &b[column]);
    }
    out
}

/// `to += a b`.
#[inline(always)]
pub fn add_product(to: &mut Block, a: &Block, b: &Block) {
    for column in 0..6 {
        to[column] = plus(to[column], &apply(a, &b[column]));
    }
}

/// `to += factor a`.
#[inline(always)]
pub fn add_scaled(to: &mut Block, a: &Block, factor: f64) {
    for column in 0..6 {
        to[column] = plus(to[column], &scaled(a[column], factor));
    }
}

/// `-a`.
#[inline(always)]
pub fn negated(a: &Block) -> Block {
    let mut out = *a;
    for column in 0..6 {
        out[column] = scaled(a[column], -1.0);
    }
    out
}

/// `aᵀ`.
#[inline(always)]
pub fn transposed(a: &Block) -> Block {
    let mut out = ZERO;
    for column in 0..6 {
        for row in 0..6 {
            out[column][row] = a[row][column];
        }
    }
    out
}

/// The matrix with this diagonal.
pub fn diagonal(entries: Six) -> Block {
    let mut out = ZERO;
    for row in 0..6 {
        out[row][row] = entries[row];
    }
    out
}

/// The matrix of a linear map.
#[inline(always)]
pub fn matrix_of(map: impl Fn(Six) -> Six) -> Block {
    diagonal([1.0; 6]).map(map)
}

/// `a⁻¹`, if `a` is positive definite.
pub fn inverse(a: &Block) -> Option<Block> {
    let root = super::products::inverse_root(kuzure_core::lanes::Scalar, a)?;
    Some(product(&root, &transposed(&root)))
}
