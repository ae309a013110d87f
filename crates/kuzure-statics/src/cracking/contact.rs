//! Unilateral contact in a cracked bond: four compression-only corner springs, with Coulomb
//! friction.

use std::f64::consts::FRAC_1_SQRT_2;

use kuzure_sparse::{Mat6, Vec6};

use crate::frame::Section;
use crate::tuning;

/// The derivatives of each corner's gap by the axial deformation and the two bending rotations.
fn corner_jacobians(section: &Section) -> [[f64; 3]; 4] {
    let arm = 0.5 * section.side;
    [[1.0, arm, arm], [1.0, arm, -arm], [1.0, -arm, arm], [1.0, -arm, -arm]]
}

fn gaps(section: &Section, deformation: &Vec6) -> [f64; 4] {
    corner_jacobians(section)
        .map(|[_, a, b]| deformation[0] + a * deformation[4] + b * deformation[5])
}

/// The active set of a crack: one bit for each corner that is in contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ClosedCorners(u8);

impl ClosedCorners {
    pub const ALL: Self = Self(0b1111);

    /// The corners that a deformation closes.
    pub fn from_deformation(section: &Section, deformation: &Vec6) -> Self {
        let gaps = gaps(section, deformation);
        Self((0..4).map(|corner| u8::from(gaps[corner] <= 0.0) << corner).sum())
    }

    /// The crack's stiffness. Its shear springs do not depend on the active set, or the search for
    /// that set would cycle.
    pub fn stiffness(self, section: &Section) -> Mat6 {
        const NORMAL_AND_BENDING: [usize; 3] = [0, 4, 5];
        let mut stiffness = Mat6::ZERO;
        (1..4).for_each(|row| stiffness[row][row] = section.springs[row]);
        for (corner, jacobian) in corner_jacobians(section).into_iter().enumerate() {
            let fraction =
                if self.0 >> corner & 1 == 1 { 0.25 } else { 0.25 * tuning::OPEN_CORNER_STIFFNESS };
            for (row, a) in NORMAL_AND_BENDING.into_iter().zip(jacobian) {
                for (column, b) in NORMAL_AND_BENDING.into_iter().zip(jacobian) {
                    stiffness[row][column] += fraction * section.springs[0] * (a * b);
                }
            }
        }
        stiffness
    }
}

/// The contact forces in newtons of one crack, or of several that fail together.
#[derive(Default)]
pub(super) struct CrackContact {
    normal_force: f64,
    tangential_force: f64,
    /// The normal force that would crush the closed corners.
    capacity: f64,
    force_tolerance: f64,
    /// The widest gap, in metres.
    opening: f64,
}

impl CrackContact {
    pub fn add(&mut self, section: &Section, deformation: &Vec6) {
        let crushing = section.strengths[1] * section.side * section.side;
        let gaps = gaps(section, deformation);
        let deepest = gaps.into_iter().fold(0.0, f64::min);
        for gap in gaps {
            self.opening = self.opening.max(gap);
            if gap < 0.0 {
                self.normal_force -= 0.25 * section.springs[0] * gap;
                self.capacity += 0.25 * crushing * (gap / deepest);
            }
        }
        let [v1, v2, twist] = [1, 2, 3].map(|row| section.springs[row] * deformation[row]);
        self.tangential_force +=
            (v1 * v1 + v2 * v2).sqrt() + twist.abs() / (FRAC_1_SQRT_2 * section.side);
        self.force_tolerance += tuning::CRACK_FORCE_TOLERANCE * crushing;
    }

    /// Whether it slides, crushes or opens too far.
    pub fn fails(&self, voxel_size: f64) -> bool {
        self.tangential_force > tuning::CRACK_FRICTION * self.normal_force + self.force_tolerance
            || self.normal_force > self.capacity
            || self.opening > tuning::MAX_CRACK_OPENING * voxel_size
    }
}
