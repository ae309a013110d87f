//! Recursive bisection of a lattice into boxes, at its necks and finer around a focus.

use std::collections::BinaryHeap;

use kuzure_core::random::hash;
use kuzure_voxel::Cell;

use crate::lattice::{Part, mask};
use crate::tuning;

/// A box that may be cut, and where.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    priority: usize,
    parts: Vec<Part>,
    focus: Vec<Cell>,
    axis: usize,
    plane: i32,
}

/// The voxels in each layer across an axis, from the first that has any.
struct Profile {
    first: i32,
    counts: Vec<u32>,
}

impl Profile {
    fn new(parts: &[Part], axis: usize) -> Self {
        let keys = parts.iter().map(|(key, _)| key[axis]);
        let (low, high) = (keys.clone().min().unwrap_or(0), keys.max().unwrap_or(0));
        let mut counts = vec![0; (mask::SIDE * (high - low + 1)) as usize];
        for (&(key, cells), depth) in
            parts.iter().flat_map(|part| (0..mask::SIDE).map(move |depth| (part, depth)))
        {
            counts[(mask::SIDE * (key[axis] - low) + depth) as usize] +=
                (cells & mask::layer(axis, depth)).count_ones();
        }
        counts.truncate(counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1));
        let empty = counts.iter().take_while(|&&count| count == 0).count();
        counts.drain(..empty);
        Self { first: mask::SIDE * low + empty as i32, counts }
    }

    /// The plane beside the layer that is narrowest against the widest on its two sides, and how
    /// many times narrower it is.
    fn neck(&self) -> (u32, i32) {
        let mut after = self.counts.clone();
        (1..after.len())
            .rev()
            .for_each(|index| after[index - 1] = after[index - 1].max(after[index]));
        let (mut before, mut best) = (0, (0, 0));
        for (plane, (&count, after)) in (self.first..).zip(self.counts.iter().zip(after)) {
            let narrowing = before.min(after).checked_div(count).unwrap_or(0);
            best = if narrowing > best.0 { (narrowing, plane) } else { best };
            before = before.max(count);
        }
        best
    }

    /// A plane near the middle, off it by a hashed amount so that interfaces do not line up. In a
    /// large box it lies between tiles.
    fn middle(&self, seed: u64) -> i32 {
        let size = self.counts.len() as i32;
        let jitter = (hash(seed, [self.first as u64]) >> 54) as f64 / 1024.0;
        let fraction = tuning::MIN_BISECTION_DEPTH + tuning::BISECTION_JITTER * jitter;
        let plane = self.first + (f64::from(size) * fraction).round() as i32;
        let plane = if size > 2 * mask::SIDE { (plane + 1) & -mask::SIDE } else { plane };
        plane.clamp(self.first + 1, self.first + (size - 1).max(1))
    }
}

impl Candidate {
    fn new(parts: Vec<Part>, focus: Vec<Cell>, min_voxels: usize) -> Self {
        let profiles = [0, 1, 2].map(|axis| Profile::new(&parts, axis));
        let len = profiles[0].counts.iter().sum::<u32>() as usize;
        let necks = (0..3).map(|axis| (profiles[axis].neck(), axis));
        let neck = necks.max().filter(|&((narrowing, _), _)| narrowing >= tuning::MIN_NARROWING);
        let (weight, axis, plane) = neck.map_or_else(
            || {
                let axis =
                    (0..3).rev().max_by_key(|&axis| profiles[axis].counts.len()).unwrap_or(0);
                (1, axis, profiles[axis].middle(len as u64))
            },
            |((narrowing, plane), axis)| (narrowing as usize, axis, plane),
        );
        let weight = if focus.is_empty() { weight } else { weight.max(tuning::FOCUS_WEIGHT) };
        let priority = if len < 2 * min_voxels.max(1) { 0 } else { len * weight };
        Self { priority, parts, focus, axis, plane }
    }
}

/// At most `max_boxes` boxes. None under twice `min_voxels` voxels is cut. Adds its work to `work`.
pub(super) fn boxes(
    parts: Vec<Part>,
    focus: Vec<Cell>,
    (max_boxes, min_voxels): (usize, usize),
    work: &mut u64,
) -> Vec<Vec<Part>> {
    let mut heap = BinaryHeap::from([Candidate::new(parts, focus, min_voxels)]);
    while heap.len() < max_boxes
        && heap.peek().is_some_and(|best| best.priority > 0)
        && let Some(Candidate { parts, focus, axis, plane, .. }) = heap.pop()
    {
        *work += tuning::BOX_WORK + tuning::BOX_PART_WORK * parts.len() as u64;
        for is_below in [true, false] {
            let side = |&(key, cells): &Part| {
                let below = mask::below(key, axis, plane);
                Some((key, cells & if is_below { below } else { !below }))
                    .filter(|part| part.1 != 0)
            };
            let focus = focus.iter().copied().filter(|cell| (cell[axis] < plane) == is_below);
            let parts = parts.iter().filter_map(side).collect();
            heap.push(Candidate::new(parts, focus.collect(), min_voxels));
        }
    }
    heap.into_iter().map(|candidate| candidate.parts).collect()
}
