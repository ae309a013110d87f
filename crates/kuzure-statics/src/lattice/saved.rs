//! A lattice as plain data.

use kuzure_voxel::{Cell, Joins, Materials};
use serde::{Deserialize, Serialize};

use super::tile::{BondSet, Tile};
use super::{Lattice, mask};
use crate::cracking::Voxel;
use crate::frame::Offset;

/// A [`Lattice`], as snapshots store it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedLattice(Vec<SavedTile>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedTile {
    key: Cell,
    filled: u64,
    /// The material and the tag of each.
    voxels: Vec<(u16, u32)>,
    /// For each offset: all bonds, the fixed, the cut and the cracked.
    bonds: Vec<(Offset, [u64; 4])>,
}

impl Lattice {
    /// The lattice as plain data.
    pub fn save(&self) -> SavedLattice {
        let save = |(key, filled)| {
            let Tile { voxels, bonds, .. } = &*self.tiles[&key];
            let voxel = |voxel: &Voxel| (voxel.material.index() as u16, voxel.tag);
            let set = |set: &BondSet| (set.offset, [set.all, set.fixed, set.cut, set.cracked]);
            let (voxels, bonds) = (voxels.iter().map(voxel), bonds.iter().map(set));
            SavedTile { key, filled, voxels: voxels.collect(), bonds: bonds.collect() }
        };
        SavedLattice(self.parts().into_iter().map(save).collect())
    }
}

impl SavedLattice {
    /// The lattice, unless the data contradict themselves or the materials.
    pub fn load(self, joins: Joins, materials: &Materials) -> Option<Lattice> {
        let ids: Vec<_> = materials.iter().map(|(id, _)| id).collect();
        let mut lattice = Lattice::new(joins, []);
        for SavedTile { key, filled, voxels, bonds } in self.0 {
            let voxel = |(material, tag): (u16, u32)| {
                Some(Voxel { material: *ids.get(usize::from(material))?, anchor: false, tag })
            };
            let set = |(offset, [all, fixed, cut, cracked]): (Offset, [u64; 4])| {
                let is_step = offset != [0; 3] && offset.iter().all(|step| (-1..=1).contains(step));
                let is_valid = is_step && all & !filled == 0 && (fixed | cut | cracked) & !all == 0;
                is_valid.then_some(BondSet { offset, all, fixed, cut, cracked })
            };
            let tile = Tile {
                filled,
                voxels: voxels.into_iter().map(voxel).collect::<Option<_>>()?,
                bonds: bonds.into_iter().map(set).collect::<Option<_>>()?,
            };
            lattice.len += tile.voxels.len();
            let reach = crate::live::REACH / mask::SIDE + 1;
            let is_valid = key.iter().all(|coordinate| (-reach..=reach).contains(coordinate))
                && filled != 0
                && tile.voxels.len() == filled.count_ones() as usize
                && lattice.tiles.insert(key, tile.into()).is_none();
            is_valid.then_some(())?;
        }
        Some(lattice)
    }
}
