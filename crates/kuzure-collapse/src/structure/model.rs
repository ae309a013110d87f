//! Conversion between structures and voxel models.

use std::collections::BTreeSet;

use kuzure_statics::cracking::Voxel;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, Grid, Model, Role};

use super::{Block, Kinds, StructureError, StructureSettings, build, require};

/// The voxels of a model that carry load, each tagged with its index in the palette.
pub fn structural_voxels(model: &Model) -> impl Iterator<Item = (Cell, Voxel)> {
    model.grid.voxels().filter_map(|(cell, id)| {
        let (block, anchor) = (model.grid.block(id), model.anchors.binary_search(&cell).is_ok());
        let voxel = Voxel { material: block.material, anchor, tag: id.index() as u32 };
        (block.role == Role::Structural).then_some((cell, voxel))
    })
}

/// A model's materials, scale, joins and ground.
pub fn settings_of_model(model: &Model) -> StructureSettings {
    let mut settings = StructureSettings::default();
    settings.materials = model.materials.clone();
    settings.voxel_size(model.voxel_size).joins(model.joins).ground_level(Some(model.ground_level))
}

/// A structure of a model's load-bearing voxels. Damage that it already has adds no penalty.
pub fn from_model(model: &Model) -> Result<(LiveStructure, Kinds), StructureError> {
    let (mut structure, (kinds, voxels)) =
        (build(settings_of_model(model))?, Kinds::of_model(model));
    voxels.into_iter().for_each(|(cell, voxel)| structure.inherit(cell, voxel));
    Ok((structure, kinds))
}

/// A model of some blocks, in their order. A later block replaces an earlier one in its cell.
pub fn model_from_blocks(
    settings: &StructureSettings,
    blocks: impl IntoIterator<Item = (Cell, Block)>,
) -> Result<Model, StructureError> {
    settings.validate()?;
    let mut model = Model::new(Grid::default());
    model.materials = settings.materials.clone();
    model.materials.strengthen(settings.setup.strength);
    let palette: Vec<_> = (model.materials.iter())
        .map(|(id, material)| model.grid.define(Model::block_of(id, material)))
        .collect();
    let (mut order, mut anchors) = (Vec::new(), BTreeSet::new());
    for (cell, block) in blocks {
        let id = palette.get(block.material().index()).copied().flatten();
        require(id.is_some(), || format!("the block at {cell:?} has an unknown material"))?;
        let is_near = cell.iter().all(|coordinate| coordinate.unsigned_abs() <= Grid::REACH as u32);
        require(is_near, || format!("the block at {cell:?} is too far out"))?;
        order.extend(model.grid.get(cell).is_none().then_some(cell));
        model.grid.set(cell, id);
        _ = if block.is_anchor() { anchors.insert(cell) } else { anchors.remove(&cell) };
    }
    let below_all = || order.iter().map(|cell| cell[1] - 1).min().unwrap_or(0);
    model.ground_level = settings.setup.ground.unwrap_or_else(below_all);
    (model.voxel_size, model.joins) = (settings.setup.voxel_size, settings.setup.joins);
    (model.anchors, model.order) = (anchors.into_iter().collect(), Some(order));
    Ok(model)
}
