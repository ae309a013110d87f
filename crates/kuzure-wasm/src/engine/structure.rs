//! The stress check, and the editable structure.

use kuzure::{
    Block, CheckOptions, Diffusion, JobError, Material, Model, ModelOptions, Progress,
    StructureSettings, StructureUpdate,
};
use serde::Serialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::{to_js, triple};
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
    pub(super) inner: kuzure::Structure,
    pub(super) settings: StructureSettings,
}

#[derive(Serialize)]
pub struct BlockFields<'a> {
    material: &'a str,
    anchor: bool,
    tag: u32,
}

#[derive(Serialize)]
struct AttachedFields<'a> {
    offset: [i32; 3],
    name: &'a str,
    color: [u8; 3],
}

#[derive(Serialize)]
struct KindFields<'a> {
    name: &'a str,
    color: [u8; 3],
    attached: Vec<AttachedFields<'a>>,
}

impl Structure {
    pub(super) fn fields(&self, block: Block) -> BlockFields<'_> {
        let name = self.settings.materials().find(|&(material, _)| material == block.material());
        BlockFields {
            material: name.map_or("", |(_, name)| name),
            anchor: block.is_anchor(),
            tag: block.tag(),
        }
    }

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

    pub fn from_model(bytes: &[u8], voxel_size: Option<f64>) -> Result<Self, JsError> {
        let options =
            voxel_size.into_iter().fold(ModelOptions::default(), ModelOptions::voxel_size);
        let inner = kuzure::Structure::from_model(&Model::parse("building", bytes, &options)?)?;
        Ok(Self { settings: inner.settings(), inner })
    }

    pub fn get(&self, cell: &[i32]) -> Result<JsValue, JsError> {
        to_js(&self.inner.get(triple("cell", cell)?).map(|block| self.fields(block)))
    }

    pub fn cells(&self) -> Vec<i32> {
        self.inner.blocks().flat_map(|(cell, _)| cell).collect()
    }

    pub fn size(&self) -> usize {
        self.inner.len()
    }

    pub fn kind(&self, tag: u32) -> Result<JsValue, JsError> {
        to_js(&self.inner.kind(Block::from(Material::STONE).tagged(tag)).map(|kind| {
            let attached = kind.attached.iter().map(|it| AttachedFields {
                offset: it.offset,
                name: &it.name,
                color: it.color,
            });
            KindFields { name: &kind.name, color: kind.color, attached: attached.collect() }
        }))
    }

    pub fn set_load(&mut self, cell: &[i32], force: &[f64]) -> Result<(), JsError> {
        Ok(self.inner.set_load(triple("cell", cell)?, triple("force", force)?)?)
    }

    pub fn set(
        &mut self,
        cell: &[i32],
        material: Option<String>,
        anchor: bool,
        tag: u32,
    ) -> Result<(), JsError> {
        match self.block(material, anchor)? {
            Some(block) => self.inner.place(triple("cell", cell)?, block.tagged(tag))?,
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

pub fn update_to_json(update: &StructureUpdate) -> String {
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
