//! `repair`.

use kuzure::{Change, Model, ModelOptions, RepairOptions, RepairReport};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::with_progress;

#[wasm_bindgen]
pub struct Repair(RepairReport);

#[wasm_bindgen]
impl Repair {
    #[wasm_bindgen(constructor)]
    pub fn new(
        bytes: &[u8],
        props: bool,
        materials: bool,
        listener: Option<js_sys::Function>,
    ) -> Result<Self, JsError> {
        let model = Model::parse("building", bytes, &ModelOptions::default())?;
        let options = RepairOptions::default().props(props).materials(materials);
        Ok(Self(with_progress(listener, |progress| kuzure::repair(&model, &options, progress))?))
    }

    /// As JSON.
    pub fn report(&self) -> String {
        let entry =
            |it: &Change| json!({ "cell": it.voxel, "before": it.before, "after": it.after });
        let report = json!({
            "stands": self.0.check.stands,
            "added": self.0.added(),
            "replaced": self.0.replaced(),
            "changes": self.0.changes.iter().map(entry).collect::<Value>(),
        });
        report.to_string()
    }

    pub fn encode(&self, name: &str) -> Result<Vec<u8>, JsError> {
        Ok(self.0.model.encode(name)?)
    }
}
