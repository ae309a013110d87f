//! A box or a hull on a triangle of a smooth part of a mesh, without a distance query.
//!
//! Where no edge of a triangle is sharp, only what lies over it can touch it. The lowest points of
//! that part of a polyhedron are the ends of its edges, clipped to the prism over the triangle, and
//! the points of its faces that are over the triangle's corners. Lanes take the edges and the faces.

use kuzure_core::lanes::{LaneArray, LaneSlice, Lanes, splat_vec3};
use kuzure_core::math::{Real, Vec3};

use super::ConvexPair;
use super::convex::Candidates;
use crate::shape::{
    EdgeBlock, Plane, Triangle, TriangleMesh, Wireframe, from_block, nearest_plane,
};
use crate::tuning::{FAR, SMOOTH_SWEEP_FRACTION};

/// A mesh and a polyhedron that moves slowly against it.
pub(super) struct SmoothPair<'a> {
    whole: &'a ConvexPair<'a>,
    wireframe: &'a Wireframe,
    scale: Vec3,
    /// A point inside the polyhedron, from its origin.
    centre: Vec3,
    /// Its rotation vector over this step.
    turn: Vec3,
    /// See [`RelativePair::extrapolation_margin`](super::RelativePair::extrapolation_margin).
    margin: f32,
}

/// The space over a triangle, in the wireframe's frame. Distances from its planes are in metres.
struct Prism {
    floor: Plane,
    /// Their normals point outward.
    sides: [Plane; 3],
    /// A point's distance from it is how far it sinks in this step.
    sinking: Plane,
    /// The most that any point sinks.
    max_sinking: f32,
    /// The height under which a point is in contact, before or after that.
    margin: f32,
}

/// The part of the polyhedron that a point is on.
#[derive(Clone, Copy)]
enum Feature {
    Vertex,
    /// With its direction in the wireframe's frame.
    Edge(Vec3),
    Face,
}

/// The points of one triangle so far, in the wireframe's frame.
struct Found<'a> {
    points: &'a mut Candidates,
    deepest: (Vec3, f32, Feature),
}

impl Found<'_> {
    /// `None` if there are too many.
    #[inline(always)]
    fn push(&mut self, point: Vec3, gap: f32, feature: Feature) -> Option<()> {
        if gap < self.deepest.1 {
            self.deepest = (point, gap, feature);
        }
        self.points.try_push((point, gap)).ok()
    }
}

impl<'a> SmoothPair<'a> {
    /// `None` for any other shape, and for one so fast that it needs a time of impact.
    pub fn new(mesh: &TriangleMesh, whole: &'a ConvexPair<'a>, turn: Vec3) -> Option<Self> {
        let shape = &whole.query.shapes[1];
        let size = mesh.thickness.simd_min(shape.thickness());
        if whole.pair.sweep.length() > SMOOTH_SWEEP_FRACTION * size {
            return None;
        }
        let (wireframe, scale) = Wireframe::of(shape)?;
        let (centre, margin) =
            (whole.query.axes * shape.centre(), whole.pair.extrapolation_margin(turn));
        Some(Self { whole, wireframe, scale, centre, turn, margin })
    }

    /// Fills `points` with those of a triangle that is measured from the polyhedron's origin, and
    /// returns their normal. `None` if it has a sharp edge or a deep overlap.
    #[inline(always)]
    pub fn find_points<L: Lanes>(
        &self,
        lanes: L,
        triangle: &Triangle,
        points: &mut Candidates,
    ) -> Option<Vec3> {
        let side = triangle.side_of(self.centre);
        if !triangle.is_smooth(side) {
            return None;
        }
        let (up, prism) = (triangle.normal * side, self.prism(triangle, side));
        points.clear();
        let mut found = Found { points, deepest: (Vec3::ZERO, FAR, Feature::Vertex) };
        for block in &self.wireframe.edges {
            for at in LaneSlice::each(lanes, block.count) {
                prism.clip_edges(at, block, &mut found)?;
            }
        }
        let direction = self.to_wireframe(up);
        for corner in triangle.corners {
            let corner = self.to_wireframe(corner);
            let gap = self.cast(lanes, corner, direction);
            let point = corner + direction * gap;
            if gap < prism.limit(prism.sinking.0.dot(point) - prism.sinking.1) {
                found.push(point, gap, Feature::Face)?;
            }
        }
        let (point, gap, feature) = found.deepest;
        if gap < -self.whole.pair.margin {
            return None;
        }
        for (point, _) in found.points {
            *point = self.to_mesh(*point);
        }
        let own = match feature {
            Feature::Vertex => return Some(up),
            Feature::Edge(along) => {
                let edge = nearest_plane(prism.sides.into_iter(), point).0;
                self.to_mesh(along).cross(triangle.edge(edge))
            }
            Feature::Face => self.face_normal(point),
        };
        let own = own.normalized() * own.dot(up).sign();
        let is_valid = own.dot(up) > 0.7 && triangle.admits_normal(own, side);
        Some(if is_valid { own } else { up })
    }

    #[inline(always)]
    fn prism(&self, triangle: &Triangle, side: f32) -> Prism {
        let (pair, up) = (self.whole.pair, triangle.normal * side);
        let floor = self.plane(up, triangle.corners[0]);
        let mut sides = [floor; 3];
        for (edge, plane) in sides.iter_mut().enumerate() {
            let outward = triangle.outward(edge).normalized();
            *plane = self.plane(outward, triangle.corners[edge]);
            plane.1 += 0.1 * self.whole.slop;
            // What slides in over a concave edge must meet this slope in the same step.
            let inflow = (-pair.sweep.dot(outward)).simd_max(0.0);
            plane.1 += if triangle.is_concave(edge, side) { inflow } else { 0.0 };
        }
        let sinking = (self.plane(self.turn.cross(up), Vec3::ZERO).0, pair.sweep.dot(up));
        let max_sinking = pair.speculative_distance(up) - self.margin;
        Prism { floor, sides, sinking, max_sinking, margin: self.margin }
    }

    /// The plane through a point, from the mesh's axes into the wireframe's frame.
    #[inline(always)]
    fn plane(&self, normal: Vec3, point: Vec3) -> Plane {
        (self.whole.query.axes.transpose_mul(normal).component_mul(self.scale), normal.dot(point))
    }

    /// How far along a line it enters the wireframe, or [`FAR`] if it misses.
    #[inline(always)]
    fn cast<L: Lanes>(&self, lanes: L, origin: Vec3, direction: Vec3) -> f32 {
        let (origin, direction) = (splat_vec3(lanes, origin), splat_vec3(lanes, direction));
        let (never, level) = (lanes.splat(-FAR), lanes.splat(1e-9));
        let (mut entry, mut minus_exit) = (never, never);
        for block in &self.wireframe.planes {
            for at in LaneSlice::each(lanes, block.count) {
                let normal = at.get(&block.normals);
                let slope = normal.dot(direction);
                let time =
                    (normal.dot(origin) - at.get(&block.offsets)) / slope.abs().simd_max(level);
                let enters = slope.simd_lt(-level);
                entry = entry.simd_max(L::F::select(enters, time, never));
                minus_exit = minus_exit.simd_max(L::F::select(enters, never, time));
            }
        }
        let entry = lanes.reduce_max(entry);
        if L::F::bitmask(minus_exit.simd_gt(lanes.splat(-entry))) == 0 { entry } else { FAR }
    }

    /// The direction of the normal at a point of the wireframe's surface, in the mesh's axes.
    fn face_normal(&self, point: Vec3) -> Vec3 {
        let planes = self.wireframe.planes.iter().flat_map(|block| {
            (0..block.count).map(|lane| (from_block(&block.normals, lane), block.offsets.0[lane]))
        });
        // Only a box is scaled, which turns none of its faces.
        self.whole.query.axes * nearest_plane(planes, point).1.0
    }

    #[inline(always)]
    fn to_wireframe(&self, vector: Vec3) -> Vec3 {
        let Vec3 { x, y, z } = self.whole.query.axes.transpose_mul(vector);
        Vec3::new(x / self.scale.x, y / self.scale.y, z / self.scale.z)
    }

    #[inline(always)]
    fn to_mesh(&self, vector: Vec3) -> Vec3 {
        self.whole.query.axes * vector.component_mul(self.scale)
    }
}

impl Prism {
    /// The height under which a point that sinks by so much is in contact.
    #[inline(always)]
    fn limit<T: Real>(&self, sinking: T) -> T {
        let sinking =
            sinking.simd_max(sinking.splat(0.0)).simd_min(sinking.splat(self.max_sinking));
        sinking + sinking.splat(self.margin)
    }

    /// Adds the ends of the parts of some edges that are in it. `None` if there are too many.
    #[inline(always)]
    fn clip_edges<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        block: &EdgeBlock,
        found: &mut Found<'_>,
    ) -> Option<()> {
        let (lanes, ends) = (at.lanes, [at.get(&block.ends[0]), at.get(&block.ends[1])]);
        let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
        let [start_height, end_height] = distances(lanes, self.floor, ends);
        let [start_sinking, end_sinking] = distances(lanes, self.sinking, ends);
        let limit = self.limit(start_sinking.simd_max(end_sinking));
        let mut is_in = start_height.simd_min(end_height).simd_lt(limit);
        if L::F::bitmask(is_in) == 0 {
            return Some(());
        }
        let (mut entry, mut exit) = (zero, one);
        for side in self.sides {
            let [start, end] = distances(lanes, side, ends);
            let crossing = start / (start - end);
            is_in = is_in & !start.simd_min(end).simd_gt(zero);
            entry = entry.simd_max(L::F::select(start.simd_gt(zero), crossing, zero));
            exit = exit.simd_min(L::F::select(end.simd_gt(zero), crossing, one));
        }
        is_in = is_in & entry.simd_lt(exit);
        let clipped = [(entry, entry.simd_gt(zero)), (exit, exit.simd_lt(one))];
        let (mut times, mut gaps) = ([LaneArray::default(); 2], [LaneArray::default(); 2]);
        let (mut cut, mut kept) = ([0; 2], [0; 2]);
        for (end, (time, is_cut)) in clipped.into_iter().enumerate() {
            let gap = start_height + (end_height - start_height) * time;
            let limit = self.limit(start_sinking + (end_sinking - start_sinking) * time);
            let near = L::F::bitmask(is_in & gap.simd_lt(limit)) << at.item(0);
            cut[end] = L::F::bitmask(is_cut) << at.item(0);
            kept[end] = near & (cut[end] | block.owned[end]);
            at.set(&mut times[end], time);
            at.set(&mut gaps[end], gap);
        }
        // Edge by edge, so that their order does not depend on the number of lanes.
        let mut left = (kept[0] | kept[1]) & ((1 << block.count) - 1);
        while left != 0 {
            let (lane, bit) = (left.trailing_zeros() as usize, left & left.wrapping_neg());
            left ^= bit;
            let start = from_block(&block.ends[0], lane);
            let along = from_block(&block.ends[1], lane) - start;
            for end in (0..2).filter(|&end| kept[end] & bit != 0) {
                let feature =
                    if cut[end] & bit != 0 { Feature::Edge(along) } else { Feature::Vertex };
                found.push(start + along * times[end].0[lane], gaps[end].0[lane], feature)?;
            }
        }
        Some(())
    }
}

#[inline(always)]
fn distances<L: Lanes>(lanes: L, (normal, offset): Plane, [a, b]: [Vec3<L::F>; 2]) -> [L::F; 2] {
    let (normal, offset) = (splat_vec3(lanes, normal), lanes.splat(offset));
    [normal.dot(a) - offset, normal.dot(b) - offset]
}
