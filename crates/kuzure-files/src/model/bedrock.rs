//! Bedrock Edition's `.mcstructure` files.

use super::builder::{self, ModelBuilder};
use super::contents::{self, BlockEntity, Contents};
use super::nbt::Tag;
use crate::minecraft::Edition;

/// The index of a cell that the structure leaves as it is.
const VOID: i64 = -1;

const EMPTY: &str = "the model is empty: the game exported no blocks; save the structure again";

/// Only the first layer is read. The second holds the water in waterlogged blocks.
pub(super) fn parse(root: Tag) -> Result<Contents, String> {
    let version = root.get("format_version").map_or(Ok(1), |tag| tag.integer())?;
    let (size, structure) = (root.required("size")?.triple()?, root.required("structure")?);
    let volume = builder::volume(size)?;
    let default = structure.get("palette").and_then(|all| all.get("default"));
    let list = default.and_then(|default| default.get("block_palette"));
    let layer = structure.required("block_indices")?.items()?.1.next();
    let (Some(list), Some(layer)) = (list, layer) else { return Err(EMPTY.into()) };
    let indices = match layer.items()? {
        (0, _) => return Err(EMPTY.into()),
        (cells, _) if cells != volume => return Err(builder::mismatch(size, cells)),
        (_, indices) => indices,
    };
    let mut builder = ModelBuilder::new(Edition::Bedrock);
    let palette = builder.palette(list)?;
    let [_, height, length] = size;
    let cell_at = |at: i64| [at / length / height, at / length % height, at % length];
    for (at, index) in (0..).zip(indices) {
        match index.integer()? {
            VOID => builder.has_voids = true,
            index => builder.place(cell_at(at), palette.get(index)?)?,
        }
    }
    let by_index = default.and_then(|default| default.get("block_position_data"));
    builder.block_entities.extend(by_index.iter().flat_map(Tag::entries).filter_map(|entry| {
        let cell = cell_at(entry.name().parse().ok()?);
        Some(BlockEntity { cell, data: entry.get("block_entity_data")? })
    }));
    builder.entity_count = contents::count(structure.get("entities"));
    builder.complete_states()?;
    Ok(builder.finish(format!("mcstructure {version}"), size))
}
