//! From the points where two parts touch to a manifold that solvers can start from.

use kuzure_core::math::{Real, Vec3};

use super::collider::Trim;
use super::pair::Relative;
use crate::body::Twist;
use crate::contact::{Arms, Axes, Forces, Manifold, Plane, Spots};
use crate::tuning::FAR;

/// Where two parts touch, in the frame of the first.
#[derive(Clone, Copy)]
pub(super) struct Patch<T> {
    pub normal: Vec3<T>,
    /// On the surface of the second part.
    pub points: [Vec3<T>; 4],
    /// [`FAR`] for a point that does not exist. If the first does not, none does.
    pub gaps: [T; 4],
    /// The share of the step that passes before they meet there.
    pub time: T,
}

impl<T: Real> Patch<T> {
    #[inline(always)]
    pub fn exists(&self, point: usize) -> T::Mask {
        self.gaps[point].simd_lt(self.normal.x.splat(0.5 * FAR))
    }

    /// The manifold of this patch, with the forces of `old` carried over.
    #[inline(always)]
    pub fn manifold(
        &self,
        pair: &Relative<T>,
        [(trim_a, drift_a), (trim_b, drift_b)]: [(Trim<T>, Twist<T>); 2],
        old: &Manifold<T>,
    ) -> Manifold<T> {
        let (slop, frame) = (trim_a.slop.simd_min(trim_b.slop), pair.frame.matrix());
        let (middle, gap) = self.middle(slop);
        let (normal, from_a) = (frame * self.normal, frame * middle);
        let slide = (pair.sweep - self.normal * pair.sweep.dot(self.normal)) * self.time;
        // Across a gap, each arm ends on its own body, which is where they will meet.
        let arms = Arms {
            a: trim_a.arm + from_a + frame * slide - normal * gap.simd_max(gap.splat(0.0)),
            restitution: trim_a.restitution.simd_max(trim_b.restitution),
            b: trim_b.arm + (from_a - pair.world_offset),
            slop,
        };
        let axes = Axes::new(normal, arms);
        let (first, second) = (frame.transpose_mul(axes.first), frame.transpose_mul(axes.second));
        let drifted = axes.opening(drift_a, drift_b);

        let (mut spots, mut gaps) = (old.spots, self.gaps);
        for point in 0..4 {
            let offset = self.points[point] - middle;
            (spots.u[point], spots.v[point]) = (offset.dot(first), offset.dot(second));
            gaps[point] = gaps[point] - spots.along(point, drifted);
        }
        let plane = Plane { normal, friction: (trim_a.friction * trim_b.friction).sqrt(), gaps };
        Manifold { plane, arms, spots, forces: self.inherit(&axes, &spots, old) }
    }

    /// The middle of the points that are nearest to touching, where friction acts, and its gap.
    #[inline(always)]
    fn middle(&self, slop: T) -> (Vec3<T>, T) {
        let [a, b, c, d] = self.gaps;
        let (least, zero) = (a.simd_min(b).simd_min(c.simd_min(d)), slop.splat(0.0));
        let (mut sum, mut gap, mut total) = (Vec3::splat(zero), zero, zero);
        for point in 0..4 {
            let rise = (self.gaps[point] - least).simd_min(slop.times(1e3));
            let weight =
                T::select(self.exists(point), slop * slop / (slop * slop + rise * rise), zero);
            sum += (self.points[point] - self.points[0]) * weight;
            (gap, total) = (gap + rise * weight, total + weight);
        }
        let share = total.inverse_or_zero();
        (self.points[0] + sum * share, least + gap * share)
    }

    /// Hands each old point's force to the nearest new point. Unlike matching by feature, that
    /// keeps the whole force whichever corners were picked.
    #[inline(always)]
    fn inherit(&self, axes: &Axes<T>, spots: &Spots<T>, old: &Manifold<T>) -> Forces<T> {
        let zero = spots.u[0].splat(0.0);
        let keep = T::select(
            old.plane.normal.dot(axes.normal).simd_gt(zero.splat(0.9)),
            zero.splat(1.0),
            zero,
        );
        let old_axes = Axes::new(old.plane.normal, old.arms);
        let mut normal = [zero; 4];
        for from in 0..4 {
            let place = old.arms.b - axes.arm_b + old_axes.offset(&old.spots, from);
            let (u, v) = (place.dot(axes.first), place.dot(axes.second));
            let (mut distances, mut least) = ([zero; 4], zero.splat(FAR));
            for to in 0..4 {
                let (du, dv) = (spots.u[to] - u, spots.v[to] - v);
                distances[to] =
                    T::select(self.exists(to), du * du + dv * dv, zero.splat(2.0 * FAR));
                least = least.simd_min(distances[to]);
            }
            let mut force = old.forces.normal[from] * keep;
            for to in 0..4 {
                let given = T::select(distances[to].simd_gt(least), zero, force);
                (normal[to], force) = (normal[to] + given, force - given);
            }
        }
        Forces { normal, friction: old.forces.friction * keep, twist: old.forces.twist * keep }
    }
}
