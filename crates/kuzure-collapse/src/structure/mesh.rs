//! Triangles for the visible faces of voxels.

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_core::shape::{BoxMerger, VoxelBox};
use kuzure_statics::cracking::Voxel;
use kuzure_voxel::{Cell, GridPlacement, Materials, face_neighbours, shifted};

use super::Kinds;
use crate::tuning::ATTACHED_SIZE;

/// The cells along the edge of what a [`BoxMerger`] holds.
const SIDE: i32 = 8;

/// The visible faces of some blocks. Neighbours of one colour share their triangles.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BlockMesh {
    /// For each vertex, in metres.
    pub positions: Vec<[f32; 3]>,
    /// For each vertex.
    pub normals: Vec<[f32; 3]>,
    /// For each vertex, in sRGB.
    pub colors: Vec<[u8; 3]>,
    /// Three vertices a triangle, anticlockwise from outside.
    pub indices: Vec<u32>,
}

impl BlockMesh {
    /// `covered` is as in [`VoxelBox`].
    fn add_box(&mut self, corners: [Vec3; 2], covered: u8, color: [u8; 3]) {
        for (axis, side) in
            (0..6).filter(|face| covered >> face & 1 == 0).map(|face| (face / 2, face % 2))
        {
            let first = self.positions.len() as u32;
            for [u, v] in [[0, 0], [1, 0], [1, 1], [0, 1]] {
                let ends = if side == 1 { [side, u, v] } else { [side, v, u] };
                self.positions.push(
                    [0, 1, 2].map(|along| corners[ends[(along + 3 - axis) % 3]].to_array()[along]),
                );
                self.normals.push((Vec3::unit(axis) * [-1.0, 1.0][side]).into());
                self.colors.push(color);
            }
            self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
    }
}

/// The mesh of some voxels, whose faces are hidden where `is_filled` holds for the next cell. An
/// attached block is a small cube against the block that holds it.
pub fn mesh(
    voxels: impl Iterator<Item = (Cell, Voxel)>,
    is_filled: impl Fn(Cell) -> bool,
    placement: GridPlacement,
    (materials, kinds): (&Materials, &Kinds),
) -> BlockMesh {
    let (mut mesh, mut groups) = (BlockMesh::default(), BTreeMap::<_, Vec<_>>::new());
    for (cell, voxel) in voxels {
        let kind = kinds.get(voxel.tag);
        for block in kind.iter().flat_map(|kind| &kind.attached) {
            let offset = Vec3::from(
                block.offset.map(|at| at as f32 - 0.5 * (1.0 - ATTACHED_SIZE) * at.signum() as f32),
            );
            let (centre, half) = (
                placement.centre(cell) + offset * placement.voxel_size,
                Vec3::splat(0.5 * ATTACHED_SIZE * placement.voxel_size),
            );
            mesh.add_box([centre - half, centre + half], 0, block.color);
        }
        if !face_neighbours(cell).into_iter().all(&is_filled) {
            let covered = (0..6)
                .map(|face| u8::from(is_filled(shifted(cell, face / 2, [-1, 1][face % 2]))) << face)
                .sum();
            let color = kind.map_or(materials[voxel.material].color, |kind| kind.color);
            groups.entry(cell.map(|at| at & -SIDE)).or_default().push((
                cell.map(|at| at & (SIDE - 1)),
                color,
                covered,
            ));
        }
    }
    for (origin, mut cells) in groups {
        let mut merger = BoxMerger::default();
        cells.sort_unstable_by_key(|&([x, y, z], ..)| [y, z, x]);
        cells.iter().for_each(|&(cell, color, covered)| merger.insert(cell, color, covered));
        for (VoxelBox { first, last, covered }, color) in
            cells.iter().filter_map(|it| merger.take_box(it.0))
        {
            let corners = [first, last.map(|at| at + 1)]
                .map(|local| placement.corner([0, 1, 2].map(|axis| origin[axis] + local[axis])));
            mesh.add_box(corners, covered, color);
        }
    }
    mesh
}
