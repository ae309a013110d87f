//! Props under a brick that nothing else can carry.

use std::collections::BTreeSet;

use kuzure_voxel::Region;

use super::site::{Site, base};
use crate::picture::Color;
use crate::piece::Group;

/// The colour of props: bare timber.
const TIMBER: Color = [196, 178, 150];

/// A prop is stacked from posts that are at most this many times as tall as they are thin.
const UPRIGHTNESS: i32 = 5;

/// Fills the air under the middle of a region, down to a footing or the ground.
pub(super) fn prop(site: &mut Site, region: Region) {
    // Each stretch of air as its bottom, top, z and x, so that those of one prop sort together.
    let mut gaps = BTreeSet::new();
    let mut crossed = Vec::new();
    for [x, mut top, z] in base(middle(region)) {
        let corners = site.corners(Region::of([x, 0, z]));
        loop {
            let below = (site.floor + 1..=top).rev().find_map(|y| site.under([x, y, z]));
            let bottom = below.map_or(site.floor, |(_, brick)| brick.region.max[1]);
            gaps.extend((bottom < top).then_some([bottom, top, z, x]));
            let firm = |footing: &super::polygon::Polygon| {
                corners.iter().all(|&corner| footing.holds(corner, 0.0))
            };
            let Some((index, brick)) = below.filter(|(_, brick)| !firm(&brick.footing)) else {
                break;
            };
            top = brick.region.min[1];
            crossed.push((top, index));
        }
    }
    while let Some(shaft) = take_shaft(&mut gaps) {
        let ([x, height, z], [left, bottom, back]) = (shaft.size(), shaft.min);
        let posts = (height - 1) / (UPRIGHTNESS * x.min(z)) + 1;
        for post in 0..posts {
            let [from, to] = [post, post + 1].map(|joint| bottom + height * joint / posts);
            let post = Region::new([left, from, back], [x, to - from, z]);
            crossed.push((from, site.add(post, TIMBER, Group::Props)));
        }
    }
    crossed.sort_unstable();
    crossed.dedup();
    crossed.into_iter().for_each(|(_, index)| site.lay(index));
}

/// About the middle half of a region's length and width.
fn middle(mut region: Region) -> Region {
    for axis in [0, 2] {
        let rim = region.size()[axis] / 4;
        region.min[axis] += rim;
        region.max[axis] -= rim;
    }
    region
}

/// Takes the first gap, and as many like it as make a box with it.
fn take_shaft(gaps: &mut BTreeSet<[i32; 4]>) -> Option<Region> {
    let &[bottom, top, back, left] = gaps.first()?;
    let has = |x, z| gaps.contains(&[bottom, top, z, x]);
    let right = (left..).find(|&x| !has(x, back))?;
    let front = (back..).find(|&z| !(left..right).all(|x| has(x, z)))?;
    let shaft = Region { min: [left, bottom, back], max: [right, top, front] };
    base(shaft).for_each(|[x, _, z]| _ = gaps.remove(&[bottom, top, z, x]));
    Some(shaft)
}
