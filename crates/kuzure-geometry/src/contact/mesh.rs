//! A mesh against a convex shape.
//!
//! Lanes cull the triangles near the shape, a block at a time. Each that is left collides as a convex
//! shape or as [part of a smooth surface](super::smooth), and those whose normals agree share a manifold.

use arrayvec::ArrayVec;
use kuzure_core::lanes::{LaneSlice, Lanes, splat_vec3};
use kuzure_core::math::{Aabb, Mat3, Real, Vec3};
use kuzure_core::with_lanes;

use super::convex::{Candidates, pad_to_four};
use super::smooth::SmoothPair;
use super::{ContactPoints, ConvexPair};
use crate::query::{DistanceQuery, SimplexCache};
use crate::shape::{ConvexCore, Triangle, TriangleBlock, TriangleMesh};
use crate::tuning::{CLUSTER_COSINE, FAR, LEVEL_SLOPE};

/// The most manifolds of a mesh and one shape. Those with the widest gaps are left out.
pub const MAX_MESH_MANIFOLDS: usize = 8;

/// The most vertices or faces of a hull that culling tests. A larger hull is culled as its box.
const MAX_CULLING_FEATURES: usize = 32;

/// The contacts of a mesh and a shape. Only its memory is kept from pair to pair.
#[derive(Clone, Debug, Default)]
pub struct MeshContacts {
    /// Each block with triangles that were not culled, and a bit for each of those.
    near: Vec<(u32, u32)>,
    touching: Vec<Touch>,
    /// On the shape, from its origin, each with its gap.
    points: Vec<(Vec3, f32)>,
    cluster: Vec<(Vec3, f32)>,
    manifolds: ArrayVec<ContactPoints<f32>, MAX_MESH_MANIFOLDS>,
}

/// The contact of one triangle.
#[derive(Clone, Debug)]
struct Touch {
    normal: Vec3,
    time: f32,
    gap: f32,
    points: std::ops::Range<usize>,
}

impl MeshContacts {
    /// The manifolds of a pair whose first shape stands for a mesh, the deepest first. `turn` is the
    /// second shape's relative rotation vector over this step.
    pub fn collide(
        &mut self,
        mesh: &TriangleMesh,
        whole: &ConvexPair<'_>,
        turn: Vec3,
    ) -> &[ContactPoints<f32>] {
        self.near.clear();
        self.touching.clear();
        self.points.clear();
        with_lanes!(whole.query.simd_level, lanes => self.cull(lanes, mesh, whole, turn));
        if !self.near.is_empty() {
            with_lanes!(whole.query.simd_level, lanes => self.collide_near(lanes, mesh, whole, turn));
        }
        self.merge(whole.query.offset, whole.slop);
        &self.manifolds
    }

    #[inline(always)]
    fn collide_near<L: Lanes>(
        &mut self,
        lanes: L,
        mesh: &TriangleMesh,
        whole: &ConvexPair<'_>,
        turn: Vec3,
    ) {
        let (smooth, mut found) = (SmoothPair::new(mesh, whole, turn), Candidates::new());
        for &(block, mut near) in &self.near {
            while near != 0 {
                let lane = near.trailing_zeros() as usize;
                near &= near - 1;
                let triangle =
                    mesh.triangle(&mesh.blocks[block as usize], lane, whole.query.offset);
                let contact = if let Some(smooth) = &smooth
                    && let Some(normal) = smooth.find_points(lanes, &triangle, &mut found)
                {
                    (!found.is_empty()).then_some((normal, 0.0))
                } else {
                    collide_triangle(&triangle, whole, &mut found)
                };
                if let Some((normal, time)) = contact {
                    let gap = found.iter().fold(FAR, |least, it| least.simd_min(it.1));
                    let points = self.points.len()..self.points.len() + found.len();
                    self.points.extend_from_slice(&found);
                    self.touching.push(Touch { normal, time, gap, points });
                }
            }
        }
    }

    #[inline(always)]
    fn cull<L: Lanes>(
        &mut self,
        lanes: L,
        mesh: &TriangleMesh,
        whole: &ConvexPair<'_>,
        turn: Vec3,
    ) {
        let (DistanceQuery { shapes: [_, shape], axes, offset, .. }, pair) =
            (whole.query, whole.pair);
        let margin = pair.margin + pair.angular_sweep + shape.radius;
        let reach = axes.abs() * shape.half + Vec3::splat(margin);
        let bounds = Aabb {
            min: offset - reach + pair.sweep.min(Vec3::ZERO),
            max: offset + reach + pair.sweep.max(Vec3::ZERO),
        };
        let culler = Culler {
            whole,
            margin,
            extrapolation_margin: pair.extrapolation_margin(turn) + shape.radius,
            sweep: axes.transpose_mul(pair.sweep),
            turn: axes.transpose_mul(turn),
        };
        mesh.tree.search(
            lanes,
            &bounds,
            #[inline(always)]
            |index| {
                let (block, mut near) = (&mesh.blocks[index as usize], 0);
                for at in LaneSlice::each(lanes, block.count) {
                    near |= culler.near(at, block) << at.item(0);
                }
                near &= (1 << block.count) - 1;
                self.near.extend((near != 0).then_some((index, near)));
            },
        );
    }

    /// From the deepest down, each contact that is in no manifold yet starts one.
    fn merge(&mut self, origin: Vec3, slop: f32) {
        self.manifolds.clear();
        while !self.manifolds.is_full()
            && let Some(Touch { normal, time, .. }) =
                self.touching.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)).cloned()
        {
            self.cluster.clear();
            self.touching.retain(|touch| {
                let is_apart = touch.normal.dot(normal) < CLUSTER_COSINE;
                if !is_apart {
                    self.cluster.extend_from_slice(&self.points[touch.points.clone()]);
                }
                is_apart
            });
            let chosen = reduce_uneven(&self.cluster, normal, slop);
            self.manifolds.push(ContactPoints {
                normal,
                points: chosen.map(|it| origin + it.0),
                gaps: chosen.map(|it| it.1),
                time,
            });
        }
    }
}

/// As [`ConvexPair::find_points`], for a triangle that is measured from the shape's origin.
fn collide_triangle(
    triangle: &Triangle,
    whole: &ConvexPair<'_>,
    points: &mut Candidates,
) -> Option<(Vec3, f32)> {
    let shapes = [triangle.convex(), whole.query.shapes[1]];
    let query = DistanceQuery { shapes, offset: Vec3::ZERO, ..whole.query };
    ConvexPair { query, open_faces: None, ..*whole }
        .find_points(&mut SimplexCache::default(), points)
}

/// Separating-axis tests of a shape against triangles, in the shape's frame.
struct Culler<'a> {
    whole: &'a ConvexPair<'a>,
    /// The gap from the shape's core up to which a triangle is near.
    margin: f32,
    /// The same for a gap that `sweep` and `turn` have changed.
    extrapolation_margin: f32,
    sweep: Vec3,
    turn: Vec3,
}

impl Culler<'_> {
    /// A bit for each triangle that the shape may touch in this step.
    #[inline(always)]
    fn near<L: Lanes>(&self, at: LaneSlice<L>, block: &TriangleBlock) -> u32 {
        let (lanes, DistanceQuery { shapes: [_, shape], axes, offset, .. }) =
            (at.lanes, self.whole.query);
        let axes = Mat3 {
            x: splat_vec3(lanes, axes.x),
            y: splat_vec3(lanes, axes.y),
            z: splat_vec3(lanes, axes.z),
        };
        let (offset, margin) = (splat_vec3(lanes, offset), lanes.splat(self.margin));
        let a = axes.transpose_mul(at.get(&block.corners[0]) - offset);
        let b = axes.transpose_mul(at.get(&block.corners[1]) - offset);
        let c = axes.transpose_mul(at.get(&block.corners[2]) - offset);

        let (high, low) =
            (shape.half + self.sweep.max(Vec3::ZERO), self.sweep.min(Vec3::ZERO) - shape.half);
        let beyond = (a.min(b).min(c) - splat_vec3(lanes, high))
            .max(splat_vec3(lanes, low) - a.max(b).max(c));
        let mut is_near = !beyond.max_element().simd_gt(margin);
        if L::F::bitmask(is_near) == 0 {
            return 0;
        }

        // The heights of the shape's points along the normal, now and at the end of the step.
        let normal = (b - a).cross(c - a).normalized();
        let later = normal + normal.cross(splat_vec3(lanes, self.turn));
        let (rise, half) =
            (normal.dot(splat_vec3(lanes, self.sweep)), splat_vec3(lanes, shape.half));
        let (now, then) = (normal.abs().dot(half), later.abs().dot(half));
        let (plane, margin) = (normal.dot(a), lanes.splat(self.extrapolation_margin));
        let reaches =
            |least: L::F, most: L::F| !(least - plane).simd_max(plane - most).simd_gt(margin);
        is_near = is_near & reaches((-now).simd_min(rise - then), now.simd_max(rise + then));
        if let ConvexCore::Hull(hull) = shape.core
            && hull.vertices().len().max(hull.planes().len()) <= MAX_CULLING_FEATURES
            && L::F::bitmask(is_near) != 0
        {
            let (mut least, mut most) = (lanes.splat(FAR), lanes.splat(-FAR));
            for vertex in hull.vertices() {
                let vertex = splat_vec3(lanes, vertex);
                let (now, then) = (normal.dot(vertex), later.dot(vertex) + rise);
                (least, most) =
                    (least.simd_min(now.simd_min(then)), most.simd_max(now.simd_max(then)));
            }
            is_near = is_near & reaches(least, most);
            if L::F::bitmask(is_near) == 0 {
                return 0;
            }
            for (face, distance) in hull.planes() {
                let reach =
                    lanes.splat(distance + self.margin + self.sweep.dot(face).simd_max(0.0));
                let face = splat_vec3(lanes, face);
                is_near = is_near
                    & !a.dot(face).simd_min(b.dot(face)).simd_min(c.dot(face)).simd_gt(reach);
            }
        }
        L::F::bitmask(is_near)
    }
}

/// The deepest of some points, and the three that span the most area with it. On uneven ground a far
/// point may be well clear while a nearer one touches, so each counts for less as its gap grows.
fn reduce_uneven(points: &[(Vec3, f32)], normal: Vec3, slop: f32) -> [(Vec3, f32); 4] {
    if points.len() <= 4 {
        return pad_to_four(points);
    }
    let (first, second) = normal.tangents();
    let slope = (first + second * 0.7) * LEVEL_SLOPE;
    let (a, deepest) = best(points, f32::MIN, |point, gap| point.dot(slope) - gap);
    let weight = |gap: f32| slop / (slop + (gap - deepest).simd_max(0.0));
    let area = |from: Vec3, to: Vec3, point: Vec3| (to - from).cross(point - from).dot(normal);

    let b = best(points, 0.5 * slop, |point, gap| (point - a).cross(normal).length() * weight(gap));
    let least_area = if b.1 < FAR { 0.5 * slop * (b.0 - a).length() } else { f32::MAX };
    let c = best(points, least_area, |point, gap| area(a, b.0, point).abs() * weight(gap));
    let outward = -area(a, b.0, c.0).sign();
    let d = best(points, if c.1 < FAR { least_area } else { f32::MAX }, |point, gap| {
        let beyond =
            [(a, b.0), (b.0, c.0), (c.0, a)].map(|(from, to)| area(from, to, point) * outward);
        Vec3::from(beyond).max_element() * weight(gap)
    });
    [(a, deepest), b, c, d]
}

/// The point with the highest score over `least`, or else one that does not exist.
#[inline(always)]
fn best(points: &[(Vec3, f32)], least: f32, score: impl Fn(Vec3, f32) -> f32) -> (Vec3, f32) {
    let scored = points.iter().map(|it| (score(it.0, it.1), it));
    let none = (points[0].0, FAR);
    *scored.fold((least, &none), |best, next| if next.0 > best.0 { next } else { best }).1
}
