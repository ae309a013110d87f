//! The stress check, and the editable structure.

use kuzure::{
    Block, CheckOptions, Diffusion, JobError, Model, ModelOptions, Progress, StructureSettings,
    StructureUpdate,
};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::triple;
use crate::with_progress;

/// Checks a model. Returns the report, and each voxel's utilisation or `None` if it floats.
fn check_model(
    model: &Model,
    diffusion: bool,
    progress: &dyn Progress,
) -> Result<(Value, Vec<Option<f64>>), JobError> {
    let options = CheckOptions::default().per_voxel(true).settle(true);
    let (mut verdict, mut falling) = (None, None);
    let (stands, peak, floating, overloaded, penalty, utilisations) = if diffusion {
        let report = kuzure::check_diffusion(model, &Diffusion::default(), &options, progress)?;
        let peak = report.worst().map_or(0.0, |peak| peak.utilisation());
        (
            report.stands,
            peak,
            report.trapped_count,
            report.overloaded_count,
            report.penalty,
            report.utilisation,
        )
    } else {
        let report = kuzure::check(model, &options, progress)?;
        verdict = report.verdict.map(|verdict| verdict.to_string());
        falling = report.falling_count;
        (
            report.stands,
            report.max_utilisation,
            report.floating_count,
            report.overloaded_count,
            report.penalty,
            report.utilisation,
        )
    };
    let report = json!({
        "stands": stands,
        "verdict": verdict,
        "fallingCount": falling,
        "maxUtilisation": peak,
        "floatingCount": floating,
        "overloadedCount": overloaded,
        "penalty": penalty,
    });
    Ok((report, utilisations.unwrap_or_default()))
}

#[wasm_bindgen]
pub fn check(
    name: &str,
    bytes: &[u8],
    diffusion: bool,
    listener: Option<js_sys::Function>,
) -> Result<String, JsError> {
    let model = Model::parse(name, bytes, &ModelOptions::default())?;
    let (mut report, utilisations) =
        with_progress(listener, |progress| check_model(&model, diffusion, progress))?;
    report["utilisation"] = utilisations.into();
    report["cells"] = model.voxels().into_iter().map(|voxel| json!(voxel.0)).collect();
    Ok(report.to_string())
}

#[wasm_bindgen]
pub struct Structure {
    inner: kuzure::Structure,
    settings: StructureSettings,
}

impl Structure {
    fn block(&self, material: Option<String>, anchor: bool) -> Result<Option<Block>, JsError> {
        let material = material.map(|name| self.settings.material(&name)).transpose()?;
        Ok(material.map(if anchor { Block::anchor } else { Block::from }))
    }
}

#[wasm_bindgen]
impl Structure {
    #[wasm_bindgen(constructor)]
    pub fn new(voxel_size: f64, ground: Option<i32>, falls: bool) -> Result<Self, JsError> {
        let settings =
            StructureSettings::default().voxel_size(voxel_size).ground_level(ground).falls(falls);
        Ok(Self { inner: kuzure::Structure::new(settings.clone())?, settings })
    }

    pub fn set(
        &mut self,
        cell: &[i32],
        material: Option<String>,
        anchor: bool,
    ) -> Result<(), JsError> {
        match self.block(material, anchor)? {
            Some(block) => self.inner.place(triple("cell", cell)?, block)?,
            None => self.inner.remove(triple("cell", cell)?)?,
        };
        Ok(())
    }

    pub fn solve(&mut self, budget: Option<u32>) -> String {
        update_to_json(&match budget {
            Some(budget) => self.inner.solve(budget.into()),
            None => self.inner.settle(),
        })
    }

    pub fn preview(&self, cell: &[i32], material: Option<String>) -> Result<String, JsError> {
        let block = self.block(material, false)?;
        Ok(update_to_json(&self.inner.preview(triple("cell", cell)?, block, u64::MAX)?))
    }

    pub fn utilisation(&self, cell: &[i32]) -> Result<f32, JsError> {
        Ok(self.inner.utilisation(triple("cell", cell)?))
    }

    pub fn damage(&self, cell: &[i32]) -> Result<f32, JsError> {
        Ok(self.inner.damage(triple("cell", cell)?))
    }

    pub fn snapshot(&self) -> Vec<u8> {
        self.inner.snapshot()
    }

    pub fn restore(bytes: &[u8]) -> Result<Self, JsError> {
        let inner = kuzure::Structure::restore(bytes, StructureSettings::default())?;
        Ok(Self { settings: inner.settings(), inner })
    }

    pub fn penalty(&self) -> f64 {
        self.inner.penalty()
    }
}

fn update_to_json(update: &StructureUpdate) -> String {
    let cells =
        |piece: &kuzure::Piece| piece.blocks().map(|block| json!(block.0)).collect::<Value>();
    json!({
        "solved": update.solved,
        "holds": update.holds(),
        "pieces": update.pieces.iter().map(cells).collect::<Value>(),
        "moves": update.moves,
        "unsupported": update.unsupported,
        "crackedBonds": update.cracked_bonds,
        "maxUtilisation": update.max_utilisation,
        "penalty": update.penalty,
    })
    .to_string()
}
