//! The signed distance of two convex shapes: GJK, which goes on into overlap.
//!
//! The gap along a direction is largest along the contact normal, whether the shapes are apart or not.
//! Where they overlap, GJK seeks the point of their Minkowski difference that is nearest to a target
//! just outside the best separating plane so far, as in Bepu Physics' depth refiner. From the last
//! step's simplex, that mostly takes one support query.

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::{Mat3, Pose, Real, Vec3};

use super::simplex::{Simplex, Vertex};
use crate::shape::{Convex, ConvexCore};
use crate::tuning::{DISTANCE_ITERATIONS, DISTANCE_TOLERANCE, SHALLOW_FRACTION, TARGET_CLEARANCE};

/// The closest points of two shapes, or the deepest, in the frame of the first.
#[derive(Clone, Copy, Debug)]
pub struct ClosestPoints {
    /// The unit vector from the first shape to the second.
    pub normal: Vec3,
    /// The point on the second shape's surface.
    pub point: Vec3,
    /// Negative is overlap.
    pub gap: f32,
}

/// Where a pair's last query ended, for the next to start from. Any values are valid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SimplexCache {
    /// In the frame of the first shape. It is zero before the first query.
    pub normal: [f32; 3],
    /// The vertices of both shapes that made each point of the simplex.
    pub indices: [[u16; 2]; 3],
    /// How many of those are in use.
    pub count: u8,
}

/// Two convex shapes, in the frame of the first.
#[derive(Clone, Copy)]
pub struct DistanceQuery<'a> {
    /// The shapes.
    pub shapes: [Convex<'a>; 2],
    /// The second shape's axes.
    pub axes: Mat3,
    /// The second shape's position.
    pub offset: Vec3,
    /// The lanes that search a hull. No result depends on them.
    pub simd_level: SimdLevel,
}

/// The gap between the cores along a unit vector.
#[derive(Clone, Copy)]
struct Probe {
    normal: Vec3<f64>,
    gap: f64,
    vertex: Vertex,
}

/// The lengths that a query works to, in metres.
struct Scales {
    tolerance: f64,
    /// How far outside the difference the target stays.
    clearance: f64,
    /// The overlap along a direction up to which that direction is known to be on the near side.
    shallow: f64,
}

impl<'a> DistanceQuery<'a> {
    /// For the second shape at a pose in the frame of the first.
    pub fn new(shapes: [Convex<'a>; 2], pose: &Pose, simd_level: SimdLevel) -> Self {
        Self { shapes, axes: pose.rotation.matrix(), offset: pose.position, simd_level }
    }

    /// The gap between the shapes along a unit vector.
    pub fn gap_along(&self, normal: Vec3) -> f32 {
        self.probe(normal.to_f64()).gap as f32 - self.radii()
    }

    /// `None` if the gap is sure to stay over `limit` while the second shape moves by `sweep`.
    pub fn closest_points(
        &self,
        cache: &mut SimplexCache,
        sweep: Vec3,
        limit: f32,
    ) -> Option<ClosestPoints> {
        if let Some(hull) = self.large_hull()
            && let Some(closest) = self.over_face(hull, self.scales().shallow as f32)
        {
            *cache = SimplexCache { normal: closest.normal.into(), ..SimplexCache::default() };
            return (closest.gap + closest.normal.dot(sweep).min(0.0) <= limit).then_some(closest);
        }
        let (sweep, limit) = (sweep.to_f64(), f64::from(limit + self.radii()));
        let excess = |probe: &Probe| probe.gap + probe.normal.dot(sweep).min(0.0) - limit;
        let mut simplex = Simplex::default();
        let mut best = self.probe(self.first_normal(cache, &mut simplex));
        let mut witness = best.vertex.on_b;
        if excess(&best) <= 0.0 {
            let scales = self.scales();
            if best.gap >= -scales.shallow
                && self.shapes[0].is_over_face(best.normal.to_f32(), self.offset + witness)
            {
                simplex.count = 0;
            } else {
                if simplex.count == 0 {
                    simplex.push(best.vertex);
                }
                if best.gap < -scales.shallow {
                    best = self.find_near_side(best, &mut simplex, &scales);
                }
                // An axis with room to spare also serves the next steps.
                best = self.refine(best, &mut simplex, &scales, |probe| excess(probe) > limit);
                if let ConvexCore::Triangle(triangle) = self.shapes[0].core
                    && best.gap < -scales.shallow
                {
                    best = self.try_other_side(triangle.normal, best, &mut simplex, &scales);
                }
                witness = simplex.witness();
            }
        }
        let (normal, is_near) = (best.normal.to_f32(), excess(&best) <= 0.0);
        let has_indices = self.shapes.iter().all(|it| !matches!(it.core, ConvexCore::Cylinder));
        *cache = SimplexCache {
            normal: normal.into(),
            indices: [0, 1, 2].map(|vertex| simplex.vertices[vertex].indices),
            count: if is_near && has_indices { simplex.count as u8 } else { 0 },
        };
        let point = self.offset + (witness - normal * self.shapes[1].radius);
        is_near.then_some(ClosestPoints { normal, point, gap: best.gap as f32 - self.radii() })
    }

    #[inline]
    fn radii(&self) -> f32 {
        self.shapes[0].radius + self.shapes[1].radius
    }

    #[inline]
    fn scales(&self) -> Scales {
        let [a, b] = self.shapes.each_ref().map(|it| f64::from(it.half.max_element() + it.radius));
        let thickness = self.shapes[0].core_thickness().simd_max(self.shapes[1].core_thickness());
        Scales {
            tolerance: DISTANCE_TOLERANCE * a.min(b),
            // Rounding may make a support query miss by this much of the larger shape.
            clearance: TARGET_CLEARANCE * a.min(b) + 1e-6 * a.max(b),
            shallow: SHALLOW_FRACTION * f64::from(thickness).min(2.0 * a.min(b)),
        }
    }

    #[inline]
    fn vertex(&self, indices: [u16; 2], on_a: Vec3, local_b: Vec3) -> Vertex {
        let on_b = self.axes * local_b;
        Vertex { point: (self.offset.to_f64() - on_a.to_f64()) + on_b.to_f64(), on_b, indices }
    }

    #[inline]
    fn probe(&self, normal: Vec3<f64>) -> Probe {
        let ([a, b], direction) = (&self.shapes, normal.to_f32());
        let (index_a, on_a) = a.support(direction, self.simd_level);
        let (index_b, local_b) = b.support(-self.axes.transpose_mul(direction), self.simd_level);
        let vertex = self.vertex([index_a, index_b], on_a, local_b);
        Probe { normal, gap: vertex.point.dot(normal), vertex }
    }

    /// Restores the cached simplex, and returns the direction to try first.
    #[inline]
    fn first_normal(&self, cache: &SimplexCache, simplex: &mut Simplex) -> Vec3<f64> {
        let ([a, b], last) = (&self.shapes, Vec3::from(cache.normal).to_f64());
        if (last.dot(last) - 1.0).abs() > 1e-3 {
            return self.guess_normal().to_f64();
        }
        for &indices in cache.indices.iter().take(cache.count.into()) {
            simplex.push(self.vertex(indices, a.vertex(indices[0]), b.vertex(indices[1])));
        }
        let [p, q, r, _] = simplex.vertices.map(|vertex| vertex.point);
        let normal = match simplex.count {
            0 => return last,
            3 => (q - p).cross(r - p).normalized(),
            _ => simplex.reduce(Vec3::splat(0.0)).normalized(),
        };
        let agreement = normal.dot(last);
        if agreement.abs() > 0.7 { normal * agreement.sign() } else { last }
    }

    fn guess_normal(&self) -> Vec3 {
        let (a, offset) = (&self.shapes[0], self.offset);
        let toward = match a.core {
            ConvexCore::Triangle(it) => {
                return it.normal * (offset - it.corners[0]).dot(it.normal).sign();
            }
            _ if a.is_box() => {
                let beyond = offset.abs() - a.half;
                let axis = beyond.to_array().iter().position(|&it| it == beyond.max_element());
                let unit = Vec3::unit(axis.unwrap_or(1));
                return unit * offset.dot(unit).sign();
            }
            ConvexCore::Hull(_) => offset,
            _ => offset - offset.min(a.half).max(-a.half),
        };
        [toward, offset]
            .map(Vec3::normalized)
            .into_iter()
            .find(|&it| it != Vec3::ZERO)
            .unwrap_or(Vec3::unit(0))
    }

    /// From a direction with a deep overlap, refining could end on the far side of a shape. This
    /// returns a separating direction if there is one, or else the face with the least overlap.
    #[cold]
    fn find_near_side(&self, mut best: Probe, simplex: &mut Simplex, scales: &Scales) -> Probe {
        for _ in 0..DISTANCE_ITERATIONS {
            if simplex.encloses_origin() {
                break;
            }
            let nearest = simplex.reduce(Vec3::splat(0.0));
            if nearest.length() < scales.tolerance {
                break;
            }
            let probe = self.probe(nearest.normalized());
            simplex.push(probe.vertex);
            if probe.gap >= -scales.shallow {
                return probe;
            }
        }
        // A mesh is left through its triangle's own face, or near it.
        if !matches!(self.shapes[0].core, ConvexCore::Triangle(_)) {
            let mut offer = |normal: Vec3| {
                let probe = self.probe(normal.to_f64());
                best = if probe.gap > best.gap { probe } else { best };
            };
            self.shapes[0].for_each_face_normal(&mut offer);
            self.shapes[1].for_each_face_normal(|normal| offer(-(self.axes * normal)));
        }
        simplex.count = 0;
        simplex.push(best.vertex);
        best
    }

    /// A search starts on the side of a triangle that the second shape's centre is on. For a plank on a
    /// hilltop that may be the wrong one, where it finds a far deeper overlap than on the other.
    #[cold]
    fn try_other_side(
        &self,
        face: Vec3,
        best: Probe,
        simplex: &mut Simplex,
        scales: &Scales,
    ) -> Probe {
        let face = face.to_f64() * -best.normal.dot(face.to_f64()).sign();
        let (start, mut own) = (self.probe(face), Simplex::default());
        own.push(start.vertex);
        let other = self.refine(start, &mut own, scales, |_| false);
        if other.gap > 0.5 * best.gap && other.normal.dot(face) > 0.5 {
            *simplex = own;
            return other;
        }
        best
    }

    /// Turns a direction until its gap is largest, or `is_enough`. It leaves the simplex reduced.
    #[inline]
    fn refine(
        &self,
        mut best: Probe,
        simplex: &mut Simplex,
        scales: &Scales,
        is_enough: impl Fn(&Probe) -> bool,
    ) -> Probe {
        for remaining in (0..DISTANCE_ITERATIONS).rev() {
            let is_apart = best.gap > scales.clearance;
            let target = best.normal * if is_apart { 0.0 } else { best.gap - scales.clearance };
            let nearest = simplex.reduce(target);
            let normal = nearest.normalized();
            let turn = 1.0 - normal.dot(best.normal);
            if remaining == 0 || normal == Vec3::splat(0.0) {
                break;
            }
            let is_same = (normal - best.normal).abs().max_element() < 1e-9;
            let probe = if is_same { best } else { self.probe(normal) };
            let has_converged = (nearest + target).dot(normal) - probe.gap <= scales.tolerance;
            if is_enough(&probe) || has_converged && (is_apart || turn < 1e-6) {
                return probe;
            } else if has_converged || probe.gap > best.gap {
                best = probe;
            }
            if !has_converged {
                simplex.push(probe.vertex);
            }
        }
        best
    }
}
