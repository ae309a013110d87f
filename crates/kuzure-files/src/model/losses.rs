//! What a model loses when it is saved in a format that cannot hold all of it.

use std::collections::BTreeMap;
use std::path::Path;

use kuzure_voxel::{MaterialId, Model, Role};

use super::contents::Contents;
use super::nbt::Tag;
use super::{Format, sponge};
use crate::minecraft;

/// A note for each kind of thing that a file of this name would not keep.
pub fn losses(model: &Model, path: &Path) -> Vec<String> {
    let mut losses = match Format::of(path) {
        Some(Format::Vox) => in_vox(model),
        Some(Format::Sponge) => in_sponge(model),
        None => return Vec::new(),
    };
    if !model.anchors.is_empty() {
        losses.push("has no anchors".into());
    }
    losses.into_iter().map(|loss| format!("{} {loss}", path.display())).collect()
}

fn in_vox(model: &Model) -> Vec<String> {
    let census = model.grid.palette().iter().zip(model.grid.census());
    let mut used = census.filter(|&(_, count)| count > 0).map(|(block, _)| block);
    let lost = if model.source.is_some() {
        "block names, states, block entities or materials"
    } else if used.any(|it| it.material != MaterialId::STONE || it.role != Role::Structural) {
        "materials"
    } else {
        return Vec::new();
    };
    vec![format!("holds colours alone, and no {lost}; every voxel of it will be read as stone")]
}

fn in_sponge(model: &Model) -> Vec<String> {
    let Some(source) = &model.source else {
        let blocks = "the blocks nearest in material or colour, each a metre wide";
        return vec![format!("holds {blocks}, so it may not stand or fall as this model does")];
    };
    if Tag::root(source).is_ok_and(sponge::is_sponge) {
        let grown = "has outgrown the box of its original, and has none of its biomes or entities";
        return Vec::from_iter(sponge::loses_surroundings(model, source).then(|| grown.into()));
    }
    super::minecraft(source).map(|contents| in_import(&contents)).unwrap_or_default()
}

fn in_import(contents: &Contents) -> Vec<String> {
    let Contents { model, block_entities, entity_count, has_voids, .. } = contents;
    let mut losses = Vec::new();
    if *entity_count > 0 {
        losses.push(format!("has no entities, such as paintings or mobs; {entity_count} left out"));
    }
    if *has_voids {
        losses.push("has air in place of structure voids".into());
    }
    let mut counts = BTreeMap::<_, usize>::new();
    for entity in block_entities.iter().filter(|_| model.game_version.is_none()) {
        if let Some(block) = model.grid.get(entity.cell.map(|at| at as i32)) {
            let name = minecraft::without_properties(&model.grid.block(block).name);
            *counts.entry(name.rsplit([':', '_']).next().unwrap_or(name)).or_default() += 1;
        }
    }
    counts.remove("bed");
    if !counts.is_empty() {
        let kinds: Vec<_> = counts.iter().take(8).map(|(it, n)| format!("{n} × {it}")).collect();
        losses.push(format!(
            "keeps only the plain items and the plain text of block entities from Bedrock Edition \
             or from before 1.13: {}",
            kinds.join(", ")
        ));
    }
    losses
}
