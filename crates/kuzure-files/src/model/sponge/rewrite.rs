//! Writes a model into a copy of the Sponge file that it was read from.
//!
//! Every tag that does not describe a changed cell is copied as it is, so the version, the offsets,
//! the block entities and all that Kuzure does not understand are kept.

use std::collections::BTreeMap;

use kuzure_voxel::{Cell, Model, Region};

use super::{PASTE_OFFSETS, SIDES, block_tags, parse, push_varint, schematic, varint};
use crate::minecraft;
use crate::model::nbt::{BYTES, COMPOUND, NbtWriter, SHORT, Tag};

/// The data version that WorldEdit assumes of a file that states none: 1.13.2.
const UNSTATED_VERSION: i32 = 1631;

struct Rewrite<'a> {
    original: Model,
    model: &'a Model,
    original_states: Vec<String>,
    states: Vec<String>,
    /// The file's box, grown to hold any block that has left it.
    region: Region,
    has_grown: bool,
    /// The states that the file's palette lacks, with their indices.
    new_states: Vec<(String, i32)>,
    palette_max: i32,
    data: Vec<u8>,
    file: NbtWriter,
}

/// The box of the file that [`rewrite`] makes, and that of the `source`.
pub(super) fn regions(model: &Model, source: &[u8]) -> Result<[Region; 2], String> {
    let size = super::size(schematic(Tag::root(source)?))?;
    let original = Region::new([0; 3], size.map(|side| side as i32));
    Ok([model.grid.bounds().map_or(original, |bounds| bounds.union(original)), original])
}

/// The uncompressed file.
pub(super) fn rewrite(model: &Model, source: &[u8]) -> Result<Vec<u8>, String> {
    let (root, [region, original_region]) = (Tag::root(source)?, regions(model, source)?);
    let original = parse(schematic(root))?.model;
    let version = original.game_version.unwrap_or(UNSTATED_VERSION);
    let mut rewrite = Rewrite {
        // Both alike, since a model of another format is compared with its own import.
        original_states: states(&original, version, model.game_version.is_some()),
        states: states(model, version, model.game_version.is_some()),
        original,
        model,
        region,
        has_grown: region != original_region,
        new_states: Vec::new(),
        palette_max: 0,
        data: Vec::new(),
        file: NbtWriter::default(),
    };
    rewrite.encode_blocks(schematic(root), original_region)?;
    rewrite.compound(root)?;
    Ok(rewrite.file.0)
}

/// The state of each of a model's blocks in a version.
fn states(model: &Model, version: i32, is_native: bool) -> Vec<String> {
    model
        .grid
        .palette()
        .iter()
        .map(|block| minecraft::state_in(block, version, is_native))
        .collect()
}

impl Rewrite<'_> {
    fn is_unchanged(&self, cell: Cell) -> bool {
        let before = self.original.grid.get(cell).map(|id| &self.original_states[id.index()]);
        before == self.model.grid.get(cell).map(|id| &self.states[id.index()])
    }

    fn encode_blocks(&mut self, schematic: Tag, original: Region) -> Result<(), String> {
        let (palette, data) = block_tags(schematic)?;
        let entries = palette.entries().map(|it| Ok((it.name().into(), it.integer()? as i32)));
        let mut indices = entries.collect::<Result<BTreeMap<String, i32>, String>>()?;
        self.palette_max = indices.values().max().map_or(0, |last| last.saturating_add(1));
        let mut data = data.bytes()?;
        for cell in self.region.cells() {
            let old = original.contains(cell).then(|| varint(&mut data)).transpose()?;
            let index = old.filter(|_| self.is_unchanged(cell)).map(|index| index as i32);
            let index = index.unwrap_or_else(|| {
                let state = self.model.grid.get(cell).map(|id| &*self.states[id.index()]);
                *indices.entry(state.unwrap_or("minecraft:air").into()).or_insert_with_key(
                    |state| {
                        self.new_states.push((state.clone(), self.palette_max));
                        self.palette_max = self.palette_max.saturating_add(1);
                        self.palette_max - 1
                    },
                )
            });
            push_varint(&mut self.data, index);
        }
        Ok(())
    }

    /// Copies the root, or a compound on the way from there to the blocks.
    fn compound(&mut self, compound: Tag) -> Result<(), String> {
        self.file.tag(COMPOUND, &compound.name(), &[]);
        for tag in compound.entries() {
            let name = tag.name();
            match &*name {
                "Schematic" | "Blocks" if tag.is_compound() => self.compound(tag)?,
                "Palette" => {
                    self.file.tag(COMPOUND, &name, &[]);
                    tag.entries().for_each(|entry| self.file.copy(entry));
                    self.new_states.iter().for_each(|(state, index)| self.file.int(state, *index));
                    self.file.end();
                }
                "PaletteMax" if !self.new_states.is_empty() => {
                    self.file.int(&name, self.palette_max)
                }
                "BlockData" | "Data" => {
                    self.file.tag(BYTES, &name, &(self.data.len() as i32).to_be_bytes());
                    self.file.0.append(&mut self.data);
                }
                "BlockEntities" | "TileEntities" => self.block_entities(tag),
                _ if self.has_grown => self.regrown(tag)?,
                _ => self.file.copy(tag),
            }
        }
        self.file.end();
        Ok(())
    }

    /// Copies those whose block is still there. A list that cannot be read is copied whole.
    fn block_entities(&mut self, list: Tag) {
        let Ok((1.., entities)) = list.items() else { return self.file.copy(list) };
        let cell_of = |entity: &Tag| Some(entity.get("Pos")?.triple().ok()?.map(|at| at as i32));
        let is_kept = |entity: &Tag| cell_of(entity).is_none_or(|cell| self.is_unchanged(cell));
        let kept: Vec<_> = entities.filter(is_kept).collect();
        self.file.list(&list.name(), COMPOUND, kept.len());
        let min = self.region.min;
        for entity in kept {
            for tag in entity.entries() {
                match cell_of(&entity).filter(|_| self.has_grown && tag.name() == "Pos") {
                    Some(cell) => self.triple("Pos", |axis| cell[axis].wrapping_sub(min[axis])),
                    None => self.file.copy(tag),
                }
            }
            self.file.end();
        }
    }

    /// Copies a tag into a box that has grown. Biomes and entities do not fit it, and are left out.
    fn regrown(&mut self, tag: Tag) -> Result<(), String> {
        let (name, shift) = (tag.name(), self.region.min);
        let axis_in = |names: [&str; 3]| names.iter().position(|&it| it == name);
        if let Some(axis) = axis_in(SIDES) {
            self.file.tag(SHORT, &name, &(self.region.size()[axis] as u16).to_be_bytes());
        } else if let Some(axis) = axis_in(PASTE_OFFSETS) {
            self.file.int(&name, (tag.integer()? as i32).wrapping_add(shift[axis]));
        } else if name == "Offset" {
            let offset = tag.triple()?;
            self.triple(&name, |axis| (offset[axis] as i32).wrapping_add(shift[axis]));
        } else if name == "Metadata" && tag.is_compound() {
            self.compound(tag)?;
        } else if !name.starts_with("Biome") && name != "Entities" {
            self.file.copy(tag);
        }
        Ok(())
    }

    fn triple(&mut self, name: &str, value: impl Fn(usize) -> i32) {
        self.file.triple(name, [0, 1, 2].map(value));
    }
}
