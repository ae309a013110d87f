//! The blocks that a repair may use.

use crate::grid::BlockId;

/// A block that may take another's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Substitute {
    /// Its entry in the palette.
    pub block: BlockId,
    /// How unlike the other it looks, as a squared distance of colours.
    pub mismatch: u32,
}

/// What a repair may do with one entry of a palette.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockUses {
    /// Whether props may be built of it.
    pub is_plain: bool,
    /// Whether the way through it must stay clear.
    pub is_door: bool,
    /// The most alike block of each other material. A block with a function has none.
    pub substitutes: Vec<Substitute>,
}
