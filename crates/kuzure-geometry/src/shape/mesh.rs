//! Meshes and height fields: triangles in blocks for lanes, under a tree of their own.

use std::sync::Arc;

use kuzure_core::lanes::{LaneArray, MAX_WIDTH, Scalar};
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::shape::{self, Shape};
use rustc_hash::FxHashMap;

use super::point_set::{from_block, to_block};
use super::triangle::{Bend, Triangle, normal_of};
use super::{ColliderShape, Core};
use crate::tree::AabbTree;

/// Triangles, centred on their bounding box. Each takes about 47 bytes.
#[derive(Debug)]
pub struct TriangleMesh {
    pub(crate) blocks: Vec<TriangleBlock>,
    /// Its items are the blocks.
    pub(crate) tree: AabbTree,
    is_one_sided: bool,
    pub(crate) thickness: f32,
}

/// Up to sixteen triangles that are near each other.
#[derive(Debug)]
pub(crate) struct TriangleBlock {
    pub corners: [Vec3<LaneArray>; 3],
    bends: [[Bend; 3]; MAX_WIDTH],
    pub count: usize,
}

/// A triangle while the mesh is built.
type Draft = ([Vec3; 3], [Bend; 3]);

impl TriangleMesh {
    /// The triangles of a mesh or height field, and the position of their origin in its frame.
    /// `None` if none has an area.
    pub(super) fn shape(leaf: &Shape) -> Option<(ColliderShape, Vec3)> {
        let (mut bounds, mut count) = (Aabb::EMPTY, 0);
        shape::for_each_triangle(leaf, |corners| {
            (bounds, count) = (bounds.union(Aabb::of_points(corners)), count + 1)
        });
        let (centre, mut drafts, mut length) = (bounds.centre(), Vec::with_capacity(count), 0.0);
        shape::for_each_triangle(leaf, |corners| {
            let corners = corners.map(|corner| corner - centre);
            if normal_of(corners) != Vec3::ZERO {
                drafts.push((corners, [Bend::BOUNDARY; 3]));
                length += f64::from(Aabb::of_points(corners).size().max_element());
            }
        });
        if drafts.is_empty() {
            return None;
        }
        find_bends(&mut drafts);
        sort_into_blocks(&mut drafts);
        let mut mesh = Self {
            blocks: Vec::with_capacity(drafts.len().div_ceil(MAX_WIDTH)),
            tree: AabbTree::default(),
            is_one_sided: matches!(leaf, Shape::HeightField(_)),
            thickness: ((length / drafts.len() as f64) as f32).min(1.0),
        };
        // From the end, so that the drafts give their memory back as the blocks take it.
        while !drafts.is_empty() {
            let start = (drafts.len() - 1) / MAX_WIDTH * MAX_WIDTH;
            mesh.add_block(&drafts[start..]);
            drafts.truncate(start);
            drafts.shrink_to(drafts.len().next_multiple_of(1 << 14));
        }
        let half = bounds.size() * 0.5;
        Some((ColliderShape { core: Core::Mesh(Arc::new(mesh)), half, radius: 0.0 }, centre))
    }

    fn add_block(&mut self, drafts: &[Draft]) {
        let draft = |lane: usize| drafts[lane.min(drafts.len() - 1)];
        let corners = [0, 1, 2].map(|corner| {
            to_block(&std::array::from_fn::<_, MAX_WIDTH, _>(|lane| draft(lane).0[corner]))
        });
        let bounds = Aabb::of_points(drafts.iter().flat_map(|draft| draft.0));
        self.tree.insert(Scalar, self.blocks.len() as u32, &bounds);
        self.blocks.push(TriangleBlock {
            corners,
            bends: std::array::from_fn(|lane| draft(lane).1),
            count: drafts.len(),
        });
    }

    /// Calls `found` with each triangle whose bounds pass a test. Any box that contains one that
    /// passes must pass too.
    pub fn visit(&self, test: &impl Fn(&Aabb) -> bool, mut found: impl FnMut(&Triangle)) {
        self.tree.visit(test, &mut |block| {
            let block = &self.blocks[block as usize];
            for lane in
                (0..block.count).filter(|&lane| test(&Aabb::of_points(block.corners_at(lane))))
            {
                found(&self.triangle(block, lane, Vec3::ZERO));
            }
        });
    }

    /// One triangle of a block, measured from `origin`.
    #[inline]
    pub(crate) fn triangle(&self, block: &TriangleBlock, lane: usize, origin: Vec3) -> Triangle {
        let corners = block.corners_at(lane);
        Triangle {
            corners: corners.map(|corner| corner - origin),
            normal: normal_of(corners),
            bends: block.bends[lane],
            is_one_sided: self.is_one_sided,
        }
    }
}

impl TriangleBlock {
    #[inline]
    fn corners_at(&self, lane: usize) -> [Vec3; 3] {
        self.corners.each_ref().map(|corner| from_block(corner, lane))
    }
}

/// Pairs the edges by their positions, and gives each its bend.
fn find_bends(drafts: &mut [Draft]) {
    // Adding 0 turns −0 into 0.
    let key = |point: Vec3| point.to_array().map(|part| (part + 0.0).to_bits());
    let outward = |corners: [Vec3; 3], edge: usize| {
        (corners[(edge + 1) % 3] - corners[edge]).cross(normal_of(corners)).normalized()
    };
    let mut unmatched = FxHashMap::default();
    for (index, edge) in (0..drafts.len()).flat_map(|index| (0..3).map(move |edge| (index, edge))) {
        let [from, to] = [edge, (edge + 1) % 3].map(|corner| key(drafts[index].0[corner]));
        let ends = (from.min(to), from.max(to));
        let Some(other) = unmatched.remove(&ends) else {
            unmatched.insert(ends, (index, edge));
            continue;
        };
        for ((own, own_edge), (next, next_edge)) in [((index, edge), other), (other, (index, edge))]
        {
            let (corners, across) = (drafts[own].0, -outward(drafts[next].0, next_edge));
            drafts[own].1[own_edge] =
                Bend::new(across.dot(outward(corners, own_edge)), across.dot(normal_of(corners)));
        }
    }
}

/// Orders triangles by median splits, so that each run of sixteen is compact.
fn sort_into_blocks(drafts: &mut [Draft]) {
    if drafts.len() > MAX_WIDTH {
        let centre = |([a, b, c], _): &Draft| *a + *b + *c;
        let size = Aabb::of_points(drafts.iter().map(centre)).size();
        let axis = size.to_array().iter().position(|&it| it == size.max_element()).unwrap_or(0);
        let middle = (drafts.len() / 2).next_multiple_of(MAX_WIDTH);
        drafts.select_nth_unstable_by(middle, |a, b| {
            centre(a).to_array()[axis].total_cmp(&centre(b).to_array()[axis])
        });
        let (low, high) = drafts.split_at_mut(middle);
        sort_into_blocks(low);
        sort_into_blocks(high);
    }
}
