//! The stand-or-fall page's playground, with its data as flat arrays.

use kuzure::{CheckOptions, Diffusion, JobError, Model, Progress};
use kuzure_scenes::playground::{self, Building, Cut, Ray, Stress, VisiblePart};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::design::Design;
use super::triple;
use super::world::pose;
use crate::with_progress;

/// The codes that take the place of a utilisation.
const FLOATING: f32 = -1.0;
const FALLING: f32 = -2.0;
const MENDED: f32 = -3.0;
const UNKNOWN: f32 = -4.0;

const IDENTITY_POSE: [f32; 7] = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];

#[wasm_bindgen]
pub struct Playground(playground::Playground);

#[wasm_bindgen]
impl Playground {
    /// A design, placed where its `original` stands.
    #[wasm_bindgen(constructor)]
    pub fn new(design: &Design, original: &Design) -> Result<Self, JsError> {
        let (model, info) = (&design.model, original.model.info());
        let building = Building {
            name: model.name(),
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

    /// Colours the blocks by a check of their design, and returns its report as JSON.
    pub fn check(
        &mut self,
        design: &Design,
        diffusion: bool,
        listener: Option<js_sys::Function>,
    ) -> Result<String, JsError> {
        let survey = with_progress(listener, |it| survey(&design.model, diffusion, true, it))?;
        let mended = design.mended.iter().map(|&cell| (cell, Stress::Mended));
        self.0.set_stresses(survey.stresses.into_iter().chain(mended));
        let place = |(cell, utilisation, cause): Place| {
            let centre = self.0.centre(cell).to_array();
            json!({ "cell": cell, "centre": centre, "utilisation": utilisation, "cause": cause })
        };
        let report = json!({
            "blocks": design.model.voxels().len(),
            "headline": survey.verdict.0,
            "reason": survey.verdict.1,
            "weakest": survey.weakest.into_iter().map(place).collect::<Value>(),
        });
        Ok(report.to_string())
    }

    /// Colours what is left standing.
    pub fn recheck(
        &mut self,
        diffusion: bool,
        listener: Option<js_sys::Function>,
    ) -> Result<(), JsError> {
        let model = Model::from_blocks(&self.0.settings(), self.0.blocks())?;
        let survey = with_progress(listener, |it| survey(&model, diffusion, false, it))?;
        self.0.set_stresses(survey.stresses);
        Ok(())
    }

    /// The number of standing blocks.
    pub fn count(&self) -> usize {
        self.0.blocks().count()
    }

    /// Cuts away the layers of an axis beyond one, on the `side` 1 or -1, or nothing if that is 0.
    pub fn cut(&mut self, axis: usize, layer: i32, side: i32) {
        self.0.set_cut((side != 0 && axis < 3).then_some(Cut { axis, layer, side }));
    }

    /// The block that a ray hits, or the empty cell before what it hits.
    pub fn pick(
        &self,
        origin: &[f32],
        direction: &[f32],
        is_adding: bool,
    ) -> Result<Option<Vec<i32>>, JsError> {
        let hit = self.0.pick(ray(origin, direction)?);
        Ok(hit.and_then(|hit| if is_adding { hit.vacancy } else { hit.block }).map(Vec::from))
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
                Stress::Falling => FALLING,
                Stress::Mended => MENDED,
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

/// A cell, its utilisation, and the kind of stress.
type Place = ([i32; 3], f64, String);

/// What the page shows of a check under either model.
struct Survey {
    verdict: (&'static str, String),
    weakest: Vec<Place>,
    stresses: Vec<([i32; 3], Stress)>,
}

fn survey(
    model: &Model,
    diffusion: bool,
    settle: bool,
    progress: &dyn Progress,
) -> Result<Survey, JobError> {
    let options = CheckOptions::default().per_voxel(true).settle(settle);
    let stresses = |utilisations: Option<Vec<Option<f64>>>, falling: &[[i32; 3]]| {
        let falling = std::collections::BTreeSet::from_iter(falling);
        let stress = |((cell, ..), utilisation): (([i32; 3], _, _), Option<f64>)| match utilisation
        {
            None => (cell, Stress::Floating),
            Some(..=1.0) if falling.contains(&cell) => (cell, Stress::Falling),
            Some(utilisation) => (cell, Stress::Utilisation(utilisation as f32)),
        };
        model.voxels().into_iter().zip(utilisations.unwrap_or_default()).map(stress).collect()
    };
    if diffusion {
        let report = kuzure::check_diffusion(model, &Diffusion::default(), &options, progress)?;
        let weakest = report.worst().map(|it| (it.voxel, it.utilisation(), "load".into()));
        let (overloaded, floating) = (report.overloaded_count, report.trapped_count);
        let headline = match (report.stands, overloaded) {
            (true, _) => "It stands",
            (false, 0) => "Part of it floats",
            (false, _) => "It is overloaded",
        };
        let verdict = (headline, format!("Overloaded: {overloaded}. Floating: {floating}."));
        let weakest = Vec::from_iter(weakest);
        return Ok(Survey { verdict, weakest, stresses: stresses(report.utilisation, &[]) });
    }
    let report = kuzure::check(model, &options, progress)?;
    let weakest = report.weakest.iter().map(|it| (it.voxel, it.utilisation, it.cause.to_string()));
    let (verdict, weakest) = (report.verdict(), weakest.collect());
    Ok(Survey { verdict, weakest, stresses: stresses(report.utilisation, &report.falling) })
}

fn ray(origin: &[f32], direction: &[f32]) -> Result<Ray, JsError> {
    Ok(Ray { origin: triple("origin", origin)?, direction: triple("direction", direction)? })
}
