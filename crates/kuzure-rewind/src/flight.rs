//! Motion between impacts, which can be read at any time.

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};

use crate::solid::Solid;
use crate::tuning::GRAVITY;

/// The acceleration of free fall.
pub(crate) const FALL: Vec3 = Vec3::new(0.0, -GRAVITY, 0.0);

/// Seconds until something that is thrown up at `rise` comes down to `drop` metres below its start.
pub(crate) fn time_to_fall(rise: f32, drop: f32) -> Option<f32> {
    let square = rise * rise + 2.0 * GRAVITY * drop;
    (square > 0.0).then(|| (rise + square.sqrt()) / GRAVITY)
}

/// The state of a piece's centre of mass at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct State {
    /// In `f64`, because at 20 m/s the rounding of `f32` would show as a force.
    pub time: f64,
    pub pose: Pose,
    pub velocity: Vec3,
    /// [`FALL`] in flight, level in a skid, and zero at rest.
    pub acceleration: Vec3,
    /// Angular momentum per kilogram, which flight keeps.
    pub momentum: Vec3,
    /// Angular velocity.
    pub spin: Vec3,
}

impl State {
    pub fn at_rest(pose: Pose) -> Self {
        let zero = Vec3::ZERO;
        Self { time: 0.0, pose, velocity: zero, acceleration: zero, momentum: zero, spin: zero }
    }

    pub fn position_at(&self, time: f64) -> Vec3 {
        let span = (time - self.time) as f32;
        self.pose.position + (self.velocity + self.acceleration * (0.5 * span)) * span
    }

    pub fn velocity_at(&self, time: f64) -> Vec3 {
        self.velocity + self.acceleration * (time - self.time) as f32
    }

    /// The state at a time no later than [`expiry`](Self::expiry), by the midpoint rule.
    pub fn at(&self, solid: &Solid, time: f64) -> Self {
        let span = (time - self.time) as f32;
        let turned = |spin: Vec3| Quat::from_rotation_vector(spin * span) * self.pose.rotation;
        let (mut rotation, mut spin) = (self.pose.rotation, self.spin);
        if span != 0.0 && spin != Vec3::ZERO {
            let uneven = solid.stride.is_finite();
            if uneven {
                spin = solid.spin(turned(spin * 0.5), self.momentum);
            }
            rotation = turned(spin).normalized();
            if uneven {
                spin = solid.spin(rotation, self.momentum);
            }
        }
        let pose = Pose { position: self.position_at(time), rotation };
        Self { time, pose, velocity: self.velocity_at(time), spin, ..*self }
    }

    /// The time at which the rotation needs a new key.
    fn expiry(&self, solid: &Solid) -> f64 {
        self.time + f64::from(solid.stride / self.spin.length())
    }

    /// Kinetic energy plus potential energy above the floor, in J/kg.
    pub fn energy(&self) -> f32 {
        0.5 * (self.velocity.dot(self.velocity) + self.spin.dot(self.momentum))
            + GRAVITY * self.pose.position.y
    }

    /// The velocity of the piece's material at a point.
    pub fn velocity_of(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.pose.position)
    }

    /// The state just after an impulse at a point.
    pub fn kicked(&self, solid: &Solid, point: Vec3, impulse: Vec3) -> Self {
        let change = impulse * (1.0 / solid.mass);
        let momentum = self.momentum + solid.lever(point - self.pose.position).cross(change);
        let spin = solid.spin(self.pose.rotation, momentum);
        Self { velocity: self.velocity + change, acceleration: FALL, momentum, spin, ..*self }
    }

    /// The space that a box around the centre sweeps between two times.
    pub fn swept(&self, around: Aabb, from: f64, to: f64) -> Aabb {
        let (first, last, span) =
            (self.position_at(from), self.position_at(to), (to - from) as f32);
        let bulge = self.acceleration * (-0.125 * span * span);
        Aabb { min: first.min(last) + around.min, max: first.max(last) + around.max + bulge }
    }
}

/// The whole motion of one piece: a key at each impact, and more where its rotation needs them.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    keys: Vec<State>,
}

impl Path {
    pub fn new(first: State) -> Self {
        Self { keys: vec![first] }
    }

    pub fn keys(&self) -> &[State] {
        &self.keys
    }

    pub fn last(&self) -> &State {
        &self.keys[self.keys.len() - 1]
    }

    /// Whether the piece has left its place by `time`.
    pub fn moves_by(&self, time: f64) -> bool {
        self.keys
            .iter()
            .take_while(|key| key.time <= time)
            .any(|key| key.acceleration != Vec3::ZERO)
    }

    /// Makes the piece go on from `key`, in place of whatever it did from that time.
    pub fn branch(&mut self, key: State) {
        while self.keys.last().is_some_and(|last| last.time >= key.time) {
            self.keys.pop();
        }
        self.keys.push(key);
    }

    /// Lets the piece fly on until `time`.
    pub fn extend(&mut self, solid: &Solid, time: f64) {
        while self.last().expiry(solid) < time {
            self.keys.push(self.last().at(solid, self.last().expiry(solid)));
        }
    }

    /// The state at a time that the path has reached.
    pub fn at(&self, solid: &Solid, time: f64) -> State {
        self.leg(time).0.at(solid, time)
    }

    /// The key that holds at `time`, and the time of the next.
    pub fn leg(&self, time: f64) -> (&State, f64) {
        if self.last().time <= time {
            return (self.last(), f64::INFINITY);
        }
        let next = self.keys.partition_point(|key| key.time <= time).max(1);
        (&self.keys[next - 1], self.keys.get(next).map_or(f64::INFINITY, |key| key.time))
    }

    /// A box that holds the piece between two times that the path has reached.
    pub fn swept(&self, solid: &Solid, mut from: f64, to: f64) -> Aabb {
        let mut all = Aabb::EMPTY;
        loop {
            let (key, until) = self.leg(from);
            let around = if key.spin == Vec3::ZERO {
                solid.bounds(Pose { position: Vec3::ZERO, ..key.pose })
            } else {
                solid.ball(0.0)
            };
            all = all.union(key.swept(around, from, until.min(to)));
            if until >= to {
                return all;
            }
            from = until;
        }
    }
}
