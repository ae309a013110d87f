//! Dense 6×6 algebra. Every sum runs in one fixed order, so vectorising it changes no bit.

pub(super) type Six = [f64; 6];

/// A matrix, as its rows.
pub(super) type Block = [Six; 6];

pub(super) const ZERO: Block = [[0.0; 6]; 6];

#[inline(always)]
pub(super) fn dot(a: &Six, b: &Six) -> f64 {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]) + (a[4] * b[4] + a[5] * b[5])
}

/// `sum += factor * row`
#[inline(always)]
pub(super) fn add_scaled(sum: &mut Six, factor: f64, row: &Six) {
    for i in 0..6 {
        sum[i] += factor * row[i];
    }
}

/// `sum += sign * A v`
#[inline(always)]
pub(super) fn add_times(sum: &mut Six, sign: f64, a: &Block, v: &Six) {
    for i in 0..6 {
        sum[i] += sign * dot(&a[i], v);
    }
}

/// `sum += sign * Aᵀ v`
#[inline(always)]
pub(super) fn add_transposed_times(sum: &mut Six, sign: f64, a: &Block, v: &Six) {
    let mut product = [0.0; 6];
    for i in 0..6 {
        add_scaled(&mut product, v[i], &a[i]);
    }
    add_scaled(sum, sign, &product);
}

/// `sum += sign * Aᵀ B`
#[inline(always)]
pub(super) fn add_product(sum: &mut Block, sign: f64, a: &Block, b: &Block) {
    let b = *b;
    for i in 0..6 {
        add_transposed_times(
            &mut sum[i],
            sign,
            &b,
            &[a[0][i], a[1][i], a[2][i], a[3][i], a[4][i], a[5][i]],
        );
    }
}

/// Replaces the upper triangle of a symmetric matrix by `U`, where `Uᵀ U` is the matrix, with the
/// diagonal inverted. The matrix must be at least the identity, so a lower pivot is rounding.
#[inline(always)]
pub(super) fn factor(a: &mut Block) {
    for k in 0..6 {
        let (scale, mut row) = (1.0 / a[k][k].max(0.5).sqrt(), [0.0; 6]);
        add_scaled(&mut row, scale, &a[k]);
        for i in k + 1..6 {
            add_scaled(&mut a[i], -row[i], &row);
        }
        row[k] = scale;
        a[k] = row;
    }
}

/// `B = U⁻ᵀ B`, for a `U` from [`factor`].
#[inline(always)]
pub(super) fn divide(u: &Block, b: &mut Block) {
    for k in 0..6 {
        let mut row = [0.0; 6];
        add_scaled(&mut row, u[k][k], &b[k]);
        for i in k + 1..6 {
            add_scaled(&mut b[i], -u[k][i], &row);
        }
        b[k] = row;
    }
}

/// `v = U⁻ᵀ v`
#[inline(always)]
pub(super) fn forward(u: &Block, v: &mut Six) {
    for k in 0..6 {
        v[k] *= u[k][k];
        for i in k + 1..6 {
            v[i] -= u[k][i] * v[k];
        }
    }
}

/// `v = U⁻¹ v`
#[inline(always)]
pub(super) fn backward(u: &Block, v: &mut Six) {
    for k in (0..6).rev() {
        v[k] *= u[k][k];
        for i in 0..k {
            v[i] -= u[i][k] * v[k];
        }
    }
}
