//! `.schematic` files of MCEdit, Schematica and WorldEdit from before Minecraft 1.13.

use std::collections::BTreeMap;

use super::builder::{self, ModelBuilder};
use super::contents::{self, BlockEntity, Contents};
use super::nbt::Tag;
use super::sponge;
use crate::minecraft::{self, Edition};

/// Ids have 8 bits, and 4 or 8 more in `AddBlocks` or `Add`.
const IDS: usize = 1 << 16;

/// Where the high bits of ids are.
#[derive(Clone, Copy)]
enum HighBits<'a> {
    Absent,
    Bytes(&'a [u8]),
    /// Two to a byte, and whether the first is in the low nibble.
    Nibbles(&'a [u8], bool),
}

impl HighBits<'_> {
    fn id(self, index: usize, low: u8) -> usize {
        let high = match self {
            Self::Absent => 0,
            Self::Bytes(bytes) => bytes[index],
            Self::Nibbles(bytes, low_first) if index.is_multiple_of(2) == low_first => {
                bytes[index / 2] & 15
            }
            Self::Nibbles(bytes, _) => bytes[index / 2] >> 4,
        };
        usize::from(high) << 8 | usize::from(low)
    }
}

pub(super) fn parse(root: Tag) -> Result<Contents, String> {
    let size = sponge::size(root)?;
    let volume = builder::volume(size)?;
    let check_length = |tag: Tag<'_>| match tag.bytes()?.len() {
        cells if cells == volume => Ok(()),
        cells => Err(builder::mismatch(size, cells)),
    };
    let (blocks, data) = (root.required("Blocks")?, root.get("Data"));
    [Some(blocks), data, root.get("Add")].into_iter().flatten().try_for_each(check_length)?;
    let (blocks, data) = (blocks.bytes()?, data.map(|tag| tag.bytes()).transpose()?);
    let names = mapping(root)?;
    let high = match (root.get("AddBlocks"), root.get("Add")) {
        (Some(nibbles), _) if nibbles.bytes()?.len() < volume.div_ceil(2) => {
            return Err(builder::mismatch(size, 2 * nibbles.bytes()?.len()));
        }
        (Some(nibbles), _) => nibble_order(root, nibbles.bytes()?, blocks, &names),
        (None, Some(bytes)) => HighBits::Bytes(bytes.bytes()?),
        (None, None) => HighBits::Absent,
    };

    let mut builder = ModelBuilder::new(Edition::Numbered);
    let mut cache = vec![None; IDS * 16];
    for (index, &low) in blocks.iter().enumerate() {
        let (id, data) = (high.id(index, low), data.map_or(0, |data| data[index] & 15));
        let slot = &mut cache[id * 16 + usize::from(data)];
        let block = match *slot {
            Some(block) => block,
            None => {
                let state = minecraft::numbered(id, names.get(&id).map(String::as_str), data);
                *slot.insert(builder.define(state)?)
            }
        };
        if block.is_some() {
            builder.place(builder::cell_at(index, size), block)?;
        }
    }
    builder.block_entities.extend(BlockEntity::listed(root.get("TileEntities"), [0; 3]));
    builder.entity_count = contents::count(root.get("Entities"));
    builder.complete_states()?;
    let [x, y, z] = sponge::PASTE_OFFSETS.map(|key| root.get(key)?.integer().ok());
    let paste_offset = x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]);
    Ok(Contents { paste_offset, ..builder.finish("legacy-schematic", size) })
}

/// The names that the file gives to ids, as Schematica or MCEdit writes them.
fn mapping(root: Tag) -> Result<BTreeMap<usize, String>, String> {
    let mut names = BTreeMap::new();
    for entry in root.get("SchematicaMapping").iter().flat_map(Tag::entries).take(IDS) {
        names.insert(entry.unsigned()? as usize, entry.name().into());
    }
    for entry in root.get("BlockIDs").iter().flat_map(Tag::entries).take(IDS) {
        if let (Ok(id), Ok(name)) = (entry.name().parse(), entry.text()) {
            names.entry(id).or_insert(name.into());
        }
    }
    Ok(names)
}

/// WorldEdit puts the first id in the low nibble, and other tools in the high one. The order that
/// gives fewer implausible ids wins; in a tie, that of the tool whose tags the file has.
fn nibble_order<'a>(
    root: Tag,
    nibbles: &'a [u8],
    blocks: &[u8],
    names: &BTreeMap<usize, String>,
) -> HighBits<'a> {
    let is_implausible = |id: usize| match id {
        ..256 => false,
        _ if names.is_empty() => id.is_multiple_of(256),
        _ => !names.contains_key(&id),
    };
    let implausible_count = |high: &HighBits| {
        (0..).zip(blocks).filter(|&(index, &b)| is_implausible(high.id(index, b))).count()
    };
    let world_edit = root.has("WEOffsetX") || root.has("WEOriginX");
    let [usual, other] = [world_edit, !world_edit].map(|first| HighBits::Nibbles(nibbles, first));
    std::cmp::min_by_key(usual, other, implausible_count)
}
