//! The stand-or-fall page's playground, with its data as flat arrays.

use kuzure::{Model, ModelOptions};
use kuzure_scenes::playground::{self, Building, Ray, Stress, VisiblePart};
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::structure::check_model;
use super::triple;
use super::world::pose;
use crate::with_progress;

/// The codes that take the place of a utilisation.
const FLOATING: f32 = -1.0;
const UNKNOWN: f32 = -2.0;

const IDENTITY_POSE: [f32; 7] = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];

#[wasm_bindgen]
pub struct Playground(playground::Playground);

#[wasm_bindgen]
impl Playground {
    /// The building of a voxel file, or without bytes the built-in castle.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, bytes: Option<Vec<u8>>) -> Result<Self, JsError> {
        let model = match bytes {
            Some(bytes) => Model::parse(name, &bytes, &ModelOptions::default())?,
            None => Model::castle(&ModelOptions::default())?,
        };
        let info = model.info();
        let building = Building {
            name,
            settings: model.settings(),
            ground_level: info.ground_level,
            min_cell: info.origin,
            size: info.size.map(|cells| cells as i32),
            voxel_count: info.blocks - info.liquid,
            mass: info.mass as f32,
        };
        Ok(Self(playground::Playground::new(building, || model.voxels())?))
    }

    /// The building's size and the edge of a block, in metres.
    pub fn extent(&self) -> Vec<f32> {
        [&self.0.extent()[..], &[self.0.voxel_size()]].concat()
    }

    /// Checks the stresses of what stands, and returns the report as JSON.
    pub fn check(
        &mut self,
        diffusion: bool,
        listener: Option<js_sys::Function>,
    ) -> Result<String, JsError> {
        let model = Model::from_blocks(&self.0.settings(), self.0.blocks())?;
        let (mut report, utilisations) =
            with_progress(listener, |progress| check_model(&model, diffusion, false, progress))?;
        self.0.set_utilisations(utilisations);
        report["blocks"] = json!(self.0.blocks().count());
        report["pieces"] = json!(self.0.fragment_count());
        Ok(report.to_string())
    }

    pub fn checkpoint(&mut self) {
        self.0.checkpoint();
    }

    pub fn undo(&mut self) {
        self.0.undo();
    }

    #[wasm_bindgen(js_name = canUndo)]
    pub fn can_undo(&self) -> bool {
        self.0.can_undo()
    }

    pub fn edit(
        &mut self,
        origin: &[f32],
        direction: &[f32],
        material: Option<String>,
    ) -> Result<bool, JsError> {
        Ok(self.0.edit(ray(origin, direction)?, material.as_deref())?)
    }

    pub fn throw(&mut self, origin: &[f32], direction: &[f32]) -> Result<(), JsError> {
        Ok(self.0.throw(ray(origin, direction)?)?)
    }

    pub fn step(&mut self) -> Result<bool, JsError> {
        Ok(self.0.step()?)
    }

    pub fn erode(&mut self, listener: Option<js_sys::Function>) -> Result<bool, JsError> {
        Ok(with_progress(listener, |progress| self.0.erode(progress))?)
    }

    /// The visible parts, if they have changed. Each has seven numbers: its body's index, its centre,
    /// its colour, its utilisation, and its radius if it is a ball or else 0.
    pub fn parts(&mut self) -> Option<Vec<f32>> {
        let row = |VisiblePart { body, centre, color, stress, radius }| {
            let utilisation = match stress {
                Stress::Unknown => UNKNOWN,
                Stress::Floating => FLOATING,
                Stress::Utilisation(utilisation) => utilisation,
            };
            let [x, y, z] = centre.to_array();
            [body as f32, x, y, z, color as f32, utilisation, radius.unwrap_or(0.0)]
        };
        Some(self.0.take_parts()?.into_iter().flat_map(row).collect())
    }

    /// The pose of each body. Body 0 is the standing building.
    pub fn poses(&self) -> Vec<f32> {
        IDENTITY_POSE.into_iter().chain(self.0.dynamic_bodies().flat_map(pose)).collect()
    }
}

fn ray(origin: &[f32], direction: &[f32]) -> Result<Ray, JsError> {
    Ok(Ray { origin: triple("origin", origin)?, direction: triple("direction", direction)? })
}
