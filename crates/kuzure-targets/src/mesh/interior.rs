//! Tells inside from outside by the winding number, which stays meaningful for a mesh that is open
//! or overlaps itself. Far facets are summed as one dipole (Barill and others, 2018).

use std::cell::Cell;
use std::f32::consts::PI;
use std::ops::Range;

use kuzure_core::frames::Skin;
use kuzure_core::math::{Aabb, Vec3};

const LEAF_FACETS: usize = 6;

/// Facets count as one from so many of their radii away.
const FAR: f32 = 2.0;

/// The winding number above which a point is well inside. It is over a half, which the whole
/// hollow of a bowl has.
const INSIDE: f32 = 0.7;

pub(crate) struct Interior {
    /// Each facet's index in the mesh, and its corners.
    facets: Vec<(usize, [Vec3; 3])>,
    /// A tree in preorder.
    nodes: Vec<Node>,
    /// How many facets have been summed one by one, in all tests so far.
    pub work: Cell<u64>,
}

struct Node {
    bounds: Aabb,
    centre: Vec3,
    area: Vec3,
    far_squared: f32,
    /// Empty unless it is a leaf.
    facets: Range<usize>,
    /// The first node that is not below it.
    skip: usize,
}

impl Interior {
    pub fn new(mesh: &Skin) -> Self {
        let corners = mesh.facets.iter().map(|it| mesh.corners(it).map(|corner| corner.position));
        let mut interior =
            Self { facets: corners.enumerate().collect(), nodes: Vec::new(), work: Cell::new(0) };
        interior.add_node(0..mesh.facets.len());
        interior
    }

    fn add_node(&mut self, range: Range<usize>) {
        let facets = &mut self.facets[range.clone()];
        let bounds = Aabb::of_points(facets.iter().flat_map(|facet| facet.1));
        let (mut area, mut moment, mut weight) = (Vec3::ZERO, Vec3::ZERO, f32::MIN_POSITIVE);
        for &(_, [a, b, c]) in &*facets {
            let own = (b - a).cross(c - a) * 0.5;
            (area, weight) = (area + own, weight + own.length());
            moment += (a + b + c) * (own.length() / 3.0);
        }
        let centre = moment * (1.0 / weight);
        let far = (bounds.max - centre).max(centre - bounds.min) * FAR;
        let (index, is_leaf) = (self.nodes.len(), range.len() <= LEAF_FACETS);
        let own = if is_leaf { range.clone() } else { 0..0 };
        self.nodes.push(Node {
            bounds,
            centre,
            area,
            far_squared: far.dot(far),
            facets: own,
            skip: 0,
        });
        if !is_leaf {
            let size = bounds.size();
            let axis = size.to_array().iter().position(|&it| it == size.max_element()).unwrap_or(0);
            let along = |&(_, [a, b, c]): &(usize, [Vec3; 3])| (a + b + c).to_array()[axis];
            facets.select_nth_unstable_by(range.len() / 2, |a, b| along(a).total_cmp(&along(b)));
            let middle = range.start + range.len() / 2;
            self.add_node(range.start..middle);
            self.add_node(middle..range.end);
        }
        self.nodes[index].skip = self.nodes.len();
    }

    /// Walks the tree, and goes below each node for which `opens` says so.
    fn walk(&self, mut opens: impl FnMut(&Node) -> bool) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            index = if opens(node) { index + 1 } else { node.skip };
        }
    }

    pub fn for_each_facet_near(&self, bounds: &Aabb, mut visit: impl FnMut(usize)) {
        self.walk(|node| {
            let is_near = node.bounds.overlaps(bounds);
            self.facets[node.facets.clone()].iter().filter(|_| is_near).for_each(|it| visit(it.0));
            is_near
        });
    }

    /// How many times the surface wraps a point, whichever way its facets turn.
    fn winding_number(&self, point: Vec3) -> f32 {
        let mut angle = 0.0;
        self.walk(|node| {
            let offset = node.centre - point;
            let square = offset.dot(offset);
            if square > node.far_squared {
                angle += node.area.dot(offset) / (square * square.sqrt());
                return false;
            }
            self.work.update(|work| work + node.facets.len() as u64);
            // The solid angle of a triangle (Van Oosterom and Strackee, 1983).
            for (_, corners) in &self.facets[node.facets.clone()] {
                let [a, b, c] = corners.map(|corner| corner - point);
                let [x, y, z] = [a, b, c].map(Vec3::length);
                let below = x * y * z + a.dot(b) * z + b.dot(c) * x + c.dot(a) * y;
                angle += 2.0 * libm::atan2f(a.dot(b.cross(c)), below);
            }
            true
        });
        angle.abs() / (4.0 * PI)
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.winding_number(point) > INSIDE
    }

    /// Whether a polygon around `centre`, which no facet crosses, is inside. Near a hole in the
    /// surface its corners are tried too, or it could stick out through the hole.
    pub fn holds(&self, centre: Vec3, corners: &[Vec3]) -> bool {
        let number = self.winding_number(centre);
        let is_inside =
            |&corner: &Vec3| self.winding_number(corner + (centre - corner) * 0.1) > 0.5;
        number > 0.95 || number > INSIDE && corners.iter().all(is_inside)
    }
}
