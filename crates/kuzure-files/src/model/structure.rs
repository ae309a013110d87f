//! The `.nbt` files of Java Edition's structure blocks.

use super::builder::ModelBuilder;
use super::contents::{self, BlockEntity, Contents};
use super::damaged;
use super::nbt::Tag;

pub(super) fn parse(root: Tag) -> Result<Contents, String> {
    let size = root.required("size")?.triple()?;
    // Shipwrecks have several palettes, of which the game picks one by chance.
    let list = match root.get("palettes").filter(|_| !root.has("palette")) {
        Some(all) => all.items()?.1.next().ok_or_else(|| damaged("`palettes` is empty"))?,
        None => root.required("palette")?,
    };
    let mut builder = ModelBuilder::java(root.get("DataVersion"));
    let palette = builder.palette(list)?;
    for block in root.required("blocks")?.items()?.1 {
        let cell = block.required("pos")?.triple()?;
        if (0..3).any(|axis| !(0..size[axis]).contains(&cell[axis])) {
            let [x, y, z] = size;
            let cause = format!("its size, {x} × {y} × {z}, disagrees with a block at {cell:?}");
            return Err(damaged(cause));
        }
        builder.place(cell, palette.get(block.required("state")?.integer()?)?)?;
        builder.block_entities.extend(block.get("nbt").map(|data| BlockEntity { cell, data }));
    }
    builder.entity_count = contents::count(root.get("entities"));
    builder.complete_states()?;
    Ok(builder.finish("structure-nbt", size))
}
