//! Bounces on a horizontal support that give a piece a chosen velocity and spin.
//!
//! A face that lands flat may take its impulse anywhere in the contact area. That makes the spin
//! independent of the velocity, whereas a corner impact would spin the piece at its speed over its
//! size.

use kuzure_core::math::Vec3;

use super::graph::Support;
use crate::flight::FlightState;
use crate::proximity::MovingBody;
use crate::tuning::{FRICTION, SKIN};

/// A reversed impact.
pub(super) struct Bounce {
    pub after: FlightState,
    pub point: Vec3,
    pub impulse: Vec3,
    pub restitution: f32,
}

impl Bounce {
    /// The bounce that gives a velocity and, as far as the support allows, a spin, if it is
    /// admissible.
    pub fn targeting(
        piece: MovingBody,
        support: &Support,
        velocity: Vec3,
        spin: Vec3,
    ) -> Option<Self> {
        let MovingBody { body, state: before } = piece;
        let (centre, velocity_change) = (before.pose.position, velocity - before.velocity);
        let angular_momentum = body.angular_momentum(before.pose.rotation, spin);
        let (momentum_change, height_above) =
            (angular_momentum - before.angular_momentum, centre.y - support.height);
        let (x, z) = (
            momentum_change.z - height_above * velocity_change.x,
            -momentum_change.x - height_above * velocity_change.z,
        );
        let mut point = centre
            + body.in_plane(Vec3::new(x / velocity_change.y, -height_above, z / velocity_change.y));
        let depth = support.polygon.depth(point);
        if depth < 0.0 {
            // A sphere has one contact point, which determines its spin.
            point = centre
                + body.in_plane(Vec3 { y: support.height, ..support.polygon.centre() } - centre);
            if !(0.0..=2.0 * SKIN).contains(&support.polygon.depth(point)) {
                return None;
            }
        }
        let impulse = velocity_change * body.mass;
        let mut after = before.after_impulse(body, point, impulse);
        let tangential = Vec3 { y: 0.0, ..velocity_change };
        let friction_reserve = FRICTION * velocity_change.y - tangential.length();
        // Friction over an area can also keep the piece from starting to turn about the vertical.
        let has_no_yaw = before.spin.y.abs() + spin.y.abs() < 1e-3;
        if has_no_yaw
            && (angular_momentum.y - after.angular_momentum.y).abs() <= friction_reserve * depth
        {
            (after.angular_momentum, after.spin) = (angular_momentum, spin);
        }
        let (incoming, outgoing) = (before.velocity_of(point), after.velocity_of(point));
        let admissible = friction_reserve >= 0.0
            && (0.0..=outgoing.y).contains(&-incoming.y)
            && tangential.dot(incoming + outgoing) >= 0.0;
        admissible.then_some(Self { after, point, impulse, restitution: -incoming.y / outgoing.y })
    }

    /// The bounce of a piece that does not spin, straight up through its centre.
    pub fn vertical(piece: MovingBody, support: &Support, rise: f32) -> Self {
        let MovingBody { body, state: before } = piece;
        let impulse = Vec3::new(0.0, (rise - before.velocity.y) * body.mass, 0.0);
        let point = Vec3 { y: support.height, ..before.pose.position };
        let after = before.after_impulse(body, point, impulse);
        Self { after, point, impulse, restitution: -before.velocity.y / rise }
    }
}
