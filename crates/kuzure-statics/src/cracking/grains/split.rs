//! Dividing voxels into blocks, more finely where something is happening.

use std::collections::BinaryHeap;
use std::ops::Range;

use kuzure_voxel::{Cell, Region};

use crate::frame::Node;

/// A block with a voxel of interest in it is split as soon as a quiet one this many times larger.
const FOCUS: usize = 12;

/// A voxel, and whether it is of interest.
pub(super) type Item = (Cell, Node, bool);

/// Reorders voxels into at most `most` runs, each a block. None of under twice `least` is split.
pub(super) fn blocks(items: &mut [Item], most: usize, least: usize) -> Vec<Range<usize>> {
    let entry = |items: &[Item], start: usize| {
        let weight = if items.iter().any(|item| item.2) { FOCUS } else { 1 };
        let urgency = if items.len() < 2 * least.max(1) { 0 } else { items.len() * weight };
        (urgency, start, start + items.len())
    };
    let mut heap = BinaryHeap::from([entry(items, 0)]);
    while heap.len() < most
        && let Some(&(1.., start, end)) = heap.peek()
    {
        heap.pop();
        let middle = start + halve(&mut items[start..end]);
        heap.extend([entry(&items[start..middle], start), entry(&items[middle..end], middle)]);
    }
    heap.into_iter().map(|(_, start, end)| start..end).collect()
}

/// Parts two or more voxels by a plane across their longest side, and counts those below it. The
/// plane is off centre by an amount that varies, so that seams do not line up.
fn halve(items: &mut [Item]) -> usize {
    let bounds = items.iter().fold(Region::of(items[0].0), |all, it| all.union(Region::of(it.0)));
    let size = bounds.size();
    let axis = [1, 2].into_iter().fold(0, |a, b| if size[b] > size[a] { b } else { a });
    let mix = |hash: u64, part: i32| (hash ^ part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let chance = (bounds.min.into_iter().fold(items.len() as u64, mix) >> 54) as f64 / 1024.0;
    let depth = (f64::from(size[axis]) * (0.35 + 0.3 * chance)).round() as i32;
    let plane = bounds.min[axis] + depth.clamp(1, size[axis] - 1);
    let mut below = 0;
    for index in 0..items.len() {
        if items[index].0[axis] < plane {
            items.swap(below, index);
            below += 1;
        }
    }
    below
}
