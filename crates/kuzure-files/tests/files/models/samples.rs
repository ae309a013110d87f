//! Small files of each of Minecraft's formats.

use super::nbt::Nbt::{self, Bytes, Int, List, Longs, Short};
use super::nbt::{compound, ints, text};

fn sized([x, y, z]: [u16; 3]) -> Nbt {
    let sides = [("Width", x), ("Height", y), ("Length", z)];
    compound(sides.map(|(key, side)| (key, Short(side as i16))))
}

/// Version 2, whose palette counts from 0.
pub fn sponge(size: [u16; 3], palette: &[&str], data: &[u8]) -> Nbt {
    let palette = compound(palette.iter().copied().zip((0..).map(Int)));
    let file = sized(size).with("Version", Int(2)).with("DataVersion", Int(3700));
    file.with("Palette", palette).with("BlockData", Bytes(data.into()))
}

pub fn sponge_3() -> Nbt {
    let palette = compound([("minecraft:air", Int(0)), ("minecraft:stone", Int(300))]);
    let blocks = compound([("Palette", palette), ("Data", Bytes(vec![0, 0xac, 2]))]);
    compound([("Schematic", sized([1, 2, 1]).with("Version", Int(3)).with("Blocks", blocks))])
}

/// A row along x of ids and their data.
pub fn legacy(blocks: &[(u8, u8)]) -> Nbt {
    let (ids, data) = blocks.iter().copied().unzip();
    sized([blocks.len() as u16, 1, 1]).with("Blocks", Bytes(ids)).with("Data", Bytes(data))
}

pub fn palette(names: &[&str]) -> Nbt {
    List(names.iter().map(|name| compound([("Name", text(name))])).collect())
}

pub fn region(position: [i32; 3], size: [i32; 3], names: &[&str], indices: &[usize]) -> Nbt {
    let bits = (2..).find(|bits| 1 << bits >= names.len()).unwrap();
    let mut longs = vec![0; (indices.len() * bits).div_ceil(64)];
    for at in 0..indices.len() * bits {
        longs[at / 64] |= (indices[at / bits] as u64 >> (at % bits) & 1) << (at % 64);
    }
    let xyz = |parts: [i32; 3]| compound(["x", "y", "z"].into_iter().zip(parts.map(Int)));
    compound([
        ("Position", xyz(position)),
        ("Size", xyz(size)),
        ("BlockStatePalette", palette(names)),
        ("BlockStates", Longs(longs)),
    ])
}

pub fn litematic(regions: impl IntoIterator<Item = Nbt>) -> Nbt {
    let regions = compound(["a", "b", "c"].into_iter().zip(regions));
    compound([("Version", Int(7)), ("MinecraftDataVersion", Int(3953)), ("Regions", regions)])
}

/// Two blocks at opposite corners, with the first two entries of a palette that is yet to come.
pub fn structure(side: i32) -> Nbt {
    let block = |at: i32, state| compound([("pos", ints(&[at; 3])), ("state", Int(state))]);
    let blocks = List(vec![block(0, 0), block(side - 1, 1)]);
    compound([("size", ints(&[side; 3])), ("blocks", blocks), ("DataVersion", Int(3700))])
}

pub fn bedrock_block(name: &str, states: Nbt) -> Nbt {
    compound([("name", text(name)), ("states", states)])
}

pub fn bedrock(size: [i32; 3], palette: Vec<Nbt>, layers: [&[i32]; 2]) -> Nbt {
    let palette = compound([("default", compound([("block_palette", List(palette))]))]);
    let structure =
        compound([("block_indices", List(layers.map(ints).into())), ("palette", palette)]);
    compound([("format_version", Int(1)), ("size", ints(&size)), ("structure", structure)])
}

/// One valid file of each kind, and whether it is little-endian.
pub fn all() -> Vec<(Nbt, bool)> {
    let names = ["minecraft:air", "minecraft:stone", "minecraft:wall_torch[facing=east]"];
    let mapping = compound([("mod:ore", Short(257)), ("minecraft:wool", Short(35))]);
    let old = legacy(&[(1, 0), (35, 14), (53, 6)]).with("AddBlocks", Bytes(vec![0x10, 0]));
    let part = |at| region([at, 0, 0], [-2, 1, 2], &names[..2], &[1, 0, 1, 1]);
    let slab = bedrock_block("wooden_slab", compound([("top_slot_bit", Nbt::Byte(1))]));
    vec![
        (sponge([2, 2, 1], &names, &[1, 1, 0, 2]), false),
        (sponge_3(), false),
        (old.with("SchematicaMapping", mapping), false),
        (litematic([part(0), part(1)]), false),
        (structure(3).with("palettes", List(vec![palette(&names[1..])])), false),
        (bedrock([1, 1, 2], vec![slab], [&[0, -1], &[-1, -1]]), true),
    ]
}
