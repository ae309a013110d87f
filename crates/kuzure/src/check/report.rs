//! What a check found.

use std::fmt;

use crate::Simd;

/// What a check found. A *utilisation* is a stress over the matching strength: above 1, it breaks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CheckReport {
    /// Whether the solve converged, no bond is overloaded and nothing floats.
    pub stands: bool,
    /// Whether the loads were brought into balance. If not, utilisations are NaN.
    pub converged: bool,
    /// Every block but the liquids.
    pub voxel_count: usize,
    /// Those with no path to the ground or an anchor.
    pub floating_count: usize,
    /// Those with a bond whose utilisation is above 1.
    pub overloaded_count: usize,
    /// The edge of a voxel, in metres.
    pub voxel_size: f64,
    /// In kilograms.
    pub mass: f64,
    /// The same, without what floats.
    pub supported_mass: f64,
    /// The force of the ground and the anchors on the model, in newtons.
    pub ground_reaction: [f64; 3],
    /// The worst wind along x and z, as shares of weight. Forces and places are those under it.
    pub wind: [f64; 2],
    /// The highest utilisation of any bond.
    pub max_utilisation: f64,
    /// The [penalty](crate::Structure::penalty) of building it where nothing falls, in m³.
    pub penalty: f64,
    /// The most loaded bonds of up to five separate places, worst first.
    pub weakest: Vec<BondReport>,
    /// Up to five of the parts that float, largest first.
    pub floating_parts: Vec<FloatingPart>,
    /// If asked for, each voxel's highest utilisation, in input order, or none if it floats.
    pub utilisation: Option<Vec<Option<f64>>>,
    /// If asked for, every bond that does not float.
    pub bonds: Option<Vec<BondReport>>,
    /// The steps of multigrid, or none if the model was solved directly.
    pub multigrid_steps: Option<u32>,
    /// The time from loaded voxels to utilisations, in milliseconds.
    pub solve_ms: f64,
    /// The threads that were at hand.
    pub threads: usize,
    /// The instruction set that ran.
    pub simd: Simd,
}

/// The kind of stress that is nearest to breaking a bond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// It is pulled or bent apart.
    Tension,
    /// It is crushed.
    Compression,
    /// It is slid or twisted apart.
    Shear,
}

/// The bond between a voxel and a neighbour, the ground or an anchor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BondReport {
    /// Its voxel: of two, the one with the higher coordinates.
    pub voxel: [i32; 3],
    /// From that voxel to the other side.
    pub step: [i8; 3],
    /// Its highest stress over the matching strength.
    pub utilisation: f64,
    /// Which stress that is.
    pub cause: Cause,
    /// The normal force, positive in tension, and two shear forces, in newtons. Across a face
    /// they lie along its axis and the next two of x, y, z, as the higher side exerts them.
    pub force: [f64; 3],
    /// The torque and two bending moments about the same axes, in newton metres.
    pub moment: [f64; 3],
}

/// Voxels that touch each other, and have no path to the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FloatingPart {
    /// The first of them.
    pub voxel: [i32; 3],
    /// How many they are.
    pub count: usize,
}

impl BondReport {
    /// The step as text: `-x` for a face, `-x+y` for an edge.
    pub fn face(&self) -> String {
        let parts = self.step.into_iter().zip(['x', 'y', 'z']).filter(|part| part.0 != 0);
        parts.flat_map(|(sign, axis)| [if sign < 0 { '-' } else { '+' }, axis]).collect()
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tension => "tension",
            Self::Compression => "compression",
            Self::Shear => "shear",
        })
    }
}

impl CheckReport {
    /// The verdict in a few words, and a sentence on why.
    pub fn verdict(&self) -> (&'static str, String) {
        let blocks = |count, one, many| match count {
            0 => None,
            1 => Some(format!("1 block {one}")),
            _ => Some(format!("{count} blocks {many}")),
        };
        if !self.converged {
            let why =
                "The solve did not converge; look for extreme materials or a very slender part.";
            return ("It cannot be shown to stand", why.into());
        }
        let faults = [
            blocks(self.overloaded_count, "is overloaded", "are overloaded"),
            blocks(self.floating_count, "floats", "float"),
        ];
        let faults: Vec<_> = faults.into_iter().flatten().collect();
        let worst = self.weakest.first().map(|bond| {
            let percent = 100.0 * bond.utilisation;
            let digits = if percent < 10.0 || (99.5..100.5).contains(&percent) { 2 } else { 0 };
            format!(
                "The weakest bond is at {percent:.digits$}% of its strength, in {}.",
                bond.cause
            )
        });
        let sentences =
            (!faults.is_empty()).then(|| faults.join(", and ") + ".").into_iter().chain(worst);
        let why = sentences.reduce(|a, b| format!("{a} {b}"));
        let headline = if self.stands { "It stands" } else { "It does not stand" };
        (headline, why.unwrap_or_else(|| "No bond carries a load.".into()))
    }
}
