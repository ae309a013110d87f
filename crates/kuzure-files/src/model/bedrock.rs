//! Bedrock Edition's `.mcstructure` files.

use kuzure_voxel::Model;

use super::builder::{self, ModelBuilder};
use super::nbt::Tag;
use crate::minecraft::Edition;

/// The index of a cell that the structure leaves as it is.
const VOID: i64 = -1;

const EMPTY: &str = "the model is empty: the game exported no blocks; save the structure again";

/// Only the first layer is read. The second holds the water in waterlogged blocks.
pub(super) fn parse(root: Tag) -> Result<Model, String> {
    let version = root.get("format_version").map_or(Ok(1), |tag| tag.integer())?;
    let (size, structure) = (root.required("size")?.triple()?, root.required("structure")?);
    let volume = builder::volume(size)?;
    let list = structure.get("palette").and_then(|all| all.get("default")?.get("block_palette"));
    let layer = structure.required("block_indices")?.items()?.1.next();
    let (Some(list), Some(layer)) = (list, layer) else { return Err(EMPTY.into()) };
    let indices = match layer.items()? {
        (0, _) => return Err(EMPTY.into()),
        (cells, _) if cells != volume => return Err(builder::mismatch(size, cells)),
        (_, indices) => indices,
    };
    let mut builder = ModelBuilder::new(Edition::Bedrock);
    let palette = builder.palette(list, ["name", "states"])?;
    let [_, height, length] = size;
    for (at, index) in (0..).zip(indices) {
        let index = index.integer()?;
        if index != VOID {
            let cell = [at / length / height, at / length % height, at % length];
            builder.place(cell, palette.get(index)?)?;
        }
    }
    Ok(builder.finish(format!("mcstructure {version}")))
}
