//! Shape casts and overlaps.

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::{Aabb, Pose, Vec3};

use super::{ClosestPoints, DistanceQuery, SimplexCache};
use crate::shape::{ColliderShape, Convex};
use crate::tuning::{self, CAST_ITERATIONS, CAST_TOLERANCE, PARALLEL_SLOPE};

/// The deepest points of `a` and of `b`, which is at `pose` in its frame, if they overlap.
pub fn overlap(
    a: &ColliderShape,
    b: Convex<'_>,
    pose: &Pose,
    simd_level: SimdLevel,
) -> Option<ClosestPoints> {
    let (start, mut deepest) = (b.bounds(pose), None::<ClosestPoints>);
    a.for_each_convex(&|bounds: &Aabb| bounds.is_crossed(&start, Vec3::unit(1), 0.0), |part| {
        let query = DistanceQuery::new([part, b], pose, simd_level);
        let found = query.closest_points(&mut SimplexCache::default(), Vec3::ZERO, CAST_TOLERANCE);
        deepest = deepest.into_iter().chain(found).min_by(|a, b| a.gap.total_cmp(&b.gap));
    });
    deepest
}

/// The distance that `b` can move along a unit vector before it hits `a`, if that is under
/// `length`, and the closest points there. It does not hit what it only touches and
/// [leaves](is_leaving).
pub fn cast_shape(
    a: &ColliderShape,
    b: Convex<'_>,
    pose: &Pose,
    (direction, length): (Vec3, f32),
    simd_level: SimdLevel,
) -> Option<(f32, ClosestPoints)> {
    let (start, reach, mut first) = (b.bounds(pose), std::cell::Cell::new(length), None);
    a.for_each_convex(&|bounds: &Aabb| bounds.is_crossed(&start, direction, reach.get()), |part| {
        let hit = advance(DistanceQuery::new([part, b], pose, simd_level), direction, length);
        if let Some(hit) = hit.filter(|hit| first.is_none() || hit.0 < reach.get()) {
            reach.set(hit.0);
            first = Some(hit);
        }
    });
    first
}

/// Whether a shape that starts at this gap from a surface rests on it, within the slop, and moves along it
/// or away. `closing` is the cosine between its direction and the inward normal.
pub fn is_leaving(shape: &Convex<'_>, gap: f32, closing: f32, length: f32) -> bool {
    length > 0.0 && gap > -tuning::slop(shape.thickness()) && closing < PARALLEL_SLOPE
}

/// Conservative advancement.
fn advance(
    mut query: DistanceQuery<'_>,
    direction: Vec3,
    length: f32,
) -> Option<(f32, ClosestPoints)> {
    let (start, mut travelled, mut cache) = (query.offset, 0.0, SimplexCache::default());
    for _ in 0..CAST_ITERATIONS {
        query.offset = start + direction * travelled;
        let tolerance = CAST_TOLERANCE.max(1e-6 * (travelled + query.offset.length()));
        let closest =
            query.closest_points(&mut cache, direction * (length - travelled), tolerance)?;
        let closing = -direction.dot(closest.normal);
        if closest.gap <= tolerance {
            let misses =
                travelled == 0.0 && is_leaving(&query.shapes[1], closest.gap, closing, length);
            return (!misses).then_some((travelled, closest));
        }
        travelled = (travelled + (closest.gap - 0.5 * tolerance) / closing).min(length);
    }
    None
}
