//! Joins a brick that cannot stand with its neighbours in the course, into one that can.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use kuzure_voxel::Region;

use super::site::{Site, base};
use crate::piece::Group;

/// A joined brick is at most this many times as long as it is high.
const SPAN: i32 = 16;

/// The most boxes that are tried for one brick. All beams of the longest span are among them.
const TRIES: usize = 1000;

/// Lays the smallest box of whole bricks that includes `region` and stands, if there is one.
pub(super) fn bridge(site: &mut Site, region: Region) -> bool {
    let mut waiting = BinaryHeap::from([Reverse((region.volume(), region))]);
    let mut seen = BTreeSet::new();
    for _ in 0..TRIES {
        let Some(Reverse((_, tried))) = waiting.pop() else { break };
        if site.carries(tried) {
            join(site, tried);
            return true;
        }
        for (axis, back, ahead) in [(0, 1, 0), (0, 0, 1), (2, 1, 0), (2, 0, 1)] {
            let mut wider = tried;
            wider.min[axis] -= back;
            wider.max[axis] += ahead;
            if seen.insert(wider)
                && let Some(whole) = of_whole_bricks(site, wider)
            {
                waiting.push(Reverse((whole.volume(), whole)));
            }
        }
    }
    false
}

/// Grows a region until it cuts no brick, unless it meets air or a brick of another height.
fn of_whole_bricks(site: &Site, region: Region) -> Option<Region> {
    let [x, height, z] = region.size();
    if x.max(z) > SPAN * height {
        return None;
    }
    let grown = base(region).try_fold(region, |grown, cell| {
        let (_, brick) = site.starting_at(cell)?;
        (brick.region.max[1] == region.max[1]).then(|| grown.union(brick.region))
    })?;
    if grown == region { Some(region) } else { of_whole_bricks(site, grown) }
}

/// Replaces the bricks in a region by one, in the colour that most of them have.
fn join(site: &mut Site, region: Region) {
    let parts = base(region).filter_map(|cell| site.starting_at(cell));
    let mut parts: Vec<_> = parts.map(|(index, brick)| (brick.color, index)).collect();
    parts.sort_unstable();
    let commonest = parts.chunk_by(|a, b| a.0 == b.0).max_by_key(|same| same.len());
    let color = commonest.map(|same| same[0].0).unwrap_or_default();
    parts.iter().for_each(|&(_, index)| site.bricks[index] = None);
    let joined = site.add(region, color, Group::Artwork);
    site.lay(joined);
}
