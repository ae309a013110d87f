//! Recursive bisection of voxels into boxes, finer around loads and weak bonds.

use std::collections::BinaryHeap;
use std::ops::Range;

use kuzure_core::random::hash;
use kuzure_voxel::{Cell, Region};

use crate::frame::Node;
use crate::tuning;

/// A voxel to be assigned to a box.
pub(super) struct Item {
    pub cell: Cell,
    pub node: Node,
    pub is_focus: bool,
}

/// Reorders voxels into at most `max_boxes` ranges, one a box. No box under twice `min_voxels`
/// voxels is bisected.
pub(super) fn boxes(items: &mut [Item], max_boxes: usize, min_voxels: usize) -> Vec<Range<usize>> {
    let entry = |items: &[Item], start: usize| {
        let weight = if items.iter().any(|item| item.is_focus) { tuning::FOCUS_WEIGHT } else { 1 };
        let priority = if items.len() < 2 * min_voxels.max(1) { 0 } else { items.len() * weight };
        (priority, start, start + items.len())
    };
    let mut heap = BinaryHeap::from([entry(items, 0)]);
    while heap.len() < max_boxes
        && let Some(&(1.., start, end)) = heap.peek()
    {
        heap.pop();
        let middle = start + bisect(&mut items[start..end]);
        heap.extend([entry(&items[start..middle], start), entry(&items[middle..end], middle)]);
    }
    heap.into_iter().map(|(_, start, end)| start..end).collect()
}

/// Partitions two or more voxels by a plane across their longest side, and counts those below it.
/// The plane is off centre by a hashed amount, so that interfaces do not line up.
fn bisect(items: &mut [Item]) -> usize {
    let bounds = items
        .iter()
        .fold(Region::of(items[0].cell), |region, item| region.union(Region::of(item.cell)));
    let size = bounds.size();
    let axis = [1, 2].into_iter().fold(0, |a, b| if size[b] > size[a] { b } else { a });
    let bits = hash(items.len() as u64, bounds.min.map(|coordinate| coordinate as u64));
    let jitter = (bits >> 54) as f64 / 1024.0;
    let depth = (f64::from(size[axis])
        * (tuning::MIN_BISECTION_DEPTH + tuning::BISECTION_JITTER * jitter))
        .round() as i32;
    let plane = bounds.min[axis] + depth.clamp(1, size[axis] - 1);
    let mut below = 0;
    for index in 0..items.len() {
        if items[index].cell[axis] < plane {
            items.swap(below, index);
            below += 1;
        }
    }
    below
}
