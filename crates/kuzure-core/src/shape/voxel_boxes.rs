//! Greedy merging of voxels into boxes, for collision and for drawing.
//!
//! Each face of a box is either wholly covered by other voxels or wholly exposed. Collision then
//! knows which faces are interior, and never takes a contact normal from one.

use super::Primitive;
use crate::math::{Pose, Quat, Vec3};

/// A box of filled cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VoxelBox {
    /// Its lowest cell.
    pub first: [i32; 3],
    /// Its highest cell.
    pub last: [i32; 3],
    /// One bit for each face that other cells cover: −x, +x, −y, +y, −z, +z, from bit 0 up.
    pub covered: u8,
}

impl VoxelBox {
    /// The box as a primitive, in the frame of a shape whose cells have this edge in metres.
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

    /// The mask of the box's faces on which a cell lies.
    fn faces_at(self, cell: [i32; 3]) -> u8 {
        face_mask(|face| cell[face / 2] == [self.first, self.last][face % 2][face / 2])
    }
}

/// One bit for each of the six faces that passes `test`.
pub(super) fn face_mask(test: impl Fn(usize) -> bool) -> u8 {
    (0..6).map(|face| u8::from(test(face)) << face).sum()
}

/// The longest side of a [`BoxMerger`]'s grid, in cells.
const MAX_SIDE: i32 = 8;

/// A dense grid of cells that wait to be merged. Only cells with equal labels share a box.
pub struct BoxMerger<Label> {
    /// The label and the covered faces of each filled cell that is in no box yet.
    cells: [Option<(Label, u8)>; (MAX_SIDE * MAX_SIDE * MAX_SIDE) as usize],
}

impl<Label: Copy> Default for BoxMerger<Label> {
    fn default() -> Self {
        Self { cells: [None; _] }
    }
}

impl<Label: Copy + PartialEq> BoxMerger<Label> {
    /// Fills a cell, whose coordinates must be from 0 to 7. `covered` is as in [`VoxelBox`].
    pub fn insert(&mut self, cell: [i32; 3], label: Label, covered: u8) {
        self.cells[index(cell)] = Some((label, covered));
    }

    /// Grows a box from a cell along x, then z, then y, and takes its cells out of the grid.
    /// Returns `None` if the cell is empty or taken.
    pub fn take_box(&mut self, first: [i32; 3]) -> Option<(VoxelBox, Label)> {
        let (label, covered) = self.cells[index(first)]?;
        let mut merged = VoxelBox { first, last: first, covered };
        for axis in [0, 2, 1] {
            while let Some(grown) = self.grow(merged, label, axis) {
                merged = grown;
            }
        }
        merged.cells().for_each(|cell| self.cells[index(cell)] = None);
        Some((merged, label))
    }

    /// The box with one more layer along an axis, if each face then stays uniformly covered or exposed.
    fn grow(&self, merged: VoxelBox, label: Label, axis: usize) -> Option<VoxelBox> {
        let (mut layer, far_face) = (merged, 1 << (2 * axis + 1));
        layer.last[axis] += 1;
        layer.first[axis] = Some(layer.last[axis]).filter(|&next| next < MAX_SIDE)?;
        let (_, layer_covered) = self.cells[index(layer.first)]?;
        let covered = merged.covered & !far_face | layer_covered & far_face;
        let grown = VoxelBox { first: merged.first, last: layer.last, covered };
        let fits = |cell| {
            self.cells[index(cell)].is_some_and(|(own_label, own_covered)| {
                own_label == label && (own_covered ^ covered) & grown.faces_at(cell) == 0
            })
        };
        layer.cells().all(fits).then_some(grown)
    }
}

fn index(cell @ [x, y, z]: [i32; 3]) -> usize {
    debug_assert!(cell.iter().all(|coordinate| (0..MAX_SIDE).contains(coordinate)));
    (x + MAX_SIDE * (z + MAX_SIDE * y)) as usize
}
