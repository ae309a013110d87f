//! Any two convex shapes, one pair at a time: their closest points give the normal, and clipping
//! their support features gives the points.

use kuzure_core::math::{Pose, Real, Vec3};

use super::ContactPoints;
use super::OpenFaces;
use super::clip;
use super::feature::{MAX_POINTS, Points, SupportFeature};
use super::pair::RelativePair;
use crate::convex::{ConvexShape, Core, Triangle};
use crate::query::{self, ClosestPoints};
use crate::tuning::{CONVEX_TOI_ITERATIONS, FACE_SNAP_COSINE, FAR};

/// Two convex shapes, in the frame of the first.
pub struct ConvexPair<'a> {
    /// Their relative pose and motion.
    pub pair: &'a RelativePair<f32>,
    /// The shapes, in [pair order](super::pair_order).
    pub shapes: [ConvexShape; 2],
    /// The smaller of their [slops](crate::tuning::slop).
    pub slop: f32,
    /// `None` unless a face of either is covered.
    pub open_faces: Option<[OpenFaces; 2]>,
}

impl ConvexPair<'_> {
    /// Their contact, if they have one. `last_normal` is its normal in the last step, if it
    /// existed.
    pub fn collide(&self, last_normal: Option<Vec3>) -> Option<ContactPoints<f32>> {
        let pair = self.pair;
        let now = self.closest_points(0.0, last_normal)?;
        let (time, closest) = self.time_of_impact(now);
        let pose = self.pose(time);

        // Where the normal is deflected, the closest points no longer say where the shapes touch.
        let deflected = self.avoid_internal_edges(closest.normal, &pose)?;
        let (normal, mut points) = self.clip_features(deflected.unwrap_or(closest.normal), &pose);
        let mut deepest = closest.gap.min(0.0) * 5.0 - self.slop;
        if deflected.is_none() {
            if points.iter().all(|&(_, gap)| gap > closest.gap + 0.1 * self.slop) {
                points.push((closest.point, closest.gap));
            }
        } else if self.triangle().is_some_and(|triangle| triangle.is_one_sided) {
            deepest = -FAR;
        }

        // Move the points back from the time of impact to now. Being behind the later separating
        // plane is not overlap.
        let (shift, floor) = (pair.sweep * time, if time > 0.0 { now.gap.min(0.0) } else { -FAR });
        points.retain(|(point, gap)| {
            let is_real = *gap >= deepest;
            (*point, *gap) = (*point - shift, (*gap - shift.dot(normal)).max(floor));
            is_real && *gap < pair.speculative_distance(normal)
        });
        (!points.is_empty()).then(|| self.reduce(normal, &points, time))
    }

    fn triangle(&self) -> Option<&Triangle> {
        if let Core::Triangle(triangle) = &self.shapes[0].core { Some(triangle) } else { None }
    }

    fn pose(&self, time: f32) -> Pose {
        Pose { position: self.pair.offset + self.pair.sweep * time, rotation: self.pair.rotation }
    }

    /// GJK gives no reliable normal for sharp shapes that touch, so they are measured slightly
    /// apart.
    fn closest_points(&self, time: f32, last_normal: Option<Vec3>) -> Option<ClosestPoints> {
        let ([a, b], pair) = (&self.shapes, self.pair);
        let apart = if a.radius + b.radius > 0.0 { 0.0 } else { 2.0 * self.slop };
        let (offset, mut pose) = (last_normal.unwrap_or_default() * apart, self.pose(time));
        pose.position += offset;
        let closest = query::closest_points(
            a,
            b,
            &pose,
            pair.margin + pair.angular_sweep + pair.sweep.length() + apart,
        )?;
        if last_normal.is_none() && closest.gap.abs() < 0.25 * apart {
            return self.closest_points(time, Some(closest.normal));
        }
        Some(ClosestPoints {
            point: closest.point - offset,
            gap: closest.gap - offset.dot(closest.normal),
            ..closest
        })
    }

    /// The fraction of the step after which fast shapes hit or are closest, and their closest
    /// points then. A shape that flies past a corner is thus not stopped by the plane that
    /// separates them now.
    fn time_of_impact(&self, mut closest: ClosestPoints) -> (f32, ClosestPoints) {
        let (sweep, mut time) = (self.pair.sweep, 0.0_f32);
        for _ in 0..CONVEX_TOI_ITERATIONS {
            let closing = -sweep.dot(closest.normal);
            if closest.gap < self.slop || closing < self.pair.margin.max(self.slop) || time == 1.0 {
                break;
            }
            let later = (time + (closest.gap - 0.5 * self.slop) / closing).min(1.0);
            let Some(closer) = self.closest_points(later, None) else { break };
            (time, closest) = (later, closer);
        }
        (time, closest)
    }

    /// A replacement for a normal that would catch on an internal edge, if it would. `None` where
    /// the contact belongs to a neighbouring shape.
    fn avoid_internal_edges(&self, normal: Vec3, pose: &Pose) -> Option<Option<Vec3>> {
        let mut deflected = normal;
        if let Some(triangle) = self.triangle() {
            let side =
                if triangle.is_one_sided { 1.0 } else { pose.position.dot(triangle.normal).sign() };
            let face = triangle.normal * side;
            let is_behind = triangle.is_one_sided && normal.dot(face) < 0.0;
            if is_behind
                || !triangle
                    .admits_normal(normal, triangle.normal * normal.dot(triangle.normal).sign())
            {
                return Some(Some(face));
            }
        } else if self.shapes[0].is_box() {
            let mut grazed = self.grazed_faces();
            deflected = grazed.next().unwrap_or(normal);
            // Shapes that only graze at an edge make no contact.
            if grazed.next().is_some() {
                return None;
            }
        }
        if let Some(open_faces) = &self.open_faces {
            let (open, is_hidden) =
                OpenFaces::deflect(open_faces, pose.rotation.matrix(), deflected);
            deflected = Some(open).filter(|_| !is_hidden)?;
        }
        Some(Some(deflected).filter(|deflected| deflected.dot(normal) < 0.999_999))
    }

    /// The faces of the first shape, a box, whose planes the second penetrates by less than the
    /// slop in this step, as it does the next tile of a floor.
    fn grazed_faces(&self) -> impl Iterator<Item = Vec3> {
        let ([a, b], pair, pose) = (&self.shapes, self.pair, self.pose(0.0));
        (0..3).filter_map(move |axis| {
            let unit = Vec3::from([0, 1, 2].map(|other| f32::from(other == axis)));
            let face = unit * pair.offset.dot(unit).sign();
            let gap = b.support_at(&pose, -face).dot(face) - b.radius - a.half.dot(unit);
            (gap + pair.sweep.dot(face).min(0.0) > -self.slop).then_some(face)
        })
    }

    /// The normal, snapped to a face's if it is close, and the corners of the clipped support
    /// features, on the second shape, with their gaps.
    fn clip_features(&self, mut normal: Vec3, pose: &Pose) -> (Vec3, Candidates) {
        let [a, b] = &self.shapes;
        let mut features =
            [SupportFeature::of(a, &Pose::IDENTITY, normal), SupportFeature::of(b, pose, -normal)];
        let facing = [features[0].normal, -features[1].normal];
        let reference = usize::from(facing[1].dot(normal) > facing[0].dot(normal) + 1e-5);
        let (mut plane, origin) = (facing[reference], features[reference].corners[0]);
        let points = if plane.dot(normal) > 0.7 {
            if plane.dot(normal) > FACE_SNAP_COSINE {
                normal = plane;
                // A cylinder would roll away from a line that is not right under its axis.
                if let (0, Core::Cylinder) = (reference, &b.core) {
                    features[1] = SupportFeature::of(b, pose, -normal);
                }
            }
            features[1 - reference].clip_to_polygon(&features[reference], normal, 0.1 * self.slop)
        } else if are_parallel_lines(&features, normal) {
            plane = normal;
            features[1 - reference].clip_to_segment([origin, features[reference].corners[1]])
        } else {
            Points::new()
        };
        let candidate = |point: Vec3| {
            let height = (point - origin).dot(plane) / plane.dot(normal);
            let (on_b, apart) =
                if reference == 0 { (point, height) } else { (point - normal * height, -height) };
            (on_b - normal * b.radius, apart - a.radius - b.radius)
        };
        (normal, points.into_iter().map(candidate).collect())
    }

    fn reduce(&self, normal: Vec3, candidates: &Candidates, time: f32) -> ContactPoints<f32> {
        let ((first, second), origin) = (normal.tangents(), candidates[0].0);
        let project = |&(point, gap): &(Vec3, f32)| {
            Vec3::new((point - origin).dot(first), (point - origin).dot(second), gap)
        };
        let projected: Points = candidates.iter().map(project).collect();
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

/// Points on the second shape, each with its gap.
type Candidates = arrayvec::ArrayVec<(Vec3, f32), MAX_POINTS>;

/// Whether both features are segments that are parallel, and perpendicular to the normal.
fn are_parallel_lines(features: &[SupportFeature; 2], normal: Vec3) -> bool {
    let (&[a, b], &[c, d]) = (&features[0].corners[..], &features[1].corners[..]) else {
        return false;
    };
    let (first, second) = ((b - a).normalized(), (d - c).normalized());
    first.cross(second).length() < 0.03 && first.dot(normal).abs() < 0.03
}
