//! Merging the cells of a chunk into boxes, each face of which is wholly covered or wholly open.
//!
//! Collision then knows which faces are inside the shape, and never pushes through one.

use super::Primitive;
use super::voxels::{Chunk, SIDE};
use crate::math::{Pose, Quat, Vec3};

/// Marks a cell that is empty, or already in a slab.
const TAKEN: u8 = u8::MAX;

/// A box of filled cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VoxelBox {
    /// Its lowest cell.
    pub first: [i32; 3],
    /// Its highest cell.
    pub last: [i32; 3],
    /// One bit for each face that other cells cover: −x, +x, −y, +y, −z, +z, from the lowest up.
    pub covered: u8,
}

impl VoxelBox {
    /// The box, in the frame of a shape whose cells have this size.
    pub fn primitive(&self, size: f32) -> (Primitive, Pose) {
        let [first, last] = [self.first, self.last].map(|cell| Vec3::from(cell.map(|i| i as f32)));
        let (one, scale) = (Vec3::splat(1.0), 0.5 * size);
        let pose = Pose { position: (first + last + one) * scale, rotation: Quat::IDENTITY };
        (Primitive::Cuboid((last - first + one) * scale), pose)
    }

    fn cells(self) -> impl Iterator<Item = [i32; 3]> {
        let range = move |axis: usize| self.first[axis]..=self.last[axis];
        range(1).flat_map(move |y| range(2).flat_map(move |z| range(0).map(move |x| [x, y, z])))
    }

    /// The slab with one more layer along an axis, if its faces then stay all of one kind.
    fn grown(self, axis: usize, masks: &[u8]) -> Option<Self> {
        let (mut layer, far_face) = (self, 1 << (2 * axis + 1));
        layer.last[axis] += 1;
        layer.first[axis] = Some(layer.last[axis]).filter(|&next| next < SIDE)?;
        let covered = self.covered & !far_face | masks[index(layer.first)] & far_face;
        let grown = Self { first: self.first, last: layer.last, covered };
        let fits = |cell: [i32; 3]| {
            let on_face =
                |face: usize| cell[face / 2] == [grown.first, grown.last][face % 2][face / 2];
            let mask = masks[index(cell)];
            mask != TAKEN && (mask ^ covered) & faces(on_face) == 0
        };
        layer.cells().all(fits).then_some(grown)
    }
}

/// The cell, or chunk, across a face.
pub(super) fn beyond(mut cell: [i32; 3], face: usize) -> [i32; 3] {
    cell[face / 2] = cell[face / 2].saturating_add([-1, 1][face % 2]);
    cell
}

fn faces(test: impl Fn(usize) -> bool) -> u8 {
    (0..6).map(|face| u8::from(test(face)) << face).sum()
}

fn index([x, y, z]: [i32; 3]) -> usize {
    (x + SIDE * (z + SIDE * y)) as usize
}

/// Grows each slab from its lowest cell, along x, then z, then y.
pub(super) fn merge(
    chunk: &Chunk,
    neighbours: [Option<&Chunk>; 6],
    origin: [i32; 3],
    mut visit: impl FnMut(VoxelBox),
) {
    let mut masks = [TAKEN; (SIDE * SIDE * SIDE) as usize];
    for cell in chunk.cells() {
        masks[index(cell)] = faces(|face| {
            let next = beyond(cell, face);
            let holder =
                if (0..SIDE).contains(&next[face / 2]) { Some(chunk) } else { neighbours[face] };
            holder.is_some_and(|holder| holder.has(next.map(|part| part.rem_euclid(SIDE))))
        });
    }
    for cell in chunk.cells() {
        let mut merged = VoxelBox { first: cell, last: cell, covered: masks[index(cell)] };
        if merged.covered == TAKEN {
            continue;
        }
        for axis in [0, 2, 1] {
            while let Some(grown) = merged.grown(axis, &masks) {
                merged = grown;
            }
        }
        merged.cells().for_each(|cell| masks[index(cell)] = TAKEN);

        let shift = |cell: [i32; 3]| [0, 1, 2].map(|axis| origin[axis] + cell[axis]);
        visit(VoxelBox { first: shift(merged.first), last: shift(merged.last), ..merged });
    }
}
