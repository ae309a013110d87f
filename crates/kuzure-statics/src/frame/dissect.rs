//! Nested dissection of a frame by planes, for a factor with a low elimination tree.
//!
//! Slanted planes cut the fewest voxels: a house's updates cost two fifths less than in an order
//! by minimum degree alone, and a quarter less than with upright planes.

use super::step::{self, STAY, Step};
use super::{Frame, Node};
use crate::solve::spring::GROUND;

/// Parts of this many voxels are left to minimum degree.
const MAX_LEAF: usize = 32;
/// The stage of the first cut, and so the most cuts within cuts.
const LAST_STAGE: u8 = 24;

/// For each of the 13 normals, a voxel's level along it and that of its highest neighbour.
struct Spans {
    at: usize,
    levels: [[i32; 2]; STAY],
}

/// Each voxel's stage of elimination. A cut comes after the two parts that it separates.
pub(super) fn stages(frame: &Frame, nodes: &[Node]) -> Vec<u8> {
    let along =
        |normal: Step, to: [i32; 3]| (0..3).map(|a| i32::from(normal[a]) * to[a]).sum::<i32>();
    let spans = |(at, &node): (usize, &Node)| {
        let mut levels: [[i32; 2]; STAY] =
            std::array::from_fn(|n| [along(step::numbered(n), frame.cell(node)); 2]);
        for link in frame.links_of(node).iter().filter(|link| link.other != GROUND) {
            let other = frame.cell(Node(link.other));
            for (normal, [_, reach]) in levels.iter_mut().enumerate() {
                *reach = along(step::numbered(normal), other).max(*reach);
            }
        }
        Spans { at, levels }
    };
    let all: Vec<_> = nodes.iter().enumerate().map(spans).collect();
    let (mut stages, mut parts) = (vec![0; nodes.len()], vec![(Vec::from_iter(&all), LAST_STAGE)]);
    while let Some((part, stage)) = parts.pop() {
        if part.len() <= MAX_LEAF || stage == 0 {
            continue;
        }
        let cuts = (0..STAY).filter_map(|normal| Some((best_cut(&part, normal)?, normal)));
        let Some(((_, cut), normal)) = cuts.min_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
            continue;
        };
        let (mut low, mut high) = (Vec::new(), Vec::new());
        for voxel in part {
            match voxel.levels[normal] {
                [level, _] if level > cut => high.push(voxel),
                [_, reach] if reach > cut => stages[voxel.at] = stage,
                _ => low.push(voxel),
            }
        }
        parts.extend([(low, stage - 1), (high, stage - 1)]);
    }
    stages
}

/// The level with the smallest cut for the sizes of its two sides, after that measure of it.
fn best_cut(part: &[&Spans], normal: usize) -> Option<(f64, i32)> {
    let spans = || part.iter().map(|voxel| voxel.levels[normal]);
    let (first, last) = spans().fold((i32::MAX, i32::MIN), |(a, b), [l, r]| (a.min(l), b.max(r)));
    // Voxels this far apart are not joined, and no cut would help.
    let range = Some(last.abs_diff(first) as usize).filter(|&range| range < 4 * part.len())?;
    let mut counts = vec![[0.0; 2]; range + 1];
    for [level, reach] in spans() {
        counts[(level - first) as usize][0] += 1.0;
        counts[(reach - first) as usize][1] += 1.0;
    }
    let (mut begun, mut low) = (0.0, 0.0);
    let scores = counts.into_iter().zip(first..).filter_map(|([begin, end], level)| {
        (begun, low) = (begun + begin, low + end);
        let sides = low * (part.len() as f64 - begun);
        (sides > 0.0).then(|| ((begun - low + 0.5) / sides, level))
    });
    scores.min_by(|a, b| a.0.total_cmp(&b.0))
}
