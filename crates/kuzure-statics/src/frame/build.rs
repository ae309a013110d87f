//! Filling a frame with many voxels at once.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use kuzure_sparse::Vec6;
use kuzure_voxel::Cell;
use rustc_hash::FxHashSet;

use super::kinds::BondEnds;
use super::offset;
use super::{Frame, FrameMaterial, FrameSettings, NodeData, NodeState, with_scope};
use crate::partition::{self, TaskChunks};
use crate::spring::{GROUND, Neighbour};

/// The index of the offset along −y.
const DOWN: usize = offset::index([0, -1, 0]);

impl Frame {
    /// Fills an empty frame. Nodes are numbered in the order of their cells, so the order given
    /// changes no bit of any result. Of two voxels in one cell, the first counts.
    #[must_use]
    pub fn with_voxels(mut self, voxels: &[(Cell, FrameMaterial)]) -> Self {
        assert!(self.voxels.is_empty(), "only an empty frame can be filled");
        let mut voxels = Cow::Borrowed(voxels);
        if !voxels.is_sorted_by(|a, b| sort_key(a.0) < sort_key(b.0)) {
            voxels.to_mut().sort_by_key(|voxel| sort_key(voxel.0));
            voxels.to_mut().dedup_by_key(|voxel| voxel.0);
        }
        let (voxels, setup) = (&*voxels, self.setup);
        let bounds = partition::even_bounds(voxels.len());
        with_scope(&self.executor.clone(), voxels.len(), |scope| {
            let counts =
                partition::map(scope, &bounds, &|_, range| count_bonds(voxels, setup, range));
            let kinds = Arc::make_mut(&mut self.kinds);
            for &ends in counts.iter().flat_map(|(_, kinds)| kinds) {
                kinds.intact(ends);
            }
            let starts = partition::bounds_of(counts.iter().map(|&(count, _)| count));
            self.neighbours =
                partition::collect(scope, starts[counts.len()], |_| Neighbour::default());
            self.displacements = partition::collect(scope, voxels.len(), |_| Vec6::ZERO);
            self.voxels = partition::collect(scope, voxels.len(), |index| {
                NodeData::new(voxels[index].0, voxels[index].1)
            });
            let neighbours = TaskChunks::new(&mut self.neighbours, &starts);
            let nodes = TaskChunks::new(&mut self.voxels, &bounds);
            partition::run(scope, bounds.len() - 1, &|task| {
                let range = partition::range(&bounds, task);
                let (neighbours, nodes, first) =
                    (neighbours.take(task), nodes.take(task), range.start);
                let (mut used, mut last) = (0, [None; 27]);
                for_each_bond(voxels, setup, range, |index, other, ends| {
                    let last = &mut last[offset::index(ends.offset)];
                    let kind = match *last {
                        Some((same, kind)) if same == ends => kind,
                        _ => kinds.find_intact(ends).expect("every kind has been added"),
                    };
                    *last = Some((ends, kind));
                    let voxel = &mut nodes[index - first];
                    voxel.start = (starts[task] + used) as u32 - u32::from(voxel.len);
                    voxel.len += 1;
                    voxel.capacity = voxel.len;
                    neighbours[used] = Neighbour { other, kind };
                    used += 1;
                });
            });
        });
        self.index.take();
        self.is_support_known = false;
        self.solver.reset_backend();
        self
    }
}

impl NodeData {
    pub(super) fn new(cell: Cell, frame_material: FrameMaterial) -> Self {
        let state = if frame_material == FrameMaterial::ANCHOR {
            NodeState::Anchor
        } else {
            NodeState::Floating
        };
        Self { cell, frame_material, start: 0, len: 0, capacity: 0, state }
    }
}

/// An integer with the lexicographic order of cells.
#[inline(always)]
pub(super) fn sort_key([x, y, z]: Cell) -> i128 {
    (i128::from(x) << 64) + (i128::from(y) << 32) + i128::from(z)
}

/// The number of bond ends that a range of voxels has, and their distinct kinds.
fn count_bonds(
    voxels: &[(Cell, FrameMaterial)],
    setup: FrameSettings,
    range: Range<usize>,
) -> (usize, Vec<BondEnds>) {
    let (mut count, mut kinds) = (0, Vec::new());
    let (mut last, mut seen) = ([None; 27], FxHashSet::default());
    for_each_bond(voxels, setup, range, |_, _, ends| {
        count += 1;
        if last[offset::index(ends.offset)].replace(ends) != Some(ends) && seen.insert(ends) {
            kinds.push(ends);
        }
    });
    (count, kinds)
}

/// Visits each voxel of a range with each of its bonds, in order. The voxels are sorted, so a
/// cursor for each neighbouring row finds the neighbours with no hashing.
#[inline(always)]
fn for_each_bond(
    voxels: &[(Cell, FrameMaterial)],
    setup: FrameSettings,
    range: Range<usize>,
    mut visit: impl FnMut(usize, u32, BondEnds),
) {
    let candidates = offset::candidates(setup.joins);
    let shifts: [i128; 27] =
        std::array::from_fn(|target| sort_key(offset::from_index(target).map(i32::from)));
    let first = sort_key(voxels[range.start].0);
    let mut cursors =
        shifts.map(|shift| voxels.partition_point(|voxel| sort_key(voxel.0) < first + shift));
    for index in range {
        let (cell, own) = voxels[index];
        if own == FrameMaterial::ANCHOR {
            continue;
        }
        let mut occupied = 0;
        for target in offset::indices_in(candidates) {
            let (wanted, cursor) = (sort_key(cell) + shifts[target], &mut cursors[target]);
            while let Some(found) = voxels.get(*cursor).map(|voxel| sort_key(voxel.0)) {
                if found >= wanted {
                    occupied |= u32::from(found == wanted) << target;
                    break;
                }
                *cursor += 1;
            }
        }
        let on_ground = setup.ground == Some(cell[1]);
        for target in offset::indices_in(offset::bonded(occupied | u32::from(on_ground) << DOWN)) {
            let other = if on_ground && target == DOWN {
                FrameMaterial::ANCHOR
            } else {
                voxels[cursors[target]].1
            };
            let node = if other == FrameMaterial::ANCHOR { GROUND } else { cursors[target] as u32 };
            visit(index, node, BondEnds { own, other, offset: offset::from_index(target) });
        }
    }
}
