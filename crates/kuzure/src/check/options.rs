//! How a model is checked.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;

use crate::{JobError, Simd};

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
    pub(crate) sensitivities: bool,
    pub(crate) skips_settling: bool,
    pub(crate) threads: Option<usize>,
    pub(crate) simd: Simd,
    #[cfg(feature = "render")]
    pub(crate) slice: Option<(Axis, i32)>,
    #[cfg(feature = "render")]
    pub(crate) outputs: crate::Outputs,
}

impl CheckOptions {
    /// Adds a horizontal load, as a fraction of each voxel's weight. It is applied toward +x, -x, +z
    /// and -z in turn, and the worst case is reported.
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

    /// Reports how the peak utilisation responds to each block, from one more solve.
    pub fn sensitivities(self, sensitivities: bool) -> Self {
        Self { sensitivities, ..self }
    }

    /// Whether a model that is not sound is left to crack, to find what would fall. It is by default.
    pub fn settle(self, settle: bool) -> Self {
        Self { skips_settling: !settle, ..self }
    }

    /// The threads to use. The default is one per core, and the result is the same.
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

    /// The threads and the instruction set to solve with.
    pub(crate) fn machine(&self) -> Result<(Executor, SimdLevel), JobError> {
        let unavailable = || JobError::new(format!("this processor lacks {}", self.simd));
        let level = SimdLevel::new(self.simd).ok_or_else(unavailable)?;
        Ok((crate::machine::executor(self.threads)?, level))
    }
}
