//! An elastic connection with six degrees of freedom, midway between two rigid bodies.
//!
//! Lengths are in cells: a rotation is multiplied by the cell size and a torque divided by it, so
//! that all six unknowns have one unit and all six equations another.

use kuzure_sparse::{Ldlt, Mat6, Vec6};

/// A spring, seen from one of its two bodies.
#[derive(Clone, Copy, Debug)]
pub struct Spring {
    /// From the deformation at the midpoint to the force there, in world axes.
    pub stiffness: Mat6,
    /// From this body's centre to the midpoint.
    pub arm: [f64; 3],
}

/// The displacement and rotation of the point at `arm` from the centre of a rigid body.
#[inline(always)]
pub fn displacement_at(Vec6([x, y, z, a, b, c]): Vec6, [i, j, k]: [f64; 3]) -> Vec6 {
    Vec6([x + (b * k - c * j), y + (c * i - a * k), z + (a * j - b * i), a, b, c])
}

/// The force and torque about the centre that equal a force and a torque at `arm`.
#[inline(always)]
pub fn force_about_centre(Vec6([x, y, z, a, b, c]): Vec6, [i, j, k]: [f64; 3]) -> Vec6 {
    Vec6([x, y, z, a + (j * z - k * y), b + (k * x - i * z), c + (i * y - j * x)])
}

/// The displacement of the other body relative to this one, at the midpoint. Swapping the two
/// changes only its sign, so the forces on the two ends cancel exactly.
#[inline(always)]
pub fn deformation(own: &Vec6, other: &Vec6, [i, j, k]: [f64; 3]) -> Vec6 {
    let Vec6([x, y, z, p, q, r]) = *other - *own;
    let (a, b, c) = (own[3] + other[3], own[4] + other[4], own[5] + other[5]);
    Vec6([x - (b * k - c * j), y - (c * i - a * k), z - (a * j - b * i), p, q, r])
}

/// The matrix of [`force_about_centre`].
pub fn force_transfer(arm: [f64; 3]) -> Mat6 {
    Mat6::from_linear_map(|force| force_about_centre(force, arm))
}

impl Spring {
    /// Assembles this end's terms into a stiffness matrix. Both ends together add the whole spring.
    pub fn add_to(&self, matrix: &mut Ldlt, own: u32, other: u32) {
        matrix.add(own, own, &self.diagonal_block(), 1.0);
        if other < own {
            matrix.add(own, other, &self.coupling(), -1.0);
        }
    }

    /// From the deformation to the force on this body's centre.
    pub fn centre_stiffness(&self) -> Mat6 {
        self.stiffness.map_columns(|force| force_about_centre(force, self.arm))
    }

    /// The spring's term in this body's diagonal block.
    pub fn diagonal_block(&self) -> Mat6 {
        self.centre_stiffness()
            .transposed()
            .map_columns(|force| force_about_centre(force, self.arm))
    }

    /// From the other body's displacement to the force on this one: the off-diagonal block,
    /// negated.
    pub fn coupling(&self) -> Mat6 {
        let other_arm = self.arm.map(|component| -component);
        self.centre_stiffness()
            .transposed()
            .map_columns(|force| force_about_centre(force, other_arm))
            .transposed()
    }
}

/// An entry in a body's adjacency list: one end of a spring.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Neighbour {
    /// The body at the other end, or [`GROUND`].
    pub other: u32,
    /// The spring's index in a table of distinct springs.
    pub kind: u32,
}

/// The index of the fixed body.
pub const GROUND: u32 = u32::MAX;
