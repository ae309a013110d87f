//! A building as the stand-or-fall page edits, repairs and saves it.

use kuzure::{Model, ModelOptions, RepairOptions};
use wasm_bindgen::prelude::*;

use crate::with_progress;

#[wasm_bindgen]
#[derive(Clone)]
pub struct Design {
    pub(super) model: Model,
    /// The cells that a repair changed, if that was the last thing done.
    pub(super) mended: Vec<[i32; 3]>,
    /// What that repair did, or the notes on the file.
    summary: String,
}

#[wasm_bindgen]
impl Design {
    /// The building of a voxel file, or without bytes the built-in castle.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, bytes: Option<Vec<u8>>) -> Result<Self, JsError> {
        let model = match bytes {
            Some(bytes) => Model::parse(name, &bytes, &ModelOptions::default())?,
            None => Model::castle(&ModelOptions::default())?,
        };
        Ok(Self { summary: model.notes().join(". "), model, mended: Vec::new() })
    }

    pub fn copy(&self) -> Self {
        self.clone()
    }

    /// The lowest cell and the highest.
    pub fn bounds(&self) -> Vec<i32> {
        let info = self.model.info();
        [info.origin, [0, 1, 2].map(|axis| info.origin[axis] + info.size[axis] as i32 - 1)].concat()
    }

    pub fn set(&mut self, x: i32, y: i32, z: i32, material: Option<String>) -> Result<(), JsError> {
        (self.mended, self.summary) = Default::default();
        Ok(self.model.set([x, y, z], material.as_deref())?)
    }

    pub fn repaired(&self, listener: Option<js_sys::Function>) -> Result<Self, JsError> {
        let options = RepairOptions::default();
        let report = with_progress(listener, |it| kuzure::repair(&self.model, &options, it))?;
        let (headline, detail) = report.summary();
        let mended = report.changes.iter().map(|change| change.voxel).collect();
        Ok(Self { model: report.model, mended, summary: format!("{headline}. {detail}") })
    }

    #[wasm_bindgen(js_name = isMended)]
    pub fn is_mended(&self) -> bool {
        !self.mended.is_empty()
    }

    /// What there is to say of the file or of the repair that it comes from.
    pub fn summary(&self) -> String {
        self.summary.clone()
    }

    pub fn encode(&self, name: &str) -> Result<Vec<u8>, JsError> {
        Ok(self.model.encode(name)?)
    }

    pub fn losses(&self, name: &str) -> Vec<String> {
        self.model.losses(name)
    }
}
