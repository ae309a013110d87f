//! The places whose buildings are waiting for a job.

use std::collections::BTreeMap;

use kuzure_voxel::Cell;
use serde::{Deserialize, Serialize};

use crate::lattice::{Lattice, Part, mask};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Backlog {
    /// For each tile, the cells that wait, and whether their damage is charged.
    places: BTreeMap<Cell, (u64, bool)>,
    /// The search for the next building begins after this tile, so that each gets its turn.
    last: Cell,
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    pub fn add(&mut self, parts: &[Part], is_charged: bool) {
        for &(key, cells) in parts {
            let place = self.places.entry(key).or_default();
            *place = (place.0 | cells, place.1 | is_charged);
        }
    }

    /// The voxels that wait, and whether their damage is charged.
    pub fn cells(&self, lattice: &Lattice) -> impl Iterator<Item = (Cell, bool)> {
        self.places.iter().flat_map(|(&key, &(cells, is_charged))| {
            let filled = lattice.tile(key).map_or(0, |tile| tile.filled);
            mask::cells(key, cells & filled).map(move |cell| (cell, is_charged))
        })
    }

    /// Takes out the next building. Returns its parts, and whether its damage is charged.
    pub fn take(&mut self, lattice: &Lattice) -> Option<(Vec<Part>, bool)> {
        let seed = loop {
            let later = self.places.range(self.last..).find(|(key, _)| **key != self.last);
            let (&key, &(cells, _)) = later.or(self.places.first_key_value())?;
            match cells & lattice.tile(key).map_or(0, |tile| tile.filled) {
                0 => _ = self.places.remove(&key),
                cells => break (key, cells),
            }
        };
        let (parts, mut is_charged) = (lattice.component(seed), false);
        self.last = seed.0;
        for (key, cells) in &parts {
            if let Some(place) = self.places.get_mut(key).filter(|place| place.0 & cells != 0) {
                (place.0, is_charged) = (place.0 & !cells, is_charged | place.1);
            }
        }
        self.places
            .retain(|&key, place| place.0 & lattice.tile(key).map_or(0, |it| it.filled) != 0);
        Some((parts, is_charged))
    }
}
