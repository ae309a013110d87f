//! Writes a new Sponge file of version 2, which most tools take.

use std::collections::BTreeMap;

use kuzure_voxel::{Model, Region};

use super::{PASTE_OFFSETS, SIDES, push_varint};
use crate::minecraft;
use crate::model::nbt::{BYTES, COMPOUND, NbtWriter, SHORT};

/// The uncompressed file. `block_entities` is their number and their bytes.
pub(super) fn encode(
    model: &Model,
    region: Region,
    paste_offset: Option<[i64; 3]>,
    block_entities: (usize, &[u8]),
) -> Vec<u8> {
    let version = minecraft::version_for(model);
    let mut palette = BTreeMap::from([("minecraft:air".to_string(), 0)]);
    let mut index_of = |(block, count)| {
        let next = palette.len() as i32;
        let state = || minecraft::state_in(block, version, model.game_version.is_some());
        if count == 0 { 0 } else { *palette.entry(state()).or_insert(next) }
    };
    let indices: Vec<i32> =
        model.grid.palette().iter().zip(model.grid.census()).map(&mut index_of).collect();
    let mut data = Vec::new();
    for cell in region.cells() {
        push_varint(&mut data, model.grid.get(cell).map_or(0, |id| indices[id.index()]));
    }

    let mut file = NbtWriter::default();
    file.tag(COMPOUND, "Schematic", &[]);
    file.int("Version", 2);
    file.int("DataVersion", version);
    for (name, side) in SIDES.into_iter().zip(region.size()) {
        file.tag(SHORT, name, &(side as u16).to_be_bytes());
    }
    file.triple("Offset", region.min);
    if let Some(offset) = paste_offset {
        file.tag(COMPOUND, "Metadata", &[]);
        PASTE_OFFSETS.into_iter().zip(offset).for_each(|(key, at)| file.int(key, at as i32));
        file.end();
    }
    file.int("PaletteMax", palette.len() as i32);
    file.tag(COMPOUND, "Palette", &[]);
    palette.iter().for_each(|(name, &index)| file.int(name, index));
    file.end();
    file.list("BlockEntities", COMPOUND, block_entities.0);
    file.0.extend(block_entities.1);
    file.tag(BYTES, "BlockData", &(data.len() as i32).to_be_bytes());
    file.0.append(&mut data);
    file.end();
    file.0
}
