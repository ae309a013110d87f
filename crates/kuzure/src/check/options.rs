//! How a model is checked.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;

use crate::{JobError, Simd};

/// The strongest wind, as a share of weight.
const MAX_WIND: f64 = 100.0;

/// A direction of the grid. `Y` is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
}

/// How a model is checked.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct CheckOptions {
    pub(crate) wind: f64,
    pub(crate) wind_toward: Option<[f64; 2]>,
    pub(crate) per_voxel: bool,
    pub(crate) per_bond: bool,
    pub(crate) threads: Option<usize>,
    pub(crate) simd: Simd,
    #[cfg(feature = "render")]
    pub(crate) slice: Option<(Axis, i32)>,
    #[cfg(feature = "render")]
    pub(crate) outputs: crate::Outputs,
}

impl CheckOptions {
    /// Adds a sideways load, as a share of each voxel's weight. It blows toward +x, -x, +z and -z
    /// in turn, and the worst counts.
    pub fn wind(self, share: f64) -> Self {
        Self { wind: share, ..self }
    }

    /// Lets the wind blow in one direction only, given along x and z. Its length does not matter.
    pub fn wind_toward(self, direction: [f64; 2]) -> Self {
        Self { wind_toward: Some(direction), ..self }
    }

    /// Reports the utilisation of every voxel.
    pub fn per_voxel(self, per_voxel: bool) -> Self {
        Self { per_voxel, ..self }
    }

    /// Reports the forces in every bond.
    pub fn per_bond(self, per_bond: bool) -> Self {
        Self { per_bond, ..self }
    }

    /// The threads to use. The default is one a core, and the result is the same.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The instruction set. The result is the same.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Leaves out of pictures every voxel beyond a layer, to show the inside.
    #[cfg(feature = "render")]
    pub fn slice(self, axis: Axis, layer: i32) -> Self {
        Self { slice: Some((axis, layer)), ..self }
    }

    /// Where to write the heat map, as `.png` or `.html`.
    #[cfg(feature = "render")]
    pub fn outputs(self, outputs: crate::Outputs) -> Self {
        Self { outputs, ..self }
    }

    pub(crate) fn machine(&self) -> Result<(Executor, SimdLevel), JobError> {
        let lacking = || JobError::new(format!("this processor lacks {}", self.simd));
        let path = SimdLevel::new(self.simd).ok_or_else(lacking)?;
        Ok((crate::machine::executor(self.threads)?, path))
    }

    /// Each sideways load to try, along x and z. There is at least one.
    pub(super) fn winds(&self) -> Result<Vec<[f64; 2]>, JobError> {
        let share = self.wind;
        if !(0.0..=MAX_WIND).contains(&share) {
            return Err(JobError::new(format!(
                "the wind must be a share of weight from 0 to {MAX_WIND}, such as 0.03, not {share}"
            )));
        }
        match self.wind_toward.map(|[x, z]| ([x, z], libm::hypot(x, z))) {
            Some((_, length)) if !length.is_normal() => {
                Err(JobError::new("the wind's direction must be finite and not zero"))
            }
            Some((toward, length)) => Ok(vec![toward.map(|part| part / length * share)]),
            None if share == 0.0 => Ok(vec![[0.0; 2]]),
            None => Ok(vec![[share, 0.0], [-share, 0.0], [0.0, share], [0.0, -share]]),
        }
    }
}
