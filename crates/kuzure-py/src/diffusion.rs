//! The constants of the diffusion model.

use kuzure::{Diffusion, DiffusionRule};
use kuzure_scenes::learning::{DiffusionParams, LoadModel};
use pyo3::prelude::*;

/// The fields of a `kuzure.Diffusion`, which has checked them.
#[derive(FromPyObject)]
pub struct DiffusionArguments {
    rule: String,
    k: f64,
    max_g: f64,
    max_gap: f64,
    sweeps: Option<u64>,
}

impl DiffusionArguments {
    fn rule(&self) -> DiffusionRule {
        match &*self.rule {
            "average" => DiffusionRule::Average,
            "finite" => DiffusionRule::Finite,
            _ => DiffusionRule::Push,
        }
    }
}

/// The constants for a check, or the defaults.
pub fn diffusion(arguments: Option<DiffusionArguments>) -> Diffusion {
    arguments.map_or_else(Diffusion::default, |it| {
        let diffusion = Diffusion::default().rule(it.rule()).k(it.k);
        it.sweeps.into_iter().fold(diffusion.max_g(it.max_g).max_gap(it.max_gap), Diffusion::sweeps)
    })
}

/// The diffusion model with these constants, or else the frame model.
pub fn load_model(arguments: Option<&DiffusionArguments>) -> LoadModel {
    arguments.map_or(LoadModel::Frame, |it| {
        let &DiffusionArguments { k, max_g, max_gap, sweeps, .. } = it;
        LoadModel::Diffusion(DiffusionParams { rule: it.rule(), k, max_g, max_gap, sweeps })
    })
}
