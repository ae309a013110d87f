//! Bounces on a level seat that give a piece the motion wanted of it.
//!
//! A face that lands flat may take its impulse anywhere in the area of contact. That freedom sets
//! the spin apart from the velocity, where a corner would whirl the piece at its speed over its size.

use kuzure_core::math::Vec3;

use super::structure::Seat;
use crate::flight::State;
use crate::proximity::Placed;
use crate::tuning::{FRICTION, SKIN};

/// An impact, undone.
pub(super) struct Bounce {
    pub after: State,
    pub point: Vec3,
    pub impulse: Vec3,
    pub restitution: f32,
}

impl Bounce {
    /// The bounce that gives a velocity and, as far as the seat can, a spin, if it is admissible.
    pub fn giving(piece: Placed, seat: &Seat, velocity: Vec3, spin: Vec3) -> Option<Self> {
        let (solid, before) = piece;
        let (centre, kick) = (before.pose.position, velocity - before.velocity);
        let momentum = solid.momentum(before.pose.rotation, spin);
        let (twist, drop) = (momentum - before.momentum, centre.y - seat.height);
        let (x, z) = (twist.z - drop * kick.x, -twist.x - drop * kick.z);
        let mut point = centre + solid.lever(Vec3::new(x / kick.y, -drop, z / kick.y));
        let room = seat.footing.depth(point);
        if room < 0.0 {
            // A ball has only the one point, and spins as it must.
            point = centre + solid.lever(Vec3 { y: seat.height, ..seat.footing.middle() } - centre);
            if !(0.0..=2.0 * SKIN).contains(&seat.footing.depth(point)) {
                return None;
            }
        }
        let impulse = kick * solid.mass;
        let mut after = before.kicked(solid, point, impulse);
        let rub = Vec3 { y: 0.0, ..kick };
        let spare = FRICTION * kick.y - rub.length();
        // Friction over an area can also keep the piece from starting to turn about the vertical.
        let is_unturned = before.spin.y.abs() + spin.y.abs() < 1e-3;
        if is_unturned && (momentum.y - after.momentum.y).abs() <= spare * room {
            (after.momentum, after.spin) = (momentum, spin);
        }
        let (meeting, parting) = (before.velocity_of(point), after.velocity_of(point));
        let admissible = spare >= 0.0
            && (0.0..=parting.y).contains(&-meeting.y)
            && rub.dot(meeting + parting) >= 0.0;
        admissible.then_some(Self { after, point, impulse, restitution: -meeting.y / parting.y })
    }

    /// The bounce of a piece that does not spin, straight up through its centre.
    pub fn upright((solid, before): Placed, seat: &Seat, rise: f32) -> Self {
        let impulse = Vec3::new(0.0, (rise - before.velocity.y) * solid.mass, 0.0);
        let point = Vec3 { y: seat.height, ..before.pose.position };
        let after = before.kicked(solid, point, impulse);
        Self { after, point, impulse, restitution: -before.velocity.y / rise }
    }
}
