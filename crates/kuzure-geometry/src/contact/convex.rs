//! Any two convex shapes, one pair at a time: their closest points give the normal, and clipping
//! their support features gives the points.

use kuzure_core::math::{Real, Vec3};

use super::ContactPoints;
use super::OpenFaces;
use super::clip;
use super::feature::{MAX_POINTS, Points, SupportFeature};
use super::pair::RelativePair;
use crate::query::{ClosestPoints, DistanceQuery, SimplexCache};
use crate::shape::ConvexCore;
use crate::tuning::{CONVEX_TOI_ITERATIONS, FACE_SNAP_COSINE, FAR, PARALLEL_SINE, SLIDING_SLOPE};

/// Two convex shapes, in the frame of the first.
pub struct ConvexPair<'a> {
    /// The shapes, in [pair order](super::pair_order), at the start of the step.
    pub query: DistanceQuery<'a>,
    /// Their relative motion.
    pub pair: &'a RelativePair<f32>,
    /// The smaller of their [slops](crate::tuning::slop).
    pub slop: f32,
    /// `None` unless a face of either is covered.
    pub open_faces: Option<[OpenFaces; 2]>,
    /// Whether either may be one tile of a floor or a wall.
    pub has_seams: bool,
}

/// Points on the second shape, each with its gap.
pub(super) type Candidates = arrayvec::ArrayVec<(Vec3, f32), MAX_POINTS>;

/// One to four points, then points that do not exist.
pub(super) fn pad_to_four(points: &[(Vec3, f32)]) -> [(Vec3, f32); 4] {
    [0, 1, 2, 3].map(|at| points.get(at).copied().unwrap_or((points[0].0, FAR)))
}

impl ConvexPair<'_> {
    /// Their contact, if they have one.
    pub fn collide(&self, cache: &mut SimplexCache) -> Option<ContactPoints<f32>> {
        let mut points = Candidates::new();
        let (normal, time) = self.find_points(cache, &mut points)?;
        Some(self.reduce(normal, &points, time))
    }

    /// Fills `points` with all the points of their contact, and returns its normal and time of impact.
    #[inline]
    pub(super) fn find_points(
        &self,
        cache: &mut SimplexCache,
        points: &mut Candidates,
    ) -> Option<(Vec3, f32)> {
        let pair = self.pair;
        let now = self.query.closest_points(cache, pair.sweep, pair.margin + pair.angular_sweep)?;
        let (time, closest) = self.time_of_impact(now, *cache)?;
        let shift = pair.sweep * time;

        // Where the normal is deflected, the closest points no longer say where the shapes touch.
        let deflected = self.avoid_internal_edges(&closest)?;
        points.clear();
        let normal = self.clip_features(
            deflected.unwrap_or(closest.normal),
            self.query.offset + shift,
            points,
        );
        let mut deepest = closest.gap.min(0.0) * 5.0 - self.slop;
        if deflected.is_none() {
            if points.iter().all(|&(_, gap)| gap > closest.gap + 0.1 * self.slop) {
                points.push((closest.point, closest.gap));
            }
        } else if matches!(self.query.shapes[0].core, ConvexCore::Triangle(it) if it.is_one_sided) {
            deepest = -FAR;
        }

        // Move the points back from the time of impact to now. Being behind the later separating
        // plane is not overlap.
        let (floor, limit) =
            (if time > 0.0 { now.gap.min(0.0) } else { -FAR }, pair.speculative_distance(normal));
        points.retain(|(point, gap)| {
            let is_real = *gap >= deepest;
            (*point, *gap) = (*point - shift, (*gap - shift.dot(normal)).simd_max(floor));
            is_real && *gap < limit
        });
        (!points.is_empty()).then_some((normal, time))
    }

    /// The fraction of the step after which fast shapes hit or are closest, and their closest
    /// points then. A shape that flies past a corner is thus not stopped by the plane that
    /// separates them now. `None` if they turn out to miss.
    #[inline]
    fn time_of_impact(
        &self,
        mut closest: ClosestPoints,
        mut cache: SimplexCache,
    ) -> Option<(f32, ClosestPoints)> {
        let (RelativePair { sweep, margin, angular_sweep, .. }, mut time) = (*self.pair, 0.0_f32);
        for _ in 0..CONVEX_TOI_ITERATIONS {
            let closing = -sweep.dot(closest.normal);
            if closest.gap < self.slop || closing < margin.max(self.slop) || time == 1.0 {
                break;
            }
            time = (time + (closest.gap - 0.5 * self.slop) / closing).min(1.0);
            let later = DistanceQuery { offset: self.query.offset + sweep * time, ..self.query };
            closest =
                later.closest_points(&mut cache, sweep, margin + angular_sweep + sweep.length())?;
        }
        Some((time, closest))
    }

    /// A replacement for a normal that would catch on an internal edge or a seam, if it would. `None`
    /// where the contact belongs to a neighbouring shape.
    #[inline]
    fn avoid_internal_edges(&self, closest: &ClosestPoints) -> Option<Option<Vec3>> {
        let (normal, a) = (closest.normal, &self.query.shapes[0]);
        let mut deflected = normal;
        match a.core {
            ConvexCore::Triangle(triangle) => {
                let along = normal.dot(triangle.normal);
                let face = triangle.normal * triangle.side_of(self.inner_point(closest, along));
                let is_replaced = normal != face
                    && (triangle.is_one_sided && along < 0.0
                        || closest.gap < 0.0 && normal.dot(face) < -FACE_SNAP_COSINE
                        || !triangle.admits_normal(normal, along.sign())
                        || triangle.leaves_boundary(normal) && self.is_seam(face, normal));
                return Some(is_replaced.then_some(face));
            }
            ConvexCore::Hull(hull) if self.has_seams => {
                let on_a = closest.point - normal * closest.gap;
                let near = hull
                    .planes()
                    .filter(|(face, offset)| on_a.dot(*face) > offset - 2.0 * self.slop);
                deflected = near
                    .map(|(face, _)| face)
                    .find(|&face| self.is_seam(face, normal))
                    .unwrap_or(normal);
            }
            ConvexCore::Box if a.radius == 0.0 => {
                let faces = [0, 1, 2]
                    .map(|axis| Vec3::unit(axis) * self.query.offset.to_array()[axis].sign());
                let is_outside =
                    |face: Vec3| closest.point.dot(face) > a.half.dot(face.abs()) - self.slop;
                let mut grazed =
                    faces.into_iter().filter(|&face| is_outside(face) && self.grazes(face));
                deflected = grazed.next().unwrap_or(normal);
                // Shapes that only graze at an edge make no contact.
                if grazed.next().is_some() {
                    return None;
                }
            }
            _ => {}
        }
        if let Some(open_faces) = &self.open_faces {
            let (open, is_hidden) = OpenFaces::deflect(open_faces, self.query.axes, deflected);
            deflected = Some(open).filter(|_| !is_hidden)?;
        }
        Some(Some(deflected).filter(|deflected| deflected.dot(normal) < 0.999_999))
    }

    /// A point that shows on which side of a triangle the second shape is. `along` is the part of the
    /// normal that is the triangle's.
    ///
    /// The centre of a plank on a hilltop may be behind the plane of a triangle that it rests on. So
    /// the centre's height is taken over the contact, unless the normal is that of an edge or of a
    /// deep overlap.
    fn inner_point(&self, closest: &ClosestPoints, along: f32) -> Vec3 {
        let DistanceQuery { shapes: [_, b], axes, offset, .. } = &self.query;
        let centre = *offset + *axes * b.centre();
        let height = (centre - closest.point).dot(closest.normal);
        if along.abs() > 0.5 && closest.gap > -height {
            closest.point + closest.normal * height
        } else {
            centre
        }
    }

    /// Whether the second shape penetrates the plane of a face of the first by less than the slop in
    /// this step, as it does the next tile of a floor.
    #[inline]
    fn grazes(&self, face: Vec3) -> bool {
        self.query.gap_along(face) + self.pair.sweep.dot(face).min(0.0) > -self.slop
    }

    /// Whether the second shape is level with a face of the first, and a normal would stop it or
    /// throw it up at that face's edge.
    fn is_seam(&self, face: Vec3, normal: Vec3) -> bool {
        let sweep = self.pair.sweep;
        let slides_in = sweep.dot(face).abs() < SLIDING_SLOPE * sweep.length()
            && sweep.dot(normal - face) < 0.0;
        let limit = if slides_in { 0.999_999 } else { 0.7 };
        normal.dot(face) < limit && self.query.gap_along(face) < self.slop && self.grazes(face)
    }

    /// Adds the corners of the clipped support features to `points`, with the second shape at `offset`.
    /// Returns the normal, snapped to a face's if it is close.
    #[inline]
    fn clip_features(&self, mut normal: Vec3, offset: Vec3, points: &mut Candidates) -> Vec3 {
        let DistanceQuery { shapes: [a, b], axes, simd_level, .. } = &self.query;
        let (mut on_a, mut on_b) = (SupportFeature::default(), SupportFeature::default());
        on_a.find(a, normal, *simd_level);
        on_b.find_posed(b, (*axes, offset), -normal, *simd_level);
        let is_reference_b = -on_b.normal.dot(normal) > on_a.normal.dot(normal) + 1e-5;
        let (reference, incident) =
            if is_reference_b { (&on_b, &mut on_a) } else { (&on_a, &mut on_b) };
        let (mut plane, origin) = (
            if is_reference_b { -reference.normal } else { reference.normal },
            reference.corners[0],
        );
        if plane.dot(normal) > 0.7 {
            if plane.dot(normal) > FACE_SNAP_COSINE {
                normal = plane;
                // A cylinder would roll away from a line that is not right under its axis.
                if let (false, ConvexCore::Cylinder) = (is_reference_b, b.core) {
                    incident.find_posed(b, (*axes, offset), -normal, *simd_level);
                }
            }
            incident.clip_to_face(reference, normal, 0.1 * self.slop);
        } else if are_parallel_lines([reference, incident], normal) {
            plane = normal;
            incident.clip_to_segment([origin, reference.corners[1]]);
        } else {
            return normal;
        }
        let gradient = plane * (1.0 / plane.dot(normal));
        for &point in &incident.corners {
            let height = (point - origin).dot(gradient);
            let (on_b, apart) =
                if is_reference_b { (point - normal * height, -height) } else { (point, height) };
            points.push((on_b - normal * b.radius, apart - a.radius - b.radius));
        }
        if !is_reference_b && points.len() == 3 {
            points.extend(self.next_vertex(normal, offset, points));
        }
        normal
    }

    /// The vertex that a hull with three points on a floor would rock onto. Without it the hull
    /// would drop through its next face, and never settle.
    fn next_vertex(&self, normal: Vec3, offset: Vec3, points: &Candidates) -> Option<(Vec3, f32)> {
        let DistanceQuery { shapes: [a, b], axes, .. } = &self.query;
        let ConvexCore::Hull(hull) = &b.core else { return None };
        let (point, gap) = points[0];
        if b.radius > 0.0 || !a.is_over_face(normal, point) {
            return None;
        }
        let (up, known) = (
            axes.transpose_mul(normal),
            [0, 1, 2].map(|it| axes.transpose_mul(points[it].0 - offset)),
        );
        let is_new = |vertex: &Vec3| known.iter().all(|&it| (it - *vertex).length() > self.slop);
        let lowest =
            hull.vertices().filter(is_new).min_by(|p, q| p.dot(up).total_cmp(&q.dot(up)))?;
        let vertex = offset + *axes * lowest;
        a.is_over_face(normal, vertex).then(|| (vertex, gap + (vertex - point).dot(normal)))
    }

    #[inline]
    fn reduce(&self, normal: Vec3, candidates: &Candidates, time: f32) -> ContactPoints<f32> {
        let (origin, _) = candidates[0];
        if candidates.len() <= 4 {
            let all = pad_to_four(candidates);
            return ContactPoints {
                normal,
                points: all.map(|it| it.0),
                gaps: all.map(|it| it.1),
                time,
            };
        }
        let (first, second) = normal.tangents();
        let mut projected = Points::new();
        for &(point, gap) in candidates {
            projected.push(Vec3::new(
                (point - origin).dot(first),
                (point - origin).dot(second),
                gap,
            ));
        }
        let chosen = clip::reduce_to_four(&projected, self.slop);
        let source = |point: Vec3| {
            projected
                .iter()
                .position(|&other| other == point)
                .map_or(origin, |index| candidates[index].0)
        };
        ContactPoints {
            normal,
            points: chosen.map(source),
            gaps: chosen.map(|point| point.z),
            time,
        }
    }
}

/// Whether both features are segments that are parallel, and perpendicular to the normal.
fn are_parallel_lines(features: [&SupportFeature; 2], normal: Vec3) -> bool {
    let (&[a, b], &[c, d]) = (&features[0].corners[..], &features[1].corners[..]) else {
        return false;
    };
    let (first, second) = ((b - a).normalized(), (d - c).normalized());
    first.cross(second).length() < PARALLEL_SINE && first.dot(normal).abs() < PARALLEL_SINE
}
