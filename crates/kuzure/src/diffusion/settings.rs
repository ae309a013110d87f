//! The constants of the diffusion model.

use std::ops::RangeInclusive;

use kuzure_statics::diffusion::{Params, Rule};

use crate::JobError;

/// The range of `k` and of the thresholds, in which the fields stay finite.
const ENERGIES: RangeInclusive<f64> = 1e-12..=1e30;

const MAX_SWEEPS: u64 = 100_000_000;

/// FlySkyPie's "gravity energy" model. The defaults are those of the author's program.
///
/// Each sweep, every voxel gains `k` of an energy `g` and shares it with its neighbours; anchors
/// and the ground absorb it. A correction `m` spreads the changes of `g` sideways. A voxel fails
/// where `g` or `|g − m|` is too high. Materials, scale and joins play no part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Diffusion(Params);

impl Diffusion {
    /// How energy moves in a sweep.
    pub fn rule(self, rule: Rule) -> Self {
        Self(Params { rule, ..self.0 })
    }

    /// The energy that a voxel gains in a sweep. The default is 1.
    pub fn k(self, k: f64) -> Self {
        Self(Params { k, ..self.0 })
    }

    /// The `g` above which a voxel fails. The default is 350.
    pub fn max_g(self, max_g: f64) -> Self {
        Self(Params { max_g, ..self.0 })
    }

    /// The `|g − m|` above which a voxel fails. The default is 120.
    pub fn max_gap(self, max_gap: f64) -> Self {
        Self(Params { max_gap, ..self.0 })
    }

    /// Makes exactly this many sweeps. By default it sweeps until the fields settle.
    pub fn sweeps(self, sweeps: u64) -> Self {
        Self(Params { sweeps: Some(sweeps), ..self.0 })
    }

    /// The parameters, if all are in range.
    pub(crate) fn params(&self) -> Result<Params, JobError> {
        let Params { k, max_g, max_gap, sweeps, .. } = self.0;
        let values =
            [("k", k), ("the threshold of g", max_g), ("the threshold of |g − m|", max_gap)];
        if let Some((name, value)) = values.iter().find(|(_, value)| !ENERGIES.contains(value)) {
            let (min, max) = ENERGIES.into_inner();
            return Err(JobError::new(format!(
                "{name} must be from {min:e} to {max:e}, not {value}"
            )));
        }
        match sweeps {
            Some(sweeps) if sweeps > MAX_SWEEPS => {
                Err(JobError::new(format!("sweeps must be at most {MAX_SWEEPS}, not {sweeps}")))
            }
            _ => Ok(self.0),
        }
    }
}
