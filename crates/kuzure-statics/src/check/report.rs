//! What a check found.

use std::fmt;

use kuzure_core::lanes::Simd;

use super::Sensitivities;

/// What becomes of a building that is left to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Nothing is overloaded, floats or slumps.
    Sound,
    /// Something is overloaded, but all stays up once it has cracked.
    Cracks,
    /// Some blocks float, come loose or slump.
    Falls,
}

/// What a check found. A *utilisation* is a stress divided by the matching strength. A bond
/// breaks above 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CheckReport {
    /// Whether it is sound: the solve converged, no bond is overloaded, and nothing floats or slumps.
    pub stands: bool,
    /// What becomes of it. That is unknown if it is not sound and was not settled, or if its
    /// forces could not be found.
    pub verdict: Option<Verdict>,
    /// The blocks that float, come loose or slump, if there is a verdict.
    pub falling_count: Option<usize>,
    /// The cells of those blocks, sorted.
    pub falling: Vec<[i32; 3]>,
    /// Up to five of the parts that they form, largest first.
    pub falling_parts: Vec<FloatingPart>,
    /// The blocks of sand or gravel that are supported, but free to slide off.
    pub slumping_count: usize,
    /// Whether the solve reached equilibrium. If not, utilisations are NaN.
    pub converged: bool,
    /// The number of blocks, without liquids.
    pub voxel_count: usize,
    /// The blocks with no path to the ground or an anchor.
    pub floating_count: usize,
    /// The blocks with a bond whose utilisation is above 1.
    pub overloaded_count: usize,
    /// The edge of a voxel, in metres.
    pub voxel_size: f64,
    /// The total mass, in kilograms.
    pub mass: f64,
    /// The mass of the blocks that do not float, in kilograms.
    pub supported_mass: f64,
    /// The force of the ground and the anchors on the model, in newtons.
    pub ground_reaction: [f64; 3],
    /// The worst wind along x and z, as fractions of weight. Forces and bonds are reported for it.
    pub wind: [f64; 2],
    /// The highest utilisation of any bond.
    pub max_utilisation: f64,
    /// The penalty of building the model where nothing falls, as in `Structure::penalty`, in m³.
    pub penalty: f64,
    /// The most loaded bonds of up to five separate places, worst first.
    pub weakest: Vec<BondReport>,
    /// Up to five of the parts that float, largest first.
    pub floating_parts: Vec<FloatingPart>,
    /// If asked for, each voxel's highest utilisation, in input order, or none if it floats.
    pub utilisation: Option<Vec<Option<f64>>>,
    /// If asked for, every bond that does not float.
    pub bonds: Option<Vec<BondReport>>,
    /// If asked for and the solve converged, how the peak utilisation responds to each block.
    pub sensitivities: Option<Sensitivities>,
    /// The multigrid iterations, or none if the model was solved directly.
    pub multigrid_steps: Option<u32>,
    /// The time from loaded voxels to utilisations, in milliseconds.
    pub solve_ms: f64,
    /// The number of threads available.
    pub threads: usize,
    /// The instruction set that ran.
    pub simd: Simd,
}

/// The kind of stress that is nearest to breaking a bond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The bond is pulled or bent apart.
    Tension,
    /// The bond is crushed.
    Compression,
    /// The bond is slid or twisted apart.
    Shear,
}

/// The bond between a voxel and a neighbour, the ground or an anchor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BondReport {
    /// The bond's voxel: of two, the one with the higher coordinates.
    pub voxel: [i32; 3],
    /// From that voxel to the other side.
    pub step: [i8; 3],
    /// The highest stress divided by the matching strength.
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
    /// The first voxel, in sorted order.
    pub voxel: [i32; 3],
    /// The number of voxels.
    pub count: usize,
}

impl BondReport {
    /// The step as text: `-x` for a face, `-x+y` for an edge.
    pub fn face(&self) -> String {
        let parts = self.step.into_iter().zip(['x', 'y', 'z']).filter(|&(sign, _)| sign != 0);
        parts.flat_map(|(sign, axis)| [if sign < 0 { '-' } else { '+' }, axis]).collect()
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sound => "sound",
            Self::Cracks => "cracks",
            Self::Falls => "falls",
        })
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
    /// The verdict in a few words, and a sentence or two on the reason.
    pub fn verdict(&self) -> (&'static str, String) {
        let blocks = |count, one, many| match count {
            0 => None,
            1 => Some(format!("1 block {one}")),
            _ => Some(format!("{count} blocks {many}")),
        };
        if !self.converged {
            let reason =
                "The solve did not converge; look for extreme materials or a very slender part.";
            return ("It cannot be shown to stand", reason.into());
        }
        let failures = [
            blocks(self.overloaded_count, "is overloaded", "are overloaded"),
            blocks(self.floating_count, "floats", "float"),
            blocks(self.slumping_count, "is free to slide", "are free to slide"),
        ];
        let failures: Vec<_> = failures.into_iter().flatten().collect();
        let worst = self.weakest.first().map(|bond| {
            let percent = 100.0 * bond.utilisation;
            let digits = if percent < 10.0 || (99.5..100.5).contains(&percent) { 2 } else { 0 };
            format!(
                "The weakest bond is at {percent:.digits$}% of its strength, in {}.",
                bond.cause
            )
        });
        let falling = self.falling_count.filter(|&count| count > 0);
        let fall = falling.map(|count| format!("{count} of {} would fall.", self.voxel_count));
        let failures = (!failures.is_empty()).then(|| failures.join(", and ") + ".");
        let reason =
            [failures, fall, worst].into_iter().flatten().reduce(|a, b| format!("{a} {b}"));
        let headline = match self.verdict {
            Some(Verdict::Sound) => "It stands",
            Some(Verdict::Cracks) => "It cracks, but stays up",
            Some(Verdict::Falls) if 2 * self.falling.len() > self.voxel_count => "It falls",
            Some(Verdict::Falls) => "Part of it falls",
            None => "It does not stand",
        };
        (headline, reason.unwrap_or_else(|| "No bond carries a load.".into()))
    }
}
