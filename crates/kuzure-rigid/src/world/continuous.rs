//! Continuous collision, which keeps fast bodies from tunnelling.
//!
//! Speculative contacts stop nearly all of them. This catches the rest: a body that was struck, or
//! bounced, and went where no contact had been generated.

use kuzure_core::executor::ParallelScope;
use kuzure_core::math::{Aabb, Pose, Real, Vec3};

use super::World;
use super::query::CastHit;
use crate::tuning::{
    BULLET_THRESHOLD, CONTINUOUS_RADIUS_FRACTION, CONTINUOUS_ROTATION, CONTINUOUS_SPIN,
    CONTINUOUS_THRESHOLD,
};
use kuzure_geometry::contact::SweptBox;
use kuzure_geometry::shape::Convex;

/// Bodies that a thread tests at a time.
const BODY_GRAIN: usize = 64;

impl World {
    /// Moves each fast body back to the first time of impact of a small sphere at the centre of one
    /// of its colliders. It keeps its velocity, for the next step's contacts to resolve.
    pub(super) fn solve_continuous(&mut self, dt: f32, scope: &ParallelScope<'_>) {
        let mut has_hit = std::mem::take(&mut self.has_hit);
        has_hit.resize(self.islands.kinematic.bodies.start, false);
        scope.for_chunks(&mut has_hit, BODY_GRAIN, |start, has_hit| {
            for (has_hit, &body) in has_hit.iter_mut().zip(&self.islands.bodies[start..]) {
                *has_hit = self.overshoot(body, dt).is_some();
            }
        });
        // Once one body of a pair is back, the other may no longer hit it.
        for slot in (0..has_hit.len()).filter(|&slot| has_hit[slot]) {
            let body = self.islands.bodies[slot];
            if let Some(back) = self.overshoot(body, dt) {
                let state = &mut self.bodies.states[body as usize];
                state.teleport(state.pose.position - back, state.pose.rotation);
            }
        }
        self.has_hit = has_hit;
    }

    /// How far a body went past its first impact, if it had one.
    fn overshoot(&self, body: u32, dt: f32) -> Option<Vec3> {
        let colliders = self.colliders.list(self.bodies.infos[body as usize].first_collider);
        let stops = colliders.filter_map(|collider| self.first_impact(collider, dt));
        stops.min_by_key(|stop| stop.0).map(|stop| stop.1)
    }

    /// How far a collider's origin went in the step.
    fn displacement(&self, collider: u32) -> Vec3 {
        if !self.bodies.is_awake(self.colliders.owners[collider as usize]) {
            return Vec3::ZERO;
        }
        let pose = self.colliders.current_pose(collider, &self.bodies.states);
        pose.position - self.colliders.world[collider as usize].pose.position
    }

    /// A sort key for the time of impact of a collider's sphere and what it hit; and how far the
    /// collider went past that.
    fn first_impact(&self, collider: u32, dt: f32) -> Option<((u32, [u32; 2]), Vec3)> {
        let (body, displacement) =
            (self.colliders.owners[collider as usize], self.displacement(collider));
        let least =
            CONTINUOUS_THRESHOLD * self.bodies.states[body as usize].activity.recycle_distance;
        let SweptBox { sweep, angular_sweep, half, .. } =
            self.colliders.world[collider as usize].swept;
        // Speculative contacts linearise rotation, so they predict little of a large one.
        let sweep =
            if angular_sweep > CONTINUOUS_ROTATION * half.length() { Vec3::ZERO } else { sweep };
        let predicted =
            sweep * (displacement.dot(sweep) * sweep.dot(sweep).inverse_or_zero()).clamp(0.0, 1.0);
        let is_bullet = displacement.length() > least * (BULLET_THRESHOLD / CONTINUOUS_THRESHOLD);
        let turn = self.bodies.states[body as usize].velocity.angular.length() * dt;
        let is_spinning = turn > CONTINUOUS_SPIN && turn * half.length() > least;
        if !is_bullet
            && !is_spinning
            && (displacement.length() < least || (displacement - predicted).length() < 0.5 * least)
        {
            return None;
        }
        let (shape, end) = self.colliders.current_shape(collider, &self.bodies.states);
        let convex = shape.convex();
        let (centre, radius) =
            (end.transform(convex.centre()), CONTINUOUS_RADIUS_FRACTION * convex.thickness());
        // A hull's centre goes another way than its origin when it spins.
        let before = self.colliders.world[collider as usize].pose;
        let began = before.position + before.rotation.rotate(convex.centre());
        let displacement = centre - began;
        let [from, to] =
            [began, centre].map(|point| Aabb::from_half_extents(point, Vec3::splat(radius)));
        let (swept, mut first) = (from.union(to), None);
        self.broad.search(self.simd_level, &swept, &mut |other| {
            if !self.may_collide([collider, other]) {
                return;
            }
            // In the frame of the other collider, at its pose at the end of the step.
            let path = displacement - self.displacement(other);
            let (start, length) = (Pose { position: centre - path, ..end }, path.length());
            let cast = |radius| {
                self.cast_against(other, Convex::sphere(radius), &start, path.normalized(), length)
            };
            // A sphere that touches from the start may slide along, but its centre must not pass
            // through.
            let hit = cast(radius).and_then(|hit| {
                if hit.distance > 0.0 {
                    Some(hit).filter(|hit| hit.normal.dot(path) < -radius)
                } else {
                    cast(0.1 * radius).filter(|hit| hit.normal.dot(path) < -0.1 * radius)
                }
            });
            if let Some(CastHit { distance, .. }) = hit {
                let stop = (
                    ((distance / length).to_bits(), [collider, other]),
                    path.normalized() * (length - distance),
                );
                first = first.filter(|&(order, _)| order < stop.0).or(Some(stop));
            }
        });
        first
    }
}
