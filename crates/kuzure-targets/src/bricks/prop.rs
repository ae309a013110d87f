//! Props under a brick that nothing else can carry.

use std::collections::BTreeSet;

use kuzure_geometry::polygon::Polygon;
use kuzure_voxel::Region;

use super::stack::{Stack, bottom_cells};
use crate::piece::Group;
use crate::tuning::{MAX_POST_RATIO, PROP_COLOR, SUPPORT_TOLERANCE};

/// Fills the empty cells under the middle of a region, down to a support polygon or the ground.
pub(super) fn prop(stack: &mut Stack, region: Region) {
    // Each vertical gap as its bottom, top, z and x, so that those of one prop sort together.
    let mut gaps = BTreeSet::new();
    let mut changed = Vec::new();
    for [x, mut top, z] in bottom_cells(central_half(region)) {
        let corners = stack.corners(Region::of([x, 0, z]));
        loop {
            let below = (stack.floor + 1..=top).rev().find_map(|y| stack.under([x, y, z]));
            let bottom = below.map_or(stack.floor, |(_, brick)| brick.region.max[1]);
            gaps.extend((bottom < top).then_some([bottom, top, z, x]));
            let covers_cell = |support_polygon: &Polygon| {
                corners.iter().all(|&corner| support_polygon.depth(corner) >= -SUPPORT_TOLERANCE)
            };
            let Some((index, brick)) =
                below.filter(|(_, brick)| !covers_cell(&brick.support_polygon))
            else {
                break;
            };
            top = brick.region.min[1];
            changed.push((top, index));
        }
    }
    while let Some(merged) = take_box(&mut gaps) {
        let ([x, height, z], [left, bottom, back]) = (merged.size(), merged.min);
        let posts = (height - 1) / (MAX_POST_RATIO * x.min(z)) + 1;
        for post in 0..posts {
            let [from, to] = [post, post + 1].map(|joint| bottom + height * joint / posts);
            let post = Region::new([left, from, back], [x, to - from, z]);
            changed.push((from, stack.add(post, PROP_COLOR, Group::Props)));
        }
    }
    changed.sort_unstable();
    changed.dedup();
    changed.into_iter().for_each(|(_, index)| stack.update_support(index));
}

/// About the middle half of a region's length and width.
fn central_half(mut region: Region) -> Region {
    for axis in [0, 2] {
        let inset = region.size()[axis] / 4;
        region.min[axis] += inset;
        region.max[axis] -= inset;
    }
    region
}

/// Removes the first gap, and the adjacent ones of the same span that form a box with it.
fn take_box(gaps: &mut BTreeSet<[i32; 4]>) -> Option<Region> {
    let &[bottom, top, back, left] = gaps.first()?;
    let has = |x, z| gaps.contains(&[bottom, top, z, x]);
    let right = (left..).find(|&x| !has(x, back))?;
    let front = (back..).find(|&z| !(left..right).all(|x| has(x, z)))?;
    let merged = Region { min: [left, bottom, back], max: [right, top, front] };
    bottom_cells(merged).for_each(|[x, _, z]| _ = gaps.remove(&[bottom, top, z, x]));
    Some(merged)
}
