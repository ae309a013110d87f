//! The edges and face planes of a polyhedron, laid out for lanes.

use std::sync::{Arc, LazyLock};

use kuzure_core::lanes::{LaneArray, MAX_WIDTH};
use kuzure_core::math::Vec3;
use rustc_hash::FxHashSet;

use super::point_set::to_block;
use super::{Convex, ConvexCore, ConvexHull};
use crate::tuning::MAX_WIREFRAME_VERTICES;

#[derive(Debug)]
pub(crate) struct Wireframe {
    pub edges: Box<[EdgeBlock]>,
    pub planes: Box<[PlaneBlock]>,
}

/// Up to sixteen edges. Spare lanes repeat the last.
#[derive(Debug)]
pub(crate) struct EdgeBlock {
    pub ends: [Vec3<LaneArray>; 2],
    /// For each end, a bit for each edge that is the first to have that vertex.
    pub owned: [u32; 2],
    pub count: usize,
}

/// Up to sixteen face planes. Spare lanes repeat the last.
#[derive(Debug)]
pub(crate) struct PlaneBlock {
    pub normals: Vec3<LaneArray>,
    pub offsets: LaneArray,
    pub count: usize,
}

/// The cube whose half extents are 1.
static CUBE: LazyLock<Wireframe> = LazyLock::new(|| {
    let cube = Convex { core: ConvexCore::Box, half: Vec3::splat(1.0), radius: 0.0 };
    let corners: Arc<[_]> = (0..8).map(|index| cube.vertex(index).into()).collect();
    Wireframe::new(&ConvexHull::new(&corners).expect("a cube has a volume"))
});

impl Wireframe {
    /// That of a box or a small hull with sharp edges, and the scale along each axis that fits it
    /// to the shape.
    pub fn of<'a>(shape: &Convex<'a>) -> Option<(&'a Self, Vec3)> {
        match shape.core {
            _ if shape.radius > 0.0 => None,
            ConvexCore::Box => Some((&CUBE, shape.half)),
            ConvexCore::Hull(hull) if hull.vertices().len() <= MAX_WIREFRAME_VERTICES => {
                Some((hull.wireframe.get_or_init(|| Self::new(hull)), Vec3::splat(1.0)))
            }
            _ => None,
        }
    }

    fn new(hull: &ConvexHull) -> Self {
        let key = |point: Vec3| point.to_array().map(f32::to_bits);
        let (mut seen_edges, mut seen_vertices) = (FxHashSet::default(), FxHashSet::default());
        let is_new = |&[from, to]: &[Vec3; 2]| {
            seen_edges.insert((key(from).min(key(to)), key(from).max(key(to))))
        };
        let edge_block = |edges: &[[Vec3; 2]]| {
            let ends = [0, 1].map(|end| Vec::from_iter(edges.iter().map(|edge| edge[end])));
            let owned = ends.each_ref().map(|points| {
                let owners = (0..).zip(points).filter(|&(_, &it)| seen_vertices.insert(key(it)));
                owners.map(|(lane, _)| 1 << lane).sum()
            });
            EdgeBlock { ends: ends.map(|points| to_block(&points)), owned, count: edges.len() }
        };
        let plane_block = |planes: &[(Vec3, f32)]| PlaneBlock {
            normals: to_block(&Vec::from_iter(planes.iter().map(|plane| plane.0))),
            offsets: LaneArray(std::array::from_fn(|lane| planes[lane.min(planes.len() - 1)].1)),
            count: planes.len(),
        };
        let edges = Vec::from_iter(hull.sides().filter(is_new));
        Self {
            edges: edges.chunks(MAX_WIDTH).map(edge_block).collect(),
            planes: Vec::from_iter(hull.planes()).chunks(MAX_WIDTH).map(plane_block).collect(),
        }
    }
}
