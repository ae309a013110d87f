//! Ballistic motion between impacts, which can be evaluated at any time.

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};

use crate::body::PieceBody;
use crate::tuning::GRAVITY;

/// The acceleration of free fall.
pub(crate) const GRAVITY_VECTOR: Vec3 = Vec3::new(0.0, -GRAVITY, 0.0);

/// Seconds until a body thrown up at `rise` m/s is `drop` metres below its start, on its way down.
pub(crate) fn time_to_fall(rise: f32, drop: f32) -> Option<f32> {
    let square = rise * rise + 2.0 * GRAVITY * drop;
    (square > 0.0).then(|| (rise + square.sqrt()) / GRAVITY)
}

/// The state of a piece's centre of mass at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FlightState {
    /// In `f64`, because at 20 m/s the rounding of `f32` would show as a force.
    pub time: f64,
    pub pose: Pose,
    pub velocity: Vec3,
    /// [`GRAVITY_VECTOR`] in flight, and zero at rest.
    pub acceleration: Vec3,
    /// Angular momentum per kilogram, which is conserved in flight.
    pub angular_momentum: Vec3,
    /// Angular velocity.
    pub spin: Vec3,
}

impl FlightState {
    pub fn at_rest(pose: Pose) -> Self {
        let zero = Vec3::ZERO;
        Self {
            time: 0.0,
            pose,
            velocity: zero,
            acceleration: zero,
            angular_momentum: zero,
            spin: zero,
        }
    }

    pub fn position_at(&self, time: f64) -> Vec3 {
        let span = (time - self.time) as f32;
        self.pose.position + (self.velocity + self.acceleration * (0.5 * span)) * span
    }

    pub fn velocity_at(&self, time: f64) -> Vec3 {
        self.velocity + self.acceleration * (time - self.time) as f32
    }

    /// The state at a time no later than [`next_keyframe_time`](Self::expiry), by the midpoint rule.
    pub fn at(&self, body: &PieceBody, time: f64) -> Self {
        let span = (time - self.time) as f32;
        let turned = |spin: Vec3| Quat::from_rotation_vector(spin * span) * self.pose.rotation;
        let (mut rotation, mut spin) = (self.pose.rotation, self.spin);
        if span != 0.0 && spin != Vec3::ZERO {
            let precesses = body.max_keyframe_angle.is_finite();
            if precesses {
                spin = body.spin(turned(spin * 0.5), self.angular_momentum);
            }
            rotation = turned(spin).normalized();
            if precesses {
                spin = body.spin(rotation, self.angular_momentum);
            }
        }
        let pose = Pose { position: self.position_at(time), rotation };
        Self { time, pose, velocity: self.velocity_at(time), spin, ..*self }
    }

    /// The time up to which one midpoint step of the rotation is accurate.
    fn next_keyframe_time(&self, body: &PieceBody) -> f64 {
        self.time + f64::from(body.max_keyframe_angle / self.spin.length())
    }

    /// Kinetic energy plus potential energy above the floor, in J/kg.
    pub fn energy(&self) -> f32 {
        0.5 * (self.velocity.dot(self.velocity) + self.spin.dot(self.angular_momentum))
            + GRAVITY * self.pose.position.y
    }

    /// The velocity of the piece at a point.
    pub fn velocity_of(&self, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.pose.position)
    }

    /// The state just after an impulse at a point.
    pub fn after_impulse(&self, body: &PieceBody, point: Vec3, impulse: Vec3) -> Self {
        let change = impulse * (1.0 / body.mass);
        let angular_momentum =
            self.angular_momentum + body.in_plane(point - self.pose.position).cross(change);
        let spin = body.spin(self.pose.rotation, angular_momentum);
        Self {
            velocity: self.velocity + change,
            acceleration: GRAVITY_VECTOR,
            angular_momentum,
            spin,
            ..*self
        }
    }

    /// The swept bounds, between two times, of a box given relative to the centre of mass.
    pub fn swept(&self, around: Aabb, from: f64, to: f64) -> Aabb {
        let (first, last, span) =
            (self.position_at(from), self.position_at(to), (to - from) as f32);
        let bulge = self.acceleration * (-0.125 * span * span);
        Aabb { min: first.min(last) + around.min, max: first.max(last) + around.max + bulge }
    }
}

/// The whole motion of one piece: a keyframe at each impact, and more where its rotation needs
/// them.
#[derive(Clone, Debug)]
pub(crate) struct FlightPath {
    keyframes: Vec<FlightState>,
}

impl FlightPath {
    pub fn new(first: FlightState) -> Self {
        Self { keyframes: vec![first] }
    }

    pub fn keyframes(&self) -> &[FlightState] {
        &self.keyframes
    }

    pub fn last(&self) -> &FlightState {
        &self.keyframes[self.keyframes.len() - 1]
    }

    /// Whether the piece has left its place by `time`.
    pub fn moves_by(&self, time: f64) -> bool {
        self.keyframes
            .iter()
            .take_while(|key| key.time <= time)
            .any(|key| key.acceleration != Vec3::ZERO)
    }

    /// Replaces the path from the time of `key` on with free flight from that state.
    pub fn replace_from(&mut self, key: FlightState) {
        while self.keyframes.last().is_some_and(|last| last.time >= key.time) {
            self.keyframes.pop();
        }
        self.keyframes.push(key);
    }

    /// Adds the keyframes that free flight until `time` needs.
    pub fn extend(&mut self, body: &PieceBody, time: f64) {
        while self.last().next_keyframe_time(body) < time {
            self.keyframes.push(self.last().at(body, self.last().next_keyframe_time(body)));
        }
    }

    /// The state at a time that the path has reached.
    pub fn at(&self, body: &PieceBody, time: f64) -> FlightState {
        self.segment(time).0.at(body, time)
    }

    /// The keyframe in force at `time`, and the time of the next.
    pub fn segment(&self, time: f64) -> (&FlightState, f64) {
        if self.last().time <= time {
            return (self.last(), f64::INFINITY);
        }
        let next = self.keyframes.partition_point(|key| key.time <= time).max(1);
        (&self.keyframes[next - 1], self.keyframes.get(next).map_or(f64::INFINITY, |key| key.time))
    }

    /// A box that holds the piece between two times that the path has reached.
    pub fn swept(&self, body: &PieceBody, mut from: f64, to: f64) -> Aabb {
        let mut all = Aabb::EMPTY;
        loop {
            let (key, until) = self.segment(from);
            let around = if key.spin == Vec3::ZERO {
                body.bounds(Pose { position: Vec3::ZERO, ..key.pose })
            } else {
                body.sphere_bounds(0.0)
            };
            all = all.union(key.swept(around, from, until.min(to)));
            if until >= to {
                return all;
            }
            from = until;
        }
    }
}
