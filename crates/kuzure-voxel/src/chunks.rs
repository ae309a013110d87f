//! A sparse, unbounded array of one value per cell, allocated in chunks.

use std::sync::Arc;

use std::array;

use rustc_hash::FxHashMap;

use crate::region::Cell;

/// Chunks are 8 cells wide: small enough that a lone voxel is cheap, and large enough that the
/// table of chunks stays in cache.
const BITS: u32 = 3;
const MASK: i32 = (1 << BITS) - 1;
const VOLUME: usize = 1 << (3 * BITS);

/// A value for every cell, `T::default()` until it is set.
#[derive(Clone, Debug, Default)]
pub struct Chunks<T> {
    chunks: FxHashMap<Cell, Arc<[T; VOLUME]>>,
}

/// A cell's chunk, and its index within that chunk.
fn address(cell: Cell) -> (Cell, usize) {
    let [x, y, z] = cell.map(|coordinate| coordinate & MASK);
    (cell.map(|coordinate| coordinate >> BITS), (((y << BITS) | z) << BITS | x) as usize)
}

impl<T: Copy + Default + PartialEq> Chunks<T> {
    /// The value of a cell.
    pub fn get(&self, cell: Cell) -> T {
        let (chunk, index) = address(cell);
        self.chunks.get(&chunk).map_or_else(T::default, |values| values[index])
    }

    /// Sets a cell, and returns its previous value. Clearing a cell never allocates.
    pub fn set(&mut self, cell: Cell, value: T) -> T {
        if value == T::default() && !self.chunks.contains_key(&address(cell).0) {
            return value;
        }
        std::mem::replace(self.get_mut(cell), value)
    }

    /// Frees a cell's chunk, if all of its values are the default.
    pub fn trim(&mut self, cell: Cell) {
        let chunk = address(cell).0;
        if self
            .chunks
            .get(&chunk)
            .is_some_and(|values| values.iter().all(|value| *value == T::default()))
        {
            self.chunks.remove(&chunk);
        }
    }

    /// Gives cells the default value, and frees the chunks that this empties.
    pub fn clear(&mut self, cells: &[Cell]) {
        let mut touched = Vec::new();
        for run in cells.chunk_by(|&a, &b| address(a).0 == address(b).0) {
            let Some(values) = self.chunks.get_mut(&address(run[0]).0) else { continue };
            let values = Arc::make_mut(values);
            run.iter().for_each(|&cell| values[address(cell).1] = T::default());
            touched.push(address(run[0]).0);
        }
        touched.sort_unstable();
        touched.dedup();
        touched.into_iter().for_each(|chunk| self.trim(chunk.map(|coordinate| coordinate << BITS)));
    }

    /// The cells whose values `differ` from those in another. It skips the chunks that they share.
    pub fn differences(&self, other: &Self, differ: impl Fn(T, T) -> bool) -> Vec<Cell> {
        let mut chunks: Vec<_> = self.chunks.keys().chain(other.chunks.keys()).copied().collect();
        chunks.sort_unstable();
        chunks.dedup();
        let mut cells = Vec::new();
        for chunk in chunks {
            let pair = [self, other].map(|chunks| chunks.chunks.get(&chunk));
            if !matches!(pair, [Some(a), Some(b)] if Arc::ptr_eq(a, b)) {
                let region =
                    crate::Region::new(chunk.map(|coordinate| coordinate << BITS), [1 << BITS; 3]);
                cells.extend(region.cells().filter(|&cell| {
                    let [a, b] =
                        pair.map(|values| values.map_or_else(T::default, |it| it[address(cell).1]));
                    differ(a, b)
                }));
            }
        }
        cells
    }

    /// The number of allocated chunks of 8³ cells.
    pub fn chunk_count(&self) -> usize {
        self.chunks.len()
    }

    /// A mutable reference to a cell's value. It allocates the chunk.
    pub fn get_mut(&mut self, cell: Cell) -> &mut T {
        let (chunk, index) = address(cell);
        let values = self.chunks.entry(chunk).or_insert_with(|| Arc::new([T::default(); VOLUME]));
        &mut Arc::make_mut(values)[index]
    }

    /// All chunks, grouped by x in ascending order, for threads to divide among themselves.
    pub fn slabs(&self) -> Vec<Slab<'_, T>> {
        let mut chunks: Vec<_> = self.chunks.iter().map(|(&at, values)| (at, &**values)).collect();
        chunks.sort_unstable_by_key(|chunk| chunk.0);
        chunks.chunk_by(|a, b| a.0[0] == b.0[0]).map(|slab| Slab(slab.to_vec())).collect()
    }

    /// The cells whose value is not the default, in an order that does not depend on hashing.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, T)> {
        let mut chunks: Vec<_> = self.chunks.iter().collect();
        chunks.sort_unstable_by_key(|&(&chunk, _)| chunk);
        chunks.into_iter().flat_map(|(chunk, values)| {
            (0..).zip(values.iter()).filter(|(_, value)| **value != T::default()).map(
                |(index, &value): (i32, _)| {
                    let local = [index, index >> (2 * BITS), index >> BITS];
                    (array::from_fn(|axis| chunk[axis] << BITS | local[axis] & MASK), value)
                },
            )
        })
    }
}

/// The chunks that have the same x, sorted by y and z.
#[derive(Clone, Debug)]
pub struct Slab<'a, T>(Vec<(Cell, &'a [T; VOLUME])>);

impl<T: Copy> Slab<'_, Option<T>> {
    /// Visits the filled cells, sorted by x, then y, then z.
    pub fn for_each(&self, mut visit: impl FnMut(Cell, T)) {
        for x in 0..=MASK {
            for row in self.0.chunk_by(|a, b| a.0[1] == b.0[1]) {
                for y in 0..=MASK {
                    for &([i, j, k], values) in row {
                        for z in 0..=MASK {
                            if let Some(value) = values[address([x, y, z]).1] {
                                visit([i << BITS | x, j << BITS | y, k << BITS | z], value);
                            }
                        }
                    }
                }
            }
        }
    }
}
