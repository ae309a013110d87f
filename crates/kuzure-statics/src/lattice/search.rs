//! Following bonds from tile to tile: what hangs together, and what the ground holds.

use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::tile::BondSet;
use super::{Lattice, Part, mask, merged};

/// Cells, as a mask for each tile.
type CellSet = FxHashMap<Cell, u64>;

fn cells_in(set: &CellSet, key: Cell) -> u64 {
    set.get(&key).copied().unwrap_or(0)
}

impl Lattice {
    /// Gathers what is joined to a seed, depth first and downward first, until `stop` holds for a
    /// part. Returns the parts that it has reached, and whether it stopped.
    fn gather(&self, seed: Part, stop: impl Fn(Part, &[BondSet]) -> bool) -> (CellSet, bool) {
        let (mut reached, mut stack) = (CellSet::default(), vec![seed]);
        while let Some((key, seed)) = stack.pop() {
            let Some(tile) = self.tiles.get(&key) else { continue };
            let left = tile.filled & !cells_in(&reached, key);
            if seed & left == 0 {
                continue;
            }
            let cells = tile.flood(seed & left, left, BondSet::joining);
            *reached.entry(key).or_default() |= cells;
            if stop((key, cells), &tile.bonds) {
                return (reached, true);
            }
            let first = stack.len();
            for set in &tile.bonds {
                mask::for_each_moved(key, cells & set.joining(), set.offset, &mut |next, ends| {
                    stack.extend((next != key).then_some((next, ends)));
                });
            }
            stack[first..].sort_by_key(|(next, _)| -next[1]);
        }
        (reached, false)
    }

    /// The parts that are joined to the lowest cell of a seed, sorted.
    pub(crate) fn component(&self, (key, cells): Part) -> Vec<Part> {
        merged(self.gather((key, cells & cells.wrapping_neg()), |_, _| false).0)
    }

    /// Removes and returns each piece that holds a cell of `seeds` and has no path to the ground.
    /// Adds the parts that it visits to `visits`.
    pub(crate) fn take_unsupported(&mut self, seeds: &[Part], visits: &mut u64) -> Vec<Self> {
        let (mut supported, mut pieces) = (CellSet::default(), Vec::new());
        for &(key, cells) in seeds {
            while let Some(tile) = self.tiles.get(&key)
                && let Some(bit) =
                    mask::bits(cells & tile.filled & !cells_in(&supported, key)).next()
            {
                let (reached, is_supported) = self.gather((key, bit), |(key, cells), bonds| {
                    bonds.iter().fold(cells_in(&supported, key), |held, set| held | set.grounding())
                        & cells
                        != 0
                });
                *visits += reached.len() as u64;
                match is_supported {
                    true => reached
                        .into_iter()
                        .for_each(|(key, cells)| *supported.entry(key).or_default() |= cells),
                    false => pieces.push(self.take(&merged(reached))),
                }
            }
        }
        pieces
    }

    /// Whether it is one piece.
    pub fn is_connected(&self) -> bool {
        let parts = self.parts();
        parts.first().is_some_and(|&first| self.component(first) == parts)
    }

    /// The connected pieces of a lattice that nothing holds.
    pub fn into_pieces(mut self) -> Vec<Self> {
        self.take_unsupported(&self.parts(), &mut 0)
    }
}
