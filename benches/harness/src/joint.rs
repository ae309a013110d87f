//! The joints that every engine has.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::scene::is_positive;

/// A joint between two bodies, which do not collide.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Joint {
    /// What it leaves free.
    #[serde(rename = "type")]
    pub kind: JointKind,
    /// By their indices.
    pub bodies: [usize; 2],
    /// In the world, at the start.
    pub anchor: [f32; 3],
    /// The axis of a hinge, or of a ball joint's cone and twist. In the world, at the start.
    #[serde(default = "up")]
    pub axis: [f32; 3],
    /// The range of the angle about the axis, in radians.
    pub limits: Option<[f32; 2]>,
    /// How far a ball joint's axis may swing, in radians.
    pub cone: Option<f32>,
    /// Friction about the axis.
    pub motor: Option<Motor>,
}

/// The rotations that a joint leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JointKind {
    /// All three.
    Ball,
    /// The one about its axis.
    Hinge,
}

/// A motor that tries to stand still.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Motor {
    /// It must be 0.
    pub speed: f32,
    /// The largest torque, in N·m.
    pub strength: f32,
}

fn up() -> [f32; 3] {
    [0.0, 1.0, 0.0]
}

impl Joint {
    /// A ball joint with no limit or friction.
    pub fn ball(bodies: [usize; 2], anchor: [f32; 3]) -> Self {
        let kind = JointKind::Ball;
        Self { kind, bodies, anchor, axis: up(), limits: None, cone: None, motor: None }
    }

    pub(crate) fn check(&self, bodies: usize) -> Result<()> {
        let [a, b] = self.bodies;
        ensure!(a != b && a.max(b) < bodies, "`bodies` must be two of the scene's");
        ensure!(self.anchor.iter().all(|x| x.is_finite()), "`anchor` must be finite");
        ensure!(is_positive(self.axis.iter().map(|x| x * x).sum()), "`axis` must have a length");
        ensure!(self.limits.is_none_or(|[low, high]| low <= high), "`limits` must be in order");
        let fits = |cone| is_positive(cone) && self.kind == JointKind::Ball;
        ensure!(self.cone.is_none_or(fits), "`cone` must be positive, on a ball joint");
        let is_brake = |motor: Motor| motor.speed == 0.0 && is_positive(motor.strength);
        ensure!(self.motor.is_none_or(is_brake), "`motor` needs a strength, and a speed of 0");
        Ok(())
    }
}
