//! Litematica's `.litematic` files.

use kuzure_voxel::Model;

use super::builder::{self, Builder, MAX_CELLS};
use super::nbt::Tag;

/// The versions that keep their regions as version 5 does.
const VERSIONS: std::ops::RangeInclusive<i64> = 2..=7;

/// The most regions in a file.
const MAX_REGIONS: usize = 1 << 16;

struct Part<'a> {
    tag: Tag<'a>,
    min: [i64; 3],
    size: [i64; 3],
}

/// Regions are laid in file order. Their air erases nothing.
pub(super) fn parse(root: Tag) -> Result<Model, String> {
    let version = root.need("Version")?.integer()?;
    if !VERSIONS.contains(&version) {
        let (first, last) = VERSIONS.into_inner();
        return Err(format!(
            "this is a litematic of version {version}; Kuzure reads {first} to {last}"
        ));
    }
    let (mut parts, mut cells) = (Vec::new(), 0);
    for tag in root.need("Regions")?.entries() {
        let (position, size) = (tag.need("Position")?.triple()?, tag.need("Size")?.triple()?);
        // A negative size reaches back from the position. The data still runs forward.
        let min = [0, 1, 2].map(|axis| position[axis] + (size[axis] + 1).min(0));
        let size = size.map(i64::abs);
        cells += builder::volume(size)? as u64;
        parts.push(Part { tag, min, size });
        if cells > MAX_CELLS || parts.len() > MAX_REGIONS {
            return Err(format!(
                "the file is over the limit of {MAX_REGIONS} regions or {MAX_CELLS} cells"
            ));
        }
    }
    let origin = [0, 1, 2].map(|axis| parts.iter().map(|part| part.min[axis]).min().unwrap_or(0));
    let mut builder = Builder::java(root.get("MinecraftDataVersion"));
    parts.iter().try_for_each(|part| lay(part, origin, &mut builder))?;
    Ok(builder.finish(format!("litematic {version}")))
}

fn lay(part: &Part, origin: [i64; 3], builder: &mut Builder) -> Result<(), String> {
    let palette = builder.palette(part.tag.need("BlockStatePalette")?, ["Name", "Properties"])?;
    let bits = palette.0.len().next_power_of_two().ilog2().max(2) as usize;
    let (longs, volume) = (part.tag.need("BlockStates")?.longs()?, builder::volume(part.size)?);
    // Some writers round up by a whole long.
    let needed = (volume as u64 * bits as u64).div_ceil(64) as usize;
    if !(needed..=needed + 1).contains(&longs.len()) {
        return Err(builder::mismatch(part.size, longs.len() as u64 * 64 / bits as u64));
    }
    let (mut longs, mut held, mut count) = (longs.iter(), 0_u128, 0);
    for at in 0..volume {
        if count < bits {
            held |= u128::from(longs.next().map_or(0, |&long| u64::from_be_bytes(long))) << count;
            count += 64;
        }
        let block = palette.get(held as i64 & ((1 << bits) - 1))?;
        (held, count) = (held >> bits, count - bits);
        if block.is_some() {
            let cell = builder::cell_at(at, part.size);
            builder
                .place([0, 1, 2].map(|axis| cell[axis] + part.min[axis] - origin[axis]), block)?;
        }
    }
    Ok(())
}
