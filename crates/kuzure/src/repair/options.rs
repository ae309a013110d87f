//! The options of a repair.

use kuzure_core::lanes::Simd;

use crate::CheckOptions;

/// What a repair may do, and what the model must then bear.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RepairOptions {
    pub(super) forbids_props: bool,
    pub(super) forbids_materials: bool,
    pub(super) check: CheckOptions,
}

impl RepairOptions {
    /// Whether it may add blocks, as it may by default.
    pub fn props(self, allowed: bool) -> Self {
        Self { forbids_props: !allowed, ..self }
    }

    /// Whether it may replace blocks with stronger ones, as it may by default.
    pub fn materials(self, allowed: bool) -> Self {
        Self { forbids_materials: !allowed, ..self }
    }

    /// A horizontal load that the model must bear, as for [`CheckOptions::wind`].
    pub fn wind(self, share: f64) -> Self {
        Self { check: self.check.wind(share), ..self }
    }

    /// The threads to use. The default is one per core, and the result is the same.
    pub fn threads(self, threads: usize) -> Self {
        Self { check: self.check.threads(threads), ..self }
    }

    /// The instruction set. The result is the same.
    pub fn simd(self, simd: Simd) -> Self {
        Self { check: self.check.simd(simd), ..self }
    }

    /// Cuts pictures open at a layer. By default they are cut only if most changes would be hidden.
    #[cfg(feature = "render")]
    pub fn slice(self, axis: crate::Axis, layer: i32) -> Self {
        Self { check: self.check.slice(axis, layer), ..self }
    }

    /// Where to write the model, as `.schem` or `.vox`, and the changes, as `.png` or `.html`.
    #[cfg(feature = "render")]
    pub fn outputs(self, outputs: crate::Outputs) -> Self {
        Self { check: self.check.outputs(outputs), ..self }
    }
}
