//! Litematica's `.litematic` files.

use super::builder::{self, MAX_CELLS, ModelBuilder};
use super::contents::{self, BlockEntity, Contents};
use super::nbt::Tag;

/// The versions whose regions have the layout of version 5.
const VERSIONS: std::ops::RangeInclusive<i64> = 2..=7;

/// The most regions in a file.
const MAX_REGIONS: usize = 1 << 16;

struct SubRegion<'a> {
    tag: Tag<'a>,
    min: [i64; 3],
    size: [i64; 3],
}

/// Regions are placed in file order. Their air erases nothing.
pub(super) fn parse(root: Tag) -> Result<Contents, String> {
    let version = root.required("Version")?.integer()?;
    if !VERSIONS.contains(&version) {
        let (first, last) = VERSIONS.into_inner();
        return Err(format!(
            "this is a litematic of version {version}; Kuzure reads {first} to {last}"
        ));
    }
    let (mut regions, mut cells) = (Vec::new(), 0);
    for tag in root.required("Regions")?.entries() {
        let (position, size) =
            (tag.required("Position")?.triple()?, tag.required("Size")?.triple()?);
        // A negative size extends backward from the position. The data still runs forward.
        let min = [0, 1, 2].map(|axis| position[axis] + (size[axis] + 1).min(0));
        let size = size.map(i64::abs);
        cells += builder::volume(size)? as u64;
        regions.push(SubRegion { tag, min, size });
        if cells > MAX_CELLS || regions.len() > MAX_REGIONS {
            return Err(format!(
                "the file is over the limit of {MAX_REGIONS} regions or {MAX_CELLS} cells"
            ));
        }
    }
    let origin =
        [0, 1, 2].map(|axis| regions.iter().map(|region| region.min[axis]).min().unwrap_or(0));
    let mut builder = ModelBuilder::java(root.get("MinecraftDataVersion"));
    regions.iter().try_for_each(|region| place_region(region, origin, &mut builder))?;
    builder.complete_states()?;
    let end = |axis: usize| regions.iter().map(|it| it.min[axis] + it.size[axis]).max();
    let size = [0, 1, 2].map(|axis| end(axis).unwrap_or(0) - origin[axis]);
    Ok(Contents {
        paste_offset: Some(origin),
        ..builder.finish(format!("litematic {version}"), size)
    })
}

fn place_region<'a>(
    region: &SubRegion<'a>,
    origin: [i64; 3],
    builder: &mut ModelBuilder<'a>,
) -> Result<(), String> {
    let palette = builder.palette(region.tag.required("BlockStatePalette")?)?;
    let bits = palette.0.len().next_power_of_two().ilog2().max(2) as usize;
    let (longs, volume) =
        (region.tag.required("BlockStates")?.longs()?, builder::volume(region.size)?);
    // Some writers round up by a whole long.
    let needed = (volume as u64 * bits as u64).div_ceil(64) as usize;
    if !(needed..=needed + 1).contains(&longs.len()) {
        return Err(builder::mismatch(region.size, longs.len() as u64 * 64 / bits as u64));
    }
    let corner = [0, 1, 2].map(|axis| region.min[axis] - origin[axis]);
    builder.block_entities.extend(BlockEntity::listed(region.tag.get("TileEntities"), corner));
    builder.entity_count += contents::count(region.tag.get("Entities"));
    let (mut longs, mut bit_buffer, mut buffered) = (longs.iter(), 0_u128, 0);
    for index in 0..volume {
        if buffered < bits {
            bit_buffer |=
                u128::from(longs.next().map_or(0, |&long| u64::from_be_bytes(long))) << buffered;
            buffered += 64;
        }
        let block = palette.get(bit_buffer as i64 & ((1 << bits) - 1))?;
        (bit_buffer, buffered) = (bit_buffer >> bits, buffered - bits);
        if block.is_some() {
            let cell = builder::cell_at(index, region.size);
            builder.place([0, 1, 2].map(|axis| corner[axis] + cell[axis]), block)?;
        }
    }
    Ok(())
}
