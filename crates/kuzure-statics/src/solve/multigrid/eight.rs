//! Six single-precision numbers padded to eight, which fill one wide register or two narrow ones.

use crate::solve::block::{Block, Six};
use crate::solve::registers::{Pack, Registers};

/// A displacement, a zero, a rotation and a zero; or a force and a torque likewise.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Eight([f32; 8]);

impl Eight {
    pub const ZERO: Self = Self([0.0; 8]);

    #[inline(always)]
    pub fn load<R: Registers>(&self, on: R) -> R::Eight {
        on.eight(self.0)
    }

    /// Its rotation, in both halves.
    #[inline(always)]
    pub fn rotation<R: Registers>(&self, on: R) -> R::Eight {
        let [_, _, _, _, a, b, c, o] = self.0;
        on.eight([a, b, c, o, a, b, c, o])
    }

    #[inline(always)]
    pub fn of(pack: impl Pack<[f32; 8]>) -> Self {
        Self(pack.array())
    }

    #[inline(always)]
    pub fn narrow([x, y, z, a, b, c]: Six) -> Self {
        Self([x as f32, y as f32, z as f32, 0.0, a as f32, b as f32, c as f32, 0.0])
    }

    #[inline(always)]
    pub fn widen(self) -> Six {
        let [x, y, z, _, a, b, c, _] = self.0;
        [x.into(), y.into(), z.into(), a.into(), b.into(), c.into()]
    }

    /// The sum of the entries.
    pub fn total(self) -> f64 {
        self.0.into_iter().map(f64::from).sum()
    }
}

/// A 6×6 matrix, as six wrapped diagonals: three that turn displacements into forces and
/// rotations into torques, shifted by 0, 1 and 2 axes, and three that cross over.
///
/// A vector is multiplied into each as it lies, and only a [`Sum`] of many such products is
/// shuffled into place. An intact bond across a face has three diagonals.
#[derive(Clone, Copy, Debug)]
pub struct Matrix {
    diagonals: [Eight; 6],
    /// Whether the last three diagonals are not all zero.
    full: bool,
}

/// For each diagonal, whether it crosses over, and by how many axes it is shifted.
const DIAGONALS: [(usize, usize); 6] = [(0, 0), (1, 1), (1, 2), (1, 0), (0, 1), (0, 2)];

impl Matrix {
    pub fn narrow(block: &Block) -> Self {
        let diagonals = DIAGONALS.map(|(cross, shift)| {
            let row = |column: usize| 3 * ((column / 3) ^ cross) + (column + shift) % 3;
            Eight::narrow(std::array::from_fn(|column| block[column][row(column)]))
        });
        Self { diagonals, full: diagonals[3..].iter().any(|diagonal| diagonal.0 != [0.0; 8]) }
    }

    pub fn is_finite(&self) -> bool {
        self.diagonals.iter().all(|diagonal| diagonal.total().is_finite())
    }

    #[inline(always)]
    pub fn apply<R: Registers>(&self, on: R, vector: R::Eight) -> R::Eight {
        let [a, b, c, d, e, f] = &self.diagonals;
        let (a, b, c) = (a.load(on) * vector, b.load(on) * vector, c.load(on) * vector);
        let (d, e, f) = (d.load(on) * vector, e.load(on) * vector, f.load(on) * vector);
        Sum(on, [a, b, c, d, e, f]).finish()
    }
}

/// A sum of products, by diagonal.
pub struct Sum<R: Registers>(R, [R::Eight; 6]);

impl<R: Registers> Sum<R> {
    #[inline(always)]
    pub fn new(on: R, start: &Eight) -> Self {
        let zero = Eight::ZERO.load(on);
        Self(on, [start.load(on), zero, zero, zero, zero, zero])
    }

    #[inline(always)]
    pub fn add(&mut self, matrix: &Matrix, vector: R::Eight) {
        self.add_three(0, matrix, vector);
        if matrix.full {
            self.add_three(3, matrix, vector);
        }
    }

    #[inline(always)]
    fn add_three(&mut self, first: usize, matrix: &Matrix, vector: R::Eight) {
        for at in first..first + 3 {
            self.1[at] = self.1[at] + matrix.diagonals[at].load(self.0) * vector;
        }
    }

    #[inline(always)]
    pub fn finish(self) -> R::Eight {
        let Self(on, [a, b, c, d, e, f]) = self;
        let [x, y, z, o, i, j, k, l] = (d + (shifted(on, b) + unshifted(on, c))).array();
        a + (shifted(on, e) + unshifted(on, f)) + on.eight([i, j, k, l, x, y, z, o])
    }
}

/// Moves each entry to the next axis.
#[inline(always)]
fn shifted<R: Registers>(on: R, vector: R::Eight) -> R::Eight {
    let [x, y, z, o, i, j, k, l] = vector.array();
    on.eight([z, x, y, o, k, i, j, l])
}

/// Moves each entry to the axis before.
#[inline(always)]
fn unshifted<R: Registers>(on: R, vector: R::Eight) -> R::Eight {
    let [x, y, z, o, i, j, k, l] = vector.array();
    on.eight([y, z, x, o, j, k, i, l])
}

/// A lever, ready for cross products.
#[derive(Clone, Copy, Debug)]
pub struct Arm([Eight; 2]);

impl Arm {
    pub fn new([i, j, k]: [f64; 3]) -> Self {
        Self([[k, i, j, 0.0, 0.0, 0.0], [j, k, i, 0.0, 0.0, 0.0]].map(Eight::narrow))
    }

    /// The displacement of the lever's end, from a [rotation](Eight::rotation).
    #[inline(always)]
    pub fn swing<R: Registers>(&self, on: R, rotation: R::Eight) -> R::Eight {
        unshifted(on, rotation) * self.0[0].load(on) - shifted(on, rotation) * self.0[1].load(on)
    }
}
