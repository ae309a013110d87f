//! Keeping fast bodies from passing through others.
//!
//! Contacts are found as far ahead as the bodies will go, which stops nearly all of them. This catches
//! the rest: a body that was struck, or bounced, and went where no contact had been looked for.

use kuzure_core::math::{Aabb, Pose, Real, Vec3};

use super::World;
use crate::tuning::{BULLET_DRIFTS, CORE_SHARE, LEAP_DRIFTS, WIDE_TURN};
use kuzure_geometry::contact::SweptBox;
use kuzure_geometry::convex::ConvexShape;

impl World {
    /// Puts each body that leapt back to where the core of a part first met something. It keeps its
    /// velocity, for the next step's contacts to deal with.
    pub(super) fn close_tunnels(&mut self) {
        for slot in 0..self.islands.kinematic.bodies.start {
            let body = self.islands.bodies[slot];
            let colliders = self.colliders.chain(self.bodies.infos[body as usize].collider);
            let stops = colliders.filter_map(|collider| self.stop(collider));
            if let Some((_, back)) = stops.min_by(|a, b| a.0.cmp(&b.0)) {
                let state = &mut self.bodies.states[body as usize];
                state.relocate(state.place.position - back, state.place.rotation);
            }
        }
    }

    /// How far a collider's centre went in the step.
    fn leap(&self, collider: u32) -> Vec3 {
        if !self.bodies.is_awake(self.colliders.owners[collider as usize]) {
            return Vec3::ZERO;
        }
        let (_, pose) = self.colliders.now(collider, &self.bodies.states);
        pose.position - self.colliders.placed[collider as usize].place.position
    }

    /// When and with what a collider's core first met, in a form that sorts; and how far it went past that.
    fn stop(&self, collider: u32) -> Option<((u32, [u32; 2]), Vec3)> {
        let (body, leap) = (self.colliders.owners[collider as usize], self.leap(collider));
        let least = LEAP_DRIFTS * self.bodies.states[body as usize].rest.tolerance;
        let SweptBox { sweep, angular_sweep, half, .. } =
            self.colliders.placed[collider as usize].extent;
        // Contacts take a turn for a straight move, so they foresee little of a wide one.
        let sweep = if angular_sweep > WIDE_TURN * half.length() { Vec3::ZERO } else { sweep };
        let foreseen =
            sweep * (leap.dot(sweep) * sweep.dot(sweep).inverse_or_zero()).clamp(0.0, 1.0);
        let is_bullet = leap.length() > least * (BULLET_DRIFTS / LEAP_DRIFTS);
        if !is_bullet && (leap.length() < least || (leap - foreseen).length() < 0.5 * least) {
            return None;
        }
        let (convex, end) = self.colliders.now(collider, &self.bodies.states);
        let (centre, radius) =
            (end.transform(convex.moments().centre), CORE_SHARE * convex.thickness());
        let [from, to] = [centre - leap, centre]
            .map(|point| Aabb::from_half_extents(point, Vec3::splat(radius)));
        let (swept, mut first) = (from.union(to), None);
        self.broad.visit(&|bounds| bounds.overlaps(&swept), &mut |other| {
            if !self.may_collide([collider, other]) {
                return;
            }
            // Seen from the other, which stands where it ends the step.
            let path = leap - self.leap(other);
            let (start, length) = (Pose { position: centre - path, ..end }, path.length());
            let meet = |radius| {
                let core = ConvexShape { radius, ..ConvexShape::default() };
                self.meet_solid(other, (&core, &start), (path.normalized(), length))
            };
            // A core that touches from the start may slide along, but must not take its centre through.
            let meeting = meet(radius).and_then(|meeting| {
                if meeting.0 > 0.0 { Some(meeting) } else { meet(0.1 * radius) }
            });
            if let Some((distance, ..)) = meeting.filter(|(.., normal)| normal.dot(path) < -radius)
            {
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
