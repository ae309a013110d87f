//! The format of a saved game: a structure, a world and their debris.

use kuzure_statics::live::SavedSurveyor;
use kuzure_voxel::Cell;
use serde::{Deserialize, Serialize};

use crate::debris::SavedStep;
use crate::structure::StructureError;
use crate::structure::snapshot::{corrupt, seal, unseal};

const MAGIC: &[u8; 8] = b"KUZUGAME";
const VERSION: u32 = 1;

/// What a saved game holds. The first two are snapshots with versions of their own.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct SavedGame {
    pub structure: Vec<u8>,
    pub world: Vec<u8>,
    pub surveyor: Option<SavedSurveyor>,
    /// The cells that the structure's body has yet to follow.
    pub pending_changes: Option<Vec<Cell>>,
    pub debris: SavedStep,
    pub budget: u64,
}

impl SavedGame {
    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        seal(MAGIC, VERSION, &postcard::to_allocvec(self).expect("plain data always encodes"))
    }

    /// The saved game in some bytes.
    pub fn decode(bytes: &[u8]) -> Result<Self, StructureError> {
        postcard::from_bytes(unseal(bytes, (MAGIC, "game"), VERSION)?.1).map_err(|_| corrupt())
    }
}
