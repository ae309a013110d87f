//! What the blocks of a model are called and look like, found by their tags.

use std::collections::BTreeMap;

use kuzure_statics::cracking::Voxel;
use kuzure_voxel::{Cell, Model};
use serde::{Deserialize, Serialize};

use super::structural_voxels;

/// The tag of the first kind. It is far from the small numbers that hosts choose for their own.
const FIRST_TAG: u32 = 1 << 31;

/// What a block of a model is, beside its material.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlockKind {
    /// Its name in the model, such as `minecraft:oak_planks`.
    pub name: String,
    /// In sRGB.
    pub color: [u8; 3],
    /// The blocks that it holds, such as torches. They carry no load, and go where it goes.
    pub attached: Vec<AttachedBlock>,
}

/// A block that another holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttachedBlock {
    /// Its cell, less that of the block that holds it.
    pub offset: [i32; 3],
    /// Its name in the model.
    pub name: String,
    /// In sRGB.
    pub color: [u8; 3],
}

/// The kinds of a structure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Kinds(Vec<BlockKind>);

impl Kinds {
    /// The kinds of a model, and its load-bearing voxels with their tags.
    pub fn of_model(model: &Model) -> (Self, Vec<(Cell, Voxel)>) {
        let mut held = BTreeMap::<_, Vec<_>>::new();
        for (cell, holder) in model.holders() {
            if let Some((holder, id)) = holder.zip(model.grid.get(cell)) {
                held.entry(holder)
                    .or_default()
                    .push(([0, 1, 2].map(|axis| cell[axis] - holder[axis]), id));
            }
        }
        let (mut kinds, mut tags) = (Vec::new(), BTreeMap::new());
        let tagged = |(cell, voxel): (Cell, Voxel)| {
            let (block, held) =
                (model.grid.block(model.grid.get(cell)?), held.remove(&cell).unwrap_or_default());
            let key: Vec<_> = held.iter().map(|(offset, id)| (*offset, id.index())).collect();
            let tag = *tags.entry((voxel.tag, key)).or_insert_with(|| {
                let attached = held.into_iter().map(|(offset, id)| {
                    let block = model.grid.block(id);
                    AttachedBlock { offset, name: block.name.clone(), color: block.color }
                });
                kinds.push(BlockKind {
                    name: block.name.clone(),
                    color: block.color,
                    attached: attached.collect(),
                });
                FIRST_TAG + kinds.len() as u32 - 1
            });
            Some((cell, Voxel { tag, ..voxel }))
        };
        let voxels = structural_voxels(model).filter_map(tagged).collect();
        (Self(kinds), voxels)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The kind that a tag stands for.
    pub fn get(&self, tag: u32) -> Option<&BlockKind> {
        self.0.get(tag.checked_sub(FIRST_TAG)? as usize)
    }
}
