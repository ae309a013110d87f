//! Joins an unstable brick with its neighbours in the course, into a stable beam.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use kuzure_voxel::Region;

use super::stack::{Stack, bottom_cells};
use crate::piece::Group;
use crate::tuning::{MAX_BEAM_CANDIDATES, MAX_BEAM_RATIO};

/// Joins the smallest stable box of whole bricks that includes `region`. Returns whether there is
/// one.
pub(super) fn bridge(stack: &mut Stack, region: Region) -> bool {
    let mut queue = BinaryHeap::from([Reverse((region.volume(), region))]);
    let mut seen = BTreeSet::new();
    for _ in 0..MAX_BEAM_CANDIDATES {
        let Some(Reverse((_, candidate))) = queue.pop() else { break };
        if stack.is_stable(candidate) {
            join(stack, candidate);
            return true;
        }
        for (axis, back, ahead) in [(0, 1, 0), (0, 0, 1), (2, 1, 0), (2, 0, 1)] {
            let mut wider = candidate;
            wider.min[axis] -= back;
            wider.max[axis] += ahead;
            if seen.insert(wider)
                && let Some(whole) = grow_to_whole_bricks(stack, wider)
            {
                queue.push(Reverse((whole.volume(), whole)));
            }
        }
    }
    false
}

/// Grows a region until it cuts no brick, unless it meets air or a brick of another height.
fn grow_to_whole_bricks(stack: &Stack, region: Region) -> Option<Region> {
    let [x, height, z] = region.size();
    if x.max(z) > MAX_BEAM_RATIO * height {
        return None;
    }
    let grown = bottom_cells(region).try_fold(region, |grown, cell| {
        let (_, brick) = stack.starting_at(cell)?;
        (brick.region.max[1] == region.max[1]).then(|| grown.union(brick.region))
    })?;
    if grown == region { Some(region) } else { grow_to_whole_bricks(stack, grown) }
}

/// Replaces the bricks in a region by one, in the colour that most of them have.
fn join(stack: &mut Stack, region: Region) {
    let parts = bottom_cells(region).filter_map(|cell| stack.starting_at(cell));
    let mut parts: Vec<_> = parts.map(|(index, brick)| (brick.color, index)).collect();
    parts.sort_unstable();
    let commonest = parts.chunk_by(|a, b| a.0 == b.0).max_by_key(|same| same.len());
    let color = commonest.map(|same| same[0].0).unwrap_or_default();
    parts.iter().for_each(|&(_, index)| stack.bricks[index] = None);
    let joined = stack.add(region, color, Group::Artwork);
    stack.update_support(joined);
}
