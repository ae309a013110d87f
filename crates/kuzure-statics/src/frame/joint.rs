//! The mechanics of one bond: its springs, and the stresses that its forces cause.

use kuzure_voxel::Material;

use super::step::{self, Step};
use crate::solve::block::{self, Six};

/// The share of a square section that resists shear.
const SHEAR_AREA: f64 = 5.0 / 6.0;
/// The torsion constant of a square, over the fourth power of its side.
const TORSION_CONSTANT: f64 = 0.1406;
/// The torque on a square for each unit of peak shear stress, over the cube of its side.
const TORSION_MODULUS: f64 = 0.208;
/// The side of a bond across a face, an edge and a corner, in voxels.
const SIDES: [f64; 3] = [1.0, 0.7, 0.5];

/// Why a bond is in danger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It is pulled or bent apart.
    Tension,
    /// It is crushed.
    Compression,
    /// It is slid or twisted apart.
    Shear,
}

/// The peak stresses of a bond, each as a share of its strength.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "each is named for its cause")]
pub struct Stress {
    pub tension: f64,
    pub compression: f64,
    pub shear: f64,
}

impl Stress {
    /// The largest of the three. Above 1 the bond breaks.
    #[inline(always)]
    pub fn utilisation(self) -> f64 {
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        larger(larger(self.tension, self.compression), self.shear)
    }

    /// Which is the largest. Of those that only rounding tells apart, it is the first.
    pub fn cause(self) -> Cause {
        match self.utilisation() * (1.0 - super::TIE) {
            peak if self.tension >= peak => Cause::Tension,
            peak if self.compression >= peak => Cause::Compression,
            _ => Cause::Shear,
        }
    }
}

/// What a bond needs to know of the voxel on one side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    /// One over Young's modulus and one over the shear modulus.
    softness: [f64; 2],
    strengths: [f64; 3],
}

impl Solid {
    /// The ground or an anchor, which neither yields nor breaks.
    pub const RIGID: Self = Self { softness: [0.0; 2], strengths: [f64::INFINITY; 3] };

    /// A material, with its strengths multiplied by a factor.
    pub fn new(material: &Material, strength: f64) -> Self {
        let Material { tensile_strength, compressive_strength, shear_strength, .. } = *material;
        Self {
            softness: [1.0, 2.0 + 2.0 * material.poisson_ratio]
                .map(|s| s / material.youngs_modulus),
            strengths: [tensile_strength, compressive_strength, shear_strength]
                .map(|s| s * strength),
        }
    }
}

/// An intact bond: a square section midway between two voxels. Its six numbers are always in the
/// order N, V1, V2, T, M1, M2, along [`axes`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// In N/m, then in N·m/rad.
    pub springs: Six,
    /// The side of its section, in metres.
    pub side: f64,
    /// In tension, compression and shear, in pascals.
    pub strengths: [f64; 3],
    /// One over the area, the bending modulus and the torsion modulus.
    per_section: [f64; 3],
    per_strength: [f64; 3],
    per_spring: Six,
    /// No square at a corner is the same in every mirror, so it bends alike in all directions.
    round: bool,
}

impl Joint {
    /// The bond across a step between two voxels whose edge is `size` metres.
    pub fn new(a: &Solid, b: &Solid, step: Step, size: f64) -> Self {
        let slant = step.iter().filter(|&&part| part != 0).count();
        let side = SIDES[slant - 1] * size;
        let area = side * side;
        let [e, g] = [0, 1].map(|at| 2.0 / (size * (a.softness[at] + b.softness[at])));
        let (shear, bending) = (SHEAR_AREA * g * area, e * area * area / 12.0);
        let strengths = [0, 1, 2].map(|at| a.strengths[at].min(b.strengths[at]));
        let springs =
            [e * area, shear, shear, TORSION_CONSTANT * g * area * area, bending, bending];
        Self {
            springs,
            per_spring: springs.map(f64::recip),
            side,
            strengths,
            per_section: [area, area * side / 6.0, TORSION_MODULUS * area * side].map(f64::recip),
            per_strength: strengths.map(f64::recip),
            round: slant == 3,
        }
    }

    /// Twice the energy in joules that it stores under these forces.
    #[inline(always)]
    pub fn energy(&self, forces: Six) -> f64 {
        block::dot(&block::entrywise(forces, &forces), &self.per_spring)
    }

    /// The highest utilisation under any forces whose [`Joint::energy`] is 1.
    pub fn frailty(&self) -> f64 {
        let ([n, v, _, t, m, _], [area, bending, torsion]) = (self.springs, self.per_section);
        let [tension, compression, shear] = self.per_strength;
        let normal = (n * area * area + 2.0 * m * bending * bending).sqrt();
        let across = (v * area * area + t * torsion * torsion).sqrt();
        (normal * tension.max(compression)).max(across * shear)
    }

    /// The stresses under these forces, in N and N·m.
    #[inline(always)]
    pub fn stress(&self, [normal, v1, v2, torque, m1, m2]: Six) -> Stress {
        let [per_area, per_bending, per_torsion] = self.per_section;
        let moment =
            if self.round { (2.0 * (m1 * m1 + m2 * m2)).sqrt() } else { m1.abs() + m2.abs() };
        let (axial, bending) = (normal * per_area, moment * per_bending);
        let shear = (v1 * v1 + v2 * v2).sqrt() * per_area + torque.abs() * per_torsion;
        let positive = |stress: f64| if stress > 0.0 { stress } else { 0.0 };
        Stress {
            tension: positive(bending + axial) * self.per_strength[0],
            compression: positive(bending - axial) * self.per_strength[1],
            shear: shear * self.per_strength[2],
        }
    }
}

/// The right-handed axes of a bond, which are the same from both its ends. The first points from
/// the lower cell to the higher; across a face the others are the next two of x, y, z.
pub fn axes(step: Step) -> [[f64; 3]; 3] {
    let forward = if step::number(step) < step::STAY { step.map(|part| -part) } else { step };
    let cross = |a: [f64; 3], b: [f64; 3]| {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    };
    let unit = |v: [f64; 3]| v.map(|part| part / (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]).sqrt());
    let normal = unit(forward.map(f64::from));
    let flat = (0..3).find(|&axis| step[axis] == 0 && step[(axis + 2) % 3] != 0).unwrap_or(0);
    let third = unit(cross(normal, [0, 1, 2].map(|axis| f64::from(axis == flat))));
    [normal, cross(third, normal), third]
}
