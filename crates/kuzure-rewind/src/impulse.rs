//! The impulses that can undo an impact.
//!
//! With time reversed, momentum and the friction cone are as ever, and only dissipation changes
//! sign. So an impulse is admissible if it lies in the cone, parts the bodies no slower than they
//! met, and adds energy, as its friction does too. Played forward, each then takes energy away.

use kuzure_core::math::{Mat3, Vec3};
use kuzure_rigid::Touch;

use crate::proximity::Placed;
use crate::tuning::{FRICTION, LEAST_APPROACH, LEAST_GRIP, SQUARE};

/// Two bodies that approach at a point. The impulse acts on the second, and its opposite on the
/// first.
pub(crate) struct Impact {
    pub point: Vec3,
    pub normal: Vec3,
    /// The second body's velocity at the point, less the first's.
    relative: Vec3,
    /// The change of that velocity for an impulse.
    response: Mat3,
    /// Each body's angular velocity, and its change for an impulse.
    spins: [(Vec3, Mat3); 2],
}

impl Impact {
    /// The impact of a contact, if any of its points will have closed in `horizon` seconds. It acts
    /// where the approach is, on average. `a` is `None` for something that does not move.
    pub fn of(
        touch: &Touch,
        a: Option<Placed>,
        b: Placed,
        horizon: f32,
        skin: f32,
    ) -> Option<Self> {
        let relative = |point| {
            b.1.velocity_of(point) - a.map_or(Vec3::ZERO, |(_, state)| state.velocity_of(point))
        };
        let (mut sum, mut total) = (Vec3::ZERO, 0.0);
        for point in touch.points() {
            let approach = -relative(point.position).dot(touch.normal);
            if approach > LEAST_APPROACH && point.gap < skin + approach * horizon {
                sum += (point.position - b.1.pose.position) * approach;
                total += approach;
            }
        }
        (total > 0.0).then(|| Self::at(b.1.pose.position + sum * (1.0 / total), touch.normal, a, b))
    }

    pub fn at(point: Vec3, normal: Vec3, a: Option<Placed>, b: Placed) -> Self {
        let none = Mat3 { x: Vec3::ZERO, y: Vec3::ZERO, z: Vec3::ZERO };
        let normal = b.0.lever(normal).normalized();
        let spins = [(Vec3::ZERO, none); 2];
        let mut impact = Self { point, normal, relative: Vec3::ZERO, response: none, spins };
        for (side, (body, sign)) in [(a, -1.0), (Some(b), 1.0)].into_iter().enumerate() {
            let Some((solid, state)) = body else { continue };
            let (arm, per_mass) = (solid.lever(point - state.pose.position), 1.0 / solid.mass);
            let agility = solid.agility(state.pose.rotation);
            let column = |axis: [f32; 3]| {
                let push = Vec3::from(axis) * per_mass;
                let turn = agility * arm.cross(push);
                (push + turn.cross(arm), turn * sign)
            };
            let (x, y, z) = (column([1., 0., 0.]), column([0., 1., 0.]), column([0., 0., 1.]));
            let so_far = impact.response;
            impact.response = Mat3 { x: so_far.x + x.0, y: so_far.y + y.0, z: so_far.z + z.0 };
            impact.spins[side] = (state.spin, Mat3 { x: x.1, y: y.1, z: z.1 });
            impact.relative += state.velocity_of(point) * sign;
        }
        impact
    }

    /// Whether the bodies do not spin, and meet squarely through both centres but for rounding.
    pub fn is_square(&self) -> bool {
        let give = (self.response * self.normal).length();
        let turn = |change: Mat3| (change * self.normal).length();
        self.spins.iter().all(|&(spin, change)| spin == Vec3::ZERO && turn(change) < SQUARE * give)
    }

    /// The speed at which the bodies meet.
    pub fn approach(&self) -> f32 {
        -self.relative.dot(self.normal)
    }

    /// The velocity at which they slide over each other.
    pub fn slip(&self) -> Vec3 {
        self.relative + self.normal * self.approach()
    }

    /// The impulse along the normal that undoes a bounce. It is always admissible.
    pub fn straight(&self, restitution: f32) -> Vec3 {
        let grip = (self.response * self.normal).dot(self.normal);
        self.normal * ((1.0 + 1.0 / restitution) * self.approach() / grip)
    }

    /// The impulse along `normal + slant` that undoes a bounce with this restitution, if it is
    /// admissible. A `slant` lies across the normal.
    pub fn undo(&self, slant: Vec3, restitution: f32) -> Option<Vec3> {
        let direction = self.normal + slant;
        let effect = self.response * direction;
        let grip = effect.dot(self.normal);
        let size = (1.0 + 1.0 / restitution) * self.approach() / grip;
        let mean = self.relative + effect * (0.5 * size);
        let admissible = slant.dot(slant) <= FRICTION * FRICTION
            && grip * direction.dot(direction) >= LEAST_GRIP * direction.dot(effect)
            && slant.dot(mean) >= 0.0
            && direction.dot(mean) >= 0.0;
        admissible.then_some(direction * size)
    }

    /// The squares of both bodies' angular speeds after an impulse.
    pub fn spins_after(&self, impulse: Vec3) -> [f32; 2] {
        self.spins.map(|(spin, change)| spin + change * impulse).map(|spin| spin.dot(spin))
    }

    /// The slant in the friction cone that leaves about the least spin. It may not be admissible.
    pub fn calmest(&self, restitution: f32, planar: bool) -> Vec3 {
        let n = self.normal;
        let (first, second) =
            if planar { (Vec3::new(-n.y, n.x, 0.0), Vec3::ZERO) } else { n.tangents() };
        let mut slant = Vec3::ZERO;
        // Least squares for a given push along the normal, which in turn depends on the slant.
        for _ in 0..2 {
            let grip = (self.response * (n + slant)).dot(n).max(0.3 * (self.response * n).dot(n));
            let size = (1.0 + 1.0 / restitution) * self.approach() / grip;
            let (mut uu, mut uv, mut vv, mut wu, mut wv) = (0.0, 0.0, 0.0, 0.0, 0.0);
            for (spin, change) in self.spins {
                let (u, v) = (change * (first * size), change * (second * size));
                let w = spin + change * (n * size);
                (uu, uv, vv) = (uu + u.dot(u), uv + u.dot(v), vv + v.dot(v));
                (wu, wv) = (wu + w.dot(u), wv + w.dot(v));
            }
            let damping = 1e-3 * (uu + vv) + 1e-12;
            let (uu, vv) = (uu + damping, vv + damping);
            slant = (first * (uv * wv - vv * wu) + second * (uv * wu - uu * wv))
                * (1.0 / (uu * vv - uv * uv));
            slant = slant * (0.999 * FRICTION / slant.length()).min(1.0);
        }
        slant
    }
}
