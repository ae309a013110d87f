//! All the bonds between two grains, which act as one spring and break together.

use kuzure_core::math::{Mat3, Vec3};

use crate::cracking::corners::{Bearing, Corners};
use crate::frame::{Bond, Joint};
use crate::solve::block::{self, Block, Six};
use crate::solve::spring::{force_from, motion_at};

/// One bond of a seam.
#[derive(Clone)]
pub(super) struct Face {
    pub bond: Bond,
    pub joint: Joint,
    /// The bond's axes, with the first turned to point from the seam's first grain to its second.
    pub axes: Mat3<f64>,
    /// From the middle of the seam, in metres.
    pub offset: Vec3<f64>,
    pub crack: Option<Corners>,
}

fn both([x, y, z, a, b, c]: Six, turn: impl Fn(Vec3<f64>) -> Vec3<f64>) -> Six {
    let (first, second) = (turn(Vec3::new(x, y, z)), turn(Vec3::new(a, b, c)));
    [first.x, first.y, first.z, second.x, second.y, second.z]
}

impl Face {
    fn deformation(&self, of_seam: Six) -> Six {
        both(motion_at(of_seam, self.offset.to_array()), |vector| self.axes.transpose_mul(vector))
    }

    fn stiffness(&self) -> Block {
        let own = self.crack.map_or_else(
            || block::diagonal(self.joint.springs),
            |corners| corners.stiffness(&self.joint),
        );
        block::matrix_of(|unit| {
            let force = block::apply(&own, &self.deformation(unit));
            force_from(both(force, |vector| self.axes * vector), self.offset.to_array())
        })
    }
}

#[derive(Clone, Default)]
pub(super) struct Seam {
    /// The second may be the ground.
    pub grains: [u32; 2],
    /// From each grain's centre to the middle of the seam, in metres.
    pub arms: [[f64; 3]; 2],
    /// The share of the grains' relative motion that strains a bond. The rest is taken to strain
    /// the grains, which keeps large ones from drawing load by being rigid.
    pub share: f64,
    pub faces: Vec<Face>,
    /// Whether any face is a crack.
    pub cracked: bool,
    /// The stiffness that the factor holds.
    pub applied: Block,
    /// That of each bond were it at the middle, from the last solve.
    pub deformation: Six,
}

impl Seam {
    pub fn stiffness(&self) -> Block {
        let mut sum = block::ZERO;
        for face in &self.faces {
            block::add_scaled(&mut sum, &face.stiffness(), self.share);
        }
        sum
    }

    /// A mean over the whole bonds that leans toward the strong and the strained. The plain peak
    /// would let one pane of glass break a wall.
    pub fn utilisation(&self) -> f64 {
        let (mut squares, mut sum) = (0.0, 0.0);
        for face in self.faces.iter().filter(|face| face.crack.is_none()) {
            let Joint { springs, side, strengths, .. } = &face.joint;
            let force = block::entrywise(face.deformation(self.deformation), springs);
            let utilisation = face.joint.stress(force).utilisation();
            let weight = utilisation * strengths[0] * side * side;
            (squares, sum) = (squares + weight * utilisation, sum + weight);
        }
        if sum > 0.0 { squares / sum } else { 0.0 }
    }

    /// Cracks the whole bonds, and lists them.
    pub fn crack(&mut self) -> Vec<Bond> {
        self.cracked = true;
        let whole = self.faces.iter_mut().filter(|face| face.crack.is_none());
        let crack = |face: &mut Face| {
            face.crack = Some(Corners::pressed(&face.joint, &face.deformation(self.deformation)));
            face.bond
        };
        whole.map(crack).collect()
    }

    pub fn shift_corners(&mut self) -> bool {
        let mut shifted = false;
        for face in self.faces.iter_mut().filter(|face| face.crack.is_some()) {
            let pressed = Some(Corners::pressed(&face.joint, &face.deformation(self.deformation)));
            shifted |= std::mem::replace(&mut face.crack, pressed) != pressed;
        }
        shifted
    }

    pub fn fails(&self, voxel_size: f64) -> bool {
        let mut bearing = Bearing::default();
        for face in self.faces.iter().filter(|face| face.crack.is_some()) {
            bearing.add(&face.joint, &face.deformation(self.deformation));
        }
        bearing.fails(voxel_size * self.share)
    }

    /// Deletes the cracks, and lists them.
    pub fn delete_cracks(&mut self) -> Vec<Bond> {
        self.cracked = false;
        self.faces.extract_if(.., |face| face.crack.is_some()).map(|face| face.bond).collect()
    }
}
