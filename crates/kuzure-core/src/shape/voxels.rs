//! A shape made of cubes on a grid.

use std::array;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::voxel_boxes::{BoxMerger, VoxelBox, face_mask};
use crate::frames::Surface;

/// Cells along the edge of a chunk, the unit in which cells are stored and merged.
const SIDE: i32 = 8;

/// Cubes on a grid, each with a weight of its own. Empty space costs nothing, and a clone shares
/// its cells with the original until one of the two changes.
///
/// The cell `[x, y, z]` spans `size · [x, y, z]` to `size · [x + 1, y + 1, z + 1]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Voxels {
    size: f32,
    chunks: Arc<BTreeMap<[i32; 3], Chunk>>,
    surfaces: Arc<BTreeMap<[i32; 3], Surface>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Chunk {
    /// One bit a cell: a word for each y, a byte for each z.
    filled: [u64; SIDE as usize],
    /// The weights of the filled cells, in the order of their bits.
    weights: Vec<f32>,
}

impl Chunk {
    fn contains(&self, [x, y, z]: [i32; 3]) -> bool {
        self.filled[y as usize] >> (SIDE * z + x) & 1 == 1
    }

    /// The filled cells, from the bottom up.
    fn cells(&self) -> impl Iterator<Item = [i32; 3]> + use<> {
        (0..).zip(self.filled).flat_map(|(y, layer)| {
            std::iter::successors(Some(layer), |bits| Some(bits & bits.wrapping_sub(1)))
                .take_while(|&bits| bits != 0)
                .map(|bits| bits.trailing_zeros() as i32)
                .map(move |bit| [bit % SIDE, y, bit / SIDE])
        })
    }

    /// The number of filled cells before this one.
    fn rank(&self, [x, y, z]: [i32; 3]) -> usize {
        let below: u32 = self.filled[..y as usize].iter().map(|layer| layer.count_ones()).sum();
        (below + (self.filled[y as usize] & ((1 << (SIDE * z + x)) - 1)).count_ones()) as usize
    }
}

/// A cell's chunk, and its coordinates within that chunk.
fn address(cell: [i32; 3]) -> ([i32; 3], [i32; 3]) {
    (
        cell.map(|coordinate| coordinate.div_euclid(SIDE)),
        cell.map(|coordinate| coordinate.rem_euclid(SIDE)),
    )
}

impl Voxels {
    /// An empty shape. `size` is the edge of a cell, in metres.
    pub fn new(size: f32) -> Self {
        Self { size, chunks: Arc::default(), surfaces: Arc::default() }
    }

    /// The edge of a cell, in metres.
    pub fn size(&self) -> f32 {
        self.size
    }

    /// Whether no cell is filled.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// A cell's density as a multiple of its body's, or 0 if it is empty.
    pub fn weight(&self, cell: [i32; 3]) -> f32 {
        let (key, local) = address(cell);
        let chunk = self.chunks.get(&key).filter(|chunk| chunk.contains(local));
        chunk.map_or(0.0, |chunk| chunk.weights[chunk.rank(local)])
    }

    /// Fills a cell with `weight` times the density of its body. A weight of 0 empties it.
    pub fn set(&mut self, cell: [i32; 3], weight: f32) {
        let ((key, local @ [x, y, z]), chunks) = (address(cell), Arc::make_mut(&mut self.chunks));
        let chunk = chunks.entry(key).or_default();
        let (rank, was_filled) = (chunk.rank(local), chunk.contains(local));
        match (was_filled, weight != 0.0) {
            (true, true) => chunk.weights[rank] = weight,
            (true, false) => drop(chunk.weights.remove(rank)),
            (false, true) => chunk.weights.insert(rank, weight),
            (false, false) => {}
        }
        chunk.filled[y as usize] ^= u64::from(was_filled != (weight != 0.0)) << (SIDE * z + x);
        if chunk.weights.is_empty() {
            chunks.remove(&key);
        }
    }

    /// A cell's own friction and restitution, if it has them.
    pub fn surface(&self, cell: [i32; 3]) -> Option<Surface> {
        self.surfaces.get(&cell).copied()
    }

    /// Gives a cell a friction and a restitution of its own, or with `None` those of its body.
    pub fn set_surface(&mut self, cell: [i32; 3], surface: Option<Surface>) {
        match surface {
            _ if self.surface(cell) == surface => {}
            Some(surface) => _ = Arc::make_mut(&mut self.surfaces).insert(cell, surface),
            None => _ = Arc::make_mut(&mut self.surfaces).remove(&cell),
        }
    }

    /// Each cell that has a surface of its own, sorted.
    pub fn surfaces(&self) -> impl Iterator<Item = ([i32; 3], Surface)> {
        self.surfaces.iter().map(|(&cell, &surface)| (cell, surface))
    }

    /// Each filled cell and its weight, in an order that depends only on where the cells are.
    pub fn cells(&self) -> impl Iterator<Item = ([i32; 3], f32)> {
        self.chunks.iter().flat_map(|(key, chunk)| {
            let cells = chunk.cells().map(|local| array::from_fn(|i| SIDE * key[i] + local[i]));
            cells.zip(chunk.weights.iter().copied())
        })
    }
}

/// The coordinates of the chunks that are not empty.
pub fn chunks(voxels: &Voxels) -> impl Iterator<Item = [i32; 3]> {
    voxels.chunks.keys().copied()
}

/// The chunks whose boxes an edit of a cell can change, with repeats.
pub fn chunks_around(cell: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    (0..6).map(move |face| address(neighbour(cell, face)).0)
}

/// Calls `visit` with the boxes that make up the chunk at `key`.
pub fn for_each_voxel_box(voxels: &Voxels, key: [i32; 3], mut visit: impl FnMut(VoxelBox)) {
    let Some(chunk) = voxels.chunks.get(&key) else { return };
    let adjacent: [_; 6] = array::from_fn(|face| voxels.chunks.get(&neighbour(key, face)));
    let in_shape = |local: [i32; 3]| array::from_fn(|axis| SIDE * key[axis] + local[axis]);
    let mut merger = BoxMerger::default();
    for cell in chunk.cells() {
        let covered = face_mask(|face| {
            let next = neighbour(cell, face);
            let owner =
                if (0..SIDE).contains(&next[face / 2]) { Some(chunk) } else { adjacent[face] };
            owner.is_some_and(|owner| owner.contains(address(next).1))
        });
        merger.insert(cell, voxels.surface(in_shape(cell)), covered);
    }
    for (merged, _) in chunk.cells().filter_map(|cell| merger.take_box(cell)) {
        visit(VoxelBox { first: in_shape(merged.first), last: in_shape(merged.last), ..merged });
    }
}

/// The cell, or chunk, across a face.
fn neighbour(mut cell: [i32; 3], face: usize) -> [i32; 3] {
    cell[face / 2] = cell[face / 2].saturating_add([-1, 1][face % 2]);
    cell
}
