//! A cracked bond: four corner springs that only push, and friction.

use std::f64::consts::FRAC_1_SQRT_2;

use crate::frame::Joint;
use crate::solve::block::{Block, Six};

/// The coefficient of friction in a crack.
const FRICTION: f64 = 0.6;

/// How far a crack may open, as a share of a voxel's edge.
const WIDEST: f64 = 0.05;

/// The share of its stiffness that an open corner keeps. The system then stays solvable when
/// cracks make a mechanism, which shows as an opening far past [`WIDEST`].
const RESIDUE: f64 = 1e-6;

/// The share of a crack's crushing load that counts as no force at all.
const NOISE: f64 = 1e-9;

/// How much each corner opens for a unit of opening and of each bend.
fn levers(joint: &Joint) -> [[f64; 3]; 4] {
    let arm = 0.5 * joint.side;
    [[1.0, arm, arm], [1.0, arm, -arm], [1.0, -arm, arm], [1.0, -arm, -arm]]
}

fn gaps(joint: &Joint, deformation: &Six) -> [f64; 4] {
    levers(joint).map(|[_, a, b]| deformation[0] + a * deformation[4] + b * deformation[5])
}

/// Which corners of a crack are pressed together, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Corners(u8);

impl Corners {
    pub const CLOSED: Self = Self(0b1111);

    /// The corners that a deformation presses together.
    pub fn pressed(joint: &Joint, deformation: &Six) -> Self {
        let gaps = gaps(joint, deformation);
        Self((0..4).map(|corner| u8::from(gaps[corner] <= 0.0) << corner).sum())
    }

    /// The crack's stiffness. Its shear springs stay whatever the corners do: were they to come
    /// and go, the search for the pressed corners would cycle.
    pub fn stiffness(self, joint: &Joint) -> Block {
        const BENDING: [usize; 3] = [0, 4, 5];
        let mut stiffness = [[0.0; 6]; 6];
        (1..4).for_each(|row| stiffness[row][row] = joint.springs[row]);
        for (corner, lever) in levers(joint).into_iter().enumerate() {
            let share = if self.0 >> corner & 1 == 1 { 0.25 } else { 0.25 * RESIDUE };
            for (row, a) in BENDING.into_iter().zip(lever) {
                for (column, b) in BENDING.into_iter().zip(lever) {
                    stiffness[row][column] += share * joint.springs[0] * (a * b);
                }
            }
        }
        stiffness
    }
}

/// What one crack carries, or several that stand or fail together.
#[derive(Default)]
pub(super) struct Bearing {
    pressure: f64,
    drag: f64,
    /// The force that would crush the corners that are pressed.
    capacity: f64,
    noise: f64,
    opening: f64,
}

impl Bearing {
    pub fn add(&mut self, joint: &Joint, deformation: &Six) {
        let crushing = joint.strengths[1] * joint.side * joint.side;
        let gaps = gaps(joint, deformation);
        let deepest = gaps.into_iter().fold(0.0, f64::min);
        for gap in gaps {
            self.opening = self.opening.max(gap);
            if gap < 0.0 {
                self.pressure -= 0.25 * joint.springs[0] * gap;
                self.capacity += 0.25 * crushing * (gap / deepest);
            }
        }
        let [v1, v2, twist] = [1, 2, 3].map(|row| joint.springs[row] * deformation[row]);
        self.drag += (v1 * v1 + v2 * v2).sqrt() + twist.abs() / (FRAC_1_SQRT_2 * joint.side);
        self.noise += NOISE * crushing;
    }

    /// Whether it slides, crushes or opens too far.
    pub fn fails(&self, voxel_size: f64) -> bool {
        self.drag > FRICTION * self.pressure + self.noise
            || self.pressure > self.capacity
            || self.opening > WIDEST * voxel_size
    }
}
