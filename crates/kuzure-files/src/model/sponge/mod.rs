//! Sponge `.schem` files: versions 1 to 3 are read. A model from such a file is written in its
//! version, and any other in version 2, which most tools take.

mod rewrite;

use std::collections::BTreeMap;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use kuzure_voxel::{Model, Region};

use super::builder::{self, MAX_CELLS, MAX_PALETTE, ModelBuilder};
use super::damaged;
use super::nbt::{BYTES, COMPOUND, END, INTS, LIST, NbtWriter, SHORT, Tag};
use crate::minecraft::{self, BlockState};

const SIDES: [&str; 3] = ["Width", "Height", "Length"];

/// The size of a Sponge or legacy schematic.
pub(super) fn size(root: Tag) -> Result<[i64; 3], String> {
    let [x, y, z] = SIDES.map(|side| root.required(side)?.unsigned());
    Ok([x?, y?, z?])
}

/// The compound that holds the schematic: the root, or in version 3 its child.
pub(super) fn schematic(root: Tag) -> Tag {
    root.get("Schematic").filter(Tag::is_compound).unwrap_or(root)
}

/// The palette, and the index of each cell.
fn block_tags(root: Tag) -> Result<(Tag, Tag), String> {
    Ok(match root.get("Blocks") {
        Some(blocks) => (blocks.required("Palette")?, blocks.required("Data")?),
        None => (root.required("Palette")?, root.required("BlockData")?),
    })
}

pub(super) fn parse(root: Tag) -> Result<Model, String> {
    let version = root.get("Version").map_or(Ok(1), |tag| tag.integer())?;
    if !(1..=3).contains(&version) {
        return Err(format!(
            "this is a Sponge schematic of version {version}; Kuzure reads 1 to 3"
        ));
    }
    let size = size(root)?;
    let volume = builder::volume(size)?;
    let (palette, data) = block_tags(root)?;
    let mut data = data.bytes()?;
    // Every varint ends in the one byte whose top bit is clear.
    let cells = data.iter().filter(|&&byte| byte < 0x80).count();
    if cells != volume {
        return Err(builder::mismatch(size, cells));
    }

    let mut builder = ModelBuilder::java(root.get("DataVersion"));
    let mut blocks = BTreeMap::new();
    for entry in palette.entries() {
        blocks.insert(entry.integer()?, builder.define(BlockState::parse(&entry.name()))?);
        if blocks.len() > MAX_PALETTE {
            return Err(builder::palette_too_large());
        }
    }
    let mut last = (-1, None);
    for position in 0..volume {
        let index = varint(&mut data)?;
        if index != last.0 {
            last = (index, *blocks.get(&index).ok_or_else(|| builder::not_in_palette(index))?);
        }
        if last.1.is_some() {
            builder.place(builder::cell_at(position, size), last.1)?;
        }
    }
    Ok(builder.finish(format!("sponge {version}")))
}

fn varint(data: &mut &[u8]) -> Result<i64, String> {
    let mut number = 0;
    for (position, &byte) in data.iter().enumerate().take(5) {
        number |= i64::from(byte & 0x7f) << (7 * position);
        if byte < 0x80 {
            *data = &data[position + 1..];
            return Ok(number);
        }
    }
    Err(damaged("the index of a block is over 5 bytes long"))
}

fn push_varint(data: &mut Vec<u8>, index: i32) {
    let mut rest = index as u32;
    while rest >= 0x80 {
        data.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    data.push(rest as u8);
}

/// Writes a model, with all else that its Sponge file held, or else cropped to its bounds. A block
/// that Minecraft lacks becomes the nearest that it has.
pub fn write(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let file = match &model.source {
        Some(source) => {
            let [region, original] = rewrite::regions(model, source).map_err(io::Error::other)?;
            if region != original {
                check_size(region)?;
            }
            rewrite::rewrite(model, source).map_err(io::Error::other)?
        }
        None => encode(model)?,
    };
    let mut compressed = GzEncoder::new(out, Compression::default());
    compressed.write_all(&file)?;
    compressed.try_finish()
}

fn check_size(bounds: Region) -> io::Result<()> {
    let sides = bounds.size();
    if bounds.volume() > MAX_CELLS / 4 || sides.iter().any(|&side| side > u16::MAX.into()) {
        let [x, y, z] = sides;
        return Err(io::Error::other(format!(
            "a .schem spells out every cell, and {x} × {y} × {z} is too many; write a .vox"
        )));
    }
    Ok(())
}

/// An uncompressed file of version 2.
fn encode(model: &Model) -> io::Result<Vec<u8>> {
    let bounds = model.grid.bounds().unwrap_or(Region::of([0; 3]));
    check_size(bounds)?;
    let mut palette = BTreeMap::new();
    palette.insert("minecraft:air".to_string(), 0);
    let mut index_of = |(block, count)| {
        let next = palette.len() as i32;
        if count == 0 { 0 } else { *palette.entry(minecraft::name(block)).or_insert(next) }
    };
    let indices: Vec<i32> =
        model.grid.palette().iter().zip(model.grid.census()).map(&mut index_of).collect();
    let mut data = Vec::new();
    for cell in bounds.cells() {
        push_varint(&mut data, model.grid.get(cell).map_or(0, |id| indices[id.index()]));
    }

    let mut file = NbtWriter::default();
    file.tag(COMPOUND, "Schematic", &[]);
    file.int("Version", 2);
    file.int("DataVersion", model.game_version.unwrap_or(minecraft::VERSION));
    for (name, side) in SIDES.into_iter().zip(bounds.size()) {
        file.tag(SHORT, name, &(side as u16).to_be_bytes());
    }
    let [x, y, z] = bounds.min;
    file.tag(INTS, "Offset", [3, x, y, z].map(i32::to_be_bytes).as_flattened());
    file.int("PaletteMax", palette.len() as i32);
    file.tag(COMPOUND, "Palette", &[]);
    palette.iter().for_each(|(name, &index)| file.int(name, index));
    file.end();
    file.tag(LIST, "BlockEntities", &[END, 0, 0, 0, 0]);
    file.tag(BYTES, "BlockData", &(data.len() as i32).to_be_bytes());
    file.0.append(&mut data);
    file.end();
    Ok(file.0)
}
