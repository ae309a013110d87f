//! Sponge `.schem` files: versions 1 to 3 are read. A model from such a file is written in its
//! version, and any other in version 2.

mod encode;
mod import;
mod rewrite;

use std::collections::BTreeMap;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use kuzure_voxel::{Model, Region};

use super::builder::{self, MAX_CELLS, MAX_PALETTE, ModelBuilder};
use super::contents::{self, Contents};
use super::damaged;
use super::nbt::Tag;
use crate::minecraft::BlockState;

const SIDES: [&str; 3] = ["Width", "Height", "Length"];

/// WorldEdit's keys for the offset from the player to the lowest corner.
pub(super) const PASTE_OFFSETS: [&str; 3] = ["WEOffsetX", "WEOffsetY", "WEOffsetZ"];

pub(super) fn is_sponge(root: Tag) -> bool {
    let root = schematic(root);
    let has_blocks = root.has("BlockData")
        || root.has("Palette")
        || root.get("Blocks").is_some_and(|blocks| blocks.is_compound());
    has_blocks && !root.has("Regions")
}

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

pub(super) fn parse(root: Tag) -> Result<Contents, String> {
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
    Ok(builder.finish(format!("sponge {version}"), size))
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

/// Writes a model, with all that carries over from its Minecraft file, or else cropped to its
/// bounds. A block that Minecraft lacks becomes the nearest that it has.
pub fn write(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let file = uncompressed(model).map_err(io::Error::other)?;
    let mut compressed = GzEncoder::new(out, Compression::default());
    compressed.write_all(&file)?;
    compressed.try_finish()
}

fn uncompressed(model: &Model) -> Result<Vec<u8>, String> {
    let Some(source) = &model.source else {
        let bounds = model.grid.bounds().unwrap_or(Region::of([0; 3]));
        check_size(bounds)?;
        return Ok(encode::encode(model, bounds, None, (0, &[])));
    };
    let source = import::as_sponge(source)?;
    let [region, original] = rewrite::regions(model, &source)?;
    if region != original {
        check_size(region)?;
    }
    rewrite::rewrite(model, &source)
}

/// Whether a model has left the box of its Sponge file, and that has biomes or entities.
pub(super) fn loses_surroundings(model: &Model, source: &[u8]) -> bool {
    let is_lost = |tag: Tag| {
        tag.name().starts_with("Biome")
            || tag.name() == "Entities" && contents::count(Some(tag)) > 0
    };
    rewrite::regions(model, source).is_ok_and(|[region, original]| region != original)
        && Tag::root(source).is_ok_and(|root| schematic(root).entries().any(is_lost))
}

fn check_size(bounds: Region) -> Result<(), String> {
    let sides = bounds.size();
    if sides.iter().any(|&side| side > u16::MAX.into()) || bounds.volume() > MAX_CELLS / 4 {
        let [x, y, z] = sides;
        return Err(format!(
            "a .schem spells out every cell, and {x} × {y} × {z} is too many; write a .vox"
        ));
    }
    Ok(())
}
