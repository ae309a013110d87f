//! The cross-section of a bond: its stiffness, and the stresses that its internal forces cause.

use kuzure_sparse::Vec6;
use kuzure_voxel::Material;

use super::offset::{self, Offset};
use crate::tuning;

/// The shear correction factor of a square section.
const SHEAR_AREA: f64 = 5.0 / 6.0;
/// The torsion constant of a square, over the fourth power of its side.
const TORSION_CONSTANT: f64 = 0.1406;
/// The torsional section modulus of a square, over the cube of its side.
const TORSION_MODULUS: f64 = 0.208;

/// The failure mode that governs a bond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It is pulled or bent apart.
    Tension,
    /// It is crushed.
    Compression,
    /// It is slid or twisted apart.
    Shear,
}

/// The peak stresses of a bond, each as a fraction of its strength.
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

    /// The mode of the largest stress. Among stresses that are equal within rounding, the first.
    pub fn cause(self) -> Cause {
        match self.utilisation() * (1.0 - super::TIE) {
            peak if self.tension >= peak => Cause::Tension,
            peak if self.compression >= peak => Cause::Compression,
            _ => Cause::Shear,
        }
    }
}

/// The elastic constants and strengths of the voxel on one side of a bond.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SectionMaterial {
    /// One over Young's modulus and one over the shear modulus.
    compliances: [f64; 2],
    strengths: [f64; 3],
}

impl SectionMaterial {
    /// The ground or an anchor, which neither yields nor breaks.
    pub const RIGID: Self = Self { compliances: [0.0; 2], strengths: [f64::INFINITY; 3] };

    /// A material, with its strengths multiplied by a factor.
    pub fn new(material: &Material, strength: f64) -> Self {
        let Material { tensile_strength, compressive_strength, shear_strength, .. } = *material;
        Self {
            compliances: [1.0, 2.0 + 2.0 * material.poisson_ratio]
                .map(|s| s / material.youngs_modulus),
            strengths: [tensile_strength, compressive_strength, shear_strength]
                .map(|s| s * strength),
        }
    }
}

/// An intact bond: a square section midway between two voxels. Its six components are always the
/// axial force N, shears V1 and V2, torque T and moments M1 and M2, along [`axes`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Section {
    /// In N/m, then in N·m/rad.
    pub springs: Vec6,
    /// The side of its section, in metres.
    pub side: f64,
    /// In tension, compression and shear, in pascals.
    pub strengths: [f64; 3],
    /// One over the area, the bending modulus and the torsion modulus.
    inverse_moduli: [f64; 3],
    inverse_strengths: [f64; 3],
    inverse_springs: Vec6,
    /// A corner bond resists bending alike in all directions, since no orientation of a square
    /// there is symmetric under reflection.
    is_isotropic: bool,
}

impl Section {
    /// The section of the bond along an offset. `voxel_size` is in metres.
    pub fn new(a: &SectionMaterial, b: &SectionMaterial, offset: Offset, voxel_size: f64) -> Self {
        Self::wide(a, b, offset, voxel_size, 1.0)
    }

    /// The section of a square of such bonds, `width` of them a side.
    pub fn wide(
        a: &SectionMaterial,
        b: &SectionMaterial,
        offset: Offset,
        voxel_size: f64,
        width: f64,
    ) -> Self {
        let axes_crossed = offset.iter().filter(|&&component| component != 0).count();
        let side = tuning::SECTION_SIDES[axes_crossed - 1] * voxel_size * width;
        let area = side * side;
        let [e, g] =
            [0, 1].map(|index| 2.0 / (voxel_size * (a.compliances[index] + b.compliances[index])));
        let (shear, bending) = (SHEAR_AREA * g * area, e * area * area / 12.0);
        let strengths = [0, 1, 2].map(|index| a.strengths[index].min(b.strengths[index]));
        let springs =
            Vec6([e * area, shear, shear, TORSION_CONSTANT * g * area * area, bending, bending]);
        Self {
            springs,
            inverse_springs: Vec6(springs.0.map(f64::recip)),
            side,
            strengths,
            inverse_moduli: [area, area * side / 6.0, TORSION_MODULUS * area * side]
                .map(f64::recip),
            inverse_strengths: strengths.map(f64::recip),
            is_isotropic: axes_crossed == 3,
        }
    }

    /// Twice the strain energy in joules under these internal forces.
    #[inline(always)]
    pub fn energy(&self, forces: Vec6) -> f64 {
        forces.mul_elements(forces).dot(self.inverse_springs)
    }

    /// The highest utilisation under any forces whose [`Section::energy`] is 1.
    pub fn unit_energy_utilisation(&self) -> f64 {
        let ([n, v, _, t, m, _], [area, bending, torsion]) = (self.springs.0, self.inverse_moduli);
        let [tension, compression, shear] = self.inverse_strengths;
        let normal = (n * area * area + 2.0 * m * bending * bending).sqrt();
        let transverse = (v * area * area + t * torsion * torsion).sqrt();
        (normal * tension.max(compression)).max(transverse * shear)
    }

    /// The stresses under these forces, in N and N·m.
    #[inline(always)]
    pub fn stress(&self, Vec6([normal, v1, v2, torque, m1, m2]): Vec6) -> Stress {
        let [per_area, per_bending, per_torsion] = self.inverse_moduli;
        let moment = if self.is_isotropic {
            (2.0 * (m1 * m1 + m2 * m2)).sqrt()
        } else {
            m1.abs() + m2.abs()
        };
        let (axial, bending) = (normal * per_area, moment * per_bending);
        let shear = (v1 * v1 + v2 * v2).sqrt() * per_area + torque.abs() * per_torsion;
        let positive = |stress: f64| if stress > 0.0 { stress } else { 0.0 };
        Stress {
            tension: positive(bending + axial) * self.inverse_strengths[0],
            compression: positive(bending - axial) * self.inverse_strengths[1],
            shear: shear * self.inverse_strengths[2],
        }
    }

    /// The derivative of the utilisation by each of these forces, in the mode that governs.
    pub fn utilisation_gradient(&self, forces: Vec6) -> Vec6 {
        let [per_area, per_bending, per_torsion] = self.inverse_moduli;
        let Vec6([_, v1, v2, torque, m1, m2]) = forces;
        let ratio = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        let cause = self.stress(forces).cause();
        let gradient = if cause == Cause::Shear {
            let [v1, v2] = [v1, v2].map(|v| ratio(v, (v1 * v1 + v2 * v2).sqrt()) * per_area);
            [0.0, v1, v2, ratio(torque, torque.abs()) * per_torsion, 0.0, 0.0]
        } else {
            let mean = (0.5 * (m1 * m1 + m2 * m2)).sqrt();
            let [m1, m2] = [m1, m2]
                .map(|m| ratio(m, if self.is_isotropic { mean } else { m.abs() }) * per_bending);
            [if cause == Cause::Tension { per_area } else { -per_area }, 0.0, 0.0, 0.0, m1, m2]
        };
        Vec6(gradient) * self.inverse_strengths[cause as usize]
    }
}

/// The right-handed axes of a bond, which are the same from both its ends. The first points from
/// the lower cell to the higher; across a face the others are the next two of x, y, z.
pub fn axes(offset: Offset) -> [[f64; 3]; 3] {
    let ascending =
        if offset::index(offset) < offset::ZERO_INDEX { offset::reversed(offset) } else { offset };
    let cross = |a: [f64; 3], b: [f64; 3]| {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    };
    let unit = |v: [f64; 3]| {
        v.map(|component| component / (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]).sqrt())
    };
    let normal = unit(ascending.map(f64::from));
    let reference_axis =
        (0..3).find(|&axis| offset[axis] == 0 && offset[(axis + 2) % 3] != 0).unwrap_or(0);
    let third = unit(cross(normal, [0, 1, 2].map(|axis| f64::from(axis == reference_axis))));
    [normal, cross(third, normal), third]
}
