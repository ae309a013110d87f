//! 6-vectors and 6×6 blocks in single precision, padded to eight SIMD elements.

use kuzure_core::lanes::{FixedLanes, FixedVector};
use kuzure_sparse::{Mat6, Vec6};

/// A displacement, a zero, a rotation and a zero; or a force and a torque likewise.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct PackedVec([f32; 8]);

impl PackedVec {
    pub const ZERO: Self = Self([0.0; 8]);

    #[inline(always)]
    pub fn load<L: FixedLanes>(&self, lanes: L) -> L::F32x8 {
        lanes.f32x8(self.0)
    }

    /// The rotation, in both halves of a register.
    #[inline(always)]
    pub fn rotation<L: FixedLanes>(&self, lanes: L) -> L::F32x8 {
        let [_, _, _, _, a, b, c, o] = self.0;
        lanes.f32x8([a, b, c, o, a, b, c, o])
    }

    #[inline(always)]
    pub fn store(vector: impl FixedVector<[f32; 8]>) -> Self {
        Self(vector.into_array())
    }

    #[inline(always)]
    pub fn narrow(Vec6([x, y, z, a, b, c]): Vec6) -> Self {
        Self([x as f32, y as f32, z as f32, 0.0, a as f32, b as f32, c as f32, 0.0])
    }

    #[inline(always)]
    pub fn widen(self) -> Vec6 {
        let [x, y, z, _, a, b, c, _] = self.0;
        Vec6([x.into(), y.into(), z.into(), a.into(), b.into(), c.into()])
    }

    /// The sum of the entries.
    pub fn sum(self) -> f64 {
        self.0.into_iter().map(f64::from).sum()
    }
}

/// A 6×6 matrix, as six wrapped diagonals of its 3×3 sub-blocks, at offsets of 0, 1 and 2 axes.
/// Three belong to the diagonal sub-blocks, and three couple translation with rotation.
///
/// Each diagonal is multiplied by the unshuffled vector, and a [`ProductSum`] shuffles once for
/// many products. An intact bond across a face has only three nonzero diagonals.
#[derive(Clone, Copy, Debug)]
pub struct PackedMat {
    diagonals: [PackedVec; 6],
    /// Whether the last three diagonals are not all zero.
    is_dense: bool,
}

/// For each diagonal, 1 if it couples translation with rotation, and its offset in axes.
const DIAGONALS: [(usize, usize); 6] = [(0, 0), (1, 1), (1, 2), (1, 0), (0, 1), (0, 2)];

impl PackedMat {
    pub fn narrow(block: &Mat6) -> Self {
        let diagonals = DIAGONALS.map(|(is_mixed, shift)| {
            let row = |column: usize| 3 * ((column / 3) ^ is_mixed) + (column + shift) % 3;
            PackedVec::narrow(Vec6(std::array::from_fn(|column| block[column][row(column)])))
        });
        Self { diagonals, is_dense: diagonals[3..].iter().any(|diagonal| diagonal.0 != [0.0; 8]) }
    }

    pub fn is_finite(&self) -> bool {
        self.diagonals.iter().all(|diagonal| diagonal.sum().is_finite())
    }

    #[inline(always)]
    pub fn apply<L: FixedLanes>(&self, lanes: L, vector: L::F32x8) -> L::F32x8 {
        let [a, b, c, d, e, f] = &self.diagonals;
        let (a, b, c) = (a.load(lanes) * vector, b.load(lanes) * vector, c.load(lanes) * vector);
        let (d, e, f) = (d.load(lanes) * vector, e.load(lanes) * vector, f.load(lanes) * vector);
        ProductSum(lanes, [a, b, c, d, e, f]).finish()
    }
}

/// A sum of matrix-vector products, with one accumulator a diagonal.
pub struct ProductSum<L: FixedLanes>(L, [L::F32x8; 6]);

impl<L: FixedLanes> ProductSum<L> {
    #[inline(always)]
    pub fn new(lanes: L, start: &PackedVec) -> Self {
        let zero = PackedVec::ZERO.load(lanes);
        Self(lanes, [start.load(lanes), zero, zero, zero, zero, zero])
    }

    #[inline(always)]
    pub fn add(&mut self, matrix: &PackedMat, vector: L::F32x8) {
        self.add_three(0, matrix, vector);
        if matrix.is_dense {
            self.add_three(3, matrix, vector);
        }
    }

    #[inline(always)]
    fn add_three(&mut self, first: usize, matrix: &PackedMat, vector: L::F32x8) {
        for index in first..first + 3 {
            let term = matrix.diagonals[index].load(self.0) * vector;
            self.1[index] = self.1[index] + term;
        }
    }

    #[inline(always)]
    pub fn finish(self) -> L::F32x8 {
        let Self(lanes, [a, b, c, d, e, f]) = self;
        let [x, y, z, o, i, j, k, l] =
            (d + (rotate_forward(lanes, b) + rotate_back(lanes, c))).into_array();
        a + (rotate_forward(lanes, e) + rotate_back(lanes, f))
            + lanes.f32x8([i, j, k, l, x, y, z, o])
    }
}

/// Moves each element to the next axis: x to y, y to z, z to x.
#[inline(always)]
fn rotate_forward<L: FixedLanes>(lanes: L, vector: L::F32x8) -> L::F32x8 {
    let [x, y, z, o, i, j, k, l] = vector.into_array();
    lanes.f32x8([z, x, y, o, k, i, j, l])
}

/// The inverse of [`rotate_forward`].
#[inline(always)]
fn rotate_back<L: FixedLanes>(lanes: L, vector: L::F32x8) -> L::F32x8 {
    let [x, y, z, o, i, j, k, l] = vector.into_array();
    lanes.f32x8([y, z, x, o, j, k, i, l])
}

/// A lever arm, shuffled in advance for cross products.
#[derive(Clone, Copy, Debug)]
pub struct PackedArm([PackedVec; 2]);

impl PackedArm {
    pub fn new([i, j, k]: [f64; 3]) -> Self {
        Self(
            [[k, i, j, 0.0, 0.0, 0.0], [j, k, i, 0.0, 0.0, 0.0]]
                .map(|arm| PackedVec::narrow(Vec6(arm))),
        )
    }

    /// The displacement of the arm's tip under a [rotation](PackedVec::rotation).
    #[inline(always)]
    pub fn tip_displacement<L: FixedLanes>(&self, lanes: L, rotation: L::F32x8) -> L::F32x8 {
        rotate_back(lanes, rotation) * self.0[0].load(lanes)
            - rotate_forward(lanes, rotation) * self.0[1].load(lanes)
    }
}
