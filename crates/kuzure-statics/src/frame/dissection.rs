//! Nested dissection of a frame by planes, for a factorisation with a low elimination tree.
//!
//! Diagonal planes give the smallest separators: a house's updates cost two fifths less than with
//! minimum degree alone, and a quarter less than with axis-aligned planes.

use super::offset::{self, Offset, ZERO_INDEX};
use super::{Frame, Node};
use crate::spring::GROUND;
use crate::tuning;

/// For each of the 13 plane normals, a voxel's coordinate along it and that of its highest
/// neighbour.
struct Projections {
    index: usize,
    levels: [[i32; 2]; ZERO_INDEX],
}

/// Each voxel's stage of elimination. A separator comes after the two subdomains that it separates.
pub(super) fn stages(frame: &Frame, nodes: &[Node]) -> Vec<u8> {
    let project = |normal: Offset, cell: [i32; 3]| {
        (0..3).map(|a| i32::from(normal[a]) * cell[a]).sum::<i32>()
    };
    let projections = |(index, &node): (usize, &Node)| {
        let mut levels: [[i32; 2]; ZERO_INDEX] =
            std::array::from_fn(|n| [project(offset::from_index(n), frame.cell(node)); 2]);
        for neighbour in
            frame.neighbours_of(node).iter().filter(|neighbour| neighbour.other != GROUND)
        {
            let other = frame.cell(Node(neighbour.other));
            for (normal, [_, highest]) in levels.iter_mut().enumerate() {
                *highest = project(offset::from_index(normal), other).max(*highest);
            }
        }
        Projections { index, levels }
    };
    let voxels: Vec<_> = nodes.iter().enumerate().map(projections).collect();
    let (mut stages, mut subdomains) =
        (vec![0; nodes.len()], vec![(Vec::from_iter(&voxels), tuning::MAX_DISSECTION_DEPTH)]);
    while let Some((subdomain, stage)) = subdomains.pop() {
        if subdomain.len() <= tuning::MAX_DISSECTION_LEAF || stage == 0 {
            continue;
        }
        let cuts = (0..ZERO_INDEX)
            .filter_map(|normal| Some((best_separator(&subdomain, normal)?, normal)));
        let Some(((_, cut), normal)) = cuts.min_by(|a, b| a.0.0.total_cmp(&b.0.0)) else {
            continue;
        };
        let (mut low, mut high) = (Vec::new(), Vec::new());
        for voxel in subdomain {
            match voxel.levels[normal] {
                [level, _] if level > cut => high.push(voxel),
                [_, highest] if highest > cut => stages[voxel.index] = stage,
                _ => low.push(voxel),
            }
        }
        subdomains.extend([(low, stage - 1), (high, stage - 1)]);
    }
    stages
}

/// The lowest ratio of separator size to the product of the two sides' sizes, and its coordinate.
fn best_separator(subdomain: &[&Projections], normal: usize) -> Option<(f64, i32)> {
    let projections = || subdomain.iter().map(|voxel| voxel.levels[normal]);
    let (first, last) =
        projections().fold((i32::MAX, i32::MIN), |(a, b), [l, r]| (a.min(l), b.max(r)));
    // Voxels this far apart are not joined, and no cut would help.
    let range = Some(last.abs_diff(first) as usize).filter(|&range| range < 4 * subdomain.len())?;
    let mut counts = vec![[0.0; 2]; range + 1];
    for [level, highest] in projections() {
        counts[(level - first) as usize][0] += 1.0;
        counts[(highest - first) as usize][1] += 1.0;
    }
    let (mut reached, mut low) = (0.0, 0.0);
    let scores = counts.into_iter().zip(first..).filter_map(|([begin, end], level)| {
        (reached, low) = (reached + begin, low + end);
        let size_product = low * (subdomain.len() as f64 - reached);
        (size_product > 0.0).then(|| ((reached - low + 0.5) / size_product, level))
    });
    scores.min_by(|a, b| a.0.total_cmp(&b.0))
}
