//! The impulses that can reverse an impact.
//!
//! With time reversed, momentum and the friction cone are unchanged, and only dissipation changes
//! sign. So an impulse is admissible if it lies in the cone, separates the bodies no slower than
//! they approached, and adds energy, as its friction part must too. Played forward, each then
//! dissipates.

use kuzure_core::math::{Mat3, Vec3};
use kuzure_geometry::contact::ShapeContact;

use crate::proximity::MovingBody;
use crate::tuning::{CENTRAL_TOLERANCE, FRICTION, MIN_APPROACH_SPEED, MIN_NORMAL_RESPONSE};

/// Two bodies that approach at a point. The impulse acts on the second, and its opposite on the
/// first.
pub(crate) struct Impact {
    pub point: Vec3,
    pub normal: Vec3,
    /// The second body's velocity at the point, less the first's.
    relative_velocity: Vec3,
    /// The change of that velocity per unit impulse: the inverse effective mass matrix.
    response: Mat3,
    /// Each body's angular velocity, and its change for an impulse.
    spins: [(Vec3, Mat3); 2],
}

impl Impact {
    /// The impact of a contact, if any of its points closes within `horizon` seconds. It acts at
    /// the mean of those points, weighted by approach speed. `a` is `None` for the floor.
    pub fn of(
        contact: &ShapeContact,
        a: Option<MovingBody>,
        b: MovingBody,
        horizon: f32,
        skin: f32,
    ) -> Option<Self> {
        let relative_velocity = |point| {
            b.state.velocity_of(point) - a.map_or(Vec3::ZERO, |a| a.state.velocity_of(point))
        };
        let (mut sum, mut total) = (Vec3::ZERO, 0.0);
        for point in contact.points() {
            let approach = -relative_velocity(point.position).dot(contact.normal);
            if approach > MIN_APPROACH_SPEED && point.gap < skin + approach * horizon {
                sum += (point.position - b.state.pose.position) * approach;
                total += approach;
            }
        }
        (total > 0.0).then(|| {
            Self::at_point(b.state.pose.position + sum * (1.0 / total), contact.normal, a, b)
        })
    }

    pub fn at_point(point: Vec3, normal: Vec3, a: Option<MovingBody>, b: MovingBody) -> Self {
        let zero = Mat3 { x: Vec3::ZERO, y: Vec3::ZERO, z: Vec3::ZERO };
        let normal = b.body.in_plane(normal).normalized();
        let spins = [(Vec3::ZERO, zero); 2];
        let mut impact =
            Self { point, normal, relative_velocity: Vec3::ZERO, response: zero, spins };
        for (side, (piece, sign)) in [(a, -1.0), (Some(b), 1.0)].into_iter().enumerate() {
            let Some(MovingBody { body, state }) = piece else { continue };
            let (arm, inverse_mass) = (body.in_plane(point - state.pose.position), 1.0 / body.mass);
            let inverse_inertia = body.inverse_inertia(state.pose.rotation);
            let column = |axis: [f32; 3]| {
                let linear = Vec3::from(axis) * inverse_mass;
                let spin_change = inverse_inertia * arm.cross(linear);
                (linear + spin_change.cross(arm), spin_change * sign)
            };
            let (x, y, z) = (column([1., 0., 0.]), column([0., 1., 0.]), column([0., 0., 1.]));
            let previous = impact.response;
            impact.response =
                Mat3 { x: previous.x + x.0, y: previous.y + y.0, z: previous.z + z.0 };
            impact.spins[side] = (state.spin, Mat3 { x: x.1, y: y.1, z: z.1 });
            impact.relative_velocity += state.velocity_of(point) * sign;
        }
        impact
    }

    /// Whether neither body spins and the normal passes through both centres of mass, within
    /// rounding.
    pub fn is_central(&self) -> bool {
        let inverse_mass = (self.response * self.normal).length();
        let spin_change = |change: Mat3| (change * self.normal).length();
        self.spins.iter().all(|&(spin, change)| {
            spin == Vec3::ZERO && spin_change(change) < CENTRAL_TOLERANCE * inverse_mass
        })
    }

    /// The speed at which the bodies meet.
    pub fn approach(&self) -> f32 {
        -self.relative_velocity.dot(self.normal)
    }

    /// The tangential relative velocity.
    pub fn slip(&self) -> Vec3 {
        self.relative_velocity + self.normal * self.approach()
    }

    /// The impulse along the normal that undoes a bounce. It is always admissible.
    pub fn frictionless(&self, restitution: f32) -> Vec3 {
        let inverse_mass = (self.response * self.normal).dot(self.normal);
        self.normal * ((1.0 + 1.0 / restitution) * self.approach() / inverse_mass)
    }

    /// The impulse along `normal + friction` that reverses a bounce with this restitution, if it is
    /// admissible. `friction` is the tangential impulse per unit of normal impulse.
    pub fn undo(&self, friction: Vec3, restitution: f32) -> Option<Vec3> {
        let direction = self.normal + friction;
        let velocity_change = self.response * direction;
        let inverse_mass = velocity_change.dot(self.normal);
        let normal_impulse = (1.0 + 1.0 / restitution) * self.approach() / inverse_mass;
        let mean = self.relative_velocity + velocity_change * (0.5 * normal_impulse);
        let admissible = friction.dot(friction) <= FRICTION * FRICTION
            && inverse_mass * direction.dot(direction)
                >= MIN_NORMAL_RESPONSE * direction.dot(velocity_change)
            && friction.dot(mean) >= 0.0
            && direction.dot(mean) >= 0.0;
        admissible.then_some(direction * normal_impulse)
    }

    /// The squares of both bodies' angular speeds after an impulse.
    pub fn spins_after(&self, impulse: Vec3) -> [f32; 2] {
        self.spins.map(|(spin, change)| spin + change * impulse).map(|spin| spin.dot(spin))
    }

    /// The friction ratio within the cone that leaves about the least spin. It may not be
    /// admissible.
    pub fn min_spin_friction(&self, restitution: f32, planar: bool) -> Vec3 {
        let n = self.normal;
        let (first, second) =
            if planar { (Vec3::new(-n.y, n.x, 0.0), Vec3::ZERO) } else { n.tangents() };
        let mut friction = Vec3::ZERO;
        // Least squares for a given normal impulse, which in turn depends on the friction.
        for _ in 0..2 {
            let inverse_mass =
                (self.response * (n + friction)).dot(n).max(0.3 * (self.response * n).dot(n));
            let normal_impulse = (1.0 + 1.0 / restitution) * self.approach() / inverse_mass;
            let (mut uu, mut uv, mut vv, mut wu, mut wv) = (0.0, 0.0, 0.0, 0.0, 0.0);
            for (spin, change) in self.spins {
                let (u, v) =
                    (change * (first * normal_impulse), change * (second * normal_impulse));
                let w = spin + change * (n * normal_impulse);
                (uu, uv, vv) = (uu + u.dot(u), uv + u.dot(v), vv + v.dot(v));
                (wu, wv) = (wu + w.dot(u), wv + w.dot(v));
            }
            let damping = 1e-3 * (uu + vv) + 1e-12;
            let (uu, vv) = (uu + damping, vv + damping);
            friction = (first * (uv * wv - vv * wu) + second * (uv * wu - uu * wv))
                * (1.0 / (uu * vv - uv * uv));
            friction = friction * (0.999 * FRICTION / friction.length()).min(1.0);
        }
        friction
    }
}
