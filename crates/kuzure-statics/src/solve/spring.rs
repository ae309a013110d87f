//! Six springs midway between two rigid bodies.
//!
//! Lengths are in cells: a rotation is multiplied by the edge of a cell and a torque divided by
//! it, so that all six unknowns have one unit and all six equations another.

use super::block::{self, Block, Six};
use super::cholesky::Cholesky;

/// A spring as one of its two bodies sees it.
#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// From the deformation at the midpoint to the force there, in world axes.
    pub stiffness: Block,
    /// From this body's centre to the midpoint.
    pub arm: [f64; 3],
}

/// The motion of the point at `arm` from the centre of a rigid body.
#[inline(always)]
pub fn motion_at([x, y, z, a, b, c]: Six, [i, j, k]: [f64; 3]) -> Six {
    [x + (b * k - c * j), y + (c * i - a * k), z + (a * j - b * i), a, b, c]
}

/// What a force and a torque at `arm` do to the centre.
#[inline(always)]
pub fn force_from([x, y, z, a, b, c]: Six, [i, j, k]: [f64; 3]) -> Six {
    [x, y, z, a + (j * z - k * y), b + (k * x - i * z), c + (i * y - j * x)]
}

/// How far the other body has moved from this one, at the midpoint. Swapping the two changes its
/// sign and no bit, so rounding never unbalances a spring.
#[inline(always)]
pub fn deformation(own: &Six, other: &Six, [i, j, k]: [f64; 3]) -> Six {
    let [x, y, z, p, q, r] = block::minus(*other, own);
    let (a, b, c) = (own[3] + other[3], own[4] + other[4], own[5] + other[5]);
    [x - (b * k - c * j), y - (c * i - a * k), z - (a * j - b * i), p, q, r]
}

/// The matrix of [`force_from`].
pub fn lever(arm: [f64; 3]) -> Block {
    block::matrix_of(|force| force_from(force, arm))
}

impl Spring {
    /// Adds this end's share to a matrix. Both ends together add the whole spring.
    pub fn add_to(&self, matrix: &mut Cholesky, own: u32, other: u32) {
        matrix.add(own, own, &self.own_block(), 1.0);
        if other < own {
            matrix.add(own, other, &self.coupling(), -1.0);
        }
    }

    /// From the deformation to the force on this body's centre.
    pub fn pull(&self) -> Block {
        self.stiffness.map(|force| force_from(force, self.arm))
    }

    /// What it adds to this body's diagonal block.
    pub fn own_block(&self) -> Block {
        block::transposed(&self.pull()).map(|force| force_from(force, self.arm))
    }

    /// From the other body's motion to the force on this one: the block off the diagonal, negated.
    pub fn coupling(&self) -> Block {
        let back = self.arm.map(|part| -part);
        block::transposed(&block::transposed(&self.pull()).map(|force| force_from(force, back)))
    }
}

/// One end of a spring in a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Link {
    /// The body at the other end, or [`GROUND`].
    pub other: u32,
    /// Its entry in a table of springs.
    pub kind: u32,
}

/// The body that never moves.
pub const GROUND: u32 = u32::MAX;
