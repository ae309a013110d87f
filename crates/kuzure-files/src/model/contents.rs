//! What a Minecraft file holds beside its blocks.

use kuzure_voxel::Model;

use super::nbt::Tag;

/// The data of a chest, a sign or the like.
#[derive(Clone, Copy)]
pub(super) struct BlockEntity<'a> {
    pub cell: [i64; 3],
    pub data: Tag<'a>,
}

impl<'a> BlockEntity<'a> {
    /// Those in a list whose `x`, `y` and `z` count from `origin`.
    pub fn listed(list: Option<Tag<'a>>, origin: [i64; 3]) -> impl Iterator<Item = Self> {
        let items = list.and_then(|list| list.items().ok()).into_iter().flat_map(|list| list.1);
        items.filter_map(move |data| {
            let cell = data.triple().ok()?;
            Some(Self { cell: [0, 1, 2].map(|axis| origin[axis] + cell[axis]), data })
        })
    }
}

pub(super) struct Contents<'a> {
    pub model: Model,
    /// The file's box, air included. Its lowest cell is the origin.
    pub size: [i64; 3],
    /// From the player to that cell, when it is pasted.
    pub paste_offset: Option<[i64; 3]>,
    pub block_entities: Vec<BlockEntity<'a>>,
    /// The number of mobs, paintings, armour stands and the like.
    pub entity_count: usize,
    /// Whether it has cells that leave the world as it is when it is pasted.
    pub has_voids: bool,
}

/// The length of a list that may be absent.
pub(super) fn count(list: Option<Tag>) -> usize {
    list.and_then(|list| list.items().ok()).map_or(0, |(count, _)| count)
}
