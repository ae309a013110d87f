//! A model as a structure, and what comes down when it is left to itself.

use std::sync::Arc;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_core::progress::{Cancelled, Progress};
use kuzure_statics::cracking::{FrameFactory, Load};
use kuzure_statics::frame::{FrameSettings, GRAVITY, Status};
use kuzure_statics::live::{CrackResolution, LiveStructure};
use kuzure_voxel::{Cell, Model};

use super::DEFAULT_MAX_BODIES;
use crate::structure::structural_voxels;

/// The intact structure, and the fewest voxels of a shard that keep it to about `max_bodies`.
pub(super) fn structure(
    model: &Model,
    max_bodies: usize,
    executor: &Executor,
    level: SimdLevel,
) -> (LiveStructure, usize) {
    let Model { voxel_size, joins, ground_level, .. } = *model;
    let ground = Some(ground_level);
    let setup = FrameSettings { voxel_size, joins, ground, ..FrameSettings::default() };
    let factory = FrameFactory::new(setup, model.materials.clone(), executor, level);
    let mut structure = LiveStructure::new(Arc::new(factory), false, true);
    // A voxel of sand looks down its column for what bears it, so the highest are put in first.
    let mut voxels: Vec<_> = structural_voxels(model).collect();
    voxels.sort_by_key(|(cell, voxel)| model.materials[voxel.material].loose.then_some(-cell[1]));
    for (cell, voxel) in voxels {
        structure.set(cell, Some(voxel));
    }
    let min_cluster_voxels = (structure.len() / max_bodies.max(1)).max(1);
    structure.set_resolution(CrackResolution { min_cluster_voxels, ..CrackResolution::default() });
    (structure, min_cluster_voxels)
}

/// The blocks that float, come loose or slump in a default collapse of no steps, with what is
/// attached to them, sorted. `wind` is a fraction of weight. It is `None` if the forces could not be found.
pub fn falling(
    model: &Model,
    wind: [f64; 2],
    executor: &Executor,
    level: SimdLevel,
    progress: &dyn Progress,
) -> Result<Option<Vec<Cell>>, Cancelled> {
    let (mut structure, _) = structure(model, DEFAULT_MAX_BODIES, executor, level);
    if wind != [0.0; 2] {
        for (cell, voxel) in structural_voxels(model) {
            let weight =
                GRAVITY * model.materials[voxel.material].density * model.voxel_size.powi(3);
            let force = [wind[0] * weight, 0.0, wind[1] * weight].into();
            structure.set_load(cell, Load { force, ..Load::default() });
        }
    }
    let mut falling = structure.collapse(progress)?;
    let is_carried = |&(_, holder): &(Cell, Option<Cell>)| {
        holder.is_some_and(|holder| falling.binary_search(&holder).is_ok())
    };
    let attached: Vec<_> = model.holders().into_iter().filter(is_carried).collect();
    falling.extend(attached.into_iter().map(|(cell, _)| cell));
    falling.sort_unstable();
    Ok((structure.status() != Status::Failed).then_some(falling))
}
